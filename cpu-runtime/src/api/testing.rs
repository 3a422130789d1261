//! Our own exports: how to recognise this runtime, watch it and make it fail.

use std::cell::Cell;
use std::ffi::c_char;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::text;
use crate::compile::Compiler;
use crate::counters::Counter;
use crate::error::{Error, Result, require};
use crate::settings::settings;

thread_local! {
    /// How many more calls this thread makes up to the one that fails, or 0 if none is to.
    static CALLS_TO_FAILURE: Cell<u64> = const { Cell::new(0) };
    static FAILURE: Cell<Error> = const { Cell::new(Error::OutOfMemory) };
}

pub fn inject_failure() -> Result {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let failing_call = settings().harsh.failing_call;
    let in_process = failing_call.is_some_and(|number| CALLS.fetch_add(1, Relaxed) + 1 == number);
    let in_thread = CALLS_TO_FAILURE.replace(CALLS_TO_FAILURE.get().saturating_sub(1)) == 1;
    require(!in_process && !in_thread, FAILURE.get())
}

/// A text that identifies the C++ compiler and how we run it, or null if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn rosehipCpuCompiler() -> *const c_char {
    Compiler::get().map_or(std::ptr::null(), |compiler| compiler.identity.as_ptr())
}

/// One of the counts of `Counter`, or -1 for an unknown name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rosehipCpuCount(name: *const c_char) -> i64 {
    // SAFETY: the name is a C string.
    unsafe { text(name) }.and_then(Counter::named).map_or(-1, Counter::get)
}

/// Makes this thread's n-th call from now fail, or none for 0. Gives what was left of the last
/// countdown, which is 0 if its failure happened.
#[unsafe(no_mangle)]
pub extern "C" fn rosehipCpuFailCall(number: u64) -> u64 {
    FAILURE.set(Error::OutOfMemory);
    CALLS_TO_FAILURE.replace(number)
}

/// The same with `hipErrorUnknown`, which no caller can cure by freeing memory.
#[unsafe(no_mangle)]
pub extern "C" fn rosehipCpuBreakCall(number: u64) -> u64 {
    FAILURE.set(Error::Unknown);
    CALLS_TO_FAILURE.replace(number)
}
