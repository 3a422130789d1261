//! The changes to a [`Tuning`] that `rosehip tune` tries, and all that a file can ask for.
//!
//! Users' files hold these names and values. When the planner changes, keep a knob with as near
//! its meaning as can be, or drop it. Never give its name to something else.

use super::{Precision, Tuning};
use crate::gpu::Description;
use crate::tuning::Pick;

const KIB: u64 = 1 << 10;

pub struct Knob {
    pub name: &'static str,
    pub values: &'static [u64],
    turn: fn(&mut Tuning, u64, &Description),
}

const fn knob(
    name: &'static str,
    values: &'static [u64],
    turn: fn(&mut Tuning, u64, &Description),
) -> Knob {
    Knob { name, values, turn }
}

/// They are turned in this order, whatever that of a file.
pub const KNOBS: &[Knob] = &[
    // Zero gives each pass a launch of its own.
    knob("item_cache_percent", &[0, 15, 50], |it, percent, device| {
        it.largest_item_bytes = device.last_level_cache * percent / 100;
    }),
    knob("cached_percent", &[25, 100], |it, percent, device| {
        it.cached_bytes = device.last_level_cache * percent / 100;
    }),
    knob("pipeline_blocks", &[1, 2, 3, 4], |it, blocks, _| it.pipeline_blocks = blocks),
    knob("lag_percent", &[50, 200], |it, percent, _| it.lag_percent = percent),
    knob("largest_radix", &[8, 16, 32], |it, radix, _| it.largest_radix = radix),
    knob("largest_prime", &[13, 31, 47], |it, prime, _| it.largest_prime = prime),
    knob("points_per_thread", &[4, 16, 32], |it, points, _| it.points_per_thread = points),
    knob("register_percent", &[75, 100, 150, 200], |it, percent, _| it.register_percent = percent),
    knob("run_bytes", &[64, 256], |it, bytes, _| it.run_bytes = bytes),
    knob("shortest_run_bytes", &[16, 64], |it, bytes, _| it.shortest_run_bytes = bytes),
    knob("longest_factor", &[256, 1024], |it, length, _| {
        it.longest_factor = it.longest_factor.min(length);
    }),
    knob("largest_tile_kib", &[32, 100], |it, kib, _| {
        let bytes = it.largest_tile_bytes.min(kib * KIB);
        it.longest_factor = it.longest_factor * bytes / it.largest_tile_bytes;
        it.large_tile_bytes = it.large_tile_bytes.min(bytes);
        it.medium_tile_bytes = it.medium_tile_bytes.min(bytes);
        it.largest_tile_bytes = bytes;
        // Registers would hold a line of twice that size.
        it.block_registers = 0;
    }),
    knob("cluster_blocks", &[1], |it, blocks, _| it.most_cluster_blocks = blocks),
    knob("large_tile_kib", &[36, 112], |it, kib, _| {
        it.large_tile_bytes = it.largest_tile_bytes.min(kib * KIB);
    }),
    knob("medium_tile_kib", &[18, 72], |it, kib, _| {
        it.medium_tile_bytes = it.largest_tile_bytes.min(kib * KIB);
    }),
    knob("prefetched_tile_kib", &[24, 1024], |it, kib, _| it.prefetched_tile_bytes = kib * KIB),
    knob("small_tile_kib", &[8, 32], |it, kib, _| it.small_tile_bytes = kib * KIB),
    // A large batch does better with any plane that fits a block in one pass.
    knob("plane_instructions_percent", &[1000], |it, percent, _| {
        it.most_plane_instructions = it.most_plane_instructions * percent / 100;
    }),
];

impl Tuning {
    /// `None` if `pick` has a knob or a value that this release lacks, or a knob twice.
    pub fn picked(device: &Description, precision: Precision, pick: &Pick) -> Option<Self> {
        let (mut tuning, mut turned) = (Self::for_device(device, precision), 0);
        for knob in KNOBS {
            if let Some((_, text)) = pick.0.iter().find(|(name, _)| name == knob.name) {
                let value = text.parse().ok().filter(|value| knob.values.contains(value))?;
                (knob.turn)(&mut tuning, value, device);
                turned += 1;
            }
        }
        (turned == pick.0.len()).then_some(tuning)
    }
}
