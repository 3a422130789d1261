//! A stack on which GPU threads run, one after another.

use std::cell::Cell;
use std::ptr::null;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use corosensei::stack::{Stack, StackPointer};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::interface::{Entry, Runtime, Thread, Wait};
use crate::error::Result;
use crate::mapping::Mapping;

/// The compiler refuses a function with more local data than this.
pub const LARGEST_FRAME: usize = 64 * 1024;
const STACK_BYTES: usize = 4 * LARGEST_FRAME;

pub const RUNTIME: Runtime = Runtime { current_thread, wait };

/// What a thread asks for when it stops.
#[derive(Clone, Copy)]
pub struct Request {
    pub reason: Wait,
    pub selector: u32,
    pub operand: usize,
}

impl Request {
    pub const EXIT: Self = Self { reason: Wait::Exit, selector: 0, operand: 0 };
}

/// A thread and all that it needs to run. Kernels see only the first field.
#[repr(C)]
pub struct Context {
    thread: Thread,
    entry: Entry,
    arguments: *const u8,
    yielder: Cell<*const Yielder<u32, Request>>,
}

impl Context {
    pub fn new(thread: Thread, entry: Entry, arguments: *const u8) -> Self {
        Self { thread, entry, arguments, yielder: Cell::new(null()) }
    }
}

thread_local! {
    static RUNNING: Cell<*const Context> = const { Cell::new(null()) };
}

extern "C" fn current_thread() -> *const Thread {
    RUNNING.get().cast()
}

/// # Safety
/// `thread` is what `current_thread` gave on this fiber.
unsafe extern "C" fn wait(
    thread: *const Thread,
    reason: Wait,
    selector: u32,
    operand: usize,
) -> u32 {
    // SAFETY: the thread starts its context, whose yielder lives as long as the fiber.
    let yielder = unsafe { &*(*thread.cast::<Context>()).yielder.get() };
    yielder.suspend(Request { reason, selector, operand })
}

pub struct Fiber(Coroutine<u32, Request, (), FiberStack>);

// SAFETY: a fiber changes host threads only between launches, when its stack holds nothing but
// the loop in `new`, which keeps no address of a thread-local variable.
unsafe impl Send for Fiber {}

impl Fiber {
    pub fn new() -> Result<Self> {
        Ok(Self(Coroutine::with_stack(FiberStack::new()?, |yielder, _| {
            loop {
                run_thread(yielder);
                yielder.suspend(Request::EXIT);
            }
        })))
    }

    /// Starts the context's thread, or continues it with the answer to its last request.
    ///
    /// # Safety
    /// The context's kernel and arguments are alive, and it stays put until the thread exits.
    #[inline]
    pub unsafe fn resume(&mut self, context: &Context, answer: u32) -> Request {
        RUNNING.set(context);
        match self.0.resume(answer) {
            CoroutineResult::Yield(request) => request,
            CoroutineResult::Return(()) => Request::EXIT,
        }
    }
}

#[inline(never)]
fn run_thread(yielder: &Yielder<u32, Request>) {
    // SAFETY: `resume` has just set the context, and its caller vouches for the kernel.
    unsafe {
        let context = &*RUNNING.get();
        context.yielder.set(yielder);
        (context.entry.run)(context.arguments);
    }
}

impl Drop for Fiber {
    fn drop(&mut self) {
        // SAFETY: neither the loop nor a kernel has anything on the stack to destroy.
        unsafe { self.0.force_reset() };
    }
}

struct FiberStack {
    pages: Mapping,
    top: usize,
}

impl FiberStack {
    fn new() -> Result<Self> {
        // Stacks that all began at the same place in a page would fight over a few cache sets.
        const STAGGER: usize = 5 * 64;
        const PERIOD: usize = 4096;
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let pages = Mapping::stack(STACK_BYTES)?;
        let top = pages.end() - COUNT.fetch_add(1, Relaxed) * STAGGER % PERIOD;
        Ok(Self { pages, top })
    }
}

// SAFETY: the range is ours and aligned. A process cannot have enough mappings for a guard page
// under each of so many stacks, so the compiler bounds the frames instead.
unsafe impl Stack for FiberStack {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.top).expect("a mapping is not at address zero")
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(self.pages.start()).expect("a mapping is not at address zero")
    }
}
