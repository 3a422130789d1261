//! What a distributed plan needs from the library that joins its processes.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use crate::gpu::{self, Address};

/// A run of a buffer's bytes to send to, or receive from, another process.
#[derive(Clone, Copy, Debug)]
pub struct Message {
    pub peer: usize,
    pub offset: u64,
    pub bytes: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Gpu(#[from] gpu::Error),
    #[error("the call failed on another rank")]
    Elsewhere,
    #[error("the ranks ask for different things")]
    Disagreement,
    #[error("{0}")]
    Network(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Every process makes the same calls in the same order, and ends with [`Self::conclude`]. One that
/// fails goes straight there. The others' next call then gives [`Error::Elsewhere`], so none hangs.
pub trait Network: Send + Sync {
    fn rank(&self) -> usize;
    fn size(&self) -> usize;
    fn takes_device_memory(&self) -> bool;

    /// Every process's numbers, in the order of their ranks. All give equally many.
    fn share(&self, numbers: &[i64]) -> Result<Vec<i64>>;
    /// Between two processes, messages pair up in the order of these lists.
    fn deliver(&self, buffer: Address, sends: &[Message], receives: &[Message]) -> Result<()>;
    /// `code` is 0 for success. Gives the largest code of the processes that left first.
    fn conclude(&self, code: i32) -> Result<i32>;
}

impl dyn Network + '_ {
    /// Fails unless every process gets here with an equal `intent`. Processes that set out to do
    /// different things would wait for each other's messages for ever.
    pub fn agree_on(&self, intent: impl Hash) -> Result<()> {
        let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(intent) as i64;
        let is_agreed = self.share(&[digest])?.iter().all(|&theirs| theirs == digest);
        if is_agreed { Ok(()) } else { Err(Error::Disagreement) }
    }
}
