//! The processor's floating-point mode. Simulation codes make it trap on NaNs and overflow, and
//! `-ffast-math` makes it flush small numbers. Our models, the compilers and the CPU runtime's
//! kernels all need the default.

/// Runs `work` in the default mode, and then restores the caller's.
#[cfg(target_arch = "x86_64")]
pub fn in_default_mode<T>(work: impl FnOnce() -> T) -> T {
    use std::arch::asm;

    /// Of the register MXCSR: no traps, rounding to nearest, and no flushing.
    const DEFAULT: u32 = 0x1f80;
    const RAISED_EXCEPTIONS: u32 = 0x3f;

    let mut callers = 0u32;
    // SAFETY: it writes one integer.
    unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut callers, options(nostack)) };
    let set_if_unusual = |mode: u32| {
        if callers & !RAISED_EXCEPTIONS != DEFAULT {
            // SAFETY: the mode is the one that Rust expects, or the one that we were called in.
            unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
        }
    };
    set_if_unusual(DEFAULT);
    let outcome = work();
    set_if_unusual(callers);
    outcome
}

/// Few other processors can trap.
#[cfg(not(target_arch = "x86_64"))]
pub fn in_default_mode<T>(work: impl FnOnce() -> T) -> T {
    work()
}
