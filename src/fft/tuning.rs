//! The planner's model of a device: what suits it, in terms that hold for every shape.

use super::Precision;
use crate::gpu::{Description, Vendor};

const KIB: u64 = 1 << 10;

/// [`super::Recipe::tuned`] takes any such values, so other recipes for a problem can be timed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tuning {
    /// The most points in a butterfly of composite length.
    pub largest_radix: u64,
    /// The largest prime that is a butterfly. A length with a larger one needs a convolution.
    pub largest_prime: u64,
    /// How many points of a tile each thread should have, if its butterflies are smaller.
    pub points_per_thread: u64,
    /// The registers to leave a thread, in hundredths of those that its points need.
    pub register_percent: u64,
    /// The registers that one block may have, over all its threads.
    pub block_registers: u64,
    /// Short lines are packed into tiles of about this size.
    pub small_tile_bytes: u64,
    /// The size that suits a pipeline's tiles best.
    pub medium_tile_bytes: u64,
    /// The largest tile that leaves a multiprocessor room for others.
    pub large_tile_bytes: u64,
    pub largest_tile_bytes: u64,
    /// Interleaved transforms get runs of twice the usual length within this. Their rows seldom
    /// start at a sector, and a run wastes part of one at each end.
    pub interleaved_tile_bytes: u64,
    /// The most instructions for a block that does a plane or a volume. With more, a few would
    /// finish sooner in two passes, on all the multiprocessors.
    pub most_plane_instructions: u64,
    /// How many blocks may share a line that is too long for one.
    pub most_cluster_blocks: u64,
    /// How much of a multiprocessor's shared memory its tiles should leave, to serve as its cache.
    pub spared_shared_bytes: u64,
    /// A block with a larger tile than this asks the cache for a later one.
    pub prefetched_tile_bytes: u64,
    /// How many adjacent bytes device memory serves at nearly its full speed.
    pub run_bytes: u64,
    /// Rather than have shorter runs than this, columns take several passes.
    pub shortest_run_bytes: u64,
    /// The longest factor of a transform that takes several passes.
    pub longest_factor: u64,
    /// Data of up to this size stays in the last-level cache from one launch to the next.
    pub cached_bytes: u64,
    /// Passes over more data share a launch, if it can be cut into items of at most this size.
    /// Zero gives each pass a launch of its own.
    pub largest_item_bytes: u64,
    /// How many of a pipeline's blocks a multiprocessor should hold at least, if their tiles fit.
    pub pipeline_blocks: u64,
    /// How far each pass of a launch follows the one before, in hundredths of the resident blocks.
    pub lag_percent: u64,
}

impl Tuning {
    pub fn for_device(device: &Description, precision: Precision) -> Self {
        let is_double = precision == Precision::Double;
        let shared = u64::from(device.shared_memory_per_block);
        let run_bytes = 128;
        // AMD's cache has memory of its own, and a small multiprocessor needs all for its tiles.
        let can_spare_cache = device.vendor == Vendor::Nvidia
            && u64::from(device.shared_memory_per_multiprocessor) >= 192 * KIB;
        Self {
            largest_radix: if is_double { 16 } else { 32 },
            largest_prime: if is_double { 31 } else { 47 },
            points_per_thread: 8,
            // AMD's compiler needs more, and there shared memory runs out before registers do.
            register_percent: if device.vendor == Vendor::Amd { 200 } else { 100 },
            block_registers: device.registers_per_multiprocessor.into(),
            small_tile_bytes: 16 * KIB,
            medium_tile_bytes: (shared / 2).min(36 * KIB),
            large_tile_bytes: (shared / 2).min(72 * KIB),
            largest_tile_bytes: shared,
            interleaved_tile_bytes: if shared >= 192 * KIB { 160 * KIB } else { 0 },
            most_plane_instructions: 1_300_000,
            most_cluster_blocks: device.max_cluster_blocks.into(),
            spared_shared_bytes: if can_spare_cache { 64 * KIB } else { 0 },
            prefetched_tile_bytes: if device.vendor == Vendor::Amd { u64::MAX } else { 72 * KIB },
            run_bytes,
            shortest_run_bytes: run_bytes / 4,
            longest_factor: shared / (run_bytes / 2),
            cached_bytes: device.last_level_cache / 2,
            largest_item_bytes: device.last_level_cache / 3,
            pipeline_blocks: if precision == Precision::Half { 3 } else { 2 },
            lag_percent: 100,
        }
    }
}
