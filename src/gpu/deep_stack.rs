//! The compilers recurse deeply, and the caller's thread may have a small stack.

use corosensei::stack::DefaultStack;

/// Twice what Clang asks for. Only the pages that are touched take memory.
const BYTES: usize = 16 << 20;

/// Runs a foreign function on a large stack, or on the caller's if no memory is left for one.
/// A thread of our own would hang in a library's initialiser, whose thread holds the loader's lock.
pub fn on_deep_stack<T>(call: impl FnOnce() -> T) -> T {
    match DefaultStack::new(BYTES) {
        Ok(stack) => corosensei::on_stack(stack, call),
        Err(_) => call(),
    }
}
