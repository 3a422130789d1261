//! Turns passes into launches, each with one kernel: of one pass, or of a group of them.

use std::fmt;
use std::sync::LazyLock;

use super::batch;
use super::block::Block;
use super::caching;
use super::group::{Bands, Group};
use super::pass::Pass;
use super::pipeline::Pipeline;
use super::planner::Planner;
use super::tile::Room;
use super::tiled_pass::TiledPass;
use super::{Precision, Tuning};
use crate::gpu::Description;
use crate::settings;

/// The setting changes how kernels are started and never which, so recordings need not keep it.
static MAY_PIPELINE: LazyLock<bool> = LazyLock::new(|| {
    settings::choice_or_first("ROSEHIP_FFT_PASSES", &[("pipelined", true), ("separate", false)])
});

#[derive(Clone, Debug)]
pub struct Launch {
    pub passes: Vec<TiledPass>,
    pub block: Block,
    pub items: u64,
    pub bands: Bands,
    /// How many tiles ahead of its own a block asks the cache for one, if it does.
    pub prefetch_distance: Option<u32>,
    /// Without one, the kernel is started once for each pass.
    pub pipeline: Option<Pipeline>,
}

/// Also shrinks the planner's regions that become rings, and adds those for counters.
pub fn launches(planner: &mut Planner, device: &Description) -> Vec<Launch> {
    let passes = std::mem::take(&mut planner.passes);
    let (mut launches, mut first) = (Vec::new(), 0);
    while first < passes.len() {
        let group = Group::find(&passes[first..], planner);
        let mut launch = match group.filter(|group| !is_lopsided(group, planner, device)) {
            None => Launch::alone(&passes[first], planner, device),
            Some(group) => {
                let others = [&passes[..first], &passes[first + group.passes.len()..]].concat();
                Launch::grouped(&group, &others, planner, device)
            }
        };
        if launch.pipeline.is_none() {
            for pass in &mut launch.passes {
                pass.spread_over(device.multiprocessors.into());
            }
        }
        first += launch.passes.len();
        launches.push(launch);
    }
    launches
}

impl Launch {
    fn alone(pass: &Pass, planner: &Planner, device: &Description) -> Self {
        let tuning = planner.tuning;
        let passes = vec![lone_tiling(pass, planner, device)];
        let max_threads_per_block = most_threads(&passes[0], tuning, device);
        let limited = Description { max_threads_per_block, ..device.clone() };
        let block = match pass.core.holders {
            Some(holders) => Block::holding(holders, &passes[0]),
            None => Block::new(&passes, &limited, tuning),
        };
        let prefetch_distance = caching::prefetch_distance(&passes[0], planner, device);
        Self { passes, block, items: 1, bands: Bands::NONE, prefetch_distance, pipeline: None }
    }

    fn grouped(
        group: &Group,
        others: &[Pass],
        planner: &mut Planner,
        device: &Description,
    ) -> Self {
        let (passes, block) = roomy_tiling(group, planner, device);
        let (items, bands) = (group.items(), group.bands.unwrap_or(Bands::NONE));
        let mut launch =
            Self { passes, block, items, bands, prefetch_distance: None, pipeline: None };
        if items > 1 && group.bytes(planner) > planner.tuning.cached_bytes && *MAY_PIPELINE {
            launch.add_pipeline(group, others, planner, device);
        }
        launch
    }

    fn add_pipeline(
        &mut self,
        group: &Group,
        others: &[Pass],
        planner: &mut Planner,
        device: &Description,
    ) {
        let lag_tickets = caching::lag_tickets(group, &self.block, planner, device);
        let mut pipeline =
            Pipeline::new(&self.passes, self.items, lag_tickets, planner.regions.len());
        for (region, size) in planner.regions.iter_mut().enumerate() {
            let is_own = !others.iter().any(|pass| pass.uses_region(region));
            if is_own && self.bands.last_width.is_none() {
                pipeline.make_ring(&mut self.passes, group.shared.len(), region, size);
            }
        }
        let counter_bytes = pipeline.counter_count() * size_of::<u32>() as u64;
        planner.regions.push(counter_bytes.div_ceil(planner.value_bytes()));
        self.pipeline = Some(pipeline);
    }

    /// Over all the passes.
    pub fn blocks(&self) -> u64 {
        match &self.pipeline {
            Some(pipeline) => pipeline.all_tickets(),
            None => self.passes.iter().map(TiledPass::blocks).fold(0, u64::saturating_add),
        }
    }

    pub fn uses_region(&self, region: usize) -> bool {
        self.passes.iter().any(|tiled| tiled.pass.uses_region(region))
            || self.pipeline.as_ref().is_some_and(|pipeline| pipeline.counters == region)
    }
}

