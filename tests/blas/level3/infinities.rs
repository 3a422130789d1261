//! An infinity in B reaches the results that depend on it, as in reference BLAS, and no others.

use super::*;

/// Several tiles, with the infinity inside one.
const ORDER: usize = 150;
const INFINITE_AT: (usize, usize) = (70, 75);

/// B, and alpha = 1 times its product with `a`, leaving out the zeros of `a`.
fn with_an_infinity(a: &Values, side: i32) -> (Operand, Operand) {
    let mut b = random_matrices(&mut Rng::with_seed(2), D, (ORDER, ORDER), 1);
    b[0][INFINITE_AT] = f64::INFINITY.into();
    let term = |row, column, k| {
        let (in_a, in_b) =
            if side == LEFT { ((row, k), (k, column)) } else { ((k, column), (row, k)) };
        if a[in_a] == ZERO { 0.0 } else { a[in_a].re * b[0][in_b].re }
    };
    let sum = |row, column| (0..ORDER).map(|k| term(row, column, k)).sum::<f64>().into();
    let results = [Values::from_fn(ORDER, ORDER, sum)];
    (padded(D, &b), padded(D, &b).poisoned().becoming(&results, tolerance(D, ORDER)))
}

#[test]
fn symm_makes_no_nan_of_an_infinity() {
    let a = random_matrices(&mut Rng::with_seed(1), D, (ORDER, ORDER), 1);
    let [one, zero] = [ONE, ZERO].map(|value| Operand::scalar(D, value));
    for (side, fill) in every([LEFT, RIGHT], [LOWER, UPPER]) {
        let (b, c) = with_an_infinity(&dense::mirrored(&a[0], fill, false), side);
        let a = triangle_of(D, &a, fill);
        check_once("Dsymm", &arguments![side, fill, ORDER, ORDER, one, a, b, zero, c, BatchCount]);
    }
}

#[test]
fn trmm_keeps_an_infinity_to_its_side_of_the_diagonal() {
    let a = random_matrices(&mut Rng::with_seed(1), D, (ORDER, ORDER), 1);
    let one = Operand::scalar(D, ONE);
    for (side, (fill, op, diag)) in
        every([LEFT, RIGHT], [(LOWER, OP_N, UNIT), (LOWER, OP_T, NON_UNIT)])
    {
        let (b, c) = with_an_infinity(&operated(&dense::triangular(&a[0], fill, diag), op), side);
        let a = triangle_of(D, &a, fill);
        let arguments = arguments![side, fill, op, diag, ORDER, ORDER, one, a, b, c, BatchCount];
        check("Dtrmm", &arguments);
    }
}
