//! A rough estimate of a tiled kernel's time, in clocks. It need only rank a few candidates.

use super::arithmetic::{Arithmetic, Family};
use super::split::{self, Split};
use super::tiling::{Setting, Tiling};
use super::{Shape, hopper, repack};
use crate::blas::counting::divide_up;
use crate::gpu::{Description, Vendor};

/// Bytes that a multiprocessor moves in a clock, to and from each kind of memory.
const SHARED_MEMORY_RATE: f64 = 128.0;
const CACHE_RATE: f64 = 40.0;
const MEMORY_RATE: f64 = 12.0;
/// Clocks until a load arrives, and from one kernel's end to the next one's work.
const LATENCY: f64 = 1600.0;
const LAUNCH: f64 = 6000.0;
/// What one more split costs the kernel that adds them, however few the results.
const COMBINING: f64 = 12.0;
/// Between kernels that are equally busy, the one that waits less wins.
const TIE_BREAK: f64 = 1.0 / 32.0;

pub struct Model {
    /// A tile's m, n and k.
    tile: [i64; 3],
    /// A job takes this many multiprocessors' worth of tiles, side by side.
    cluster: i64,
    multiprocessors: i64,
    resident: i64,
    /// A multiprocessor's time for a step along k, if it always has another block to turn to.
    step: f64,
    /// The least that one block takes for a step.
    lone_step: f64,
    /// What a job costs a multiprocessor besides its steps, and how long its block waits to begin.
    start: f64,
    delay: f64,
    /// The time before the kernel can start.
    preparation: f64,
    can_split: bool,
}

/// The time of two kinds of work that mostly overlap.
fn overlapped(a: f64, b: f64) -> f64 {
    a.max(b) + a.min(b) / 8.0
}

impl Model {
    pub fn of_tiled(
        tiling: Tiling,
        shape: &Shape,
        arithmetic: Arithmetic,
        device: &Description,
    ) -> Self {
        /// What a wave spends on a step besides its arithmetic.
        const BOOKKEEPING: f64 = 120.0;
        /// And on a job besides its steps.
        const START: f64 = 600.0;
        /// How much longer loads take if narrow elements come one by one.
        const UNALIGNED: f64 = 6.0;
        let Tiling { m, n, k, waves_m, waves_n, stages, resident } = tiling;
        let waves_per_simd =
            (waves_m * waves_n) as f64 / f64::from(device.simds_per_multiprocessor());
        let computing = (m * n * k) as f64 / arithmetic.rate(device);
        let element_bytes = shape.types.stored[0].bytes();
        let by_elements = device.vendor == Vendor::Nvidia
            && element_bytes < 4
            && shape.alignment.iter().any(|alignment| alignment.likely() < 16);
        let bytes = ((m.min(shape.m) + n.min(shape.n)) * k * element_bytes) as f64;
        let loading = bytes / CACHE_RATE * if by_elements { UNALIGNED } else { 1.0 };
        let fragments = Setting { shape, arithmetic, device }.fragment_bytes(tiling);
        let besides = BOOKKEEPING * waves_per_simd + fragments as f64 / SHARED_MEMORY_RATE;
        // The fewer blocks there are to turn to, the more one's writing holds up the arithmetic.
        let writing = (m * n * shape.types.total().bytes()) as f64 / CACHE_RATE;
        let lone_computing = computing / waves_per_simd.min(1.0) + 2.0 * BOOKKEEPING;
        Self {
            tile: [m, n, k],
            cluster: 1,
            multiprocessors: device.multiprocessors.into(),
            resident,
            step: overlapped(overlapped(computing, besides), loading),
            lone_step: lone_computing.max(LATENCY / (stages - 1) as f64),
            start: START * waves_per_simd + 4.0 * writing / resident as f64,
            delay: 2.0 * LATENCY,
            preparation: 0.0,
            can_split: arithmetic.family != Family::HalfFma,
        }
    }

