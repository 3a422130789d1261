//! The size of a launch's blocks, and how many of them a multiprocessor holds.

use super::Tuning;
use super::pass::{Holders, Method};
use super::tile::{Route, TileShape};
use super::tiled_pass::TiledPass;
use crate::gpu::Description;

/// Where a block of a pipeline announces its job.
const JOB_BYTES: u64 = 64;
const FEWEST_REGISTERS: u64 = 48;
const MOST_REGISTERS: u64 = 255;
/// Loads of whole complex points gain nothing from filling more than these.
const MOST_REGISTERS_IN_FLIGHT: u64 = 64;
const REGISTER_GRANULE: u64 = 8;
/// A multiprocessor's registers are in this many files, each of which serves whole waves.
const REGISTER_FILES: u64 = 4;
const MOST_RESIDENT_BLOCKS: u64 = 16;
/// The most shared memory that a driver keeps from each block.
const MOST_RESERVED_BYTES: u32 = 1024;
/// What it costs to have e times more or fewer threads than wanted.
const DISTANCE_COST: f64 = 0.4;

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub threads: u32,
    pub shared_bytes: u32,
    pub resident: u32,
    /// The share of a multiprocessor's shared memory that the resident blocks keep to, if any.
    pub shared_percent: Option<u32>,
    /// How many points a thread has the registers for.
    pub points_in_registers: u64,
    /// A guess at the launch's time, good only for comparing tilings of the same passes.
    pub cost: f64,
}

impl Block {
    /// A block that suits all the passes of a launch.
    pub fn new(passes: &[TiledPass], device: &Description, tuning: &Tuning) -> Self {
        let shapes = || passes.iter().map(|pass| &pass.tile.shape);
        let most = |measure: &dyn Fn(&TileShape) -> u64| shapes().map(measure).fold(0, u64::max);
        // Blocks hide each other's waiting, which is worth more than many threads in one.
        let (least_bytes, fewest_blocks) =
            if passes.len() > 1 { (JOB_BYTES, tuning.pipeline_blocks) } else { (0, 2) };
        let shared_bytes =
            passes.iter().map(|pass| pass.tile.shared_bytes()).fold(least_bytes, u64::max);
        let footprint = footprint(shared_bytes, device);
        let tiles_that_fit = blocks_that_fit(passes, footprint, device, tuning);
        let capacity = threads_that_fit(most(&|shape| registers(shape, tuning)), device);
        let resident = |threads: u64| (capacity / threads).clamp(1, tiles_that_fit);

        let most_threads =
            (capacity / tiles_that_fit.min(fewest_blocks)).min(device.max_threads_per_block.into());
        let wanted = most(&|shape| wanted_threads(shape, tuning)).min(most_threads);
        let cost = |threads: u64| {
            let turns: f64 = passes.iter().map(|pass| thread_turns(pass, threads)).sum();
            let distance = (threads as f64 / wanted as f64).ln().abs();
            turns * (1.0 + DISTANCE_COST * distance) / ((resident(threads) * threads) as f64).sqrt()
        };
        let wave = u64::from(device.wave_size);
        let counts = (1..=most_threads / wave).map(|waves| waves * wave);
        let threads = counts.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(wave);

        let lanes = (resident(threads) * threads).next_multiple_of(REGISTER_FILES * wave);
        let granted = (u64::from(device.registers_per_multiprocessor) / lanes).min(MOST_REGISTERS);
        let mut for_points = granted.saturating_sub(most(&bookkeeping_registers));
        if passes.iter().any(is_limited_in_flight) {
            for_points = for_points.min(MOST_REGISTERS_IN_FLIGHT);
        }
        Self {
            threads: threads as u32,
            shared_bytes: shared_bytes as u32,
            resident: resident(threads) as u32,
            shared_percent: shared_percent(resident(threads) * footprint, device, tuning),
            points_in_registers: for_points / most(&registers_per_point),
            cost: cost(threads),
        }
    }

    /// A block that keeps a line in its registers, and so has a multiprocessor to itself.
    pub fn holding(holders: Holders, pass: &TiledPass) -> Self {
        Self {
            threads: holders.threads as u32,
            shared_bytes: pass.tile.shared_bytes() as u32,
            resident: 1,
            shared_percent: None,
            points_in_registers: holders.points,
            cost: thread_turns(pass, holders.threads),
        }
    }
}

