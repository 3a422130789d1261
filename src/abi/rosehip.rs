//! The few calls of our own, with which one program runs on every back end.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};

use parking_lot::Mutex;

use super::guard::{self, Failure, Status, guard};
use super::hip_types::hipStream_t;
use super::unchecked::Out;
use crate::gpu::{self, Address, BackendKind, Buffer, Device, Stream};

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub enum rosehipStatus_t {
    ROSEHIP_SUCCESS = 0,
    ROSEHIP_INVALID_VALUE = 1,
    ROSEHIP_OUT_OF_MEMORY = 2,
    /// No back end could be had, or it failed. rosehipLastError says why.
    ROSEHIP_RUNTIME_ERROR = 3,
    ROSEHIP_INTERNAL_ERROR = 4,
}
use rosehipStatus_t::*;

impl Status for rosehipStatus_t {
    const SUCCESS: Self = ROSEHIP_SUCCESS;
    const PANIC: Self = ROSEHIP_INTERNAL_ERROR;
}

impl From<gpu::Error> for Failure<rosehipStatus_t> {
    fn from(error: gpu::Error) -> Self {
        match error {
            gpu::Error::OutOfMemory => ROSEHIP_OUT_OF_MEMORY.into(),
            _ => Self::explained(ROSEHIP_RUNTIME_ERROR, error),
        }
    }
}

static ALLOCATIONS: Mutex<BTreeMap<Address, Buffer>> = Mutex::new(BTreeMap::new());

/// Allocates memory on the current device. Zero bytes give NULL.
#[unsafe(no_mangle)]
pub extern "C" fn rosehipMalloc(pointer: Out<*mut c_void>, bytes: usize) -> rosehipStatus_t {
    guard(format_args!("rosehipMalloc({bytes})"), || {
        pointer.store(std::ptr::null_mut()).ok_or(ROSEHIP_INVALID_VALUE)?;
        let buffer = Buffer::new(Device::current()?, bytes)?;
        pointer.store(buffer.address().as_pointer());
        ALLOCATIONS.lock().insert(buffer.address(), buffer);
        Ok(())
    })
}

/// Frees what rosehipMalloc gave, once the device has finished with it. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn rosehipFree(pointer: *mut c_void) -> rosehipStatus_t {
    guard(format_args!("rosehipFree({pointer:?})"), || {
        let buffer = ALLOCATIONS.lock().remove(&Address::of(pointer));
        if buffer.is_none() && !pointer.is_null() {
            return Err(Failure::rejected(ROSEHIP_INVALID_VALUE, "rosehipMalloc did not give it"));
        }
        Ok(())
    })
}

/// Copies between host and device memory, either way or within one. It follows the work of the
/// default stream, and is done when it returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rosehipMemcpy(
    to: *mut c_void,
    from: *const c_void,
    bytes: usize,
) -> rosehipStatus_t {
    guard(format_args!("rosehipMemcpy({to:?}, {from:?}, {bytes})"), || {
        if bytes > 0 && (to.is_null() || from.is_null()) {
            return Err(ROSEHIP_INVALID_VALUE.into());
        }
        let device = Device::current()?;
        device.copy(Stream::DEFAULT, Address::of(to), Address::of(from), bytes)?;
        Ok(device.synchronize(Stream::DEFAULT)?)
    })
}

/// Waits for the work of a stream of the current device. NULL is the default stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rosehipSynchronize(stream: hipStream_t) -> rosehipStatus_t {
    guard(format_args!("rosehipSynchronize({stream:?})"), || {
        Ok(Device::current()?.synchronize(Stream::of(stream))?)
    })
}

/// "hip", "cuda" or "cpu". If no back end can be had it is "none", and rosehipLastError says why.
#[unsafe(no_mangle)]
pub extern "C" fn rosehipBackendName() -> *const c_char {
    let mut name = c"none";
    guard::<rosehipStatus_t>("rosehipBackendName()", || {
        name = match gpu::backend()?.kind() {
            BackendKind::Hip => c"hip",
            BackendKind::Cuda => c"cuda",
            BackendKind::Cpu => c"cpu",
        };
        Ok(())
    });
    name.as_ptr()
}

/// Describes the last hipFFT, hipBLAS or rosehip call that failed in this thread; "" if none has.
/// The text lasts until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn rosehipLastError() -> *const c_char {
    guard::last_failure()
}
