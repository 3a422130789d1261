//! A rough estimate of a tiled kernel's time, in clocks. It need only rank a few candidates.

use super::arithmetic::{Arithmetic, Family};
use super::designs::{Setting, TiledDesign};
use super::split::{self, Split};
use super::tail::Tail;
use super::{Kind, Shape, tiny};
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
    multiprocessors: i64,
    resident: i64,
    /// A multiprocessor's time for a step along k, if it always has another block to turn to.
    step: f64,
    /// The least that one block takes for a step.
    lone_step: f64,
    /// What a job costs a multiprocessor besides its steps, and how long its block waits to begin.
    start: f64,
    delay: f64,
    can_split: bool,
    /// Those of a job, if blocks can share it, and else 0.
    sums_bytes: i64,
}

/// The time of two kinds of work that mostly overlap.
fn overlapped(a: f64, b: f64) -> f64 {
    a.max(b) + a.min(b) / 8.0
}

/// The time of the kernel of tiny products, whose threads read a row and a column for each k.
pub fn of_tiny(design: tiny::TinyDesign, shape: &Shape, device: &Description) -> f64 {
    /// The share of that reading which other blocks' loads do not hide.
    const EXPOSED_READING: f64 = 0.7;
    let Shape { m, n, k, members, types, .. } = *shape;
    let threads = divide_up(m, design.m) * divide_up(n, design.n);
    // Many threads read the same word, so a double costs no more than a float.
    let read = threads * k * (design.m + design.n) * (types.total().bytes() / 2).max(4);
    let moved = (m + n) * k * types.stored[0].bytes() + m * n * types.output.bytes();
    let (reading, moving) = (read as f64 / SHARED_MEMORY_RATE, moved as f64 / MEMORY_RATE);
    let each = moving + EXPOSED_READING * reading;
    each * members as f64 / f64::from(device.multiprocessors)
}

impl Model {
    pub fn of_tiled(
        design: TiledDesign,
        shape: &Shape,
        arithmetic: Arithmetic,
        device: &Description,
    ) -> Self {
        /// What a wave spends on a step besides its arithmetic.
        const BOOKKEEPING: f64 = 120.0;
        /// And on each element that it copies alone, and each that it copies from a diagonal.
        const SINGLE_COPY: f64 = 12.0;
        const ON_DIAGONAL: f64 = 100.0;
        /// And on a job besides its steps.
        const START: f64 = 600.0;
        /// How much longer loads take if narrow elements come one by one.
        const UNALIGNED: f64 = 6.0;
        let TiledDesign { m, n, k, waves_m, waves_n, stages, resident, .. } = design;
        let waves_per_simd =
            (waves_m * waves_n) as f64 / f64::from(device.simds_per_multiprocessor());
        let computing = (m * n * k) as f64 / arithmetic.rate(device);
        let element_bytes = shape.types.stored[0].bytes();
        let by_elements = device.vendor == Vendor::Nvidia
            && element_bytes < 4
            && shape.alignment.iter().any(|alignment| alignment.likely() < 16);
        let bytes = ((m.min(shape.m) + n.min(shape.n)) * k * element_bytes) as f64;
        let loading = bytes / CACHE_RATE * if by_elements { UNALIGNED } else { 1.0 };
        let setting = Setting { shape, arithmetic, device };
        let bookkeeping = BOOKKEEPING + SINGLE_COPY * setting.single_copies(design) as f64;
        let reading = setting.fragment_bytes(design) as f64 / SHARED_MEMORY_RATE;
        let besides = bookkeeping * waves_per_simd + reading;
        // The square on an operand's diagonal is copied element by element.
        let square = |operand: usize| match shape.kinds[operand] {
            Kind::General => 0,
            _ => [m, n][operand].pow(2),
        };
        let diagonal = ON_DIAGONAL * ((square(0) + square(1)) / setting.threads(design)) as f64;
        // The fewer blocks there are to turn to, the more one's writing holds up the arithmetic.
        let writing = (m * n * shape.types.total().bytes()) as f64 / CACHE_RATE;
        let others = (resident as f64 - 1.0).max(0.75);
        let lone_computing = computing / waves_per_simd.min(1.0) + 2.0 * bookkeeping;
        Self {
            tile: [m, n, k],
            multiprocessors: device.multiprocessors.into(),
            resident,
            step: overlapped(overlapped(computing, besides), loading),
            lone_step: lone_computing.max(LATENCY / (stages - 1) as f64),
            start: START * waves_per_simd
                + 3.0 * writing / others
                + diagonal / (2 * resident) as f64,
            delay: 2.0 * LATENCY + diagonal,
            can_split: arithmetic.family != Family::HalfFma,
            sums_bytes: if arithmetic.family == Family::HalfFma {
                0
            } else {
                setting.sums_bytes(design)
            },
        }
    }

