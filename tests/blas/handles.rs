use rosehip_harness::{Stream, Word};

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
