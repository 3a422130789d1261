//! A program built by hipcc registers its own GPU code when it starts. We cannot run that code,
//! so registering succeeds, and each use of it fails.

use std::ffi::{c_char, c_void};

use super::{Status, call};
use crate::error::Error;
use crate::handles::Handle;

type Pointer = *const c_void;

/// `dim3`.
#[repr(C)]
pub struct Extent([u32; 3]);

fn refuse(error: Error) -> Status {
    call(|| Err(error.because("a program's own precompiled GPU code needs a GPU")))
}

#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterFatBinary(_code: Pointer) -> Handle {
    Handle::unique()
}

#[unsafe(no_mangle)]
pub extern "C" fn __hipUnregisterFatBinary(_code: Handle) {}

/// Callers pass further arguments, which describe the kernel.
#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterFunction(_code: Handle, _stub: Pointer, _name: *const c_char) {}

/// Callers pass further arguments, which describe the variable.
#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterVar(_code: Handle, _variable: Pointer, _name: *const c_char) {}

/// The start of a launch written with `<<< >>>`, which goes no further if this fails.
#[unsafe(no_mangle)]
pub extern "C" fn __hipPushCallConfiguration(_: Extent, _: Extent, _: usize, _: Handle) -> Status {
    refuse(Error::InvalidDeviceFunction)
}

#[unsafe(no_mangle)]
pub extern "C" fn __hipPopCallConfiguration(
    _grid: Pointer,
    _block: Pointer,
    _shared_bytes: Pointer,
    _stream: Pointer,
) -> Status {
    refuse(Error::InvalidDeviceFunction)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipLaunchKernel(
    _stub: Pointer,
    _grid: Extent,
    _block: Extent,
    _parameters: *const Pointer,
    _shared_bytes: usize,
    _stream: Handle,
) -> Status {
    refuse(Error::InvalidDeviceFunction)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyFromSymbol(
    _to: Pointer,
    _symbol: Pointer,
    _bytes: usize,
    _offset: usize,
    _kind: i32,
) -> Status {
    refuse(Error::InvalidSymbol)
}
