//! The one place where a call's outcome, a panic included, becomes a status.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::{Debug, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};

use super::float_mode::in_default_mode;
use crate::log::{self, Level, log};
use crate::profile;

pub trait Status: Copy + Debug {
    const SUCCESS: Self;
    /// What a fault of our own becomes.
    const PANIC: Self;
}

pub struct Failure<S> {
    status: S,
    cause: Option<String>,
    /// Whether the status alone would leave the user guessing.
    needs_telling: bool,
}

impl<S> Failure<S> {
    /// A mistake in the arguments. The cause is kept for those who ask for it.
    pub fn rejected(status: S, cause: impl Display) -> Self {
        Self { status, cause: Some(cause.to_string()), needs_telling: false }
    }

    /// A failure that its status cannot explain. The first of these goes to standard error.
    pub fn explained(status: S, cause: impl Display) -> Self {
        Self { status, cause: Some(cause.to_string()), needs_telling: true }
    }

    pub fn status(&self) -> S
    where
        S: Copy,
    {
        self.status
    }
}

impl<S: Status> From<S> for Failure<S> {
    fn from(status: S) -> Self {
        Self { status, cause: None, needs_telling: false }
    }
}

thread_local! {
    static LAST_FAILURE: RefCell<CString> = RefCell::default();
}

/// Runs an export's body. `call` shows the function and its arguments, and is formatted only if
/// it is logged or fails.
pub fn guard<S: Status>(call: impl Display, body: impl FnOnce() -> Result<(), Failure<S>>) -> S {
    let logged_body = || {
        log!(Calls, "{call}");
        profile::call(&call, body)
    };
    let Err(failure) = in_default_mode(|| catching_panics(logged_body)) else {
        return S::SUCCESS;
    };
    report(&call, &failure.status, failure.cause, failure.needs_telling);
    failure.status
}

pub fn catching_panics<S: Status>(
    body: impl FnOnce() -> Result<(), Failure<S>>,
) -> Result<(), Failure<S>> {
    // A panic leaves no half-made state behind: our locks guard only whole values.
    catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|panic| Err(Failure::explained(S::PANIC, describe(&*panic))))
}

fn describe(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
    format!("a fault in rosehip, please report it: {text}")
}

fn report(call: &dyn Display, status: &dyn Debug, cause: Option<String>, needs_telling: bool) {
    static TOLD: AtomicBool = AtomicBool::new(false);
    let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
    let text = format!("{call} gave {status:?}{cause}");
    if log::is_on(Level::Kernels) || (needs_telling && !TOLD.swap(true, Ordering::Relaxed)) {
        log!(Errors, "{text}");
    }
    // In an exit handler the thread's storage is gone.
    let _ = LAST_FAILURE.try_with(|last| last.replace(CString::new(text).unwrap_or_default()));
}

/// The text of this thread's last failure, which lasts until its next one.
pub fn last_failure() -> *const c_char {
    LAST_FAILURE.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    impl Status for i32 {
        const SUCCESS: Self = 0;
        const PANIC: Self = -1;
    }

    #[test]
    fn a_panic_becomes_a_status_and_a_text() {
        assert_eq!(guard::<i32>("example()", || panic!("out of {}", "range")), -1);
        // SAFETY: it is a C string until this thread's next failure.
        let text = unsafe { CStr::from_ptr(last_failure()) }.to_string_lossy();
        assert!(text.starts_with("example() gave -1") && text.ends_with("out of range"), "{text}");
    }
}
