//! The things that a stream can be asked to do.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::error::Result;
use crate::execute::Launch;
use crate::memory;

/// Rows of bytes that lie `pitch` apart.
#[derive(Clone, Copy)]
pub struct Rows {
    pub start: usize,
    pub pitch: usize,
}

/// The addresses in it are those that a caller of the C interface vouched for.
#[derive(Clone)]
pub enum Work {
    Launch(Arc<Launch>),
    Copy { to: Rows, from: Rows, width: usize, height: usize },
    Fill { start: usize, byte: u8, bytes: usize },
    Free { start: usize },
    Own { _memory: Arc<memory::GraphAllocation> },
    HostFunction { function: unsafe extern "C" fn(usize), argument: usize },
    Stamp(Arc<OnceLock<Instant>>),
    Graph(Arc<[Work]>),
}

impl Work {
    pub fn run(&self) -> Result {
        match *self {
            Self::Launch(ref launch) => return launch.run(),
            Self::Graph(ref steps) => return steps.iter().try_for_each(Self::run),
            Self::Free { start } => return memory::free(start),
            Self::Copy { to, from, width, height } => {
                for row in 0..height {
                    let [to, from] = [to, from].map(|it| (it.start + row * it.pitch) as *mut u8);
                    // SAFETY: the caller vouched for both ranges.
                    unsafe { to.copy_from(from, width) };
                }
            }
            // SAFETY: the caller vouched for the range.
            Self::Fill { start, byte, bytes } => unsafe {
                (start as *mut u8).write_bytes(byte, bytes);
            },
            // SAFETY: the caller vouched for the function and its argument.
            Self::HostFunction { function, argument } => unsafe { function(argument) },
            Self::Own { .. } => {}
            Self::Stamp(ref time) => drop(time.set(Instant::now())),
        }
        Ok(())
    }
}
