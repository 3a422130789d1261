//! The little of hipFFT that the example calls. hip-sys binds only HIP and hipBLAS.

use std::ffi::{c_int, c_void};

use num_complex::Complex64;

pub type Plan = *mut c_void;

pub const Z2Z: c_int = 0x69;
pub const FORWARD: c_int = -1;

#[link(name = "hipfft")]
unsafe extern "C" {
    pub fn hipfftPlan1d(plan: *mut Plan, length: c_int, kind: c_int, batch: c_int) -> c_int;
    pub fn hipfftExecZ2Z(
        plan: Plan,
        input: *mut Complex64,
        output: *mut Complex64,
        direction: c_int,
    ) -> c_int;
    pub fn hipfftDestroy(plan: Plan) -> c_int;
}
