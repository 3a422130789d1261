//! Groups passes into launches. Passes that loop over the same dimensions can share one, and hand
//! each item of those loops over in the last-level cache: kernels/transform.hip shows how.

use std::fmt;

use super::block::Block;
use super::pass::{Dimension, Form, Home, Loop, Pass, Position, SIDES};
use super::planner::{Planner, is_tangled};
use super::tile::Tile;
use super::{Access, Problem, Side, Tuning};
use crate::gpu::Description;

pub const MOST_PASSES: usize = 3;
/// A round of tickets has at least this many tiles of each pass, if an item has that many.
const TILES_PER_ROUND: u64 = 32;
/// The ticket counter has a cache line to itself.
const TICKET_COUNTERS: u64 = 32;
/// Where a block announces its job.
const JOB_BYTES: u64 = 16;

/// A pass, cut into tiles.
#[derive(Clone, Debug)]
pub struct TiledPass {
    /// Its loops are those across tiles, fastest first.
    pub pass: Pass,
    /// The loop within a tile.
    pub lines: Loop,
    pub tile: Tile,
    /// On each side that is a ring in scratch, the distance between the ring's items.
    pub ring_strides: Position,
}

/// How the passes of a launch follow each other. Tickets come in rounds.
#[derive(Clone, Copy, Debug)]
pub struct Pipeline {
    pub items: u64,
    pub rounds_per_item: u64,
    /// How far each pass is behind the one before.
    pub lag_rounds: u64,
    /// After how many items a ring comes round. `items` if it never does.
    pub ring_items: u64,
    /// The region of scratch that holds the counters.
    pub counters: usize,
}

#[derive(Clone, Debug)]
pub struct Launch {
    pub passes: Vec<TiledPass>,
    pub block: Block,
    pub pipeline: Option<Pipeline>,
}

/// Also shrinks the planner's regions that become rings, and adds those for counters.
pub fn launches(planner: &mut Planner, device: &Description) -> Vec<Launch> {
    let passes = std::mem::take(&mut planner.passes);
    let (mut launches, mut first) = (Vec::new(), 0);
    while first < passes.len() {
        let count = (2..=MOST_PASSES.min(passes.len() - first))
            .rfind(|count| gains_from_one_launch(&passes[first..first + count], planner, device))
            .unwrap_or(1);
        let group = &passes[first..first + count];
        let shared = if count > 1 { shared_dimensions(group) } else { Vec::new() };
        let mut launch = Launch::new(group, &shared, planner, device);
        if count > 1 {
            let others = passes[..first].iter().chain(&passes[first + count..]);
            let homes_of_others: Vec<_> =
                others.flat_map(|pass| [pass.input.home, pass.output.home]).collect();
            launch.make_pipeline(&shared, planner, device);
            launch.make_rings(&shared, &homes_of_others, &mut planner.regions);
        }
        launches.push(launch);
        first += count;
    }
    launches
}

/// The dimensions that every pass loops over, and that no tile spans.
fn shared_dimensions(passes: &[Pass]) -> Vec<Dimension> {
    let is_across_tiles = |pass: &Pass, dimension: &Dimension| {
        let index = pass.loops.iter().position(|each| each.dimension == *dimension);
        index.is_some() && index != pass.line_loop()
    };
    let candidates = passes[0].loops.iter().rev().map(|each| each.dimension);
    candidates
        .filter(|dimension| dimension.length > 1)
        .filter(|dimension| passes.iter().all(|pass| is_across_tiles(pass, dimension)))
        .collect()
}

fn item_count(shared: &[Dimension]) -> u64 {
    shared.iter().map(|dimension| dimension.length).product()
}

/// Data that the cache holds anyway gains nothing, and nor do items that it cannot hold.
fn gains_from_one_launch(passes: &[Pass], planner: &Planner, device: &Description) -> bool {
    let bytes_of = |pass: &Pass| {
        let point_bytes = pass.output.home.precision(planner.problem.precision).complex_bytes();
        pass.line_count().saturating_mul(pass.core.points() * point_bytes)
    };
    let bytes = passes.iter().map(bytes_of).fold(0, u64::max);
    let items = item_count(&shared_dimensions(passes));
    !is_tangled(planner.problem)
        && bytes > device.last_level_cache / 2
        && bytes / items <= planner.tuning.largest_item_bytes
        && (2..=u64::from(u32::MAX)).contains(&items)
}

