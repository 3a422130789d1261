//! Rows up to twice too long for shared memory, in one pass by a block that holds them in its
//! registers. kernels/registers.hip has the idea.

use super::one_block;
use crate::fft::Tuning;
use crate::fft::pass::{Core, Holders, Pass};
use crate::fft::planner::Planner;
use crate::fft::task::Task;

const LARGEST_PRIME: u64 = 13;
/// Whole waves, on every device.
const THREAD_GRANULE: u64 = 64;
const MOST_THREADS: u64 = 1024;
/// Threads get registers as if they were a multiple of this many, and never more than the most.
const LANE_GRANULE: u64 = 128;
const MOST_REGISTERS: u64 = 255;
/// The registers that a thread needs besides those of its points, for addresses and twiddles.
const SPARE_REGISTERS: u64 = 36;
const MODEST_RADIX: u64 = 16;
/// More exchanges than these stages need cost as much as a second pass.
const MOST_STAGES: usize = 4;

/// The pass with the fewest stages that the registers can hold, if any.
pub fn pass(planner: &Planner, task: &Task) -> Option<Pass> {
    let tuning = planner.tuning;
    let length = task.dimensions[task.axis()].length;
    let points = if one_block::is_halved(task) { length / 2 } else { length };
    let parts_fit = points * planner.value_bytes() <= 2 * tuning.largest_tile_bytes;
    if !parts_fit || !super::is_plain_row(planner, task, LARGEST_PRIME) {
        return None;
    }
    [tuning.largest_radix, tuning.largest_radix.min(MODEST_RADIX)].into_iter().find_map(|radix| {
        let mut pass = one_block::plain(&Tuning { largest_radix: radix, ..tuning.clone() }, task);
        pass.core.holders = Some(holders(planner, &pass.core)?);
        (pass.core.radices[0].len() <= MOST_STAGES).then_some(pass)
    })
}

/// Of the numbers of threads that have the registers, the best. More threads hide more waiting,
/// so what counts is the time of one, and only the root of their number.
fn holders(planner: &Planner, core: &Core) -> Option<Holders> {
    let tuning = planner.tuning;
    // The points of a thread in each stage, and in the split.
    let shares = |threads: u64| {
        let stages = core.radices[0].iter().map(|&radix| (core.points() / radix, radix));
        let split = core.is_halved.then_some((core.points() / 2 + 1, 2));
        stages.chain(split).map(move |(pieces, size)| pieces.div_ceil(threads) * size)
    };
    let holders = |threads| Holders { threads, points: shares(threads).fold(0, u64::max) };
    let has_registers = |&Holders { threads, points }: &Holders| {
        let needed = points * planner.value_bytes() / size_of::<u32>() as u64 + SPARE_REGISTERS;
        let granted = tuning.block_registers / threads.next_multiple_of(LANE_GRANULE);
        needed * tuning.register_percent / 100 <= granted.min(MOST_REGISTERS)
    };
    (1..=MOST_THREADS / THREAD_GRANULE)
        .rev()
        .map(|granules| holders(granules * THREAD_GRANULE))
        .filter(has_registers)
        .min_by_key(|holders| holders.threads * shares(holders.threads).sum::<u64>().pow(2))
}
