//! Estimates of the portable kernels' times, in clocks. They need only rank a few candidates.
//!
//! A multiprocessor is busy with the sum of its jobs' work, and each of its blocks waits on its own
//! chain of steps. The longer of those sets the time, unless memory does.

use super::arithmetic::Family;
use super::compact::{self, CompactDesign};
use super::costs::{CACHE_RATE, Costs, SHARED_MEMORY_RATE, least_traffic, overlapped, queueing};
use super::designs::{Setting, TiledDesign};
use super::shallow::Patch;
use super::split::{self, Split};
use super::tail::Tail;
use super::tiny::{self, TinyDesign};
use super::{CACHE_LINE_BYTES, Kind, Shape};
use crate::blas::counting::divide_up;
use crate::gpu::Description;

/// Bytes that a multiprocessor moves in a clock to and from the device's memory.
const MEMORY_RATE: f64 = 12.0;
/// The kernel that adds up a split's sums: its launch, each split however few the results, and the
/// bytes that a multiprocessor adds in a clock.
const COMBINING_LAUNCH: f64 = 900.0;
const COMBINING_SPLIT: f64 = 17.0;
const COMBINING_RATE: f64 = 10.0;
/// Blocks that share a tile count themselves in, and pass their sums on more slowly than they load.
const HANDING_OVER: f64 = 700.0;
const HANDING_RATE: f64 = 0.75 * CACHE_RATE;
const FEWEST_STEPS_IN_SPLIT: i64 = 8;
const FEWEST_STEPS_IN_PIECE: i64 = 4;
const MOST_PIECES: i64 = 8;
/// Where whole jobs and pieces start together, they are dealt out evenly only up to this many
/// pieces for each multiprocessor. Past that, one of those gets a whole job too many.
const EVENLY_DEALT: f64 = 0.9;
/// Beside a triangular operand, the last blocks to end have about this share of the longest work.
const STRAGGLING: f64 = 0.4;
/// The share of the tiny kernel's reading that other blocks' loads do not hide. With a long k or
/// a class of n, so few blocks fit that loads wait too.
const EXPOSED_READING: f64 = 0.5;
const EXPOSED_AMONG_FEW_BLOCKS: f64 = 1.5;
const LONGEST_HIDDEN_K: i64 = 48;

/// The time of the kernel of tiny products, whose threads read a row and a column for each k.
pub fn of_tiny(design: TinyDesign, shape: &Shape, device: &Description) -> f64 {
    let Shape { m, n, k, types, .. } = *shape;
    let threads = divide_up(m, design.m) * divide_up(n, design.n);
    // Many threads read the same word, so a double costs no more than a float.
    let element_bytes = (types.total().bytes() / 2).max(size_of::<f32>() as i64);
    let reading = (threads * k * (design.m + design.n) * element_bytes) as f64 / SHARED_MEMORY_RATE;
    let has_many_blocks = tiny::knows_n(shape) && k <= LONGEST_HIDDEN_K;
    let exposed = if has_many_blocks { EXPOSED_READING } else { EXPOSED_AMONG_FEW_BLOCKS };
    let members_each = shape.members as f64 / f64::from(device.multiprocessors);
    streaming(shape, device) + exposed * reading * members_each
}

/// The time of the kernel for a very short k.
pub fn of_shallow(shape: &Shape, device: &Description) -> f64 {
    /// The waits of one block; what each costs to start, and for each column of a thread.
    const DELAY: f64 = 2500.0;
    const BLOCK: f64 = 500.0;
    const COLUMN: f64 = 30.0;
    let patch = Patch::of(shape, device);
    let [down, across] = patch.grid(shape);
    let blocks = (down * across) as f64 * shape.members as f64 / f64::from(device.multiprocessors);
    let working = blocks * (BLOCK + COLUMN * divide_up(patch.columns, patch.teams) as f64);
    overlapped([DELAY, working, streaming(shape, device)])
}

