use super::*;

/// Checks `routine(leading.., alpha, a, x, beta, y)`, where `a` stands for the matrices `dense`.
fn check_product(
    trial: Trial,
    element: Element,
    stem: &str,
    leading: &[Argument],
    a: Operand,
    dense: &[Values],
) {
    let (random, (rows, columns)) = (&mut Rng::with_seed(3), dense[0].shape());
    let xs = random_matrices(random, element, (columns, 1), dense.len());
    let ys = random_matrices(random, element, (rows, 1), dense.len());
    let ([alpha, beta], [x_increment, y_increment]) = (factors(element), trial.increments());
    let sums: Vec<_> =
        (0..dense.len()).map(|m| product(alpha, &dense[m], &xs[m], beta, &ys[m])).collect();
    let x = Operand::vector(element, &xs, x_increment);
    let y = Operand::vector(element, &ys, y_increment).becoming(&sums, tolerance(element, columns));
    let [alpha, beta] = [alpha, beta].map(|value| Operand::scalar(element, value));
    let arguments = [leading, &arguments![alpha, a, x, beta, y, BatchCount]].concat();
    trial.check(&element.routine(stem), &arguments);
}

fn check_gemv(trial: Trial, element: Element, op: i32, (m, n): (usize, usize), members: usize) {
    let values = random_matrices(&mut Rng::with_seed(1), element, (m, n), members);
    let a = Operand::matrix(element, &values, trial.leading_dimension(m));
    let dense: Vec<_> = values.iter().map(|member| operated(member, op)).collect();
    check_product(trial, element, "gemv", &arguments![op, m, n], a, &dense);
}

fn check_gbmv(trial: Trial, element: Element, op: i32, [m, n, below, above]: [usize; 4]) {
    let values = random_matrices(&mut Rng::with_seed(1), element, (m, n), MEMBERS);
    let inside =
        |i, j, value| if i <= j + below && j <= i + above { value } else { Complex64::ZERO };
    let dense: Vec<_> = values.iter().map(|a| operated(&a.map_with_location(inside), op)).collect();
    let a = band(trial, element, &values, below, above);
    check_product(trial, element, "gbmv", &arguments![op, m, n, below, above], a, &dense);
}

/// A stem that starts with h is Hermitian. Its diagonal's imaginary parts must not count.
fn check_mirrored(
    trial: Trial,
    element: Element,
    stem: &str,
    storage: Storage,
    fill: i32,
    n: usize,
) {
    let values = random_matrices(&mut Rng::with_seed(1), element, (n, n), MEMBERS);
    let is_hermitian = stem.starts_with('h');
    let whole = |a: &Values| {
        Values::from_fn(n, n, |i, j| match (storage.holds(fill, i, j), storage.holds(fill, j, i)) {
            (true, true) if is_hermitian => a[(i, j)].re.into(),
            (true, _) => a[(i, j)],
            (false, true) if is_hermitian => a[(j, i)].conj(),
            (false, true) => a[(j, i)],
            (false, false) => Complex64::ZERO,
        })
    };
    let dense: Vec<_> = values.iter().map(whole).collect();
    let leading = [arguments![fill].into(), storage.sizes(n)].concat();
    let a = storage.operand(trial, element, fill, &values);
    check_product(trial, element, stem, &leading, a, &dense);
}

fn mirrored_routines(element: Element, diagonals: usize) -> Vec<(&'static str, Storage)> {
    let (full, band, packed) = (Storage::Full, Storage::Band(diagonals), Storage::Packed);
    match element.is_complex() {
        true => vec![("symv", full), ("hemv", full), ("hbmv", band), ("hpmv", packed)],
        false => vec![("symv", full), ("sbmv", band), ("spmv", packed)],
    }
}

#[test]
fn gemv_and_gbmv_in_every_form() {
    for (element, op) in every(Element::STANDARD, OPS) {
        check_gemv(Trial::EveryForm, element, op, (21, 13), MEMBERS);
        check_gbmv(Trial::EveryForm, element, op, [21, 17, 3, 5]);
    }
}

#[test]
fn gemv_of_square_thin_and_tiny_matrices() {
    let shapes = [((301, 290), 2), ((9001, 3), 1), ((3, 9001), 2), ((5, 4), 300), ((1, 1), 1)];
    for ((element, op), (shape, members)) in every(every([S, Z], [OP_N, OP_C]), shapes) {
        check_gemv(Trial::Once, element, op, shape, members);
    }
}

#[test]
fn gbmv_of_narrow_wide_and_lopsided_bands() {
    let shapes = [[300, 290, 0, 0], [200, 300, 64, 98], [300, 40, 2, 1], [40, 300, 500, 0]];
    for ((element, op), shape) in every(every([S, Z], [OP_N, OP_C]), shapes) {
        check_gbmv(Trial::Once, element, op, shape);
    }
}

#[test]
fn symmetric_and_hermitian_products_in_every_form() {
    for (element, fill) in every(Element::STANDARD, FILLS) {
        for (stem, storage) in mirrored_routines(element, 3) {
            check_mirrored(Trial::EveryForm, element, stem, storage, fill, 19);
            check_mirrored(Trial::Once, element, stem, storage, fill, 1);
        }
    }
}

#[test]
fn symmetric_and_hermitian_products_of_larger_orders() {
    for ((element, fill), n) in every(every([S, Z], FILLS), [150, 330]) {
        for (stem, storage) in mirrored_routines(element, 40) {
            check_mirrored(Trial::Once, element, stem, storage, fill, n);
        }
    }
}

