use rosehip_harness::DeviceArray;

use super::*;

fn arguments(
    element: Element,
    ops: [i32; 2],
    shape: (usize, usize),
    scalars: [Complex64; 2],
) -> Vec<Argument> {
    let (random, members) = (&mut Rng::with_seed(1), 3);
    let [alpha, beta] = scalars.map(|scalar| element.round(scalar));
    let [a, b] = [(); 2].map(|()| random_matrices(random, element, shape, members));
    let sums = for_members(members, |i| dense::sum(alpha, &a[i], beta, &b[i]));
    let c = padded(element, &a).poisoned().becoming(&sums, tolerance(element, 0));
    let [a, b] = [(a, ops[0], alpha), (b, ops[1], beta)].map(|(values, op, scalar)| {
        multiplied_by(scalar, padded(element, &for_members(members, |i| operated(&values[i], op))))
    });
    let [alpha, beta] = [alpha, beta].map(|scalar| Operand::scalar(element, scalar));
    arguments![ops[0], ops[1], shape.0, shape.1, alpha, a, beta, b, c, BatchCount].into()
}

#[test]
fn geam_adds_in_every_form() {
    for element in Element::STANDARD {
        for ops in [[OP_N, OP_N], [OP_T, OP_N], [OP_N, OP_C], [OP_C, OP_T]] {
            check(&element.routine("geam"), &arguments(element, ops, (9, 5), [ALPHA, BETA]));
        }
    }
}

#[test]
fn geam_takes_thin_wide_and_large_matrices() {
    for shape in [(1, 1), (2, 1), (1, 2100), (2100, 1), (3, 700), (700, 3), (131, 67)] {
        for ops in [[OP_N, OP_N], [OP_C, OP_T]] {
            check_once("Cgeam", &arguments(C, ops, shape, [ALPHA, ONE]));
        }
    }
}

#[test]
fn geam_reads_nothing_that_a_zero_multiplies() {
    for scalars in [[ZERO, BETA], [ALPHA, ZERO], [ZERO, ZERO]] {
        check("Sgeam", &arguments(S, [OP_T, OP_N], (9, 5), scalars));
    }
}

#[test]
fn geam_works_in_place_only_in_the_same_layout() {
    let (handle, a, two) = (Handle::create(), DeviceArray::new(&[1f32, 2., 3., 4.]), [2f32]);
    let (b, two) = (DeviceArray::new(&[10f32, 20., 30., 40.]), &two[..]);
    let geam =
        |op, lda| call!("hipblasSgeam", &handle, op, OP_T, 2, 2, two, &a, lda, two, &b, 2, &a, 2);
    assert_eq!([geam(OP_T, 2), geam(OP_N, 3)], [INVALID_VALUE; 2]);
    assert_eq!(geam(OP_N, 2), SUCCESS);
    assert_eq!(a.to_vec(), [22., 64., 46., 88.]);
}

#[test]
fn geam_refuses_bad_arguments() {
    let a = padded(S, &random_matrices(&mut Rng::with_seed(2), S, (4, 4), 2));
    let (short, null, one) =
        (a.clone().claiming_step(3), a.clone().null(), Operand::scalar(S, 1.0));
    for bad in [
        arguments![OP_N, OP_N, -1, 4, one, a, one, a, a, BatchCount],
        arguments![OP_T, OP_N, 2, 4, one, short, one, a, a, BatchCount],
        arguments![OP_N, OP_N, 4, 4, one, a, one.clone().null(), a, a, BatchCount],
        arguments![OP_N, OP_N, 4, 4, one, a, one, null, a, BatchCount],
        arguments![OP_N, OP_N, 4, 4, one, a, one, a, null, BatchCount],
    ] {
        check_status("Sgeam", &bad, INVALID_VALUE);
    }
    let empty = arguments![OP_T, OP_N, 0, 0, one, null, one, null, null, BatchCount];
    check_status("Sgeam", &empty, SUCCESS);
}
