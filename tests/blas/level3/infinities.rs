//! An infinity in B reaches the results that depend on it, as in reference BLAS, and no others.

use super::*;

/// Several tiles, with the infinity inside one.
const ORDER: usize = 150;
const INFINITE_AT: (usize, usize) = (70, 75);

/// B, and alpha = 1 times its product with `a`, leaving out the zeros of `a`.
fn with_an_infinity(element: Element, a: &Values, side: i32) -> (Operand, Operand) {
    let mut b = random_matrices(&mut Rng::with_seed(2), element, (ORDER, ORDER), 1);
    b[0][INFINITE_AT].re = f64::INFINITY;
    let term = |row, column, k| {
        let (in_a, in_b) =
            if side == LEFT { ((row, k), (k, column)) } else { ((k, column), (row, k)) };
        match (a[in_a], b[0][in_b]) {
            (ZERO, _) => ZERO,
            (a, b) if element.is_complex() => a * b,
            (a, b) => (a.re * b.re).into(),
        }
    };
    let sum = |row, column| (0..ORDER).map(|k| term(row, column, k)).sum();
    let results = [Values::from_fn(ORDER, ORDER, sum)];
    let c = padded(element, &b).poisoned().becoming(&results, tolerance(element, ORDER));
    (padded(element, &b), c)
}

fn check_mirrored(element: Element, stem: &str) {
    let a = random_matrices(&mut Rng::with_seed(1), element, (ORDER, ORDER), 1);
    let [one, zero] = [ONE, ZERO].map(|value| Operand::scalar(element, value));
    for (side, fill) in every([LEFT, RIGHT], [LOWER, UPPER]) {
        let (b, c) = with_an_infinity(element, &dense::mirrored(&a[0], fill, stem == "hemm"), side);
        let a = triangle_of(element, &a, fill);
        let arguments = arguments![side, fill, ORDER, ORDER, one, a, b, zero, c, BatchCount];
        check_once(&element.routine(stem), &arguments);
    }
}

#[test]
fn symm_makes_no_nan_of_an_infinity() {
    check_mirrored(D, "symm");
}

/// Where the infinity meets the diagonal, whose imaginary part is zero, complex arithmetic gives
/// a NaN. So does the reference BLAS.
#[test]
fn hemm_makes_a_nan_of_an_infinity_only_on_the_diagonal() {
    Element::COMPLEX.into_iter().for_each(|element| check_mirrored(element, "hemm"));
}

#[test]
fn trmm_keeps_an_infinity_to_its_side_of_the_diagonal() {
    let a = random_matrices(&mut Rng::with_seed(1), D, (ORDER, ORDER), 1);
    let one = Operand::scalar(D, ONE);
    for (side, (fill, op, diag)) in
        every([LEFT, RIGHT], [(LOWER, OP_N, UNIT), (LOWER, OP_T, NON_UNIT)])
    {
        let (b, c) =
            with_an_infinity(D, &operated(&dense::triangular(&a[0], fill, diag), op), side);
        let a = triangle_of(D, &a, fill);
        let arguments = arguments![side, fill, op, diag, ORDER, ORDER, one, a, b, c, BatchCount];
        check("Dtrmm", &arguments);
    }
}
