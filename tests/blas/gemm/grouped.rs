//! Grouped products.

use super::*;

/// The operations; m, n, k and members; alpha and beta.
type Group = ((i32, i32), [usize; 4], [f64; 2]);

const GROUPS: [Group; 4] = [
    ((OP_N, OP_N), [29, 31, 45, 2], [1.5, -2.0]),
    ((OP_T, OP_N), [7, 9, 4, 0], [1.0, 1.0]),
    ((OP_N, OP_N), [20, 30, 40, 1], [0.0, 1.0]),
    ((OP_T, OP_N), [31, 17, 38, 3], [2.0, 0.0]),
];
/// Every matrix lies in the corner of a square this large.
const SIDE: usize = 48;

/// The arguments of a grouped call. Only the Ex forms take types, and a D.
fn arguments(element: Element, form: &Form, sizes_of_m: [i64; 4]) -> Vec<Argument> {
    let is_ex = form.symbol.contains("Ex");
    let per_member: Vec<_> = GROUPS.iter().flat_map(|group| vec![group; group.1[3]]).collect();
    let random = &mut Rng::with_seed(1);
    let [a, b, c, d] =
        [(); 4].map(|()| random_matrices(random, element, (SIDE, SIDE), per_member.len()));
    let mut expected = if is_ex { d.clone() } else { c.clone() };
    for (i, &&((op_a, op_b), [m, n, k, _], [alpha, beta])) in per_member.iter().enumerate() {
        let corner = |values: Values, shape| values.view((0, 0), shape).into_owned();
        let (a, b) = (corner(operated(&a[i], op_a), (m, k)), corner(operated(&b[i], op_b), (k, n)));
        let result = product(alpha.into(), &a, &b, beta.into(), &corner(c[i].clone(), (m, n)));
        expected[i].view_mut((0, 0), (m, n)).copy_from(&result);
    }

    let column = |values: [f64; 4]| [Values::from_fn(4, 1, |group, _| values[group].into())];
    let on_host = |operand: Operand, values| operand.holding(&column(values)).on_host();
    let ops = |pick: fn((i32, i32)) -> i32| {
        on_host(Operand::results(I32, 1), GROUPS.map(|group| pick(group.0).into()))
    };
    let integers = |values: [f64; 4]| on_host(Operand::indices(1), values);
    let size = |which: usize| integers(GROUPS.map(|group| group.1[which] as f64));
    let scalars = |which: usize| {
        Operand::scalar(element, 0.0).holding(&column(GROUPS.map(|group| group.2[which])))
    };
    let table = |values: &[Values]| {
        let table =
            Operand::laid_out(element, values, None, |row, column| Some(row + column * SIDE));
        if is_ex { table.typed() } else { table }
    };
    let is_valid = sizes_of_m.iter().all(|&m| m >= 0);
    let output = |values| match is_valid {
        true => table(values).becoming(&expected, 64.0 * element.epsilon()),
        false => table(values),
    };

    let (m, ld) = (integers(sizes_of_m.map(|m| m as f64)), integers([SIDE as f64; 4]));
    let (op_a, op_b) = (ops(|ops| ops.0), ops(|ops| ops.1));
    let mut arguments = arguments![
        op_a,
        op_b,
        m,
        size(1),
        size(2),
        scalars(0),
        table(&a),
        ld,
        table(&b),
        ld,
        scalars(1)
    ]
    .to_vec();
    if is_ex {
        arguments.extend(arguments![
            table(&c),
            ld,
            output(&d),
            ld,
            GROUPS.len(),
            size(3),
            COMPUTE_32F,
            GEMM_DEFAULT
        ]);
    } else {
        arguments.extend(arguments![output(&c), ld, GROUPS.len(), size(3)]);
    }
    arguments.extend(form.symbol.contains("WithFlags").then_some(Argument::Integer(0)));
    arguments
}

fn forms() -> impl Iterator<Item = (Element, Form)> {
    [(S, "SgemmGrouped"), (D, "DgemmGrouped"), (S, "GemmGroupedEx"), (S, "GemmGroupedExWithFlags")]
        .into_iter()
        .flat_map(|(element, routine)| {
            Form::all_of(routine).into_iter().map(move |form| (element, form))
        })
}

#[test]
fn each_group_has_its_own_sizes_and_scalars() {
    for (element, form) in forms() {
        let arguments = arguments(element, &form, GROUPS.map(|group| group.1[0] as i64));
        for pointer_mode in [POINTER_MODE_HOST, POINTER_MODE_DEVICE] {
            check_form(&form, pointer_mode, &arguments, SUCCESS);
        }
    }
}

#[test]
fn a_bad_last_group_leaves_every_output_alone() {
    for (element, form) in forms() {
        let arguments = arguments(element, &form, [29, 7, 20, -1]);
        check_form(&form, POINTER_MODE_HOST, &arguments, INVALID_VALUE);
    }
}
