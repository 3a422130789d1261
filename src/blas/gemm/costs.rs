//! What one job of the tiled kernel costs, in clocks. The constants are fitted to some thousands of
//! timings on an H100.

use super::arithmetic::Family;
use super::designs::{Setting, TiledDesign};
use super::{CACHE_LINE_BYTES, Kind, Shape};
use crate::blas::counting::divide_up;
use crate::blas::packs::PACK_BYTES;
use crate::gpu::Vendor;

/// Bytes that a multiprocessor moves in a clock.
pub const SHARED_MEMORY_RATE: f64 = 128.0;
pub const CACHE_RATE: f64 = 41.0;
const WRITING_RATE: f64 = 40.0;
/// Lanes share much of what they read from shared memory.
const FRAGMENT_RATE: f64 = 2.0 * SHARED_MEMORY_RATE;
/// Floats that a multiprocessor widens to doubles in a clock.
const WIDENING_RATE: f64 = 16.0;

/// The least that the cache hands over.
const SECTOR_BYTES: i64 = 32;
/// The least that a tile's line takes to load, however short it is.
const SHORTEST_LINE: f64 = 3.0;
/// How much longer loads take if their packs straddle sectors, if elements come one by one, and if
/// those are bytes, or half as much if they are pairs of bytes. And how much longer results take
/// that leave one by one.
const STRADDLING: f64 = 1.6;
const SINGLE_ELEMENTS: f64 = 1.25;
const NARROW_ELEMENTS: f64 = 12.0;
const SINGLE_RESULTS: f64 = 2.2;

/// What a wave spends on a step besides its arithmetic, and on each element that it copies alone.
const BOOKKEEPING: f64 = 60.0;
const SINGLE_COPY: f64 = 19.0;
/// The share of a step's other work that holds up its arithmetic, however many blocks take turns.
/// It is a guess, except where copies and products both have units of their own.
const EXPOSED: f64 = 0.25;
const EXPOSED_BESIDE_UNITS: f64 = 0.01;
/// The share of its bookkeeping that a lone wave cannot fit between its products.
const EXPOSED_BOOKKEEPING: f64 = 0.3;
/// What a wave spends on a job besides its steps, and on each element of a diagonal's square.
const START: f64 = 290.0;
const DIAGONAL_ELEMENT: f64 = 77.0;
/// The share of that copying in which other blocks cannot work.
const EXPOSED_DIAGONAL: f64 = 0.25;
/// The wait for a step's tiles, and how much longer it is if they are not in the cache.
const CACHE_LATENCY: f64 = 300.0;
const MEMORY_LATENCY: f64 = 1000.0;
/// All the waits of a job besides its steps.
const DELAY: f64 = 4050.0;
/// The wait for each pack of the old C that a thread reads.
const OLD_PACK: f64 = 300.0;

/// The time of kinds of work that overlap, and get in each other's way only if they are near equal.
pub fn overlapped<const N: usize>(times: [f64; N]) -> f64 {
    times.iter().map(|time| time * time * time * time).sum::<f64>().sqrt().sqrt()
}

/// The bytes of A, B and C, over all members.
pub fn least_traffic(shape: &Shape) -> f64 {
    let [m, n, k, members] = [shape.m, shape.n, shape.k, shape.members].map(|size| size as f64);
    let [input, output] = [shape.types.stored[0], shape.types.output].map(|it| it.bytes() as f64);
    ((m + n) * k * input + m * n * output * (1.0 + f64::from(shape.reads_c))) * members
}

/// The time for the cache to answer requests for an operand. Those for one line wait their turn,
/// and few lines spread badly over its slices.
pub fn queueing(requests: f64, operand_bytes: f64) -> f64 {
    requests / (operand_bytes / CACHE_LINE_BYTES as f64).max(1.0).sqrt()
}

#[derive(Clone, Copy)]
pub struct Cost {
    step: f64,
    besides: f64,
}

pub struct Costs {
    /// To a multiprocessor that always has another block to turn to.
    pub busy: Cost,
    /// The least that one block takes.
    pub alone: Cost,
}

impl Cost {
    pub fn of_job(self, steps: i64) -> f64 {
        steps as f64 * self.step + self.besides
    }
}