/// The time of the kernel that holds a narrow type's whole k.
pub fn of_compact(design: CompactDesign, shape: &Shape, device: &Description) -> f64 {
    /// What a block costs to start, for each chunk that a thread copies, and for each element of A
    /// and B that a tile reads.
    const BLOCK: f64 = 250.0;
    const COPY: f64 = 65.0;
    const READ: f64 = 0.025;
    /// What a byte of C costs, and each result besides unless it leaves in a pack.
    const RESULT_BYTE: f64 = 0.042;
    const SINGLE_RESULT: f64 = 0.069;
    /// The waits of one block, and those of a wave for each tile and each element that it reads.
    const DELAY: f64 = 1560.0;
    const TILE_DELAY: f64 = 650.0;
    const READ_DELAY: f64 = 0.48;
    /// Unaligned tiles share sectors of C. Each further tile of a wave leaves them half written for
    /// longer, which costs memory this much for each byte of C.
    const HALF_WRITTEN: f64 = 0.03;
    /// A wave's wait for a tile of the old C, and what each of its results costs.
    const OLD_TILE: f64 = 1500.0;
    const OLD_RESULT: f64 = 0.15;
    /// What one instruction takes of k and of n.
    const STEP_BYTES: i64 = 32;
    const COLUMNS: i64 = 8;

    let Shape { m, n, k, types, .. } = *shape;
    let ([down, across], [height, width]) = (design.grid(shape), compact::tile(shape));
    let whole = |side: i64, unit: i64| divide_up(side, unit) as f64 * unit as f64;
    let block_members = design.teams as f64 / down as f64 / across as f64;
    let tiles = divide_up(m, height) as f64 * divide_up(n, width) as f64;
    let tile_rows = height + if n > width / 2 { width } else { width / 2 };
    let tile_reads = tile_rows as f64 * whole(k, STEP_BYTES / types.stored[0].bytes());
    let (output_bytes, is_unaligned) =
        (types.output.bytes() as f64, !compact::may_write_packs(shape));
    let reads_c = f64::from(shape.reads_c);
    let result =
        RESULT_BYTE * output_bytes + SINGLE_RESULT * f64::from(is_unaligned) + OLD_RESULT * reads_c;
    let member = READ * tiles * tile_reads + result * whole(m, height) * whole(n, COLUMNS);
    let busy = BLOCK + COPY * design.copies_each(shape, device) as f64 + block_members * member;
    let tile_delay = TILE_DELAY + OLD_TILE * reads_c + READ_DELAY * tile_reads;
    let alone = DELAY + design.tiles_each() as f64 * tile_delay;

    let members_each = shape.members as f64 / f64::from(device.multiprocessors);
    let further_tiles = if is_unaligned { design.tiles_each() - 1 } else { 0 };
    let written = members_each * m as f64 * n as f64 * output_bytes;
    let seams = members_each * seam_bytes(design, shape) / MEMORY_RATE;
    let memory = streaming(shape, device) + seams + HALF_WRITTEN * further_tiles as f64 * written;
    let blocks = members_each / block_members;
    let rounds = (blocks / f64::from(compact::resident(shape, device))).max(1.0);
    overlapped([blocks.ceil() * busy, rounds * alone, memory])
}

/// What a member's traffic grows by where two patches meet within a column.
fn seam_bytes(design: CompactDesign, shape: &Shape) -> f64 {
    const READ: f64 = 37.0;
    const WRITTEN: f64 = 10.0;
    let seams = design.grid(shape).map(|patches| (patches - 1) as f64);
    let read: f64 = (0..2).filter(|&it| !shape.k_major[it]).map(|it| seams[it]).sum();
    let written = if compact::may_write_packs(shape) { 0.0 } else { seams[0] };
    READ * read * shape.k as f64 + WRITTEN * written * shape.n as f64
}

fn streaming(shape: &Shape, device: &Description) -> f64 {
    least_traffic(shape) / f64::from(device.multiprocessors) / MEMORY_RATE
}

/// One design of the tiled kernel, at work on one product.
pub struct Model<'a> {
    setting: Setting<'a>,
    design: TiledDesign,
    costs: Costs,
    /// Over all members.
    tiles: i64,
    multiprocessors: i64,
    streaming: f64,
    /// Those of a tile, unless its k must be summed in order.
    sums_bytes: Option<i64>,
}

impl<'a> Model<'a> {
    pub(super) fn of(design: TiledDesign, setting: Setting<'a>) -> Self {
        let Setting { shape, arithmetic, device } = setting;
        let [rows, columns] = design.scheduled_sides(shape);
        let member_tiles = divide_up(rows, design.m) * divide_up(columns, design.n);
        Self {
            setting,
            design,
            costs: Costs::of(design, setting),
            tiles: member_tiles.saturating_mul(shape.members),
            multiprocessors: device.multiprocessors.into(),
            streaming: streaming(shape, device),
            sums_bytes: (arithmetic.family != Family::HalfFma).then(|| setting.sums_bytes(design)),
        }
    }

    /// No split, and those that fill the device once or a few times.
    pub fn splits(&self) -> impl Iterator<Item = Split> {
        let (k, TiledDesign { k: tile_k, resident, .. }) = (self.setting.shape.k, self.design);
        let fitting = self.sums_bytes.map_or(0, |_| split::most_that_fit(self.setting.shape));
        let most = fitting.min(k / tile_k / FEWEST_STEPS_IN_SPLIT);
        let mut previous = 1;
        let splits = [1, 2, resident, 2 * resident].map(|blocks| {
            let wanted = (blocks * self.multiprocessors / self.tiles).min(most);
            let is_new = wanted > previous;
            previous = previous.max(wanted);
            is_new.then(|| Split::evenly(k, tile_k, wanted))
        });
        [Split::whole(k)].into_iter().chain(splits.into_iter().flatten())
    }

    pub fn clocks(&self, split: Split) -> f64 {
        let jobs = self.tiles.saturating_mul(split.count);
        let working = match split.count {
            _ if self.has_triangular_operand() => self.beside_triangle(jobs, split.depth),
            1 => self.best_tail().1,
            _ => self.even_work(jobs, split.depth),
        };
        let queueing = self.queueing(0).max(self.queueing(1));
        overlapped([working, self.streaming, queueing]) + self.combining(split)
    }

