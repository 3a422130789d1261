//! hipBLAS. The routines' symbols are generated; the calls on a handle's state are written by hand.

mod about;
mod arguments;
mod enums;
mod handle;
pub mod recorded;
mod rocblas;
mod shape;
mod symbol;
mod transfers;
mod types;

mod generated {
    #![allow(clippy::undocumented_unsafe_blocks, clippy::unnecessary_cast)]

    use std::ffi::{c_int, c_longlong, c_void};

    use super::arguments::{Arguments, Element};
    use super::symbol::{Symbol, Width};
    use super::types::*;
    use crate::abi::hip_types::*;
    use crate::abi::unchecked::Unchecked;
    use crate::blas::Result;
    use crate::blas::data_type::DataType;
    use crate::blas::operands::Form;

    include!(concat!(env!("OUT_DIR"), "/blas_exports.rs"));
}

use super::guard::{Failure, Status};
use crate::{blas, gpu};
use types::hipblasStatus_t::{self, *};

impl Status for hipblasStatus_t {
    const SUCCESS: Self = HIPBLAS_STATUS_SUCCESS;
    const PANIC: Self = HIPBLAS_STATUS_INTERNAL_ERROR;
}

impl From<blas::Error> for Failure<hipblasStatus_t> {
    fn from(error: blas::Error) -> Self {
        let status = match error {
            blas::Error::NotInitialized => HIPBLAS_STATUS_NOT_INITIALIZED,
            blas::Error::InvalidEnum(_) => HIPBLAS_STATUS_INVALID_ENUM,
            blas::Error::InvalidValue(_) => HIPBLAS_STATUS_INVALID_VALUE,
            blas::Error::NotSupported(_) => HIPBLAS_STATUS_NOT_SUPPORTED,
            blas::Error::Gpu(error) => return error.into(),
        };
        Self::rejected(status, error)
    }
}

impl From<gpu::Error> for Failure<hipblasStatus_t> {
    fn from(error: gpu::Error) -> Self {
        let status = match error {
            gpu::Error::OutOfMemory => return HIPBLAS_STATUS_ALLOC_FAILED.into(),
            gpu::Error::Unavailable(_) | gpu::Error::NoSuchDevice(_) => {
                HIPBLAS_STATUS_NOT_INITIALIZED
            }
            gpu::Error::Compile { .. } | gpu::Error::Link(_) => HIPBLAS_STATUS_INTERNAL_ERROR,
            gpu::Error::Runtime { .. } => HIPBLAS_STATUS_EXECUTION_FAILED,
        };
        Self::explained(status, error)
    }
}
