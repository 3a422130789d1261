use super::*;

type Modes = ((i32, i32), i32);

fn every_mode() -> Vec<Modes> {
    every(every(FILLS, OPS), [NON_UNIT, UNIT])
}

/// Multiplies by a well-conditioned matrix, and solves the product back.
fn check_both(trial: Trial, element: Element, storage: Storage, modes: Modes, n: usize) {
    check_batch(trial, element, storage, modes, n, MEMBERS);
}

fn check_batch(
    trial: Trial,
    element: Element,
    storage: Storage,
    modes: Modes,
    n: usize,
    members: usize,
) {
    let (random, ((fill, op), diag)) = (&mut Rng::with_seed(5), modes);
    let scale = (n as f64).log2().ceil().exp2();
    let entry = |i, j, value: Complex64| match storage.holds(fill, i, j) {
        true if i != j => value / scale,
        true if diag == UNIT => Complex64::ONE,
        true => element.round(value + 2.0),
        false => Complex64::ZERO,
    };
    let values = random_matrices(random, element, (n, n), members);
    let values: Vec<_> = values.iter().map(|a| a.map_with_location(entry)).collect();
    let a = storage.operand(trial, element, fill, &values);
    let a = a.keeping(move |row, column| row != column || diag == NON_UNIT);

    let xs = random_matrices(random, element, (n, 1), members);
    let times =
        |(a, x): (&Values, &Values)| product(1.0.into(), &operated(a, op), x, 0.0.into(), x);
    let products: Vec<_> = values.iter().zip(&xs).map(times).collect();
    let prefix = match storage {
        Storage::Full => "tr",
        Storage::Band(_) => "tb",
        Storage::Packed => "tp",
    };
    for (suffix, before, after) in [("mv", &xs, &products), ("sv", &products, &xs)] {
        let x = Operand::vector(element, before, trial.increments()[0]);
        let x = x.becoming(after, tolerance(element, 8 + n.isqrt()));
        let arguments = [
            arguments![fill, op, diag].into(),
            storage.sizes(n),
            arguments![a, x, BatchCount].into(),
        ];
        trial.check(&element.routine(&format!("{prefix}{suffix}")), &arguments.concat());
    }
}

#[test]
fn triangular_routines_in_every_form_and_mode() {
    let storages = [Storage::Full, Storage::Band(2), Storage::Packed];
    for (element, storage) in every(Element::STANDARD, storages) {
        check_both(Trial::EveryForm, element, storage, ((UPPER, OP_C), NON_UNIT), 13);
        for modes in every_mode() {
            check_both(Trial::Once, element, storage, modes, 22);
        }
    }
}

#[test]
fn triangular_routines_over_several_strips() {
    let storages = [Storage::Full, Storage::Packed, Storage::Band(0), Storage::Band(131)];
    for (index, (modes, storage)) in every(every_mode(), storages).into_iter().enumerate() {
        // Five is prime to the lists' lengths, so each type meets every storage and mode.
        let element = [S, Z, S, D, C][index % 5];
        check_both(Trial::Once, element, storage, modes, 270);
    }
}

#[test]
fn a_nan_spreads_only_to_the_elements_that_depend_on_it() {
    let (n, first_bad) = (200, 141);
    let lower = Values::from_fn(n, n, |i, j| f64::from(i == j || i == j + 1).into());
    let a = Storage::Full.operand(Trial::Once, S, LOWER, &[lower]);
    let column = |entry: &dyn Fn(usize) -> f64| [Values::from_fn(n, 1, |i, _| entry(i).into())];
    let x = Operand::vector(S, &column(&|i| if i == first_bad { f64::NAN } else { 0.0 }), 1);
    let x = x.becoming(&column(&|i| if i >= first_bad { f64::NAN } else { 0.0 }), 0.0);
    for routine in ["Strmv", "Strsv"] {
        check_once(routine, &arguments![LOWER, OP_N, NON_UNIT, n, a, x, BatchCount]);
    }
}

#[test]
fn a_solve_keeps_the_whole_range_of_a_diagonal() {
    for (element, exponent) in [(S, -140), (S, 126), (Z, -1060), (Z, 1020)] {
        let size = f64::from(exponent).exp2();
        let entry = element.round(Complex64::new(size, size));
        let a = Storage::Full.operand(
            Trial::Once,
            element,
            LOWER,
            &[Values::from_element(2, 2, entry)],
        );
        let x = Operand::vector(element, &[Values::from_vec(2, 1, vec![entry, 2.0 * entry])], 1);
        let x = x.becoming(&[Values::from_element(2, 1, Complex64::ONE)], tolerance(element, 0));
        let arguments = arguments![LOWER, OP_N, NON_UNIT, 2, a, x, BatchCount];
        check_once(&element.routine("trsv"), &arguments);
    }
}

