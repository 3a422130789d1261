//! The size of a launch's blocks, and how many of them a multiprocessor holds.

use super::Tuning;
use super::pass::Method;
use super::tile::{Shape, Tile};
use crate::gpu::Description;

/// What a thread needs besides its points and their twiddles.
const BOOKKEEPING_REGISTERS: u64 = 16;
const FEWEST_REGISTERS: u64 = 48;
const MOST_REGISTERS: u64 = 255;
const MOST_RESIDENT_BLOCKS: u64 = 16;

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub threads: u32,
    pub shared_bytes: u32,
    pub resident: u32,
}

impl Block {
    /// A block that suits all of `tiles`.
    pub fn new(
        tiles: &[&Tile],
        least_shared_bytes: u64,
        device: &Description,
        tuning: &Tuning,
    ) -> Self {
        let most = |measure: &dyn Fn(&Tile) -> u64| {
            tiles.iter().map(|tile| measure(tile)).fold(0, u64::max)
        };
        let shared_bytes = most(&Tile::shared_bytes).max(least_shared_bytes);
        let registers = most(&|tile| registers(&tile.shape, tuning)) + tuning.x_registers;
        let threads_per_multiprocessor = u64::from(device.max_threads_per_multiprocessor)
            .min(u64::from(device.registers_per_multiprocessor) / registers);

        let reserved =
            device.shared_memory_per_multiprocessor.saturating_sub(device.shared_memory_per_block);
        let tiles_that_fit = u64::from(device.shared_memory_per_multiprocessor)
            / (shared_bytes + u64::from(reserved.min(1024))).max(1);
        // Two blocks hide each other's waiting, which is worth more than many threads in one.
        let most_threads = (threads_per_multiprocessor / tiles_that_fit.clamp(1, 2))
            .min(device.max_threads_per_block.into());
        let wanted = most(&|tile| wanted_threads(&tile.shape, tuning)).min(most_threads);
        let threads = thread_count(tiles, wanted, most_threads, device.wave_size.into());

        // Registers come from four files, each of which serves a whole number of waves.
        let waves = threads_per_multiprocessor / u64::from(device.wave_size) / 4 * 4;
        let resident = (waves * u64::from(device.wave_size) / threads).min(tiles_that_fit);
        let mut shared_bytes = shared_bytes;
        if resident > tuning.x_resident {
            shared_bytes =
                u64::from(device.shared_memory_per_multiprocessor) / (tuning.x_resident + 1);
        }
        Self {
            threads: threads as u32,
            shared_bytes: shared_bytes as u32,
            resident: resident.min(tuning.x_resident).clamp(1, MOST_RESIDENT_BLOCKS) as u32,
        }
    }
}

/// A butterfly's points, and half as many twiddles.
fn registers(shape: &Shape, tuning: &Tuning) -> u64 {
    let points = shape.largest_radix().max(tuning.points_per_thread);
    let words = points * shape.value_bytes / size_of::<u32>() as u64;
    let bookkeeping = BOOKKEEPING_REGISTERS * if shape.method == Method::Plain { 1 } else { 2 };
    (words + words / 2 + bookkeeping).next_multiple_of(8).clamp(FEWEST_REGISTERS, MOST_REGISTERS)
}

fn wanted_threads(shape: &Shape, tuning: &Tuning) -> u64 {
    (shape.lines * shape.points()).div_ceil(shape.largest_radix().max(tuning.points_per_thread))
}

/// A whole number of waves near `wanted`, that leaves few threads idle in a stage's last round.
fn thread_count(tiles: &[&Tile], wanted: u64, most: u64, wave: u64) -> u64 {
    const DISTANCE_COST: f64 = 0.4;
    let cost = |threads: u64| {
        let stages = tiles.iter().flat_map(|Tile { shape, .. }| {
            let points = shape.lines * shape.points();
            shape
                .digits
                .iter()
                .map(move |digit| (points / digit.radix).next_multiple_of(threads) * digit.radix)
        });
        let distance = (threads as f64 / wanted as f64).ln().abs();
        stages.sum::<u64>() as f64 * (1.0 + DISTANCE_COST * distance)
    };
    let counts = (1..=most / wave).map(|waves| waves * wave);
    counts.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(wave)
}
