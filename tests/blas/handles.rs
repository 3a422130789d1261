use rosehip_harness::{DeviceArray, Stream, Word, abi, library};

use crate::prelude::*;

#[test]
fn a_handle_keeps_its_stream_and_pointer_mode() {
    let (handle, stream) = (Handle::create(), Stream::create());
    let (mut seen_stream, mut seen_mode) = (1u64, -1);
    for (stream, mode) in [(0, POINTER_MODE_HOST), (stream.word(), POINTER_MODE_DEVICE)] {
        if stream != 0 {
            succeed!("hipblasSetStream", &handle, stream);
            succeed!("hipblasSetPointerMode", &handle, mode);
        }
        succeed!("hipblasGetStream", &handle, &mut seen_stream);
        succeed!("hipblasGetPointerMode", &handle, &mut seen_mode);
        assert_eq!((seen_stream, seen_mode), (stream, mode));
    }
    assert_eq!(call!("hipblasSetPointerMode", &handle, 2), INVALID_ENUM);
    assert_eq!(call!("hipblasGetStream", &handle, 0), INVALID_VALUE);
}

#[test]
fn null_stale_and_foreign_handles_get_a_status() {
    assert_eq!(call!("hipblasCreate", 0), HANDLE_IS_NULLPTR);
    let stale = Handle::create().word();
    let mut foreign = [0u64; 64];
    for handle in [0, stale, (&mut foreign).word()] {
        assert_eq!(call!("hipblasSetStream", handle, 0), NOT_INITIALIZED);
        assert_eq!(call!("hipblasSdgmm", handle, LEFT, 0, 0, 0, 1, 0, 1, 0, 1), NOT_INITIALIZED);
        assert_eq!(call!("hipblasDestroy", handle), NOT_INITIALIZED);
    }
}

#[test]
fn a_bad_enum_comes_before_the_handle_and_a_senseless_one_after() {
    assert_eq!(call!("hipblasSdgmm", 0, 7, 0, 0, 0, 1, 0, 1, 0, 1), INVALID_ENUM);
    assert_eq!(call!("hipblasSdgmm", 0, BOTH, 0, 0, 0, 1, 0, 1, 0, 1), NOT_INITIALIZED);
}

#[test]
fn a_handle_keeps_its_modes_and_batch_strides() {
    let handle = Handle::create();
    for (setting, value) in
        [("MathMode", 1), ("AtomicsMode", 1), ("BatchAlphaStride", 3), ("BatchBetaStride", -2i64)]
    {
        let mut seen = 0i64;
        succeed!(format!("hipblasGet{setting}"), &handle, &mut seen);
        assert_eq!(seen, 0, "the default {setting}");
        succeed!(format!("hipblasSet{setting}"), &handle, value);
        succeed!(format!("hipblasGet{setting}"), &handle, &mut seen);
        assert_eq!(seen, value, "{setting}");
        assert_eq!(call!(format!("hipblasSet{setting}"), 0, value), NOT_INITIALIZED);
    }
    assert_eq!(call!("hipblasSetMathMode", &handle, 2), NOT_SUPPORTED);
    assert_eq!(call!("hipblasSetMathMode", &handle, 6), INVALID_ENUM);
    assert_eq!(call!("hipblasSetAtomicsMode", &handle, 2), INVALID_ENUM);
}

#[test]
fn batch_strides_give_each_member_its_own_scalars() {
    let handle = Handle::create();
    succeed!("hipblasSetPointerMode", &handle, POINTER_MODE_DEVICE);
    succeed!("hipblasSetBatchAlphaStride", &handle, 2i64);
    succeed!("hipblasSetBatchBetaStride", &handle, 1i64);
    let (alpha, beta) = (&DeviceArray::new(&[2f32, 9.0, 0.0]), &DeviceArray::new(&[0f32, 3.0]));
    let (one, y) = (&DeviceArray::new(&[1f32]), &DeviceArray::new(&[5f32, 5.0]));
    succeed!(
        "hipblasSgemvStridedBatched",
        &handle,
        OP_N,
        1,
        1,
        alpha,
        one,
        1,
        0,
        one,
        1,
        0,
        beta,
        y,
        1,
        1,
        2
    );
    assert_eq!(y.to_vec(), [2.0, 15.0]);
    succeed!("hipblasSaxpyStridedBatched", &handle, 1, alpha, one, 1, 0, y, 1, 1, 2);
    assert_eq!(y.to_vec(), [4.0, 15.0]);
    succeed!("hipblasSgerStridedBatched", &handle, 1, 1, alpha, one, 1, 0, one, 1, 0, y, 1, 1, 2);
    assert_eq!(y.to_vec(), [6.0, 15.0]);
    succeed!("hipblasSscalStridedBatched", &handle, 1, alpha, y, 1, 1, 2);
    assert_eq!(y.to_vec(), [12.0, 0.0]);
}

#[test]
fn a_workspace_is_never_too_small_and_never_touched() {
    let (handle, workspace) = (Handle::create(), DeviceArray::new(&[7u8; 4]));
    succeed!("hipblasSetWorkspace", &handle, &workspace, 4);
    let (ones, mut sum) = (DeviceArray::new(&vec![1f32; 50_000]), 0f32);
    succeed!("hipblasSasum", &handle, 50_000, &ones, 1, &mut sum);
    assert_eq!((sum, workspace.to_vec()), (50_000.0, vec![7; 4]));
    succeed!("hipblasSetWorkspace", &handle, 0, 0);
    assert_eq!(call!("hipblasSetWorkspace", 0, 0, 0), NOT_INITIALIZED);
}

#[test]
fn the_version_is_the_headers_and_statuses_have_names() {
    let (mut version, mut parts) = (0, [-1; 3]);
    succeed!("hipblasGetVersion", &Handle::create(), &mut version);
    for (property, part) in parts.iter_mut().enumerate() {
        succeed!("hipblasGetProperty", property, part);
    }
    assert_eq!(version, parts[0] * 10_000 + parts[1] * 100 + parts[2]);
    let header = include_str!("../../include/hipblas/hipblas-version.h");
    for (name, part) in ["Major", "Minor", "Patch"].iter().zip(parts) {
        assert!(header.contains(&format!("hipblasVersion{name} {part}\n")), "{name} {part}");
    }
    assert_eq!(call!("hipblasGetProperty", 3, &mut version), INVALID_ENUM);

    let name = |status| library::call_for_text("hipblasStatusToString", &[status]);
    let statuses =
        abi::rows(include_str!("../abi/enums.tsv")).filter(|row| row[1] == "hipblasStatus_t");
    let named = statuses.inspect(|row| assert_eq!(name(row[3].parse().unwrap()), row[2]));
    assert_eq!((named.count(), &*name(99)), (12, "<undefined hipblasStatus_t value>"));
}
