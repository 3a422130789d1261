//! The GemmEx family: its types, and what each compute type promises.

use super::*;

const SIZES: [usize; 3] = [29, 31, 80];
/// A and B, C, and the scalars.
const TYPES: [[Element; 3]; 10] = [
    [H, H, H],
    [H, H, S],
    [H, S, S],
    [Bf, Bf, S],
    [Bf, S, S],
    [S, S, S],
    [D, D, D],
    [I8, I32, I32],
    [C, C, C],
    [Z, Z, Z],
];

#[test]
fn every_form_takes_every_combination_of_types() {
    for [input, output, scalars] in TYPES {
        let case = Case { members: 2, ..Case::mixed(input, output, scalars, SIZES) };
        case.check_every_form();
        let no_flags = Argument::Integer(0);
        check("GemmExWithFlags", &[case.arguments(), vec![no_flags]].concat());
    }
}

#[test]
fn narrow_types_multiply_in_every_orientation_and_at_any_alignment() {
    for [input, output, scalars] in [[Bf, Bf, S], [I8, I32, I32]] {
        for (ops, is_aligned) in ORIENTATIONS.into_iter().flat_map(|it| [(it, true), (it, false)]) {
            let case = Case::mixed(input, output, scalars, [256, 144, 208]);
            Case { ops, is_aligned, ..case }.check_once();
        }
    }
}

#[test]
fn narrow_results_are_rounded_once_when_k_is_split() {
    for [input, output, scalars] in [[Bf, Bf, S], [I8, I32, I32]] {
        Case { members: 2, ..Case::mixed(input, output, scalars, [13, 7, 9001]) }.check_once();
    }
}

#[test]
fn pedantic_types_multiply() {
    for [input, output, scalars] in [[H, H, H], [Bf, S, S], [S, S, S], [Z, Z, Z], [I8, I32, I32]] {
        let case = Case::mixed(input, output, scalars, SIZES);
        let input_epsilon = if scalars == H { 4.0 * H.epsilon() } else { 0.0 };
        let pedantic = case.compute_type.unwrap().1 + PEDANTIC;
        Case { input_epsilon, ..case.computing_in(pedantic) }.check_once();
    }
}

/// A x B for a row and a column, through GemmEx into `output`.
fn check_dot(input: Element, [a, b]: [&[f64]; 2], output: Element, compute_type: i64, dot: f64) {
    let values = |rows, columns, values: &[f64]| {
        [Values::from_iterator(rows, columns, values.iter().map(|&value| value.into()))]
    };
    let k = a.len();
    let a = Operand::matrix(input, &values(1, k, a), 1).typed();
    let b = Operand::matrix(input, &values(k, 1, b), k).typed();
    let expected = values(1, 1, &[dot]);
    let c = Operand::matrix(output, &expected, 1).poisoned().becoming(&expected, 0.0).typed();
    let (one, zero) = (Operand::scalar(output, 1.0), Operand::scalar(output, 0.0));
    let arguments =
        arguments![OP_N, OP_N, 1, 1, k, one, a, b, zero, c, BatchCount, compute_type, GEMM_DEFAULT];
    check_once("GemmEx", &arguments);
}

#[test]
fn only_the_pedantic_half_type_sums_in_halves() {
    let factors: [&[f64]; 2] = [&[2048.0, 1.0, 1.0], &[1.0; 3]];
    check_dot(H, factors, H, COMPUTE_16F, 2050.0);
    check_dot(H, factors, H, COMPUTE_16F + PEDANTIC, 2048.0);
}

#[test]
fn fast_types_lose_no_more_than_they_name() {
    let tf32_epsilon = H.epsilon();
    for (element, compute_type, input_epsilon) in [
        (S, COMPUTE_32F_FAST_16F, H.epsilon()),
        (S, COMPUTE_32F_FAST_16BF, Bf.epsilon()),
        (S, COMPUTE_32F_FAST_TF32, tf32_epsilon),
        (C, COMPUTE_32F_FAST_TF32, tf32_epsilon),
    ] {
        let case = Case::mixed(element, element, element, SIZES).computing_in(compute_type);
        Case { input_epsilon, ..case }.check_once();
    }
}

#[test]
fn fnuz_types_round_a_and_b_to_the_formats_that_they_name() {
    for (offset, formats) in FNUZ_PAIRS.into_iter().enumerate() {
        let input = [S, H, Bf, S][offset];
        let case = Case::mixed(input, S, S, SIZES);
        let case = case.computing_in(COMPUTE_32F_FAST_8F_FNUZ + offset as i64);
        Case { rounded_to: Some(formats), ops: ORIENTATIONS[offset], ..case }.check_once();
    }
}

#[test]
fn fnuz_data_multiplies() {
    for (inputs, output, compute_type) in
        [([F8, F8], H, COMPUTE_32F_FAST_8F_FNUZ), ([Bf8, F8], S, COMPUTE_32F)]
    {
        Case { inputs, ..Case::mixed(F8, output, S, SIZES).computing_in(compute_type) }
            .check_once();
    }
}

/// Every code's value, the ties and near-ties between neighbours, and what lies past both ends.
#[test]
fn every_fnuz_value_is_rounded_to_nearest_even() {
    for (offset, format) in [F8, Bf8].into_iter().enumerate() {
        let value = |code: u8| format.decode(&[code]).re;
        let between = |code| {
            let tie = (value(code) + value(code + 1)) / 2.0;
            [value(code), tie, tie * 0.999, tie * 1.001, -tie]
        };
        let extremes = [1e30, -1e30, 1e-30, -1e-30, f64::INFINITY, f64::NAN];
        let samples: Vec<f64> = (0..0x7f).flat_map(between).chain(extremes).collect();
        let m = samples.len();
        let column = Values::from_iterator(m, 1, samples.iter().map(|&x| S.round(x.into())));
        let rounded = [column.map(|x| format.round(x))];

        let a = Operand::matrix(S, &[column], m).typed();
        let b = Operand::matrix(S, &[Values::identity(1, 1)], 1).typed();
        let c = Operand::matrix(S, &rounded, m).poisoned().becoming(&rounded, 0.0).typed();
        let (one, zero) = (Operand::scalar(S, 1.0), Operand::scalar(S, 0.0));
        let fnuz = COMPUTE_32F_FAST_8F_FNUZ + offset as i64;
        let arguments =
            arguments![OP_N, OP_N, m, 1, 1, one, a, b, zero, c, BatchCount, fnuz, GEMM_DEFAULT];
        check_once("GemmEx", &arguments);
    }
}
