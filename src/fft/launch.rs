//! Turns passes into launches, each with one kernel: of one pass, or of a group of them.

use std::fmt;
use std::sync::LazyLock;

use super::block::Block;
use super::caching;
use super::group::{Bands, Group};
use super::pass::Pass;
use super::pipeline::Pipeline;
use super::planner::Planner;
use super::tiled_pass::TiledPass;
use super::tiling::Tiling;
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
        let tiling = group.as_ref().and_then(|group| Tiling::of_group(group, planner, device));
        let mut launch = match group.zip(tiling) {
            None => Launch::alone(&passes[first], planner, device),
            Some((group, tiling)) => {
                let others = [&passes[..first], &passes[first + group.passes.len()..]].concat();
                Launch::grouped(&group, tiling, &others, planner, device)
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
        let Tiling { passes, block } = Tiling::of_pass(pass, planner, device);
        let prefetch_distance = caching::prefetch_distance(&passes[0], planner, device);
        Self { passes, block, items: 1, bands: Bands::NONE, prefetch_distance, pipeline: None }
    }

    fn grouped(
        group: &Group,
        Tiling { passes, block }: Tiling,
        others: &[Pass],
        planner: &mut Planner,
        device: &Description,
    ) -> Self {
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
