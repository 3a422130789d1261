//! What this thread's call has done that its arguments do not show: whether it used a kernel, and
//! what it read from the caller's host memory. In a rehearsal those values stand for that memory.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::is_on;

#[derive(Default)]
struct Trace {
    has_used_kernel: bool,
    has_new_kernel: bool,
    /// By address.
    host_values: BTreeMap<i64, i64>,
}

/// In an exit handler the thread's storage is gone, and the trace is always empty.
fn with_trace<T: Default>(work: impl FnOnce(&mut Trace) -> T) -> T {
    thread_local! {
        static TRACE: RefCell<Trace> = RefCell::default();
    }
    TRACE.try_with(|trace| work(&mut trace.borrow_mut())).unwrap_or_default()
}

fn if_recording(change: impl FnOnce(&mut Trace)) {
    if is_on() {
        with_trace(change);
    }
}

pub fn begin_call() {
    if_recording(|trace| *trace = Trace::default());
}

pub fn note_launch() {
    if_recording(|trace| trace.has_used_kernel = true);
}

pub fn note_new_kernel() {
    if_recording(|trace| (trace.has_used_kernel, trace.has_new_kernel) = (true, true));
}

pub fn note_host_value(address: i64, value: impl FnOnce() -> i64) {
    if_recording(|trace| _ = trace.host_values.insert(address, value()));
}

pub fn has_used_kernel() -> bool {
    with_trace(|trace| trace.has_used_kernel)
}

pub(super) fn take_has_new_kernel() -> bool {
    with_trace(|trace| std::mem::take(&mut trace.has_new_kernel))
}

/// The values within `bytes` bytes from `first`, with their offsets.
pub fn host_values(first: i64, bytes: i64) -> Vec<(i64, i64)> {
    with_trace(|trace| {
        let within = trace.host_values.range(first..first.saturating_add(bytes.max(0)));
        within.map(|(address, &value)| (address - first, value)).collect()
    })
}

pub fn clear() {
    with_trace(|trace| *trace = Trace::default());
}

pub fn set_host_value(address: i64, value: i64) {
    with_trace(|trace| _ = trace.host_values.insert(address, value));
}

/// Zero where none is known.
pub fn host_value(address: i64) -> i64 {
    with_trace(|trace| trace.host_values.get(&address).copied().unwrap_or(0))
}
