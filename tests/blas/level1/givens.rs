use super::*;

/// One number of each case, as an operand that the pointer mode places.
fn operand<Case>(element: Element, cases: &[Case], of: impl Fn(&Case) -> Complex64) -> Operand {
    let values: Vec<_> = cases.iter().map(|case| number(of(case))).collect();
    Operand::array(element, &values).by_pointer_mode()
}

/// Each member must be within a few roundings of its own size. A NaN must stay one.
fn close_to(output: Operand, element: Element, expected: Vec<Values>) -> Operand {
    output.satisfying(move |member, values| {
        let is_close = |(got, wanted): (&Complex64, &Complex64)| {
            (got - wanted).norm() <= 4.0 * element.epsilon() * wanted.norm()
                || (got.is_nan() && wanted.is_nan())
        };
        let all_close = values.iter().zip(&expected[member]).all(is_close);
        all_close.then_some(()).ok_or_else(|| format!("{values} is not {}", expected[member]))
    })
}

/// Each case is a and b, and then what a, b, c and s become.
fn check_rotg(element: Element, cases: &[[Complex64; 6]]) {
    let output = |of: Element, before: Option<usize>, after: usize| {
        let output = operand(of, cases, |case| before.map_or(f64::NAN.into(), |at| case[at]));
        close_to(output, of, cases.iter().map(|case| number(case[after])).collect())
    };
    let (a, b) = (output(element, Some(0), 2), output(element, Some(1), 3));
    let (c, s) = (output(element.real(), None, 4), output(element, None, 5));
    check(&element.routine("rotg"), &arguments![a, b, c, s, BatchCount]);
}

#[test]
fn real_rotg_follows_the_reference_blas_over_the_whole_range() {
    for (element, huge) in [(S, 120f64.exp2()), (D, 1000f64.exp2())] {
        let cases = [
            [3.0, 4.0, 5.0, 1.0 / 0.6, 0.6, 0.8],
            [-4.0, 3.0, -5.0, -0.6, 0.8, -0.6],
            [3.0, -4.0, -5.0, -1.0 / 0.6, -0.6, 0.8],
            [0.0, -2.0, -2.0, 1.0, 0.0, 1.0],
            [-2.0, 0.0, -2.0, 0.0, 1.0, 0.0],
            [0.0, 0.0, 0.0, 0.0, 1.0, 0.0],
            [4.0 * huge, 3.0 * huge, 5.0 * huge, 0.6, 0.8, 0.6],
            [4.0 / huge, 3.0 / huge, 5.0 / huge, 0.6, 0.8, 0.6],
        ];
        check_rotg(element, &cases.map(|case| case.map(Complex64::from)));
    }
}

#[test]
fn complex_rotg_keeps_the_phase_of_a() {
    let z = Complex64::new;
    let (a, b, zero, one) = (z(3.0, 4.0), z(0.0, 12.0), z(0.0, 0.0), z(1.0, 0.0));
    let cases = [
        [a, b, a * 2.6, b, z(5.0 / 13.0, 0.0), z(0.8, -0.6) * (12.0 / 13.0)],
        [zero, b, b, b, zero, one],
        [a, zero, a, zero, one, zero],
    ];
    Element::COMPLEX.into_iter().for_each(|element| check_rotg(element, &cases));
}

#[test]
fn rotmg_follows_the_reference_blas() {
    const KEPT: f64 = f64::NAN;
    const GAMMA: f64 = 4096.0;
    const SQUARE: f64 = GAMMA * GAMMA;
    // d1, d2, x1 and y1; what the first three become; and the parameters.
    let cases = [
        ([1.0, 2.0, 4.0, 2.0], [2.0 / 3.0, 4.0 / 3.0, 6.0], [0.0, KEPT, -0.5, 1.0, KEPT]),
        ([2.0, 1.0, 2.0, 4.0], [2.0 / 3.0, 4.0 / 3.0, 6.0], [1.0, 1.0, KEPT, KEPT, 0.5]),
        ([1.0, 2.0, 3.0, 0.0], [1.0, 2.0, 3.0], [-2.0, KEPT, KEPT, KEPT, KEPT]),
        ([-1.0, 2.0, 3.0, 4.0], [0.0; 3], [-1.0, 0.0, 0.0, 0.0, 0.0]),
        ([1.0, -2.0, 1.0, 4.0], [0.0; 3], [-1.0, 0.0, 0.0, 0.0, 0.0]),
        (
            [3.0 * SQUARE, 6.0 * SQUARE, 4.0, 2.0],
            [2.0, 4.0, 6.0 * GAMMA],
            [-1.0, GAMMA, -0.5 * GAMMA, GAMMA, GAMMA],
        ),
        (
            [0.75 / SQUARE, 0.375 / SQUARE, 2.0, 4.0],
            [0.25, 0.5, 6.0 / GAMMA],
            [-1.0, 1.0 / GAMMA, -1.0 / GAMMA, 1.0 / GAMMA, 0.5 / GAMMA],
        ),
    ];
    for element in Element::REAL {
        let input = |at: usize| operand(element, &cases, |case| case.0[at].into());
        let output =
            |at: usize| close_to(input(at), element, cases.map(|case| number(case.1[at])).into());
        let expected = cases.map(|case| column(&case.2));
        let parameters = Operand::array(element, &expected).by_pointer_mode().poisoned();
        let parameters = close_to(parameters, element, expected.into());
        let arguments =
            arguments![output(0), output(1), output(2), input(3), parameters, BatchCount];
        check(&element.routine("rotmg"), &arguments);
    }
}

#[test]
fn rotg_and_rotmg_refuse_null() {
    let one = operand(S, &[()], |()| 1.0.into());
    let null = one.clone().null();
    check_status("Srotg", &arguments![one, one, one, null, BatchCount], INVALID_VALUE);
    check_status("Srotmg", &arguments![one, one, one, one, null, BatchCount], INVALID_VALUE);
    check_status("Srotg", &arguments![null, null, null, null, Argument::Count(0)], SUCCESS);
}
