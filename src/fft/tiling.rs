//! How large the tiles of a launch are, and the block that takes them.

use super::batch;
use super::block::Block;
use super::group::Group;
use super::pass::Pass;
use super::planner::Planner;
use super::tile::Room;
use super::tiled_pass::TiledPass;
use super::{Precision, Tuning};
use crate::gpu::Description;

pub struct Tiling {
    pub passes: Vec<TiledPass>,
    pub block: Block,
}

impl Tiling {
    pub fn of_pass(pass: &Pass, planner: &Planner, device: &Description) -> Self {
        let passes = vec![tiled_alone(pass, planner, device)];
        let block = match pass.core.holders {
            Some(holders) => Block::holding(holders, &passes[0]),
            None => {
                let max_threads_per_block = most_threads(&passes[0], planner.tuning, device);
                let limited = Description { max_threads_per_block, ..device.clone() };
                Block::new(&passes, &limited, planner.tuning)
            }
        };
        Self { passes, block }
    }

    /// The common tiling, with less padding if that makes room for another block. `None` if the
    /// passes do better apart.
    pub fn of_group(group: &Group, planner: &Planner, device: &Description) -> Option<Self> {
        /// What the driver keeps from a few blocks.
        const RESERVED_BYTES: u64 = 2048;
        let (tuning, padded) = (planner.tuning, Self::common(group, planner, device));
        if group.bands.is_some() && padded.is_lopsided(tuning) {
            return None;
        }
        let spared = tuning.spared_shared_bytes / 2;
        let room = tuning.largest_tile_bytes.saturating_sub(spared + RESERVED_BYTES);
        if spared == 0 || 2 * u64::from(padded.block.shared_bytes) > room {
            return Some(padded);
        }
        let sparing = Tuning { largest_tile_bytes: room, ..tuning.clone() };
        let lean = Self::common(group, &planner.retuned(&sparing), device);
        Some(if lean.block.resident > padded.block.resident { lean } else { padded })
    }

    /// Every block has the memory and the threads for the largest tile, so the others grow to about
    /// its size: to whichever of a few sizes keeps those threads the busiest.
    fn common(group: &Group, planner: &Planner, device: &Description) -> Self {
        let (tuning, for_block) = (planner.tuning, block_tuning(group, planner));
        let filling = |to_fill| {
            let room = Room {
                to_fill,
                for_long_runs: tuning.medium_tile_bytes,
                for_usual_runs: tuning.large_tile_bytes,
                most_columns: u64::MAX,
            };
            let tiled = |pass| TiledPass::new(pass, Some(group), room, planner);
            let passes: Vec<_> = group.passes.iter().map(tiled).collect();
            Self { block: Block::new(&passes, device, &for_block), passes }
        };
        let least = (2 * tuning.small_tile_bytes).min(tuning.medium_tile_bytes);
        let largest = filling(tuning.small_tile_bytes).tile_bytes().fold(least, u64::max);
        let tilings = (5..=8).rev().map(|eighths| filling(largest * eighths / 8));
        // Each tile costs a ticket and a wait, which too small a one does not repay.
        let tiny_tiles = |it: &Self| it.tile_bytes().filter(|&bytes| bytes < least / 2).count();
        let best = tilings.min_by(|a, b| {
            tiny_tiles(a).cmp(&tiny_tiles(b)).then(a.block.cost.total_cmp(&b.block.cost))
        });
        best.expect("there are four")
    }

    /// Narrow bands can leave one pass with tiles so small that most of each block would idle.
    fn is_lopsided(&self, tuning: &Tuning) -> bool {
        const MOST_INEQUALITY: u64 = 4;
        let largest = self.tile_bytes().fold(0, u64::max);
        self.tile_bytes()
            .any(|bytes| bytes < tuning.small_tile_bytes && bytes * MOST_INEQUALITY < largest)
    }

    fn tile_bytes(&self) -> impl Iterator<Item = u64> {
        self.passes.iter().map(|pass| pass.tile.shape.bytes())
    }
}

/// A part-empty tile of columns takes as long as a full one. So interleaved transforms get a wide,
/// a usual or a narrow tile, by how many of them the strides have room for.
fn tiled_alone(pass: &Pass, planner: &Planner, device: &Description) -> TiledPass {
    const NARROWING: u64 = 4;
    let (tuning, multiprocessors) = (planner.tuning, u64::from(device.multiprocessors));
    let room = Room {
        to_fill: tuning.small_tile_bytes,
        for_long_runs: tuning.large_tile_bytes,
        for_usual_runs: tuning.largest_tile_bytes,
        most_columns: u64::MAX,
    };
    let tiled = |room| TiledPass::new(pass, None, room, planner);
    let usual = tiled(room);
    if !planner.is_interleaved || pass.column_element_bytes(planner.problem.precision).is_none() {
        return usual;
    }
    let shape = &usual.tile.shape;
    let most_tiles = most_lines(pass, planner).div_ceil(shape.lines);
    let leaves_most_idle = most_tiles <= multiprocessors / NARROWING;
    if most_tiles > multiprocessors {
        tiled(widened(room, pass, tuning))
    } else if leaves_most_idle && shape.bytes() > tuning.medium_tile_bytes {
        tiled(Room { most_columns: shape.lines.div_ceil(NARROWING), ..room })
    } else {
        usual
    }
}

/// With as many transforms as the strides have room for.
fn most_lines(pass: &Pass, planner: &Planner) -> u64 {
    let own_loops = pass.loops.iter().map(|each| each.dimension).filter(|own| !own.is_batch);
    own_loops
        .map(|own| own.length)
        .fold(batch::most_transforms(planner.problem), u64::saturating_mul)
}

/// Room for runs of twice the usual length. Short lines get longer ones still, in a tile that is
/// somewhat smaller than those may take.
fn widened(room: Room, pass: &Pass, tuning: &Tuning) -> Room {
    const MOST_WIDENING: u64 = 4;
    const FILLED_PERCENT: u64 = 75;
    let longest_runs = MOST_WIDENING * tuning.run_bytes * pass.core.points();
    let most_filled = tuning.interleaved_tile_bytes * FILLED_PERCENT / 100;
    Room {
        to_fill: longest_runs.min(most_filled).max(room.to_fill),
        for_long_runs: tuning.interleaved_tile_bytes.max(room.for_long_runs),
        ..room
    }
}

/// A tile of columns in long runs that has a multiprocessor to itself does best with few threads.
/// Its loads then spread out in time, and overlap its arithmetic.
fn most_threads(tiled: &TiledPass, tuning: &Tuning, device: &Description) -> u32 {
    const FOR_LONE_COLUMNS: u32 = 576;
    let shape = &tiled.tile.shape;
    let is_lone_columns = shape.input.lines_first
        && tiled.pass.core.radices.len() == 1
        && shape.lines * shape.value_bytes >= tuning.run_bytes
        && 2 * shape.bytes() > device.shared_memory_per_multiprocessor.into();
    device.max_threads_per_block.min(if is_lone_columns { FOR_LONE_COLUMNS } else { u32::MAX })
}

/// With small butterflies in single precision each thread takes two, which leaves room for more
/// blocks to hide each other's waiting.
fn block_tuning(group: &Group, planner: &Planner) -> Tuning {
    let points = planner.tuning.points_per_thread;
    let mut radices = group.passes.iter().flat_map(|pass| pass.core.radices.iter().flatten());
    let is_light =
        planner.problem.precision == Precision::Single && radices.all(|&radix| radix <= points);
    Tuning {
        points_per_thread: if is_light { 2 * points } else { points },
        ..planner.tuning.clone()
    }
}
