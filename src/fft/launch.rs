//! Turns passes into launches, each with one kernel: of one pass, or of a group of them.

use std::fmt;
use std::sync::LazyLock;

use super::block::Block;
use super::group::{Bands, Group};
use super::pass::{Form, Home, Pass};
use super::pipeline::Pipeline;
use super::planner::Planner;
use super::tile::{Room, Route};
use super::tiled_pass::TiledPass;
use super::{Access, Side};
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
        let mut launch = match Group::find(&passes[first..], planner) {
            None => Launch::alone(&passes[first], planner, device),
            Some(group) => {
                let others = [&passes[..first], &passes[first + group.passes.len()..]].concat();
                Launch::grouped(&group, &others, planner, device)
            }
        };
        if launch.pipeline.is_none() {
            launch
                .passes
                .iter_mut()
                .for_each(|pass| pass.spread_over(device.multiprocessors.into()));
        }
        first += launch.passes.len();
        launches.push(launch);
    }
    launches
}

impl Launch {
    fn alone(pass: &Pass, planner: &Planner, device: &Description) -> Self {
        let tuning = planner.tuning;
        let room = Room {
            to_fill: tuning.small_tile_bytes,
            for_long_runs: tuning.large_tile_bytes,
            for_usual_runs: tuning.largest_tile_bytes,
        };
        let passes = vec![TiledPass::new(pass, &[], room, planner)];
        let block = Block::new(&passes, device, tuning);
        // Blocks start evenly over time, so that tile is needed half a block's life later.
        let prefetch_distance =
            gains_from_prefetching(&passes[0], planner).then_some(device.multiprocessors / 2);
        Self { passes, block, items: 1, bands: Bands::NONE, prefetch_distance, pipeline: None }
    }

    fn grouped(
        group: &Group,
        others: &[Pass],
        planner: &mut Planner,
        device: &Description,
    ) -> Self {
        let (passes, block) = common_tiling(group, planner, device);
        let (items, bands) = (group.items(), group.bands);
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
        let resident = u64::from(self.block.resident * device.multiprocessors);
        let lag_tickets = (resident as f64 * lag_share(group, planner)) as u64;
        let mut pipeline =
            Pipeline::new(&self.passes, self.items, lag_tickets, planner.regions.len());
        for (region, size) in planner.regions.iter_mut().enumerate() {
            let is_own = !others.iter().any(|pass| pass.uses_region(region));
            if is_own && self.bands.last_width.is_none() {
                pipeline.make_ring(&mut self.passes, group.shared.len(), region, size);
            }
        }
        planner.regions.push(
            (pipeline.counter_count() * size_of::<u32>() as u64).div_ceil(planner.value_bytes()),
        );
        self.pipeline = Some(pipeline);
    }

    /// Whether this side's accesses tell the cache how to treat them. What enters or leaves a
    /// pipeline should not push its items out, and columns are read with their neighbours.
    pub fn is_hinted(&self, place: usize, side: Side) -> bool {
        match (side, &self.passes[..]) {
            (Side::Input, [only]) => {
                only.tile.shape.input.lines_first && self.prefetch_distance.is_none()
            }
            (Side::Input, _) => place == 0,
            (Side::Output, passes) => place > 0 && place + 1 == passes.len(),
        }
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

/// It takes a very large tile of plain rows, or of columns in runs of half the usual length. Longer
/// runs keep memory busy as they are, and shorter ones would need too many requests.
fn gains_from_prefetching(tiled: &TiledPass, planner: &Planner) -> bool {
    let (Planner { problem, tuning, .. }, shape, input) =
        (planner, &tiled.tile.shape, &tiled.pass.input);
    let is_direct = input.home != Home::Caller(Side::Input) || problem.load == Access::Direct;
    let is_padded = input.is_chirped && tiled.pass.whole.place_stride.is_some();
    let is_whole = (input.form == Form::Complex && !is_padded) || shape.input.route == Route::Split;
    let has_suitable_runs = match shape.input.lines_first {
        true => 2 * shape.lines * input.element_bytes(problem.precision) == tuning.run_bytes,
        false => input.stride == 1,
    };
    shape.bytes() > tuning.prefetched_tile_bytes
        && shape.blocks == 1
        && is_direct
        && is_whole
        && has_suitable_runs
}

/// The lag in resident blocks. A large item leaves the cache less room for it, and so does one that
/// passes through scratch, whose dead part stays there too.
fn lag_share(group: &Group, planner: &Planner) -> f64 {
    /// Items of up to this share of the largest get the whole lag.
    const SMALL_ITEM_SHARE: f64 = 0.25;
    let tuning = planner.tuning;
    let held = group.item_bytes(planner) * if group.uses_scratch() { 2 } else { 1 };
    let small = tuning.largest_item_bytes as f64 * SMALL_ITEM_SHARE;
    tuning.lag_percent as f64 / 100.0 * (small / held as f64).sqrt().min(1.0)
}

/// Every block has the memory and the threads for the largest tile, so the others grow to about its
/// size: to whichever of a few sizes keeps those threads the busiest.
fn common_tiling(
    group: &Group,
    planner: &Planner,
    device: &Description,
) -> (Vec<TiledPass>, Block) {
    let tuning = planner.tuning;
    let filling = |to_fill| {
        let (for_long_runs, for_usual_runs) = (tuning.medium_tile_bytes, tuning.large_tile_bytes);
        let room = Room { to_fill, for_long_runs, for_usual_runs };
        let tiled = |pass| TiledPass::new(pass, &group.shared, room, planner);
        let passes: Vec<_> = group.passes.iter().map(tiled).collect();
        let block = Block::new(&passes, device, tuning);
        (passes, block)
    };
    let (smallest, _) = filling(tuning.small_tile_bytes);
    let sizes = smallest.iter().map(|pass| pass.tile.shape.bytes());
    let largest = sizes.fold(tuning.small_tile_bytes, u64::max);
    let tilings = (5..=8).rev().map(|eighths| filling(largest * eighths / 8));
    tilings.min_by(|(_, a), (_, b)| a.cost.total_cmp(&b.cost)).expect("there are four")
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
        if let Some(Pipeline { items, ring_items, .. }) = &self.pipeline {
            write!(formatter, ", over {items} items in {ring_items} places")?;
        } else if self.passes.len() > 1 {
            write!(formatter, ", a pass at a time")?;
        }
        self.passes.iter().try_for_each(|tiled| write!(formatter, "\n  {tiled}"))
    }
}
