//! Large batches, distant members, workspaces, capture and repeatability.

use rosehip_harness::{CaptureMode, DeviceArray, Stream};

use super::triangular::Case;
use super::*;

fn table_of<T: bytemuck::Pod>(
    array: &DeviceArray<T>,
    stride: usize,
    members: usize,
) -> DeviceArray<u64> {
    DeviceArray::new(&for_members(members, |member| array.at(member * stride)))
}

#[test]
fn trsm_solves_past_65535_members() {
    let (members, handle) = (70_000, Handle::create());
    let scale = |member: usize| (1 + member % 7) as f32;
    let a = DeviceArray::new(&for_members(members, |i| [scale(i); 16]));
    let b = DeviceArray::new(&for_members(members, |i| [1., 2., 3., 4.].map(|x| x * scale(i))));
    let (a_table, b_table) = (table_of(&a, 1, members), table_of(&b, 1, members));
    let one = &[1f32][..];
    succeed!(
        "hipblasStrsmBatched",
        &handle,
        LEFT,
        LOWER,
        OP_N,
        NON_UNIT,
        4,
        1,
        one,
        &a_table,
        4,
        &b_table,
        4,
        members
    );
    assert!(b.to_vec().as_flattened().iter().all(|x| (x - 1.0).abs() <= 4.0 * f32::EPSILON));
}

#[test]
fn level3_works_past_65535_members() {
    let (members, handle, one, zero) = (70_000, Handle::create(), &[1f32][..], &[0f32][..]);
    let values = for_members(members, |member| (member % 1000) as f32);
    let (a, c) = (DeviceArray::new(&values), DeviceArray::<f32>::uninitialized(members));
    let expect = |wanted: fn(f32) -> f32| {
        assert!(c.to_vec().iter().zip(&values).all(|(&got, &x)| got == wanted(x)));
    };
    succeed!(
        "hipblasSdgmmStridedBatched",
        &handle,
        LEFT,
        1,
        1,
        &a,
        1,
        1,
        &a,
        1,
        1,
        &c,
        1,
        1,
        members
    );
    expect(|x| x * x);
    succeed!(
        "hipblasSgeamStridedBatched",
        &handle,
        OP_T,
        OP_N,
        1,
        1,
        one,
        &a,
        1,
        1,
        one,
        &a,
        1,
        1,
        &c,
        1,
        1,
        members
    );
    expect(|x| x + x);
    succeed!(
        "hipblasSsyrkStridedBatched",
        &handle,
        UPPER,
        OP_N,
        1,
        1,
        one,
        &a,
        1,
        1,
        zero,
        &c,
        1,
        1,
        members
    );
    expect(|x| x * x);
}

fn solve_without_running_out_of_workspace(members: usize) {
    let (order, handle) = (425, Handle::create());
    let workspace = DeviceArray::<u8>::uninitialized(32 << 20);
    succeed!("hipblasSetWorkspace", &handle, &workspace, 32 << 20);
    let twos = for_members(order * order, |i| if i % (order + 1) == 0 { 2f64 } else { 0.0 });
    let (a, b) = (DeviceArray::new(&twos), DeviceArray::new(&vec![1f64; twos.len() * members]));
    let (a_table, b_table) = (table_of(&a, 0, members), table_of(&b, twos.len(), members));
    let one = &[1f64][..];
    succeed!(
        "hipblasDtrsmBatched",
        &handle,
        LEFT,
        LOWER,
        OP_N,
        NON_UNIT,
        order,
        order,
        one,
        &a_table,
        order,
        &b_table,
        order,
        members
    );
    assert!(b.to_vec().iter().all(|&x| x == 0.5));
}

#[test]
fn trsm_needs_no_large_workspace() {
    solve_without_running_out_of_workspace(20);
}

#[test]
#[ignore = "needs a GPU"]
fn trsm_of_many_members_needs_no_large_workspace() {
    solve_without_running_out_of_workspace(128);
}

#[test]
fn a_large_trsm_is_captured_and_repeats_its_bits() {
    let (arguments, form) = (Case::of(D, 141, 35).trsm_arguments(), &Form::all_of("Dtrsm")[0]);
    let (handle, stream) = (Handle::create(), Stream::create());
    succeed!("hipblasSetStream", &handle, &stream);
    let [captured, direct] = [POINTER_MODE_DEVICE, POINTER_MODE_HOST]
        .map(|pointer_mode| Prepared::new(form, pointer_mode, &arguments));
    let graph =
        stream.capture(CaptureMode::ThreadLocal, || assert_eq!(captured.call(&handle), SUCCESS));
    assert_eq!(direct.call(&handle), SUCCESS);
    graph.launch(&stream);
    stream.synchronize();
    captured.verify();
    assert_eq!(captured.values(2), direct.values(2));
}

/// The columns of 2 x 2 matrices lie more than 2^31 elements apart.
#[test]
#[ignore = "needs 9 GiB of device memory"]
fn level3_reaches_past_2_to_the_31_elements() {
    let (far, handle, one) = ((1usize << 31) + 8, Handle::create(), &[1f32][..]);
    let memory = DeviceArray::<f32>::uninitialized(far + 4);
    memory.write(0, &[2., 1., 4., 5.]);
    memory.write(far, &[f32::NAN, 4., 2., 9.]);
    let (a, b) = (memory.at(0), memory.at(2));
    let now = || [memory.read(2, 2), memory.read(far + 2, 2)].concat();
    succeed!("hipblasStrsm_64", &handle, LEFT, LOWER, OP_N, NON_UNIT, 2, 2, one, a, far, b, far);
    assert_eq!(now(), [2., 0.75, 1., 2.]);
    succeed!(
        "hipblasStrmm_64",
        &handle,
        LEFT,
        LOWER,
        OP_N,
        NON_UNIT,
        2,
        2,
        one,
        a,
        far,
        b,
        far,
        b,
        far
    );
    assert_eq!(now(), [4., 5., 2., 9.]);
    succeed!("hipblasSdgmm_64", &handle, RIGHT, 2, 2, b, far, a, far + 1, b, far);
    assert_eq!(now(), [8., 10., 8., 36.]);
    memory.write(far, &[3.]);
    succeed!("hipblasSgeam_64", &handle, OP_T, OP_N, 2, 2, one, a, far, one, b, far, b, far);
    assert_eq!(now(), [10., 13., 9., 40.]);
}

/// With more than 2^32 threads, which is past the limit of an AMD grid.
#[test]
#[ignore = "needs a GPU with 9 GiB"]
fn trsm_takes_more_than_2_to_the_31_members() {
    let (members, handle, three) = ((1usize << 31) + 5, Handle::create(), &[3f32][..]);
    let (a, b) = (DeviceArray::new(&[2f32]), DeviceArray::<f32>::uninitialized(members));
    succeed!(
        "hipblasSdgmmStridedBatched_64",
        &handle,
        LEFT,
        1,
        1,
        &a,
        1,
        0,
        &a,
        1,
        0,
        &b,
        1,
        1,
        members
    );
    succeed!(
        "hipblasStrsmStridedBatched_64",
        &handle,
        LEFT,
        LOWER,
        OP_N,
        NON_UNIT,
        1,
        1,
        three,
        &a,
        1,
        0,
        &b,
        1,
        1,
        members
    );
    for first in [0, members / 2, members - 1000] {
        assert_eq!(b.read(first, 1000), [6.0; 1000]);
    }
}
