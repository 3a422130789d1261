use rosehip_harness::DeviceArray;

use super::*;

fn tolerance(element: Element) -> f64 {
    4.0 * element.epsilon()
}

#[test]
fn axpy_adds_a_multiple() {
    for (element, layout) in every([H, S, D, C, Z], LAYOUTS) {
        let (pair, alpha) = (Pair::new(element, layout), factor(element));
        let y = pair.y.clone().becoming(&pair.combined(alpha, 1.0), tolerance(element));
        let arguments = arguments![pair.n, Operand::scalar(element, alpha), pair.x, y, BatchCount];
        check_at(pair.n, &element.routine("axpy"), &arguments);
    }
}

#[test]
fn axpy_with_alpha_zero_touches_nothing() {
    let (Pair { n, x, y, .. }, zero) = (Pair::new(S, LAYOUTS[1]), Operand::scalar(S, 0.0));
    check("Saxpy", &arguments![n, zero, x.clone().poisoned(), y, BatchCount]);
    check("Saxpy", &arguments![n, zero, x.clone().null(), y.clone().null(), BatchCount]);
    let with_null = arguments![n, Operand::scalar(S, 2.0), x.clone().null(), y, BatchCount];
    check_form(&Form::all_of("Saxpy")[0], POINTER_MODE_DEVICE, &with_null, INVALID_VALUE);
}

#[test]
fn axpy_may_have_one_array_as_both_vectors() {
    let handle = Handle::create();
    let values: Vec<f64> = (0..5000).map(f64::from).collect();
    let array = DeviceArray::new(&values);
    succeed!("hipblasDaxpy", &handle, values.len(), &mut 2.0, &array, 1, &array, 1);
    assert_eq!(array.to_vec(), values.iter().map(|value| 3.0 * value).collect::<Vec<_>>());
}

#[test]
fn an_increment_of_zero_means_one_element_as_in_the_reference_blas() {
    let values = [column(&(1..=3000).map(f64::from).collect::<Vec<_>>())];
    let (long, two) = (Operand::vector(D, &values, 1), Operand::scalar(D, 2.0));
    let one = Operand::vector(D, &[number(5.0)], 0);
    let shifted = long.clone().becoming(&[values[0].add_scalar(10.0.into())], 0.0);
    check("Daxpy", &arguments![3000, two, one, shifted, BatchCount]);
    let total = one.clone().becoming(&[number(5.0 + 3000.0 * 3001.0)], 0.0);
    check("Daxpy", &arguments![3000, two, long, total, BatchCount]);
    check("Dcopy", &arguments![3000, long, one.clone().becoming(&[number(3e3)], 0.0), BatchCount]);
}

#[test]
fn scal_multiplies() {
    let routines = [
        ("Sscal", S, S),
        ("Dscal", D, D),
        ("Cscal", C, C),
        ("Zscal", Z, Z),
        ("Csscal", C, S),
        ("Zdscal", Z, D),
    ];
    for ((routine, element, scalar), (n, _, increment, shift)) in every(routines, LAYOUTS) {
        let (pair, alpha) = (Pair::new(element, (n, increment.abs(), 1, shift)), factor(scalar));
        let x = pair.x.clone().becoming(&pair.combined(alpha, 0.0), tolerance(element));
        check_at(n, routine, &arguments![n, Operand::scalar(scalar, alpha), x, BatchCount]);
    }
}

#[test]
fn scal_by_zero_keeps_a_nan() {
    let x = Operand::vector(S, &[column(&[2.0, f64::NAN])], 1);
    let x = x.becoming(&[column(&[0.0, f64::NAN])], 0.0);
    check("Sscal", &arguments![2, Operand::scalar(S, 0.0), x, BatchCount]);
}

#[test]
fn copy_and_swap_move_values_exactly() {
    for (element, layout) in every(Element::STANDARD, LAYOUTS) {
        let Pair { n, xs, ys, x, y } = Pair::new(element, layout);
        let (new_x, new_y) = (x.clone().becoming(&ys, 0.0), y.becoming(&xs, 0.0));
        check_at(n, &element.routine("copy"), &arguments![n, x, new_y, BatchCount]);
        check_at(n, &element.routine("swap"), &arguments![n, new_x, new_y, BatchCount]);
    }
}

/// x and y after a rotation whose cosine is a half.
fn rotated(pair: &Pair, element: Element, sine: Complex64) -> (Operand, Operand) {
    let x = pair.x.clone().becoming(&pair.combined(0.5, sine), tolerance(element));
    (x, pair.y.clone().becoming(&pair.combined(-sine.conj(), 0.5), tolerance(element)))
}

#[test]
fn rot_rotates() {
    let routines = [
        ("Srot", S, S),
        ("Drot", D, D),
        ("Crot", C, C),
        ("Zrot", Z, Z),
        ("Csrot", C, S),
        ("Zdrot", Z, D),
    ];
    for ((routine, element, sine), layout) in every(routines, LAYOUTS) {
        let pair = Pair::new(element, layout);
        let (x, y) = rotated(&pair, element, factor(sine));
        let (c, s) = (Operand::scalar(element.real(), 0.5), Operand::scalar(sine, factor(sine)));
        check_at(pair.n, routine, &arguments![pair.n, x, y, c, s, BatchCount]);
    }
}

