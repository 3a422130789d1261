//! The vendors' compilers run inside the caller's process, and must not bring it down.

use std::cell::Cell;
use std::{process, thread};

use rosehip::gpu::{Compiler, Description, Result};

use crate::compilers::Toolchain;

/// As runtimes with user-level threads give out. Each of the compilers overflows it.
const SMALL_STACK: usize = 64 << 10;

thread_local! {
    static AT_EXIT: Cell<Option<(*const Compiler, &'static str)>> = const { Cell::new(None) };
}

fn compile_a_transform(compiler: &Compiler, architecture: &str) -> Result<Vec<u8>> {
    let device = Description::typical(architecture).unwrap();
    let variant = crate::fft::cases(&device).remove(0).variant;
    let (source, options) = (variant.source(&device), compiler.options(&device));
    let compile = || compiler.compile(variant.entry(), &source, &device, &options);
    let small = thread::Builder::new().stack_size(SMALL_STACK);
    thread::scope(|scope| small.spawn_scoped(scope, compile).unwrap().join().unwrap())
}

/// By now hipRTC has destroyed its static objects, and would crash.
extern "C" fn compile_at_exit() {
    if let Some((compiler, architecture)) = AT_EXIT.get() {
        // SAFETY: `exit` does not unwind, so the compiler is still there.
        let compiler = unsafe { &*compiler };
        let device = Description::typical(architecture).unwrap();
        let refusal = compiler.compile("late", "int late;", &device, &compiler.options(&device));
        assert!(refusal.unwrap_err().to_string().contains("the process is exiting"));
    }
}

fn check(toolchain: Toolchain, architecture: &'static str) {
    // SAFETY: the handler is part of this program.
    unsafe { libc::atexit(compile_at_exit) };
    toolchain.in_own_process(|compiler| {
        assert!(compile_a_transform(compiler, architecture).unwrap().starts_with(b"\x7fELF"));
        AT_EXIT.set(Some((compiler, architecture)));
        process::exit(0);
    });
}

#[test]
#[ignore = "needs a vendor's compiler"]
fn rocm6_survives_a_small_stack_and_an_exit_handler() {
    check(Toolchain::Rocm6, "gfx942");
}

#[test]
#[ignore = "needs a vendor's compiler"]
fn rocm7_survives_a_small_stack_and_an_exit_handler() {
    check(Toolchain::Rocm7, "gfx942");
}

#[test]
#[ignore = "needs a vendor's compiler"]
fn nvrtc_survives_a_small_stack_and_an_exit_handler() {
    check(Toolchain::Nvrtc, "sm_90");
}
