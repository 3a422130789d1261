//! Complex rows a few times too long for one block, in one pass by a cluster of blocks.
//! kernels/cluster.hip has the idea.

use super::one_block;
use crate::fft::pass::{Core, Pass};
use crate::fft::planner::Planner;
use crate::fft::task::Task;
use crate::fft::{Kind, Precision};

const LARGEST_PRIME: u64 = 13;

/// The pass with the smallest cluster whose tiles leave a multiprocessor room for others, if any.
pub fn pass(planner: &Planner, task: &Task) -> Option<Pass> {
    let Planner { problem, tuning, .. } = planner;
    let length = task.dimensions[task.axis()].length;
    if task.kind != Kind::Complex || !super::is_plain_row(planner, task, LARGEST_PRIME) {
        return None;
    }
    let first_radix = tuning.largest_radix;
    let blocks =
        (length * planner.value_bytes()).div_ceil(tuning.large_tile_bytes).next_power_of_two();
    let run_bytes = first_radix / blocks * problem.precision.complex_bytes();
    // A block stores runs of as many points as it has values of the first digit. With shorter ones
    // than these, a pipeline does as well.
    let shortest_run_bytes = if problem.precision == Precision::Double { 32 } else { 64 };
    let fits = blocks <= tuning.most_cluster_blocks
        && run_bytes >= shortest_run_bytes
        && length.is_multiple_of(first_radix * blocks);
    fits.then(|| {
        let radices =
            [vec![first_radix], one_block::radices(tuning, length / first_radix)].concat();
        Pass::new(task, Core { blocks, ..Core::plain(vec![radices]) })
    })
}
