//! hipFFT's enums, structs and constants, with upstream's names and values.

// C makes these values; we only read them.
#![allow(dead_code)]

use std::ffi::c_int;

use bytemuck::CheckedBitPattern;

use crate::abi::hip_types::{hipComplex, hipDoubleComplex};

/// The exponent's sign in a forward transform.
pub const HIPFFT_FORWARD: c_int = -1;
/// The exponent's sign in a backward transform. Neither direction normalises.
pub const HIPFFT_BACKWARD: c_int = 1;

pub type hipfftReal = f32;
pub type hipfftDoubleReal = f64;
pub type hipfftComplex = hipComplex;
pub type hipfftDoubleComplex = hipDoubleComplex;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern)]
pub enum hipfftResult {
    HIPFFT_SUCCESS = 0,
    HIPFFT_INVALID_PLAN = 1,
    HIPFFT_ALLOC_FAILED = 2,
    HIPFFT_INVALID_TYPE = 3,
    HIPFFT_INVALID_VALUE = 4,
    HIPFFT_INTERNAL_ERROR = 5,
    HIPFFT_EXEC_FAILED = 6,
    HIPFFT_SETUP_FAILED = 7,
    HIPFFT_INVALID_SIZE = 8,
    HIPFFT_UNALIGNED_DATA = 9,
    HIPFFT_INCOMPLETE_PARAMETER_LIST = 10,
    HIPFFT_INVALID_DEVICE = 11,
    HIPFFT_PARSE_ERROR = 12,
    HIPFFT_NO_WORKSPACE = 13,
    HIPFFT_NOT_IMPLEMENTED = 14,
    HIPFFT_NOT_SUPPORTED = 16,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
pub enum hipfftType {
    HIPFFT_C2C = 0x29,
    HIPFFT_R2C = 0x2a,
    HIPFFT_C2R = 0x2c,
    HIPFFT_Z2Z = 0x69,
    HIPFFT_D2Z = 0x6a,
    HIPFFT_Z2D = 0x6c,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
pub enum hipfftLibraryPropertyType {
    HIPFFT_MAJOR_VERSION = 0,
    HIPFFT_MINOR_VERSION = 1,
    HIPFFT_PATCH_LEVEL = 2,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
pub enum hipfftXtCallbackType {
    HIPFFT_CB_LD_COMPLEX = 0,
    HIPFFT_CB_LD_COMPLEX_DOUBLE = 1,
    HIPFFT_CB_LD_REAL = 2,
    HIPFFT_CB_LD_REAL_DOUBLE = 3,
    HIPFFT_CB_ST_COMPLEX = 4,
    HIPFFT_CB_ST_COMPLEX_DOUBLE = 5,
    HIPFFT_CB_ST_REAL = 6,
    HIPFFT_CB_ST_REAL_DOUBLE = 7,
    HIPFFT_CB_UNDEFINED = 8,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern)]
pub enum hipfftXtSubFormat {
    HIPFFT_XT_FORMAT_INPUT = 0,
    HIPFFT_XT_FORMAT_OUTPUT = 1,
    HIPFFT_XT_FORMAT_INPLACE = 2,
    HIPFFT_XT_FORMAT_INPLACE_SHUFFLED = 3,
    HIPFFT_XT_FORMAT_1D_INPUT_SHUFFLED = 4,
    HIPFFT_FORMAT_UNDEFINED = 5,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
pub enum hipfftMpCommType {
    HIPFFT_COMM_MPI = 0,
    HIPFFT_COMM_NONE = 1,
}