impl Launch {
    fn new(group: &[Pass], shared: &[Dimension], planner: &Planner, device: &Description) -> Self {
        let tiled = |tuning: &Tuning| -> Vec<_> {
            group.iter().map(|pass| TiledPass::new(pass, shared, planner.problem, tuning)).collect()
        };
        let mut passes = tiled(planner.tuning);
        if group.len() > 1 {
            // Every block has the room and the threads for the largest tile.
            let sizes = passes.iter().map(|pass| pass.tile.shape.bytes());
            let tile_bytes = sizes.fold(planner.tuning.tile_bytes, u64::max);
            passes = tiled(&Tuning { tile_bytes, ..planner.tuning.clone() });
        }
        let tiles: Vec<_> = passes.iter().map(|pass| &pass.tile).collect();
        let least_shared_bytes = if group.len() > 1 { JOB_BYTES } else { 0 };
        let block = Block::new(&tiles, least_shared_bytes, device, planner.tuning);
        Self { passes, block, pipeline: None }
    }

    /// An item is needed only once the blocks that were at work on it have had time to finish.
    fn make_pipeline(&mut self, shared: &[Dimension], planner: &mut Planner, device: &Description) {
        let items = item_count(shared);
        let fewest_tiles = self.passes.iter().map(|pass| pass.tiles() / items).min().unwrap_or(1);
        let mut pipeline = Pipeline {
            items,
            rounds_per_item: (fewest_tiles / TILES_PER_ROUND).max(1),
            lag_rounds: 0,
            ring_items: items,
            counters: planner.regions.len(),
        };
        let resident = u64::from(self.block.resident * device.multiprocessors);
        let lag_tickets = resident * planner.tuning.lag_percent / 100;
        pipeline.lag_rounds =
            pipeline.rounds_per_item + lag_tickets.div_ceil(self.tickets_per_round(&pipeline));
        self.pipeline = Some(pipeline);
        planner.regions.push(self.counter_bytes().div_ceil(planner.value_bytes()));
    }

    /// A region that only this launch uses need not hold more items than are under way.
    fn make_rings(&mut self, shared: &[Dimension], homes_of_others: &[Home], regions: &mut [u64]) {
        let Some(pipeline) = &mut self.pipeline else { return };
        let rounds_under_way = self.passes.len() as u64 * pipeline.lag_rounds;
        let ring_items = rounds_under_way.div_ceil(pipeline.rounds_per_item).min(pipeline.items);
        let whole_sizes = regions.to_vec();
        for tiled in &mut self.passes {
            for side in SIDES {
                let home = tiled.pass.end(side).home;
                let Home::Scratch(region) = home else { continue };
                let item_size = whole_sizes[region] / pipeline.items;
                let first_shared = tiled.pass.loops.len() - shared.len();
                let item_loops = &mut tiled.pass.loops[first_shared..];
                let is_outermost =
                    item_loops.iter().all(|each| each.step.offset(side) >= item_size);
                if is_outermost && !homes_of_others.contains(&home) {
                    item_loops.iter_mut().for_each(|each| *each.step.offset_mut(side) = 0);
                    *tiled.ring_strides.offset_mut(side) = item_size;
                    regions[region] = item_size * ring_items;
                    pipeline.ring_items = ring_items;
                }
            }
        }
    }

    pub fn tickets_per_round(&self, pipeline: &Pipeline) -> u64 {
        self.passes.iter().map(|pass| pass.tickets_per_round(pipeline)).sum()
    }

    pub fn counter_bytes(&self) -> u64 {
        let counters =
            |pipeline: Pipeline| TICKET_COUNTERS + pipeline.items * self.passes.len() as u64;
        self.pipeline.map_or(0, counters) * size_of::<u32>() as u64
    }

