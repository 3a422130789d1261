use super::*;

type Modes = ((i32, i32), i32);

fn every_mode() -> Vec<Modes> {
    every(every(FILLS, OPS), [NON_UNIT, UNIT])
}

/// Multiplies by a well-conditioned matrix, and solves the product back.
fn check_both(trial: Trial, element: Element, storage: Storage, modes: Modes, n: usize) {
    let (random, ((fill, op), diag)) = (&mut Rng::with_seed(5), modes);
    let scale = (n as f64).log2().ceil().exp2();
    let entry = |i, j, value: Complex64| match storage.holds(fill, i, j) {
        true if i != j => value / scale,
        true if diag == UNIT => Complex64::ONE,
        true => element.round(value + 2.0),
        false => Complex64::ZERO,
    };
    let values = random_matrices(random, element, (n, n), MEMBERS);
    let values: Vec<_> = values.iter().map(|a| a.map_with_location(entry)).collect();
    let a = storage.operand(trial, element, fill, &values);
    let a = a.keeping(move |row, column| row != column || diag == NON_UNIT);

    let xs = random_matrices(random, element, (n, 1), MEMBERS);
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

#[test]
fn a_small_system_may_have_a_row_far_larger_than_its_diagonal() {
    let values = |rows, parts: &[f32]| {
        [Values::from_iterator(
            rows,
            parts.len() / rows,
            parts.iter().map(|&x| f64::from(x).into()),
        )]
    };
    let a = Operand::matrix(S, &values(2, &[1e25, 1e25, 0.0, 1e-20]), 2);
    let x =
        Operand::vector(S, &values(2, &[1.0, 2.0]), 1).becoming(&values(2, &[1e-25, 1e20]), 1e14);
    check_once("Strsv", &arguments![LOWER, OP_N, NON_UNIT, 2, a, x, BatchCount]);
}