impl Costs {
    pub fn of(design: TiledDesign, setting: Setting) -> Self {
        let TiledDesign { m, n, k, waves_m, waves_n, stages, .. } = design;
        let Setting { arithmetic, device, .. } = setting;
        let waves = (waves_m * waves_n) as f64 / f64::from(device.simds_per_multiprocessor());
        let computing = (m * n * k) as f64 / arithmetic.rate(device);
        let bookkeeping = BOOKKEEPING + SINGLE_COPY * setting.single_copies(design) as f64;
        let [reading, widening] = fragments(design, setting);
        let loading = loading(design, setting, 0) + loading(design, setting, 1);
        let (writing, diagonal) = (writing(design, setting), diagonal(design, setting));
        let runs_apart = setting.is_asynchronous() && arithmetic.family == Family::Mma;
        let exposed = if runs_apart { EXPOSED_BESIDE_UNITS } else { EXPOSED };
        // Such units idle at a block's barriers, however many waves it has.
        let lone_waves = if runs_apart { waves.min(1.0) } else { waves };
        let lone_computing = computing / lone_waves + EXPOSED_BOOKKEEPING * bookkeeping;
        Self {
            busy: Cost {
                step: overlapped([computing, bookkeeping * waves, reading, widening, loading])
                    + exposed * (bookkeeping * waves + reading + widening + loading),
                besides: (START + EXPOSED_DIAGONAL * diagonal) * waves + writing,
            },
            alone: Cost {
                step: overlapped([lone_computing, latency(design, setting) / (stages - 1) as f64]),
                besides: DELAY + diagonal + writing / waves + OLD_PACK * old_packs(design, setting),
            },
        }
    }
}

/// Reading a step's fragments from shared memory, and widening them for the unit.
fn fragments(design: TiledDesign, setting: Setting) -> [f64; 2] {
    let (elements, arithmetic) = (setting.fragment_elements(design), setting.arithmetic);
    let widened = if setting.widens() { elements * arithmetic.parts() } else { 0 };
    let bytes = elements * arithmetic.staged[0].bytes();
    [bytes as f64 / FRAGMENT_RATE, widened as f64 / WIDENING_RATE]
}

/// A step's tile of an operand.
fn loading(design: TiledDesign, Setting { shape, device, .. }: Setting, operand: usize) -> f64 {
    let element_bytes = shape.types.stored[operand].bytes();
    let is_narrow = device.vendor == Vendor::Nvidia && element_bytes < size_of::<u32>() as i64;
    let slowing = match shape.alignment[operand].likely() {
        ..PACK_BYTES if is_narrow => NARROW_ELEMENTS / element_bytes as f64,
        ..PACK_BYTES => SINGLE_ELEMENTS,
        PACK_BYTES if shape.line_alignment[operand] < SECTOR_BYTES => STRADDLING,
        _ => 1.0,
    };
    let rows = [design.m, design.n][operand].min(shape.rows(operand));
    let lines = if shape.k_major[operand] { rows } else { design.k };
    let moving = slowing * (rows * design.k * element_bytes) as f64 / CACHE_RATE;
    moving.max(SHORTEST_LINE * lines as f64)
}

/// Of operands that outgrow the cache, one block brings each tile there for the others.
fn latency(design: TiledDesign, Setting { shape, device, .. }: Setting) -> f64 {
    if 2.0 * least_traffic(shape) <= device.last_level_cache as f64 {
        return CACHE_LATENCY;
    }
    let tiles = divide_up(shape.m, design.m) as f64 * divide_up(shape.n, design.n) as f64;
    let loaded_rows = tiles * (design.m.min(shape.m) + design.n.min(shape.n)) as f64;
    CACHE_LATENCY + MEMORY_LATENCY * (shape.m + shape.n) as f64 / loaded_rows
}

fn writing(design: TiledDesign, Setting { shape, device, .. }: Setting) -> f64 {
    let by_elements = device.vendor == Vendor::Nvidia && shape.output_alignment < PACK_BYTES;
    let bytes = design.m * design.n * shape.types.total().bytes();
    bytes as f64 / WRITING_RATE * if by_elements { SINGLE_RESULTS } else { 1.0 }
}

fn old_packs(design: TiledDesign, setting: Setting) -> f64 {
    let shape = setting.shape;
    let bytes = i64::from(shape.reads_c) * design.m * design.n * shape.types.output.bytes();
    bytes as f64 / (PACK_BYTES * setting.threads(design)) as f64
}

/// The square on an operand's diagonal is copied element by element.
fn diagonal(design: TiledDesign, setting: Setting) -> f64 {
    let square = |operand: usize| match setting.shape.kinds[operand] {
        Kind::General => 0,
        _ => [design.m, design.n][operand].pow(2),
    };
    DIAGONAL_ELEMENT * ((square(0) + square(1)) / setting.threads(design)) as f64
}