    pub fn blocks(&self) -> u64 {
        let Some(pipeline) = &self.pipeline else { return self.passes[0].tiles() };
        let lags = self.passes.len() as u64 - 1;
        let rounds = pipeline.items * pipeline.rounds_per_item + lags * pipeline.lag_rounds;
        rounds.saturating_mul(self.tickets_per_round(pipeline))
    }

    pub fn uses_region(&self, region: usize) -> bool {
        let mut ends = self.passes.iter().flat_map(|tiled| [&tiled.pass.input, &tiled.pass.output]);
        ends.any(|end| end.home == Home::Scratch(region))
            || self.pipeline.is_some_and(|pipeline| pipeline.counters == region)
    }
}

impl TiledPass {
    /// The `shared` loops go outermost, so that an item's tiles have successive numbers.
    fn new(pass: &Pass, shared: &[Dimension], problem: &Problem, tuning: &Tuning) -> Self {
        let mut pass = pass.clone();
        SIDES.into_iter().for_each(|side| join_real_pairs(&mut pass, side, problem));
        let find = |dimension| pass.loops.iter().find(|each| each.dimension == dimension).copied();
        let item_loops: Vec<_> = shared.iter().filter_map(|&dimension| find(dimension)).collect();
        pass.loops.retain(|each| !shared.contains(&each.dimension));
        pass.loops = merged(pass.loops);

        let line_loop = pass.line_loop();
        let single = Dimension { name: 0, length: 1, is_batch: true };
        let lines = line_loop
            .map_or(Loop { dimension: single, step: Position::default() }, |at| pass.loops[at]);
        let tile = Tile::new(&pass, &lines, problem.precision, tuning);
        if let Some(index) = line_loop {
            pass.loops.remove(index);
        }
        pass.loops.extend(item_loops);
        Self { pass, lines, tile, ring_strides: Position::default() }
    }

    pub fn line_tiles(&self) -> u64 {
        self.lines.dimension.length.div_ceil(self.tile.shape.lines)
    }

    pub fn tiles(&self) -> u64 {
        self.line_tiles().saturating_mul(self.pass.line_count())
    }

    pub fn tickets_per_round(&self, pipeline: &Pipeline) -> u64 {
        (self.tiles() / pipeline.items).div_ceil(pipeline.rounds_per_item)
    }
}

/// The same loops, fastest first, with each joined to the next where that simply continues it.
fn merged(mut loops: Vec<Loop>) -> Vec<Loop> {
    loops.sort_by_key(|each| (each.dimension.length == 1, each.step.input));
    let mut merged: Vec<Loop> = Vec::new();
    for outer in loops {
        match merged.last_mut() {
            Some(inner) if inner.step.times(inner.dimension.length) == outer.step => {
                inner.dimension.length *= outer.dimension.length;
                inner.dimension.is_batch |= outer.dimension.is_batch;
            }
            _ if outer.dimension.length > 1 => merged.push(outer),
            _ => {}
        }
    }
    merged
}

/// Adjacent reals that start at even places can move as complex numbers, in half the accesses.
fn join_real_pairs(pass: &mut Pass, side: Side, problem: &Problem) {
    let access = if side == Side::Input { &problem.load } else { &problem.store };
    let starts_even =
        |each: &Loop| each.dimension.length == 1 || each.step.offset(side).is_multiple_of(2);
    let end = pass.end(side);
    if end.form == Form::RealPairs
        && end.stride == 2
        && *access == Access::Direct
        && pass.loops.iter().all(starts_even)
    {
        (pass.end_mut(side).form, pass.end_mut(side).stride) = (Form::Complex, 1);
        pass.loops.iter_mut().for_each(|each| *each.step.offset_mut(side) /= 2);
    }
}

impl fmt::Display for Launch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Block { threads, shared_bytes, resident } = self.block;
        write!(
            formatter,
            "{} blocks of {threads} threads and {shared_bytes} bytes",
            self.blocks()
        )?;
        write!(formatter, ", {resident} resident")?;
        if let Some(Pipeline { items, ring_items, .. }) = self.pipeline {
            write!(formatter, ", over {items} items in {ring_items} places")?;
        }
        self.passes.iter().try_for_each(|TiledPass { pass, tile, .. }| {
            write!(formatter, "\n  {pass}, {} lines a tile", tile.shape.lines)
        })
    }
}
