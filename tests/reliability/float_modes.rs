//! A program may set the processor to trap on floating-point exceptions, as `gfortran -ffpe-trap`
//! does, or to round another way. A GPU would heed neither.

use std::ffi::c_int;

use rosehip_harness::blas::Handle;
use rosehip_harness::{DeviceArray, in_own_process, succeed};

use crate::jobs::JOBS;

// As on x86-64.
const INVALID_OR_INFINITE: c_int = 0x0d;
const ROUND_UPWARD: c_int = 0x800;

#[link(name = "m")]
unsafe extern "C" {
    safe fn feenableexcept(exceptions: c_int) -> c_int;
    safe fn fedisableexcept(exceptions: c_int) -> c_int;
    safe fn fesetround(direction: c_int) -> c_int;
}

fn in_unusual_mode<T>(calls: impl FnOnce() -> T) -> T {
    feenableexcept(INVALID_OR_INFINITE);
    fesetround(ROUND_UPWARD);
    let outcome = calls();
    let (one, tiny) = std::hint::black_box((1f32, f32::MIN_POSITIVE));
    assert!(std::hint::black_box(one + tiny) > one, "the caller's mode must come back");
    fesetround(0);
    fedisableexcept(INVALID_OR_INFINITE);
    outcome
}

#[test]
fn the_callers_mode_neither_traps_nor_rounds_our_work() {
    let undeferred = [("ROSEHIP_CPU_HARSH", "nan")];
    in_own_process(&undeferred, || {
        for job in JOBS.map(|prepare| prepare()) {
            assert_eq!(in_unusual_mode(|| job.attempt()), 0);
            job.verify();
        }
        let x = DeviceArray::new(&[f64::MAX, f64::INFINITY, 1e-30]);
        let y = DeviceArray::new(&[f64::MAX, f64::NEG_INFINITY, 1.0]);
        let (handle, one) = (Handle::create(), &[1f64][..]);
        in_unusual_mode(|| succeed!("hipblasDaxpy", &handle, 3, one, &x, 1, &y, 1));
        assert_eq!(format!("{:?}", y.to_vec()), "[inf, NaN, 1.0]");
    });
}