#[test]
fn triangular_routines_refuse_bad_arguments() {
    let random = &mut Rng::with_seed(6);
    let a = Operand::matrix(S, &random_matrices(random, S, (4, 4), MEMBERS), 4);
    let x = Operand::vector(S, &random_matrices(random, S, (4, 1), MEMBERS), 1);
    let (no_a, no_x) = (a.clone().null(), x.clone().null());
    for routine in ["Stbmv", "Stbsv"] {
        for (rest, status) in [
            (arguments![-1, 1, a, x, BatchCount], INVALID_VALUE),
            (arguments![4, -1, a, x, BatchCount], INVALID_VALUE),
            (arguments![4, 4, a, x, BatchCount], INVALID_VALUE),
            (arguments![4, 1, a, x.clone().claiming_step(0), BatchCount], INVALID_VALUE),
            (arguments![4, 1, a, x, Argument::Count(-1)], INVALID_VALUE),
            (arguments![4, 1, no_a, x, BatchCount], INVALID_VALUE),
            (arguments![4, 1, a, no_x, BatchCount], INVALID_VALUE),
            (arguments![0, 1, no_a, no_x, BatchCount], SUCCESS),
        ] {
            check_status(routine, &[&arguments![UPPER, OP_N, UNIT][..], &rest].concat(), status);
        }
    }
}

/// Solves a lower system whose solution is exact in single precision.
fn check_exact_solve(
    storage: Storage,
    n: usize,
    entry: impl Fn(usize, usize) -> f64,
    right_side: impl Fn(usize) -> f64,
    unknown: impl Fn(usize) -> f64,
) {
    let column = |entry: &dyn Fn(usize) -> f64| [Values::from_fn(n, 1, |i, _| entry(i).into())];
    let lower = Values::from_fn(n, n, |i, j| entry(i, j).into());
    let a = storage.operand(Trial::Once, S, LOWER, &[lower]);
    let x = Operand::vector(S, &column(&right_side), 1).becoming(&column(&unknown), 0.0);
    let arguments = [
        arguments![LOWER, OP_N, NON_UNIT].into(),
        storage.sizes(n),
        arguments![a, x, BatchCount].into(),
    ];
    check_once(if storage == Storage::Full { "Strsv" } else { "Stbsv" }, &arguments.concat());
}

#[test]
fn a_row_may_be_far_larger_than_its_diagonal() {
    let (large, small) = (80f64.exp2(), (-70f64).exp2());
    let entry = |i: usize, j: usize| match (i % 2, i.checked_sub(j)) {
        (0, Some(0)) | (1, Some(1)) => large,
        (1, Some(0)) => small,
        _ => 0.0,
    };
    let unknown = |i: usize| [1.0 / large, 1.0 / small][i % 2];
    for n in [2, 200] {
        check_exact_solve(Storage::Full, n, entry, |i| [1.0, 2.0][i % 2], unknown);
    }
}

#[test]
fn a_solve_stays_exact_where_an_inverse_would_not() {
    // The inverse's elements grow as powers of the factor: past the precision, and past the range.
    for factor in [3.0, 1000.0] {
        let entry = |i, j| if i == j + 1 { -factor } else { f64::from(i == j) };
        let right_side = |i| if i == 0 { 1.0 } else { 1.0 - factor };
        check_exact_solve(Storage::Full, 200, entry, right_side, |_| 1.0);
    }
}

#[test]
fn an_infinity_meets_nothing_outside_the_band() {
    for (n, first_bad) in [(20, 5), (200, 5), (200, 100)] {
        let infinite_if = |is_bad| if is_bad { f64::INFINITY } else { 0.0 };
        let entry = |i, j| if i == j { 1.0 } else { -1.0 };
        let alone = |i| infinite_if(i == first_bad);
        check_exact_solve(Storage::Band(0), n, entry, alone, alone);
        check_exact_solve(Storage::Band(1), n, entry, alone, |i| infinite_if(i >= first_bad));
    }
}

#[test]
fn triangular_routines_take_a_batch_that_fills_the_device() {
    check_batch(Trial::Once, S, Storage::Full, ((LOWER, OP_N), NON_UNIT), 67, 600);
    check_batch(Trial::Once, Z, Storage::Band(3), ((LOWER, OP_C), NON_UNIT), 67, 600);
}
