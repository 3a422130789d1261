use rosehip_harness::DeviceArray;

use super::*;

/// Their pivots are clear, so that rounding cannot change them.
fn shuffled_matrices(element: Element, order: usize, members: usize) -> Vec<Values> {
    let random = &mut Rng::with_seed(order as u64);
    let matrices = dense::dominant_matrices(random, element, (order, order), members);
    matrices.iter().map(|matrix| dense::with_rows_shuffled(random, matrix)).collect()
}

fn pivots_of(values: &[Values]) -> Operand {
    Operand::array(I32, values).flat()
}

fn first_zero(factors: &Values) -> i32 {
    let zero = (0..factors.nrows()).find(|&i| factors[(i, i)] == 0.0.into());
    zero.map_or(0, |i| i as i32 + 1)
}

fn getrf(check: Checker, element: Element, a: &[Values], tolerance: f64) {
    let (factors, pivots): (Vec<_>, Vec<_>) = a.iter().map(dense::lu).unzip();
    let info = device_info(&factors.iter().map(first_zero).collect::<Vec<_>>());
    let pivots = pivots_of(&pivots).poisoned().becoming(&pivots, 0.0);
    let (order, a) = (a[0].nrows(), padded(element, a).becoming(&factors, tolerance));
    check(&element.routine("getrf"), &arguments![order, a, pivots, info, BatchCount]);
}

fn getrf_of_size(check: Checker, element: Element, order: usize, members: usize) {
    getrf(check, element, &shuffled_matrices(element, order, members), tolerance(element, order));
}

/// The factors, rounded to `element`, and the pivots.
fn factored(element: Element, a: &[Values]) -> (Operand, Operand) {
    let (factors, pivots): (Vec<_>, Vec<_>) = a.iter().map(dense::lu).unzip();
    (padded(element, &factors), pivots_of(&pivots))
}

fn getrs(check: Checker, element: Element, op: i32, shape: (usize, usize), members: usize) {
    let (order, columns) = shape;
    let a = shuffled_matrices(element, order, members);
    let b = random_matrices(&mut Rng::with_seed(1), element, shape, members);
    let x = for_members(members, |i| dense::times(&dense::inverse(&operated(&a[i], op)), &b[i]));
    let (a, pivots) = factored(element, &a);
    let b = padded(element, &b).becoming(&x, tolerance(element, order));
    let arguments = arguments![op, order, columns, a, pivots, b, host_info(0), BatchCount];
    check(&element.routine("getrs"), &arguments);
}

#[test]
fn getrf_factors_in_every_form() {
    for element in Element::STANDARD {
        getrf_of_size(check, element, 21, 3);
    }
}

#[test]
fn getrf_takes_every_size() {
    for (element, order) in [(S, 1), (S, 16), (D, 64), (S, 100), (Z, 90), (D, 141), (D, 530)] {
        getrf_of_size(check_once, element, order, 1 + usize::from(order < 200));
    }
}

#[test]
fn getrf_takes_crowds_of_tiny_matrices() {
    for (element, order) in [(S, 1), (D, 5), (Z, 8), (C, 11), (S, 32)] {
        getrf_of_size(check_once, element, order, CROWD);
    }
    getrf_of_size(check_once, S, 2, 70_000);
}

#[test]
fn getrf_chooses_lapacks_pivots_among_close_and_equal_rivals() {
    let random = &mut Rng::with_seed(1);
    for (element, order, members) in [(D, 141, 1), (Z, 50, 2), (D, 5, CROWD), (Z, 8, CROWD)] {
        let mut a = random_matrices(random, element, (order, order), members);
        for row in 1..order {
            a[0][(row, 0)] = if row % 2 == 0 { 2.0 } else { -2.0 }.into();
        }
        getrf(check_once, element, &a, 100.0 * order as f64 * tolerance(element, order));
    }
}

#[test]
fn a_singular_member_leaves_the_rest_of_its_batch_right() {
    for (order, members, zero_columns) in
        [(5, CROWD, [2, 4]), (141, 3, [20, 135]), (141, 3, [133, 140])]
    {
        let mut a = shuffled_matrices(D, order, members);
        zero_columns.into_iter().for_each(|column| a[1].column_mut(column).fill(0.0.into()));
        assert_eq!(first_zero(&dense::lu(&a[1]).0), zero_columns[0] as i32 + 1);
        getrf(check_once, D, &a, 100.0 * tolerance(D, order));
    }
}

#[test]
fn getrf_divides_by_pivots_whose_reciprocals_overflow() {
    let tiny = f64::from(f32::MIN_POSITIVE) / 64.0;
    let a = Values::from_row_slice(2, 2, &[tiny, 1.0, 4.0 * tiny, 2.0].map(Into::into));
    getrf(check_once, S, &[a], 0.0);
}

