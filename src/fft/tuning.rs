//! The planner's model of a device: what suits it, in terms that hold for every shape.

use super::Precision;
use crate::gpu::Description;

const KIB: u64 = 1 << 10;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tuning {
    /// The most points in a butterfly of composite length.
    pub largest_radix: u64,
    /// The largest prime that is a butterfly. A length with a larger one needs a convolution.
    pub largest_prime: u64,
    /// How many points of a tile each thread should have.
    pub points_per_thread: u64,
    /// How many loads a thread may have under way.
    pub points_in_flight: u64,
    /// Short lines are packed into tiles of about this size.
    pub tile_bytes: u64,
    /// A tile of columns has this many adjacent bytes, unless that makes it too large.
    pub run_bytes: u64,
    /// A tile of columns that would be larger than this settles for shorter runs.
    pub column_tile_bytes: u64,
    /// Rather than have shorter runs than this, columns take several passes.
    pub shortest_run_bytes: u64,
    /// Butterflies reach device memory directly if that gives runs of this size.
    pub direct_run_bytes: u64,
    pub largest_tile_bytes: u64,
    /// The longest factor of a transform that takes several passes.
    pub longest_factor: u64,
    /// Passes share a launch if they can be cut into items of at most this size. Zero gives each
    /// pass a launch of its own.
    pub largest_item_bytes: u64,
    /// How far each pass of a launch follows the one before, in hundredths of the resident blocks.
    pub lag_percent: u64,
    pub x_scratch: u64,
    pub x_stream: u64,
    pub x_resident: u64,
    pub x_registers: u64,
    pub x_flags: u64,
}

impl Tuning {
    pub fn for_device(device: &Description, precision: Precision) -> Self {
        let is_double = precision == Precision::Double;
        let shared = u64::from(device.shared_memory_per_block);
        Self {
            largest_radix: if is_double { 16 } else { 32 },
            largest_prime: if is_double { 31 } else { 47 },
            points_per_thread: if is_double { 8 } else { 16 },
            points_in_flight: if is_double { 16 } else { 24 },
            tile_bytes: 16 * KIB,
            run_bytes: 128,
            column_tile_bytes: (shared / 2).min(72 * KIB),
            shortest_run_bytes: 32,
            direct_run_bytes: 64,
            largest_tile_bytes: shared,
            longest_factor: shared / 64,
            largest_item_bytes: device.last_level_cache / 4,
            lag_percent: 100,
            x_scratch: 0,
            x_stream: 0,
            x_resident: 99,
            x_registers: 0,
            x_flags: 0,
        }
    }
}
