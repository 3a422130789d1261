//! The C functions. Each has the contract that AMD's header gives it, which is what makes the
//! unsafe ones safe to call.
#![allow(non_snake_case, non_upper_case_globals, clippy::missing_safety_doc)]

mod device;
mod graph;
mod memory;
mod module;
mod precompiled;
mod properties;
mod rtc;
mod stream;
mod testing;

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{self, Error, Result};
use crate::settings;

type Status = i32;
const SUCCESS: Status = 0;

/// A pointer to a result.
type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

thread_local! {
    /// As from ROCm 7, later successes leave it alone.
    static LAST_ERROR: Cell<Status> = const { Cell::new(SUCCESS) };
}

/// The frame of a call that gives something back, or that only reads or sets the thread's state.
fn call(body: impl FnOnce() -> Result) -> Status {
    let guarded = AssertUnwindSafe(|| settings::check().and_then(|()| body()));
    let Err(error) = catch_unwind(guarded).unwrap_or(Err(Error::Unknown)) else { return SUCCESS };
    if error != Error::NotReady {
        LAST_ERROR.set(error as Status);
    }
    error as Status
}

/// The frame of any other call, which a test can make fail.
fn fallible_call(body: impl FnOnce() -> Result) -> Status {
    call(|| testing::inject_failure().and_then(|()| body()))
}

/// Computes a result, unless there is nowhere to put it.
fn give<T>(out: Out<T>, value: impl FnOnce() -> Result<T>) -> Result {
    out.ok_or(Error::InvalidValue)?.write(value()?);
    Ok(())
}

/// # Safety
/// `pointer` is null or points to a C string that outlives the result.
unsafe fn text<'a>(pointer: *const c_char) -> Option<&'a str> {
    // SAFETY: the caller's promise.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str().ok())?
}

#[unsafe(no_mangle)]
pub extern "C" fn hipGetLastError() -> Status {
    LAST_ERROR.replace(SUCCESS)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipPeekAtLastError() -> Status {
    LAST_ERROR.get()
}

#[unsafe(no_mangle)]
pub extern "C" fn hipGetErrorName(status: Status) -> *const c_char {
    error::describe(status).0.as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn hipGetErrorString(status: Status) -> *const c_char {
    error::describe(status).1.as_ptr()
}