/// A part-empty tile of columns takes as long as a full one. So interleaved transforms get a wide,
/// a usual or a narrow tile, by how many of them the strides have room for.
fn lone_tiling(pass: &Pass, planner: &Planner, device: &Description) -> TiledPass {
    const NARROWING: u64 = 4;
    const WIDENING: u64 = 4;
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
    let own_loops = pass.loops.iter().map(|each| each.dimension).filter(|own| !own.is_batch);
    let most_lines = own_loops
        .map(|own| own.length)
        .fold(batch::most_transforms(planner.problem), u64::saturating_mul);
    let shape = &usual.tile.shape;
    let most_tiles = most_lines.div_ceil(shape.lines);
    if most_tiles > multiprocessors {
        let for_long_runs = tuning.interleaved_tile_bytes.max(room.for_long_runs);
        // Short lines have room for runs that are longer still.
        let longest_runs = WIDENING * tuning.run_bytes * pass.core.points();
        let to_fill = longest_runs.min(tuning.interleaved_tile_bytes * 3 / 4).max(room.to_fill);
        tiled(Room { to_fill, for_long_runs, ..room })
    } else if most_tiles <= multiprocessors / NARROWING && shape.bytes() > tuning.medium_tile_bytes
    {
        tiled(Room { most_columns: shape.lines.div_ceil(NARROWING), ..room })
    } else {
        usual
    }
}

/// Narrow bands can leave one pass with tiles so small that most of each block would idle.
fn is_lopsided(group: &Group, planner: &Planner, device: &Description) -> bool {
    const MOST_INEQUALITY: u64 = 4;
    group.bands.is_some() && {
        let (passes, _) = common_tiling(group, planner, device);
        let sizes = || passes.iter().map(|pass| pass.tile.shape.bytes());
        let largest = sizes().fold(0, u64::max);
        sizes().any(|bytes| {
            bytes < planner.tuning.small_tile_bytes && bytes * MOST_INEQUALITY < largest
        })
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

/// The common tiling, with less padding if that makes room for another block.
fn roomy_tiling(group: &Group, planner: &Planner, device: &Description) -> (Vec<TiledPass>, Block) {
    /// What the driver keeps from a few blocks.
    const RESERVED_BYTES: u64 = 2048;
    let (tuning, padded) = (planner.tuning, common_tiling(group, planner, device));
    let spared = tuning.spared_shared_bytes / 2;
    let room = tuning.largest_tile_bytes.saturating_sub(spared + RESERVED_BYTES);
    if spared == 0 || 2 * u64::from(padded.1.shared_bytes) > room {
        return padded;
    }
    let sparing = Tuning { largest_tile_bytes: room, ..tuning.clone() };
    let lean = common_tiling(group, &planner.retuned(&sparing), device);
    if lean.1.resident > padded.1.resident { lean } else { padded }
}

/// Every block has the memory and the threads for the largest tile, so the others grow to about its
/// size: to whichever of a few sizes keeps those threads the busiest.
fn common_tiling(
    group: &Group,
    planner: &Planner,
    device: &Description,
) -> (Vec<TiledPass>, Block) {
    let (tuning, for_block) = (planner.tuning, block_tuning(group, planner));
    let filling = |to_fill| {
        let (for_long_runs, for_usual_runs) = (tuning.medium_tile_bytes, tuning.large_tile_bytes);
        let room = Room { to_fill, for_long_runs, for_usual_runs, most_columns: u64::MAX };
        let tiled = |pass| TiledPass::new(pass, Some(group), room, planner);
        let passes: Vec<_> = group.passes.iter().map(tiled).collect();
        let block = Block::new(&passes, device, &for_block);
        (passes, block)
    };
    let (smallest, _) = filling(tuning.small_tile_bytes);
    let sizes = smallest.iter().map(|pass| pass.tile.shape.bytes());
    let least = (2 * tuning.small_tile_bytes).min(tuning.medium_tile_bytes);
    let largest = sizes.fold(least, u64::max);
    let tilings = (5..=8).rev().map(|eighths| filling(largest * eighths / 8));
    // Each tile costs a ticket and a wait, which too small a one does not repay.
    let tiny_tiles = |passes: &[TiledPass]| {
        passes.iter().filter(|pass| pass.tile.shape.bytes() < least / 2).count()
    };
    let best = tilings.min_by(|(a_passes, a), (b_passes, b)| {
        tiny_tiles(a_passes).cmp(&tiny_tiles(b_passes)).then(a.cost.total_cmp(&b.cost))
    });
    best.expect("there are four")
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

impl fmt::Display for Launch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Block { threads, shared_bytes, resident, .. } = self.block;
        write!(
            formatter,
            "{} blocks of {threads} threads and {shared_bytes} bytes",
            self.blocks()
        )?;
        write!(formatter, ", {resident} resident")?;
        if self.prefetch_distance.is_some() {
            write!(formatter, ", prefetching")?;
        }
        if let Some(Pipeline { items, ring_items, .. }) = &self.pipeline {
            write!(formatter, ", over {items} items in {ring_items} places")?;
        } else if self.passes.len() > 1 {
            write!(formatter, ", a pass at a time")?;
        }
        self.passes.iter().try_for_each(|tiled| write!(formatter, "\n  {tiled}"))
    }
}
