//! Shares out threads among equal tasks, such as the vectors of a batch. `teams.hip` is the
//! kernels' side.
//!
//! A team is a power of two of neighbouring threads. Small tasks get small teams, many to a block;
//! a large one is cut into parts, each with a whole block as its team. All of that is run-time
//! data, so one kernel serves every size.

use bytemuck::{NoUninit, Pod, Zeroable};

use super::Result;
use super::call::Call;
use super::counting::{divide_up, next_power_of_two};
use crate::gpu::Address;
use crate::jit::Variant;

pub const THREADS: i64 = 256;

/// The shared memory that a kernel needs to add up sums of this size.
pub fn shared_bytes_for(sum_bytes: i64) -> u32 {
    (THREADS * sum_bytes) as u32
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Teams {
    first_block: i64,
    tasks: i64,
    parts: i64,
    size_log2: i64,
    partial_sums: Address,
    arrivals: Address,
}

impl Teams {
    /// Gives each task at least `threads` threads.
    pub fn new(tasks: i64, threads: i64) -> Self {
        let size_log2 = next_power_of_two(threads).min(THREADS).ilog2().into();
        Self { tasks, parts: divide_up(threads, THREADS), size_log2, ..Self::zeroed() }
    }

    pub fn parts(self) -> i64 {
        self.parts
    }

    pub fn blocks(self) -> i64 {
        divide_up((self.tasks * self.parts) << self.size_log2, THREADS)
    }

    pub fn launch<A: NoUninit>(
        self,
        call: &Call,
        kernel: &Variant,
        arguments: impl Fn(Self) -> A,
    ) -> Result<()> {
        call.launch(kernel, self.blocks(), |first_block| arguments(Self { first_block, ..self }))
    }

    /// For a kernel that calls `add_up`, where each part has `part_bytes` of sums to hand over.
    pub fn launch_adding_up<A: NoUninit>(
        self,
        call: &Call,
        kernel: &Variant,
        part_bytes: i64,
        arguments: impl Fn(Self) -> A,
    ) -> Result<()> {
        if self.parts == 1 {
            return self.launch(call, kernel, arguments);
        }
        let partial_sums = call.scratch(self.tasks * self.parts * part_bytes)?;
        let arrivals = call.counters(self.tasks)?;
        let teams =
            Self { partial_sums: partial_sums.address(), arrivals: arrivals.address(), ..self };
        teams.launch(call, kernel, arguments)
    }
}