    fn tiles(&self, shape: &Shape) -> i64 {
        let [m, n, _] = self.tile;
        let all = divide_up(shape.m, m) * divide_up(shape.n, n);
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

    /// How the last tiles of an unsplit product are best shared, and the time that saves.
    pub fn tail(&self, shape: &Shape) -> (Tail, f64) {
        const FEWEST_STEPS: i64 = 4;
        const HANDING_OVER: f64 = 3000.0;
        if self.sums_bytes == 0 || shape.writes_triangle || shape.kinds.contains(&Kind::Triangular)
        {
            return (Tail::NONE, 0.0);
        }
        let (all, places) = (self.tiles(shape), self.multiprocessors * self.resident);
        let tiles = all % if all < places { self.multiprocessors } else { places };
        let (tile_k, moving) = (self.tile[2], self.sums_bytes as f64 / CACHE_RATE);
        let work = |pieces: Split| divide_up(pieces.depth, tile_k) as f64 * self.step + self.start;
        let rounds = |jobs: i64| divide_up(jobs, self.multiprocessors) as f64;
        // Later blocks go wherever there is room, and two may meet while a multiprocessor idles.
        let crowding = if all > places && 4 * tiles > self.multiprocessors { 1.0 } else { 0.0 };
        let even = rounds(tiles) * work(Split::whole(shape.k));
        let whole =
            (rounds(tiles) + crowding).min(self.resident as f64) * work(Split::whole(shape.k));
        let most = (shape.k / tile_k / FEWEST_STEPS)
            .min(split::MOST_SCRATCH_BYTES / (tiles.max(1) * self.sums_bytes))
            .min(8);
        let mut best = (Tail::NONE, whole);
        for wanted in (2..=most).filter(|_| tiles > 0) {
            let pieces = Split::evenly(shape.k, tile_k, wanted);
            let adding = HANDING_OVER + pieces.count as f64 * moving;
            let clocks = rounds(tiles * pieces.count) * (work(pieces) + moving) + adding;
            if clocks < best.1 {
                best = (Tail { tiles, pieces }, clocks);
            }
        }
        (best.0, even - best.1)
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

        let mut working = busy.max(waiting) + waiting.min(busy) * TIE_BREAK;
        if shape.kinds.contains(&Kind::Triangular) {
            // The jobs are half as long on average, but the longest may set the time.
            let mean = busy - jobs * steps * self.step / 2.0;
            let longest = (waiting / rounds).max(busy / jobs * jobs.min(self.resident as f64));
            working = mean.max(longest) + mean.min(longest) / 4.0;
        } else if split.count == 1 {
            working -= self.tail(shape).1;
        }
        let from_memory = |bytes: f64| bytes / MEMORY_RATE / self.multiprocessors as f64;
        let operand_bytes =
            (shape.m + shape.n) as f64 * (shape.k * shape.types.stored[0].bytes()) as f64;
        let streaming = from_memory(operand_bytes * shape.members as f64);
        let multiplying = overlapped(working, streaming);
        if split.count == 1 {
            return multiplying;
        }
        let each_split = COMBINING + from_memory(split::partial_bytes(shape) as f64);
        multiplying + LAUNCH + split.count as f64 * each_split
    }
}