    /// How the last tiles of an unsplit product are best shared.
    pub fn tail(&self) -> Tail {
        if self.has_triangular_operand() { Tail::NONE } else { self.best_tail().0 }
    }

    /// It shares the tiles past a whole number for each multiprocessor, or past full ones.
    fn best_tail(&self) -> (Tail, f64) {
        let (k, TiledDesign { k: tile_k, resident, .. }) = (self.setting.shape.k, self.design);
        let mut best = (Tail::NONE, self.even_work(self.tiles, k));
        let Some(sums_bytes) = self.sums_bytes else { return best };
        for tiles in [1, resident].map(|blocks| self.tiles % (blocks * self.multiprocessors)) {
            let fitting = split::MOST_SCRATCH_BYTES.checked_div(tiles * sums_bytes).unwrap_or(0);
            for wanted in 2..=fitting.min(k / tile_k / FEWEST_STEPS_IN_PIECE).min(MOST_PIECES) {
                let tail = Tail { tiles, pieces: Split::evenly(k, tile_k, wanted) };
                let clocks = self.work_with_tail(tail, sums_bytes);
                if clocks < best.1 {
                    best = (tail, clocks);
                }
            }
        }
        best
    }

    fn even_work(&self, jobs: i64, depth: i64) -> f64 {
        let own = self.each(jobs);
        overlapped([own as f64 * self.busy(depth), self.rounds(own) as f64 * self.alone(depth)])
    }

    fn work_with_tail(&self, Tail { tiles, pieces }: Tail, sums_bytes: i64) -> f64 {
        let (k, resident) = (self.setting.shape.k, self.design.resident);
        let (whole_jobs, piece_jobs) = (self.tiles - tiles, tiles * pieces.count);
        let is_uneven = (1..resident).contains(&self.each(whole_jobs))
            && piece_jobs as f64 > EVENLY_DEALT * self.multiprocessors as f64;
        let whole = self.each(whole_jobs) + i64::from(is_uneven);
        let shared = self.each(piece_jobs) - i64::from(is_uneven);

        let moving = sums_bytes as f64 / HANDING_RATE;
        let busy = whole as f64 * self.busy(k) + shared as f64 * (self.busy(pieces.depth) + moving);
        // The first pieces run beside the last round of whole jobs.
        let hidden = (self.rounds(whole) * resident - whole) * pieces.count;
        let waiting = self.rounds(whole) as f64 * self.alone(k)
            + self.rounds((shared - hidden).max(0)) as f64 * self.alone(pieces.depth);
        overlapped([busy, waiting]) + HANDING_OVER + pieces.count as f64 * moving
    }

    /// The jobs are half as long on average, but the longest may set the time.
    fn beside_triangle(&self, jobs: i64, depth: i64) -> f64 {
        let own = self.each(jobs);
        let mean = own as f64 * self.busy(depth).midpoint(self.busy(0));
        let longest = own.min(self.design.resident) as f64 * self.busy(depth);
        let waiting = (self.rounds(own) as f64 / 2.0).max(1.0) * self.alone(depth);
        overlapped([mean.hypot(STRAGGLING * longest), waiting])
    }

    /// The wait of the tiles that share an operand.
    fn queueing(&self, operand: usize) -> f64 {
        const REQUEST: f64 = 1.2;
        let (design, shape) = (self.design, self.setting.shape);
        if !self.setting.bypasses_l1(design, operand) {
            return 0.0;
        }
        let (rows, element_bytes) = (shape.rows(operand), shape.types.stored[operand].bytes());
        let (length, columns) =
            if shape.k_major[operand] { (shape.k, rows) } else { (rows, shape.k) };
        let columns = columns as f64 * shape.members as f64;
        let lines = divide_up(length, CACHE_LINE_BYTES / element_bytes) as f64 * columns;
        let sharers = divide_up(shape.rows(1 - operand), [design.n, design.m][operand]);
        REQUEST * queueing(sharers as f64 * lines, columns * length as f64 * element_bytes as f64)
    }

    fn combining(&self, split: Split) -> f64 {
        if split.count == 1 {
            return 0.0;
        }
        let bytes = split::partial_bytes(self.setting.shape) as f64 / self.multiprocessors as f64;
        COMBINING_LAUNCH + split.count as f64 * (COMBINING_SPLIT + bytes / COMBINING_RATE)
    }

    fn has_triangular_operand(&self) -> bool {
        self.setting.shape.kinds.contains(&Kind::Triangular)
    }

    /// The jobs of the multiprocessor that has most.
    fn each(&self, jobs: i64) -> i64 {
        divide_up(jobs, self.multiprocessors)
    }

    /// How many times a multiprocessor fills up with these.
    fn rounds(&self, jobs: i64) -> i64 {
        divide_up(jobs, self.design.resident)
    }

    fn busy(&self, depth: i64) -> f64 {
        self.costs.busy.of_job(divide_up(depth, self.design.k))
    }

    fn alone(&self, depth: i64) -> f64 {
        self.costs.alone.of_job(divide_up(depth, self.design.k))
    }
}
