//! Runs kernels: a launch is a grid of blocks, and each thread of a block is a fiber.

mod block;
mod crew;
mod fiber;
mod grid;
mod interface;
pub mod matrix;

use std::sync::Arc;

pub use fiber::{LARGEST_FRAME, RUNTIME};
pub use interface::{Entry, Runtime};

use crate::compile::Kernel;
use crate::error::{Error, Result, require};
use crate::memory::{self, Kind};
use crate::settings::settings;

/// Why a kernel could not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Deadlock,
    Divergence,
    ForeignMemory,
    Memory,
    PartialWave,
    UnequalHalves,
    Unloaded,
}

impl Fault {
    fn report(self, kernel: &Kernel) -> Error {
        let reason = match self {
            Self::Deadlock => "every running block waits for something that none can do",
            Self::Divergence => "the lanes of a wave wait at different barriers or shuffles",
            Self::ForeignMemory => "an argument points into another device's memory",
            Self::Memory => "there is no memory for its threads",
            Self::PartialWave => "only part of a wave reached a matrix instruction",
            Self::UnequalHalves => "the two halves of a wave gave WMMA different operands",
            Self::Unloaded => "its module was unloaded before it ran",
        };
        let error = match self {
            Self::ForeignMemory => Error::IllegalAddress,
            Self::Memory => Error::OutOfMemory,
            _ => Error::LaunchFailure,
        };
        error.because(format!("kernel '{}' failed: {reason}", kernel.name))
    }
}

/// A copy of a kernel's argument struct, aligned for anything that it may hold.
pub struct Arguments(Vec<u128>);

impl Arguments {
    pub fn new(bytes: &[u8]) -> Self {
        let words = bytes.chunks(size_of::<u128>()).map(|chunk| {
            let mut word = [0; size_of::<u128>()];
            word[..chunk.len()].copy_from_slice(chunk);
            u128::from_ne_bytes(word)
        });
        Self(words.collect())
    }

    fn as_ptr(&self) -> *const u8 {
        self.0.as_ptr().cast()
    }

    /// Every field that could be a pointer.
    fn addresses(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(|&word| [word as usize, (word >> usize::BITS) as usize])
    }
}

pub struct Launch {
    pub kernel: Arc<Kernel>,
    pub blocks: u32,
    pub threads: u32,
    pub shared_bytes: usize,
    pub arguments: Arguments,
}

impl Launch {
    /// AMD's GPUs count a grid in threads, in 32 bits.
    pub fn check_grid(&self) -> Result {
        let is_allowed = settings().harsh.grid_blocks.is_none_or(|most| self.blocks <= most);
        require(
            is_allowed && self.blocks.checked_mul(self.threads).is_some(),
            Error::InvalidConfiguration,
        )
    }

    pub fn run(self: &Arc<Self>) -> Result {
        self.check_grid()?;
        let outcome = if !self.kernel.module.is_loaded() {
            Err(Fault::Unloaded)
        } else if settings().harsh.no_peer_access && self.points_to_another_device() {
            Err(Fault::ForeignMemory)
        } else {
            grid::run(self)
        };
        outcome.map_err(|fault| fault.report(&self.kernel))
    }

    fn points_to_another_device(&self) -> bool {
        let mut allocations = self.arguments.addresses().filter_map(memory::find);
        allocations.any(|it| it.kind == Kind::Device && it.device != self.kernel.module.device)
    }
}
