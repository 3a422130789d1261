//! The version, and the statuses' names.

use std::ffi::{c_char, c_int};

use super::enums::checked;
use super::types::hipblasLibraryProperty_t::*;
use super::types::hipblasStatus_t::*;
use super::types::*;
use crate::abi::guard::guard;
use crate::abi::unchecked::{Out, Unchecked};
use crate::blas::{Error, Result};

/// The release of hipBLAS that `hipblas-version.h` names.
const MAJOR: c_int = 3;
const MINOR: c_int = 2;
const PATCH: c_int = 0;

fn store(out: Out<c_int>, value: c_int) -> Result<()> {
    out.store(value).ok_or(Error::InvalidValue("the pointer for the result is null"))
}

/// The handle may be null.
#[unsafe(no_mangle)]
pub extern "C" fn hipblasGetVersion(
    handle: hipblasHandle_t,
    version: Out<c_int>,
) -> hipblasStatus_t {
    guard(format_args!("hipblasGetVersion({handle:?})"), || {
        Ok(store(version, MAJOR * 10000 + MINOR * 100 + PATCH)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasGetProperty(
    property: Unchecked<hipblasLibraryProperty_t>,
    value: Out<c_int>,
) -> hipblasStatus_t {
    guard(format_args!("hipblasGetProperty({property:?})"), || {
        let part = match checked(property.raw())? {
            HIPBLAS_MAJOR_VERSION => MAJOR,
            HIPBLAS_MINOR_VERSION => MINOR,
            HIPBLAS_PATCH_LEVEL => PATCH,
        };
        Ok(store(value, part)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasStatusToString(status: Unchecked<hipblasStatus_t>) -> *const c_char {
    let name = match status.checked() {
        Some(HIPBLAS_STATUS_SUCCESS) => c"HIPBLAS_STATUS_SUCCESS",
        Some(HIPBLAS_STATUS_NOT_INITIALIZED) => c"HIPBLAS_STATUS_NOT_INITIALIZED",
        Some(HIPBLAS_STATUS_ALLOC_FAILED) => c"HIPBLAS_STATUS_ALLOC_FAILED",
        Some(HIPBLAS_STATUS_INVALID_VALUE) => c"HIPBLAS_STATUS_INVALID_VALUE",
        Some(HIPBLAS_STATUS_MAPPING_ERROR) => c"HIPBLAS_STATUS_MAPPING_ERROR",
        Some(HIPBLAS_STATUS_EXECUTION_FAILED) => c"HIPBLAS_STATUS_EXECUTION_FAILED",
        Some(HIPBLAS_STATUS_INTERNAL_ERROR) => c"HIPBLAS_STATUS_INTERNAL_ERROR",
        Some(HIPBLAS_STATUS_NOT_SUPPORTED) => c"HIPBLAS_STATUS_NOT_SUPPORTED",
        Some(HIPBLAS_STATUS_ARCH_MISMATCH) => c"HIPBLAS_STATUS_ARCH_MISMATCH",
        Some(HIPBLAS_STATUS_HANDLE_IS_NULLPTR) => c"HIPBLAS_STATUS_HANDLE_IS_NULLPTR",
        Some(HIPBLAS_STATUS_INVALID_ENUM) => c"HIPBLAS_STATUS_INVALID_ENUM",
        Some(HIPBLAS_STATUS_UNKNOWN) => c"HIPBLAS_STATUS_UNKNOWN",
        None => c"<undefined hipblasStatus_t value>",
    };
    name.as_ptr()
}