/// Rader's copy needs more loads under way, as it waits on a table too. So do real rows, and
/// doubles, of which those registers hold few.
fn is_limited_in_flight(tiled: &TiledPass) -> bool {
    let shape = &tiled.tile.shape;
    match shape.input.route {
        Route::Direct => true,
        Route::Copied => {
            let is_single = shape.value_bytes == size_of::<[f32; 2]>() as u64;
            shape.method == Method::Plain && tiled.pass.is_complex() && is_single
        }
        Route::Split => false,
    }
}

/// What one block takes of a multiprocessor's shared memory.
fn footprint(shared_bytes: u64, device: &Description) -> u64 {
    let (all, per_block) =
        (device.shared_memory_per_multiprocessor, device.shared_memory_per_block);
    let reserved = all.saturating_sub(per_block).min(MOST_RESERVED_BYTES);
    (shared_bytes + u64::from(reserved)).max(1)
}

/// How many blocks leave the first-level cache enough. Those that spend longer away from device
/// memory need less of it, and the first few blocks are worth more than the later ones.
fn blocks_that_fit(
    passes: &[TiledPass],
    footprint: u64,
    device: &Description,
    tuning: &Tuning,
) -> u64 {
    let sparing = |bytes: u64| {
        u64::from(device.shared_memory_per_multiprocessor).saturating_sub(bytes) / footprint
    };
    let step = tuning.spared_shared_bytes / 2;
    let (spared, fewest) = match passes {
        [only] if only.tile.shape.method == Method::Plain => (2 * step, 2),
        [_] => (step, 2),
        _ => (step, tuning.pipeline_blocks),
    };
    sparing(spared).max(sparing(spared - step).min(fewest)).clamp(1, MOST_RESIDENT_BLOCKS)
}

/// Left alone, a driver would make room for as many blocks as their registers allow.
fn shared_percent(bytes: u64, device: &Description, tuning: &Tuning) -> Option<u32> {
    let percent = 100 * bytes / u64::from(device.shared_memory_per_multiprocessor);
    (tuning.spared_shared_bytes > 0 && percent > 50).then_some(percent as u32)
}

fn threads_that_fit(registers: u64, device: &Description) -> u64 {
    let granule = REGISTER_FILES * u64::from(device.wave_size);
    let by_registers =
        u64::from(device.registers_per_multiprocessor) / registers / granule * granule;
    by_registers.min(device.max_threads_per_multiprocessor.into())
}

fn registers_per_point(shape: &TileShape) -> u64 {
    shape.value_bytes / size_of::<u32>() as u64
}

/// What a thread needs besides its points and their twiddles, as measured in points.
fn bookkeeping_registers(shape: &TileShape) -> u64 {
    let points = if shape.method == Method::Plain { 8 } else { 12 };
    points * registers_per_point(shape)
}

/// A butterfly's points, and half as many twiddles.
fn registers(shape: &TileShape, tuning: &Tuning) -> u64 {
    let points = points_per_thread(shape, tuning) * registers_per_point(shape);
    let registers =
        (points + points / 2 + bookkeeping_registers(shape)) * tuning.register_percent / 100;
    registers.next_multiple_of(REGISTER_GRANULE).clamp(FEWEST_REGISTERS, MOST_REGISTERS)
}

fn points_per_thread(shape: &TileShape, tuning: &Tuning) -> u64 {
    shape.largest_radix().max(tuning.points_per_thread)
}

fn wanted_threads(shape: &TileShape, tuning: &Tuning) -> u64 {
    shape.block_points().div_ceil(points_per_thread(shape, tuning))
}

/// The points that the stages would have done if no thread idled in their last rounds, and as many
/// more as a thread could do in the time that it takes to start.
fn thread_turns(pass: &TiledPass, threads: u64) -> f64 {
    const START_POINTS: u64 = 4;
    let shape = &pass.tile.shape;
    let points = shape.block_points();
    let stages = shape
        .digits
        .iter()
        .map(|digit| (points / digit.radix).next_multiple_of(threads) * digit.radix);
    (stages.sum::<u64>() + START_POINTS * threads) as f64 * pass.nominal_tiles as f64
}