#[test]
fn null_pivots_mean_no_swaps() {
    for (order, members) in [(5, CROWD), (141, 2)] {
        let random = &mut Rng::with_seed(1);
        let mut factors = dense::dominant_matrices(random, D, (order, order), members);
        factors.iter_mut().for_each(|factors| factors[(1, 0)] = 3.0.into());
        let a = for_members(members, |i| {
            let lower = dense::triangular(&factors[i], LOWER, UNIT);
            dense::times(&lower, &dense::triangular(&factors[i], UPPER, NON_UNIT))
        });
        let (none, info) = (pivots_of(&integers([0])).null(), device_info(&vec![0; members]));
        let input = padded(D, &a).becoming(&factors, 10.0 * tolerance(D, order));
        check_once("Dgetrf", &arguments![order, input, none, info, BatchCount]);

        let inverses: Vec<_> = a.iter().map(dense::inverse).collect();
        let c = padded(D, &a).poisoned().becoming(&inverses, 10.0 * tolerance(D, order));
        check_once("Dgetri", &arguments![order, padded(D, &factors), none, c, info, BatchCount]);
    }
}

#[test]
fn getrs_solves_in_every_form_and_size() {
    for op in [OP_N, OP_T, OP_C] {
        for element in Element::STANDARD {
            getrs(check, element, op, (11, 3), 2);
        }
        getrs(check_once, D, op, (141, 35), 2);
        getrs(check_once, C, op, (7, 1), 4 * CROWD);
        getrs(check_once, S, op, (29, 1), 3);
        getrs(check_once, D, op, (11, 35), 2);
    }
}

#[test]
fn getri_inverts_and_reports_singular_members() {
    for (element, order) in [(S, 11), (D, 11), (C, 11), (Z, 11), (D, 141)] {
        let mut a = shuffled_matrices(element, order, 3);
        let inverses: Vec<_> = a.iter().map(dense::inverse).collect();
        a[1].column_mut(6).fill(0.0.into());
        let c = padded(element, &a).poisoned().satisfying(move |member, got| {
            let error = if member == 1 { 0.0 } else { dense::distance(got, &inverses[member]) };
            (error <= tolerance(element, order)).then_some(()).ok_or(format!("off by {error}"))
        });
        let ((a, pivots), info) = (factored(element, &a), device_info(&[0, 7, 0]));
        check(&element.routine("getri"), &arguments![order, a, pivots, c, info, BatchCount]);
    }
}

#[test]
fn lu_is_captured_and_repeats_its_bits() {
    getrf_of_size(check_captured, D, 141, 1);
    getrs(check_captured, D, OP_N, (141, 35), 1);
}

/// A cyclic shift of a lower bidiagonal matrix, whose factors are exact.
#[test]
#[ignore = "needs a GPU"]
fn getrf_takes_panels_of_any_height() {
    let (order, handle) = (8300, Handle::create());
    let filled = |place: &dyn Fn(usize) -> usize, below: f32| {
        let mut values = vec![0f32; order * order];
        for j in 0..order {
            values[place(j) + j * order] = 4.0;
            if j + 1 < order {
                values[place(j + 1) + j * order] = below;
            }
        }
        values
    };
    let a = DeviceArray::new(&filled(&|row| (row + 3000) % order, 1.0));
    let (pivots, info) = (DeviceArray::<i32>::uninitialized(order), DeviceArray::new(&[-1]));
    succeed!("hipblasSgetrf", &handle, order, &a, order, &pivots, &info);
    assert!(a.to_vec() == filled(&|row| row, 0.25));
    let mut rows = for_members(order, |place| (place + order - 3000) % order);
    pivots.to_vec().iter().enumerate().for_each(|(i, &pivot)| rows.swap(i, pivot as usize - 1));
    assert!(rows.is_sorted() && info.to_vec() == [0]);
}

#[test]
fn lu_routines_check_their_arguments() {
    let (a, pivots) = factored(S, &shuffled_matrices(S, 4, 2));
    let (short, null) = (a.clone().claiming_step(3), a.clone().null());
    let (no_pivots, info) = (pivots.clone().null(), Operand::results(I32, 2).on_device());
    check_status("Sgetrf", &arguments![4, short, pivots, info, BatchCount], INVALID_VALUE);
    check_status(
        "Sgetrf",
        &arguments![4, a, pivots, info.clone().null(), BatchCount],
        INVALID_VALUE,
    );
    check("Sgetrf", &arguments![0, null, no_pivots, device_info(&[0, 0]), BatchCount]);
    check_status("Sgetri", &arguments![4, a, pivots, null, info, BatchCount], INVALID_VALUE);

    let getrs = |positions, n: i32, a: &Operand, pivots: &Operand, b: &Operand, count: i64| {
        check_position("Sgetrs", positions, |info| {
            arguments![OP_N, n, 4, a, pivots, b, info, Argument::Count(count)].into()
        });
    };
    getrs([2, 2, 2], -1, &null, &pivots, &a, 2);
    getrs([4, 4, 4], 4, &null, &pivots, &a, 2);
    getrs([5, 5, 5], 4, &short, &pivots, &a, 2);
    getrs([6, 6, 7], 4, &a, &no_pivots, &a, 2);
    getrs([7, 7, 9], 4, &a, &pivots, &null, 2);
    getrs([8, 8, 10], 4, &a, &pivots, &short, 2);
    getrs([0, 10, 13], 4, &a, &pivots, &a, -1);
    let unknown_op = arguments![0, 4, 4, a, pivots, a, host_info(-1), BatchCount];
    check_status("Sgetrs", &unknown_op, INVALID_ENUM);
    assert_eq!(call!("hipblasSgetrs", 0, 0, 4, 4, 0, 4, 0, 0, 4, 0), INVALID_VALUE);
}
