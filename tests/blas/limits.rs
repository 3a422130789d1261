//! Levels 1 and 2 past 65,535 members and past 2^31 elements, on data whose results are exact.

use rosehip_harness::DeviceArray;

use crate::prelude::*;

fn filled(handle: &Handle, length: usize, value: f32) -> DeviceArray<f32> {
    let (array, one) = (DeviceArray::uninitialized(length), DeviceArray::new(&[value]));
    succeed!("hipblasScopy_64", handle, length, &one, 0, &array, 1);
    succeed!("rosehipSynchronize", 0);
    array
}

/// Members of two elements, that differ in a pattern whose period divides no power of two.
fn check_members(members: usize) {
    let handle = &Handle::create();
    let weight = |member: usize| (1 + member % 7) as f32;
    let each = |pattern: &[f32]| -> Vec<f32> {
        (0..members).flat_map(|m| pattern.iter().map(move |value| value * weight(m))).collect()
    };
    let (x, y) = (&DeviceArray::new(&each(&[3.0, 4.0])), &filled(handle, 2 * members, 0.0));
    let (one, zero) = (&[1f32][..], &[0f32][..]);
    let a = &DeviceArray::new(&[1f32, 2.0, 0.0, 1.0]);

    let mut norms = vec![0f32; members];
    succeed!("hipblasSnrm2StridedBatched", handle, 2, x, 1, 2, members, norms.as_mut_ptr());
    assert!(norms == each(&[5.0]));
    succeed!(
        "hipblasSgemvStridedBatched",
        handle,
        OP_T,
        2,
        2,
        one,
        a,
        2,
        0,
        x,
        1,
        2,
        zero,
        y,
        1,
        2,
        members
    );
    assert!(y.to_vec() == each(&[11.0, 4.0]));
    succeed!("hipblasSaxpyStridedBatched", handle, 2, one, x, 1, 2, y, 1, 2, members);
    assert!(y.to_vec() == each(&[14.0, 8.0]));
    succeed!("hipblasSgerStridedBatched", handle, 2, 1, one, x, 1, 2, a, 1, 0, y, 2, 2, members);
    assert!(y.to_vec() == each(&[17.0, 12.0]));
    succeed!(
        "hipblasStrmvStridedBatched",
        handle,
        LOWER,
        OP_N,
        NON_UNIT,
        2,
        a,
        2,
        0,
        x,
        1,
        2,
        members
    );
    assert!(x.to_vec() == each(&[3.0, 10.0]));
    succeed!(
        "hipblasStrsvStridedBatched",
        handle,
        LOWER,
        OP_N,
        NON_UNIT,
        2,
        a,
        2,
        0,
        x,
        1,
        2,
        members
    );
    assert!(x.to_vec() == each(&[3.0, 4.0]));
}

#[test]
fn past_65535_members() {
    check_members(66_000);
}

#[test]
#[ignore = "for a GPU"]
fn more_members_than_one_loan_of_scratch_serves() {
    check_members(5_000_000);
}

#[test]
#[ignore = "needs 17 GiB"]
fn vectors_past_two_to_the_31() {
    let (handle, n) = (&Handle::create(), (1usize << 31) + 4099);
    let (x, y) = (&filled(handle, n, 1.0), &filled(handle, n, 2.0));
    x.write(n - 1, &[5.0]);
    succeed!("hipblasSaxpy_64", handle, n, &mut 2f32, x, 1, y, 1);
    assert_eq!(y.read(n - 2, 2), [4.0, 12.0]);

    let (mut index, mut dot, [single, double]) = (0usize, 0f64, [S, D].map(|of| of.type_enums().1));
    succeed!("hipblasIsamax_64", handle, n, y, 1, &mut index);
    succeed!("hipblasDotEx_64", handle, n, x, single, 1, y, single, 1, &mut dot, double, double);
    assert_eq!((index, dot), (n, 4.0 * (n - 1) as f64 + 60.0));
    // An `int` length and increment whose product is no `int`.
    succeed!("hipblasSswap", handle, 3, x, -((n / 2) as i32), y, 1);
    assert_eq!(y.read(0, 4), [5.0, 1.0, 1.0, 4.0]);
}

#[test]
#[ignore = "needs 18 GiB"]
fn matrices_past_two_to_the_31() {
    let (handle, n) = (&Handle::create(), 66_000usize);
    let (a, y) = (&filled(handle, n * n, 1.0), &filled(handle, n, f32::NAN));
    let (x, one, zero) = (&filled(handle, n, 1.0), &[1f32][..], &[0f32][..]);
    let holds = |vector: &DeviceArray<f32>, entry: &dyn Fn(usize) -> usize| {
        vector.to_vec().iter().enumerate().all(|(at, &value)| value == entry(at) as f32)
    };
    succeed!("hipblasStpmv", handle, UPPER, OP_N, NON_UNIT, n, a, x, 1);
    assert!(holds(x, &|row| n - row));
    succeed!("hipblasStpsv", handle, UPPER, OP_N, NON_UNIT, n, a, x, 1);
    assert!(holds(x, &|_| 1));

    // Now all twos, but for a mark in the last element.
    a.write(n * n - 1, &[3.0]);
    succeed!("hipblasSger", handle, n, n, one, x, 1, x, 1, a, n);
    let mark = |row: usize| 2 * usize::from(row == n - 1);
    for op in [OP_N, OP_T] {
        succeed!("hipblasSgemv", handle, op, n, n, one, a, n, x, 1, zero, y, 1);
        assert!(holds(y, &|row| 2 * n + mark(row)));
    }
    succeed!("hipblasSsymv", handle, LOWER, n, one, a, n, x, 1, one, y, 1);
    assert!(holds(y, &|row| 4 * n + 2 * mark(row)));
    succeed!("hipblasStrmv", handle, LOWER, OP_N, NON_UNIT, n, a, n, x, 1);
    assert!(holds(x, &|row| 2 * (row + 1) + mark(row)));
    succeed!("hipblasStrsv", handle, LOWER, OP_N, NON_UNIT, n, a, n, x, 1);
    assert!(holds(x, &|_| 1));
}