#[test]
fn symmetric_and_hermitian_products_by_tiles() {
    for (element, stem, storage, fill, n) in [
        (S, "symv", Storage::Full, UPPER, 860),
        (S, "spmv", Storage::Packed, LOWER, 900),
        (Z, "hemv", Storage::Full, LOWER, 860),
        (Z, "hpmv", Storage::Packed, UPPER, 900),
    ] {
        check_mirrored(Trial::Once, element, stem, storage, fill, n);
    }
}

#[test]
fn beta_zero_lets_no_nan_through() {
    let matrix = Values::from_iterator(2, 2, [1.0, 2.0, 3.0, 4.0].map(Complex64::from));
    let column = |values: [f64; 2]| [Values::from_iterator(2, 1, values.map(Complex64::from))];
    let (a, x) = (Operand::matrix(S, &[matrix], 2), Operand::vector(S, &column([1.0; 2]), 1));
    let y = x.clone().poisoned().becoming(&column([4.0, 6.0]), 0.0);
    let [one, zero] = [1.0, 0.0].map(|value| Operand::scalar(S, value));
    check("Sgemv", &arguments![OP_N, 2, 2, one, a, x, zero, y, BatchCount]);
}

/// Every way through the engines: by rows, by columns, split, mirrored and tiled.
#[test]
fn zero_scalars_leave_their_operands_unread() {
    let ones = |rows, columns| [Values::from_element(rows, columns, Complex64::ONE)];
    let calls = [
        ("Sgemv", arguments![OP_N, 9, 9].to_vec(), (9, 9), (9, 9)),
        ("Sgemv", arguments![OP_N, 2, 20_000].into(), (2, 20_000), (2, 20_000)),
        ("Sgemv", arguments![OP_T, 20_000, 2].into(), (20_000, 2), (2, 20_000)),
        ("Ssymv", arguments![UPPER, 9].into(), (9, 9), (9, 9)),
        ("Ssymv", arguments![LOWER, 1200].into(), (1200, 1200), (1200, 1200)),
    ];
    for (routine, leading, (rows, columns), (outputs, terms)) in calls {
        let a = Operand::matrix(S, &ones(rows, columns), rows);
        let [x, y] = [terms, outputs].map(|length| Operand::vector(S, &ones(length, 1), 1));
        let all = |value: usize| [Values::from_element(outputs, 1, (value as f64).into())];
        let (nan_a, nan_x, nan_y) =
            (a.clone().poisoned(), x.clone().poisoned(), y.clone().poisoned());
        let cases = [
            (1.0, a.clone(), x.clone(), 0.0, nan_y.clone().becoming(&all(terms), 0.0)),
            (0.0, nan_a, nan_x, 2.0, y.clone().becoming(&all(2), 0.0)),
            (0.0, a.clone().null(), x.clone().null(), 0.0, nan_y.becoming(&all(0), 0.0)),
            (0.0, a.null(), x.null(), 1.0, y.null()),
        ];
        for (alpha, a, x, beta, y) in cases {
            let [alpha, beta] = [alpha, beta].map(|value| Operand::scalar(S, value));
            let arguments = [&leading[..], &arguments![alpha, a, x, beta, y, BatchCount]].concat();
            for pointer_mode in [POINTER_MODE_HOST, POINTER_MODE_DEVICE] {
                check_form(&Form::all_of(routine)[2], pointer_mode, &arguments, SUCCESS);
            }
        }
    }
}

#[test]
fn products_refuse_bad_arguments() {
    let values = random_matrices(&mut Rng::with_seed(2), S, (4, 4), MEMBERS);
    let vectors = random_matrices(&mut Rng::with_seed(2), S, (4, 1), MEMBERS);
    let (a, x) = (Operand::matrix(S, &values, 4), Operand::vector(S, &vectors, 1));
    let two = Operand::scalar(S, 2.0);
    let good = arguments![OP_N, 4, 4, two, a, x, two, x, BatchCount];
    let faults: [(usize, Argument); 10] = [
        (1, (-1).into()),
        (3, two.clone().null().into()),
        (4, a.clone().claiming_step(3).into()),
        (4, a.clone().null().into()),
        (5, x.clone().claiming_step(0).into()),
        (5, x.clone().null().into()),
        (6, two.clone().null().into()),
        (7, x.clone().claiming_step(0).into()),
        (7, x.clone().null().into()),
        (8, Argument::Count(-1)),
    ];
    for (position, fault) in faults {
        let mut arguments = good.clone();
        arguments[position] = fault;
        check_status("Sgemv", &arguments, INVALID_VALUE);
    }
    let rest = &good[3..];
    let refused = [
        ("Sgbmv", &arguments![OP_N, 4, 4, 2, 2][..]),
        ("Sgbmv", &arguments![OP_N, 4, 4, -1, 2]),
        ("Ssbmv", &arguments![UPPER, 4, 4]),
        ("Ssymv", &arguments![FULL, 4]),
    ];
    for (routine, leading) in refused {
        check_status(routine, &[leading, rest].concat(), INVALID_VALUE);
    }
    // An empty matrix leaves y unscaled.
    check_status("Sgemv", &[&arguments![OP_N, 4, 0], rest].concat(), SUCCESS);
}