#[test]
fn rotm_reads_only_the_entries_that_its_flag_names() {
    const UNUSED: f64 = f64::NAN;
    let transforms = [
        ([-1.0, 0.5, -0.25, 0.75, 1.5], [0.5, 0.75, -0.25, 1.5]),
        ([0.0, UNUSED, -0.25, 0.75, UNUSED], [1.0, 0.75, -0.25, 1.0]),
        ([1.0, 0.5, UNUSED, UNUSED, 1.5], [0.5, 1.0, -1.0, 1.5]),
        ([-2.0, UNUSED, UNUSED, UNUSED, UNUSED], [1.0, 0.0, 0.0, 1.0]),
    ];
    for (element, first) in every(Element::REAL, 0..transforms.len()) {
        let pair = Pair::new(element, LAYOUTS[first]);
        let of_member = |member: usize| transforms[(first + member) % transforms.len()];
        let row = |row: usize| -> Vec<_> {
            let entries = |member| of_member(member).1[2 * row..].to_vec();
            (0..MEMBERS).map(|m| pair.combined(entries(m)[0], entries(m)[1]).remove(m)).collect()
        };
        let parameters: Vec<_> = (0..MEMBERS).map(|member| column(&of_member(member).0)).collect();
        let parameters = Operand::array(element, &parameters).by_pointer_mode();
        let x = pair.x.clone().becoming(&row(0), tolerance(element));
        let y = pair.y.clone().becoming(&row(1), tolerance(element));
        let arguments = arguments![pair.n, x, y, parameters, BatchCount];
        check_at(pair.n, &element.routine("rotm"), &arguments);
    }
}

#[test]
fn ex_updates_take_upstreams_types() {
    let narrow = [(H, H, H), (H, H, S), (S, H, S), (Bf, Bf, S), (S, Bf, S)];
    let uniform = Element::STANDARD.map(|element| (element, element, element));
    let by_real = [(S, C, C), (D, Z, Z)];
    for (scalar, element, execution) in [&narrow[..], &uniform, &by_real].concat() {
        let (pair, value) = (Pair::new(element, (40, 1, 1, 0)).typed(), factor(scalar));
        let (n, alpha) = (pair.n, Operand::scalar(scalar, value).typed());
        let scaled = pair.x.clone().becoming(&pair.combined(value, 0.0), tolerance(element));
        check("ScalEx", &arguments![n, alpha, scaled, BatchCount, execution]);

        let y = pair.y.clone().becoming(&pair.combined(value, 1.0), tolerance(element));
        if by_real.contains(&(scalar, element, execution)) {
            let refused = arguments![n, alpha, pair.x, pair.y, BatchCount, execution];
            check_status("AxpyEx", &refused, NOT_SUPPORTED);
        } else {
            check("AxpyEx", &arguments![n, alpha, pair.x, y, BatchCount, execution]);
        }

        let ((x, y), cosine) = (rotated(&pair, element, value), Operand::scalar(scalar, 0.5));
        if execution != H && scalar.real() == element.real() {
            check("RotEx", &arguments![n, x, y, cosine, alpha, BatchCount, execution]);
        } else {
            let refused = arguments![n, pair.x, pair.y, cosine, alpha, BatchCount, execution];
            check_status("RotEx", &refused, NOT_SUPPORTED);
        }
    }
}

#[test]
fn updates_return_early_or_refuse_null() {
    let (Pair { n, x, y, .. }, two) = (Pair::new(S, LAYOUTS[1]), Operand::scalar(S, 2.0));
    let (no_vector, no_scalar) = (x.clone().null(), two.clone().null());
    for (n, count) in [(0, 2), (-1, 2), (5, 0), (5, -1)] {
        let count = Argument::Count(count);
        check_status("Saxpy", &arguments![n, no_scalar, no_vector, no_vector, count], SUCCESS);
        check_status("Sscal", &arguments![n, no_scalar, no_vector, count], SUCCESS);
        check_status("Sswap", &arguments![n, no_vector, no_vector, count], SUCCESS);
    }
    check_status("Sscal", &arguments![n, two, x.clone().claiming_step(-1), BatchCount], SUCCESS);
    check_status("Saxpy", &arguments![n, no_scalar, x, y, BatchCount], INVALID_VALUE);
    check_status("Saxpy", &arguments![n, two, no_vector, y, BatchCount], INVALID_VALUE);
    let one = Operand::scalar(S, 1.0);
    check_status("Sscal", &arguments![n, one, no_vector, BatchCount], INVALID_VALUE);
    check_status("Scopy", &arguments![n, x, no_vector, BatchCount], INVALID_VALUE);
    check_status("Srot", &arguments![n, x, y, two, no_scalar, BatchCount], INVALID_VALUE);
    let no_parameters = Operand::array(S, &[number(0.0)]).null();
    check_status("Srotm", &arguments![n, x, y, no_parameters, BatchCount], INVALID_VALUE);
}
