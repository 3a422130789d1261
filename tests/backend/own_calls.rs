//! The calls of `rosehip.h`.

use rosehip_harness::{DeviceArray, call, last_error, succeed};

const INVALID_VALUE: i32 = 1;
const OUT_OF_MEMORY: i32 = 2;

#[test]
fn the_last_error_is_this_threads_and_outlasts_successes() {
    let (handle, left, m) = (rosehip_harness::blas::Handle::create(), 141, -5);
    assert_eq!(last_error(), "");
    assert_ne!(call!("hipblasSdgmm", &handle, left, m, 1, 0, 1, 0, 1, 0, 1), 0);
    succeed!("rosehipSynchronize", 0);
    let text = last_error();
    let parts = ["hipblasSdgmm(", "m=-5", "HIPBLAS_STATUS_INVALID_VALUE", "negative"];
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    assert_eq!(std::thread::spawn(last_error).join().unwrap(), "");
}

#[test]
fn memory_calls_refuse_bad_arguments() {
    let (array, mut address) = (DeviceArray::new(&[7u8; 16]), 1u64);
    assert_eq!(call!("rosehipMalloc", 0, 16), INVALID_VALUE);
    assert_eq!(call!("rosehipMalloc", &mut address, 1u64 << 60), OUT_OF_MEMORY);
    assert_eq!(address, 0);
    assert_eq!(call!("rosehipFree", array.at(1)), INVALID_VALUE);
    assert_eq!(call!("rosehipMemcpy", &array, 0, 16), INVALID_VALUE);
    succeed!("rosehipFree", 0);
    assert_eq!(array.to_vec(), [7; 16]);
}
