//! What kernels and the runtime know of each other. `compile/device.hpp` mirrors it.

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Thread {
    pub index: u32,
    pub block: u32,
    pub shared_memory: usize,
}

/// Why a thread hands control back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[allow(dead_code, reason = "kernels construct these")]
pub enum Wait {
    BlockBarrier,
    WaveBarrier,
    /// The selector is the lane to read, and the operand is this lane's word.
    Shuffle,
    /// The selector is the instruction, and the operand points to the addresses of A, B and C.
    Matrix,
    Sleep,
    /// The thread has returned.
    Exit,
}

#[repr(C)]
pub struct Runtime {
    pub current_thread: extern "C" fn() -> *const Thread,
    pub wait: unsafe extern "C" fn(*const Thread, Wait, selector: u32, operand: usize) -> u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Entry {
    pub run: unsafe extern "C" fn(arguments: *const u8),
    pub argument_bytes: u32,
    pub most_threads: u32,
}
