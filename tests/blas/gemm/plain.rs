//! Hgemm, Sgemm, Dgemm, Cgemm and Zgemm.

use super::*;

const ELEMENTS: [Element; 5] = [H, S, D, C, Z];

#[test]
fn every_form_multiplies() {
    for element in ELEMENTS {
        Case { members: 3, ..Case::of(element, [29, 31, 45]) }.check_every_form();
    }
}

#[test]
fn every_pair_of_operations_multiplies() {
    for element in [S, Z] {
        for ops in OPS.into_iter().flat_map(|a| OPS.map(|b| (a, b))) {
            Case { ops, ..Case::of(element, [29, 31, 45]) }.check_once();
        }
    }
}

#[test]
fn a_zero_scalar_hides_what_it_multiplies() {
    for element in ELEMENTS {
        let case = Case { members: 2, ..Case::of(element, [29, 31, 45]) };
        for (alpha, beta) in [(0.0, 2.0), (2.0, 0.0), (0.0, 0.0), (0.0, 1.0)] {
            Case { alpha: alpha.into(), beta: beta.into(), ..case }.check_every_form();
        }
        Case { sizes: [29, 31, 0], ..case }.check_every_form();
    }
}

#[test]
fn sizes_round_the_edges_of_tiles_multiply_at_any_alignment() {
    let sizes =
        [[1, 1, 1], [257, 129, 67], [256, 128, 96], [200, 3, 40], [5, 190, 33], [63, 66, 7]];
    for (element, ops) in ELEMENTS.into_iter().zip(ORIENTATIONS.into_iter().cycle()) {
        for (sizes, is_aligned) in sizes.into_iter().flat_map(|it| [(it, true), (it, false)]) {
            Case { ops, is_aligned, members: 2, ..Case::of(element, sizes) }.check_once();
        }
    }
}

/// By tiles, as tiny products, with a very short k, and with k split.
#[test]
fn complex_numbers_need_only_the_alignment_of_their_parts() {
    let sizes = [([70, 66, 41], 2), ([4, 4, 4], 1100), ([301, 37, 2], 2), ([5, 6, 9000], 1)];
    for (element, (sizes, members)) in every([C, Z], sizes) {
        let unaligned = Case { members, is_aligned: false, ..Case::of(element, sizes) };
        let case = Case { splits_numbers: true, ..unaligned };
        case.check_every_form();
        Case { beta: 0.0.into(), ..case }.check_once();
    }
}

#[test]
fn a_large_matrix_multiplies_one_row_or_column() {
    for (element, sizes) in every([S, Z], [[530, 1, 501], [1, 530, 501]]) {
        let case = Case::of(element, sizes);
        for ops in OPS.into_iter().flat_map(|a| OPS.map(|b| (a, b))) {
            Case { ops, ..case }.check_once();
        }
        for (alpha, beta) in [(0.0, 2.0), (2.0, 0.0)] {
            Case { alpha: alpha.into(), beta: beta.into(), ..case }.check_every_form();
        }
    }
}

#[test]
fn a_long_k_is_summed_in_parts() {
    for (element, ops) in ELEMENTS.into_iter().zip(ORIENTATIONS.into_iter().cycle()) {
        Case { ops, ..Case::of(element, [13, 7, 9001]) }.check_every_form();
    }
}

#[test]
fn large_batches_of_tiny_matrices_multiply() {
    let sizes = [[8, 8, 8], [4, 12, 16], [5, 5, 5], [23, 17, 9], [2, 31, 1]];
    for ((element, sizes), ops) in ELEMENTS.into_iter().zip(sizes).zip(ORIENTATIONS.iter().cycle())
    {
        let case = Case { ops: *ops, members: 1031, ..Case::of(element, sizes) };
        case.check_every_form();
        Case { beta: 0.0.into(), ..case }.check_once();
    }
}

/// A kernel serves a class of n. These are at the ends of some.
#[test]
fn large_batches_of_tiny_matrices_multiply_at_any_n() {
    for (element, ops) in [(S, (OP_T, OP_T)), (D, (OP_N, OP_N))] {
        for n in [1, 4, 5, 16, 17] {
            Case { ops, members: 1031, ..Case::of(element, [7, n, 6]) }.check_once();
        }
    }
}

#[test]
fn complex_matrices_may_be_aligned_as_their_parts_are() {
    let batched = |element: Element| {
        let forms = Form::all_of(&element.routine("gemm"));
        forms.into_iter().find(|form| form.batching == Batching::Table).unwrap()
    };
    for (element, (side, members)) in every(Element::COMPLEX, [(30, 1), (4, 1024)]) {
        let random = &mut Rng::with_seed(1);
        let [a, b, c] = [(); 3].map(|()| random_matrices(random, element, (side, side), members));
        let one = Complex64::from(1.0);
        let sums: Vec<_> = (0..members).map(|i| product(one, &a[i], &b[i], one, &c[i])).collect();

        let parts = |batch: &[Values]| -> Vec<Values> {
            let part = |values: &Values, row: usize, column| {
                let Complex64 { re, im } = values[(row / 2, column)];
                [re, im][row % 2].into()
            };
            batch.iter().map(|it| Values::from_fn(2 * side, side, |i, j| part(it, i, j))).collect()
        };
        let [a, b, c] = [a, b, c].map(|batch| {
            Operand::matrix(element.real(), &parts(&batch), 2 * side)
                .claiming_step(side as i64)
                .shifted(1)
        });
        let c = c.becoming(&parts(&sums), Case::of(element, [side; 3]).tolerance());
        let one = Operand::scalar(element, one);
        let arguments = arguments![OP_N, OP_N, side, side, side, one, a, b, one, c, BatchCount];
        check_form(&batched(element), POINTER_MODE_HOST, &arguments, SUCCESS);
    }
}

#[test]
fn a_complex_beta_of_one_keeps_an_infinite_part_to_itself() {
    for element in Element::COMPLEX {
        let single = |re, im| [Values::from_element(1, 1, Complex64::new(re, im))];
        let (one, unit) =
            (Operand::scalar(element, 1.0), Operand::matrix(element, &single(1.0, 0.0), 1));
        let infinite = single(f64::INFINITY, 1.0);
        let c = Operand::matrix(element, &infinite, 1).becoming(&infinite, 0.0);
        let arguments = arguments![OP_N, OP_N, 1, 1, 1, one, unit, unit, one, c, BatchCount];
        check_once(&element.routine("gemm"), &arguments);
    }
}

#[test]
fn a_complex_alpha_of_one_keeps_an_overflow_to_its_own_part() {
    // For the kernels of tiles, of tiny products and of shallow ones.
    let batches = [([20, 20, 20], 1), ([4, 4, 4], 1024), ([301, 37, 1], 1)];
    for ((element, huge), ([m, n, k], members)) in every([(C, 1e30), (Z, 1e200)], batches) {
        let filled =
            |rows, columns, re: f64| vec![Values::from_element(rows, columns, re.into()); members];
        let matrix = |rows, columns| Operand::matrix(element, &filled(rows, columns, huge), rows);
        let (a, b) = (matrix(m, k), matrix(k, n));
        let c = matrix(m, n).becoming(&filled(m, n, f64::INFINITY), 0.0);
        let [one, zero] = [1.0, 0.0].map(|value| Operand::scalar(element, value));
        let arguments = arguments![OP_N, OP_N, m, n, k, one, a, b, zero, c, BatchCount];
        check_once(&element.routine("gemm"), &arguments);
    }
}