    pub fn of_hopper(
        tiling: hopper::Tiling,
        shape: &Shape,
        arithmetic: Arithmetic,
        device: &Description,
    ) -> Self {
        /// Of wgmma over `mma.sync`.
        const SPEED_UP: f64 = 2.0;
        const CLUSTER_START: f64 = 3500.0;
        let hopper::Tiling { m, n, stages, cluster, resident, .. } = tiling;
        let k = hopper::tile_k(arithmetic);
        let computing = (m * n * k) as f64 / arithmetic.rate(device) / SPEED_UP;
        let [a_bytes, b_bytes] = tiling.loaded_bytes(shape);
        let loading = (a_bytes / cluster + b_bytes) as f64 / CACHE_RATE;
        let repacked = repack::member_bytes(shape, arithmetic) as f64 * shape.members as f64;
        let repacking = 3.0 * repacked / MEMORY_RATE / f64::from(device.multiprocessors);
        let clustering = if cluster > 1 { CLUSTER_START } else { 0.0 };
        Self {
            tile: [m, n, k],
            cluster,
            multiprocessors: device.multiprocessors.into(),
            resident,
            step: overlapped(computing, loading),
            lone_step: LATENCY / (stages - 1) as f64,
            // A block loads its next job's tiles while it finishes one.
            start: 0.0,
            delay: 0.0,
            preparation: clustering + if repacked > 0.0 { 2.0 * LAUNCH + repacking } else { 0.0 },
            // Repacking may cut a product up, and partial sums are laid out for the whole.
            can_split: repacked <= repack::MOST_SCRATCH_BYTES as f64,
        }
    }

    fn tiles(&self, shape: &Shape) -> i64 {
        let [m, n, _] = self.tile;
        let all = divide_up(shape.m, m) * divide_up(shape.n, n * self.cluster) * self.cluster;
        let on_diagonal = divide_up(shape.m, m.min(n));
        let written = if shape.writes_triangle { all.min((all + on_diagonal) / 2) } else { all };
        written.saturating_mul(shape.members)
    }

    /// No split, and those that fill the device once or a few times.
    pub fn splits(&self, shape: &Shape) -> impl Iterator<Item = Split> {
        const FEWEST_STEPS: i64 = 8;
        let (k, tile_k, tiles) = (shape.k, self.tile[2], self.tiles(shape));
        let most = (split::MOST_SCRATCH_BYTES / split::partial_bytes(shape))
            .min(k / tile_k / FEWEST_STEPS * i64::from(self.can_split));
        let mut previous = 1;
        let splits = [1, 2, self.resident, 2 * self.resident].map(|blocks| {
            let wanted = (blocks * self.multiprocessors / tiles).min(most);
            let is_new = wanted > previous;
            previous = previous.max(wanted);
            is_new.then(|| Split::evenly(k, tile_k, wanted))
        });
        [Split::whole(k)].into_iter().chain(splits.into_iter().flatten())
    }

    pub fn clocks(&self, shape: &Shape, split: Split) -> f64 {
        let [m, n, k] = self.tile;
        let jobs =
            (self.tiles(shape) as f64 * split.count as f64 / self.multiprocessors as f64).ceil();
        let steps = divide_up(split.depth, k) as f64;
        let writing = (m * n * shape.types.total().bytes()) as f64 / CACHE_RATE;
        let busy = jobs * (steps * self.step + writing + self.start);
        let rounds = (jobs / self.resident as f64).ceil();
        let waiting = rounds * (steps * self.lone_step + writing + self.delay);

        let working = busy.max(waiting) + waiting.min(busy) * TIE_BREAK;
        let from_memory = |bytes: f64| bytes / MEMORY_RATE / self.multiprocessors as f64;
        let operand_bytes =
            (shape.m + shape.n) as f64 * (shape.k * shape.types.stored[0].bytes()) as f64;
        let streaming = from_memory(operand_bytes * shape.members as f64);
        let multiplying = self.preparation + overlapped(working, streaming);
        if split.count == 1 {
            return multiplying;
        }
        let each_split = COMBINING + from_memory(split::partial_bytes(shape) as f64);
        multiplying + LAUNCH + split.count as f64 * each_split
    }
}
