//! The tilings that suit a product, and their times in clocks. The constants were fitted to some
//! thousands of timings on an H100.

use super::Block::{self, *};
use super::layout::Layout;
use super::repack::{self, Repacking};
use super::{CHUNK_BYTES, GROUP_ROWS, LINE_BYTES, Tiling, WIDTH_UNIT, stores_in_bulk, tile_k};
use crate::blas::counting::divide_up;
use crate::blas::gemm::arithmetic::{Arithmetic, Family};
use crate::blas::gemm::choice::{Choice, Method};
use crate::blas::gemm::split::{self, Split};
use crate::blas::gemm::{Alignment, Shape};
use crate::gpu::{Description, MatrixUnits};

const NEITHER: [bool; 2] = [false, false];
const A: [bool; 2] = [true, false];
const B: [bool; 2] = [false, true];
const BOTH: [bool; 2] = [true, true];

/// A block, its left operand, and what its cluster may share. Each size of cluster is a kernel, and
/// so is a split k, so these are just the ones that earn their place.
const OUTLINES: [(Block, usize, &[[bool; 2]]); 8] = [
    (Half, 0, &[NEITHER]),
    (Single, 0, &[NEITHER, A, B]),
    (Single, 1, &[A, B]),
    (Double, 0, &[NEITHER, A, B, BOTH]),
    (Double, 1, &[A, B]),
    (Triple, 0, &[A, B]),
    (Gathering, 0, &[NEITHER]),
    (Gathering, 1, &[NEITHER]),
];

/// For each outline, its best width with k whole, and with k split.
pub fn choices(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> Vec<Choice> {
    let mut choices = Vec::new();
    for outline in outlines(shape, arithmetic, device) {
        let repacking = Repacking::of(outline, shape, arithmetic);
        if !repacking.is_possible() {
            continue;
        }
        let setting = Setting { shape: repacking.result(), arithmetic, device, repacking };
        let tilings = || widths(outline, shape).map(|width| Tiling { width, ..outline });
        let whole = tilings().map(|tiling| setting.choice(tiling, Split::whole(shape.k)));
        let split = tilings().filter_map(|it| Some(setting.choice(it, setting.split(it)?)));
        let sooner = |a: &Choice, b: &Choice| a.clocks.total_cmp(&b.clocks);
        choices.extend(whole.min_by(sooner).into_iter().chain(split.min_by(sooner)));
    }
    choices
}

/// Whether the portable kernel can be the faster: where matrices may be aligned though the host
/// cannot tell, and where tiles would be mostly empty.
pub fn may_lose(shape: &Shape, arithmetic: Arithmetic) -> bool {
    let has_tables = shape.alignment.iter().any(|it| matches!(it, Alignment::Likely(_)));
    has_tables || (2 * shape.k <= tile_k(arithmetic) && 2 * shape.m.min(shape.n) <= GROUP_ROWS)
}

fn applies(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> bool {
    /// The kernel counts in 32 bits, with room to step past the end.
    const LONGEST: i64 = 1 << 30;
    let most_jobs = (shape.m / WIDTH_UNIT + 1)
        .saturating_mul(shape.n / WIDTH_UNIT + 1)
        .saturating_mul(shape.members);
    device.matrix_units == MatrixUnits::Wgmma
        && arithmetic.family == Family::Mma
        && arithmetic.sum_bytes() == 4
        && shape.is_plain()
        && [shape.m, shape.n, shape.k, most_jobs].iter().all(|it| (1..LONGEST).contains(it))
}

/// Tilings at their widest.
fn outlines(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> Vec<Tiling> {
    let mut outlines = Vec::new();
    if !applies(shape, arithmetic, device) {
        return outlines;
    }
    let smaller = usize::from(shape.n < shape.m);
    for (block, left, sharings) in OUTLINES {
        for &shares in sharings {
            let outline = Tiling { block, left, width: block.widest(), shares, realigned: None };
            let repacks = |operand| Repacking::of(outline, shape, arithmetic).copies(operand);
            let has_work = shape.rows(left) > outline.job()[left] - outline.tile()[left];
            let is_unaligned = matches!(shape.alignment[left], Alignment::Certain(..CHUNK_BYTES));
            // Three groups have no registers to spare for an operand.
            let spills = block == Triple && outline.has_left_in_registers(shape, arithmetic);
            if !has_work || spills || (block == Gathering && (repacks(left) || !is_unaligned)) {
                continue;
            }
            outlines.push(outline);
            let straddles = shape.line_alignment[smaller] < LINE_BYTES;
            if straddles && !repacks(smaller) && !outline.gathers(smaller) {
                outlines.push(Tiling { realigned: Some(smaller), ..outline });
            }
        }
    }
    outlines
}

/// The narrowest for each number of jobs across, so long as it leaves no block idle.
fn widths(outline: Tiling, shape: &Shape) -> impl Iterator<Item = i64> {
    let (rows, blocks) = (shape.rows(outline.right()), 1 + i64::from(outline.shares[outline.left]));
    let across = move |width: i64| divide_up(rows, blocks * width);
    (1..=outline.width / WIDTH_UNIT).map(|units| units * WIDTH_UNIT).filter(move |&width| {
        let is_narrowest = width == WIDTH_UNIT || across(width) < across(width - WIDTH_UNIT);
        is_narrowest && rows > (blocks - 1) * width
    })
}

/// The time of several kinds of work that overlap, though not perfectly.
fn overlapped<const N: usize>(times: [f64; N]) -> f64 {
    times.iter().map(|time| time.powi(4)).sum::<f64>().sqrt().sqrt()
}

struct Setting<'a> {
    /// As the kernel sees it.
    shape: Shape,
    arithmetic: Arithmetic,
    device: &'a Description,
    repacking: Repacking,
}

impl Setting<'_> {
    fn jobs_across(&self, tiling: Tiling, operand: usize) -> i64 {
        divide_up(self.shape.rows(operand), tiling.job()[operand])
    }

    fn jobs(&self, tiling: Tiling) -> i64 {
        self.jobs_across(tiling, 0) * self.jobs_across(tiling, 1) * self.shape.members
    }

    /// The split that fills the device.
    fn split(&self, tiling: Tiling) -> Option<Split> {
        const FEWEST_STEPS: i64 = 4;
        let (k, tile_k) = (self.shape.k, tile_k(self.arithmetic));
        // Repacking may cut a product up, and partial sums are laid out for the whole.
        let fits = self.repacking.bytes() <= repack::MOST_SCRATCH_BYTES;
        let may_split = fits && tiling.cluster() == 1 && tiling.block != Half;
        let count = (tiling.places(self.device) / self.jobs(tiling))
            .min(k / tile_k / FEWEST_STEPS)
            .min(split::MOST_SCRATCH_BYTES / split::partial_bytes(&self.shape));
        (may_split && count > 1).then(|| Split::evenly(k, tile_k, count))
    }

    fn choice(&self, tiling: Tiling, split: Split) -> Choice {
        const START: f64 = 3300.0;
        const CLUSTER_START: f64 = 1100.0;
        let clustering = if tiling.cluster() > 1 { CLUSTER_START } else { 0.0 };
        let working = overlapped([self.working(tiling, split), self.streaming(tiling)]);
        let besides = self.copying() + self.draining(tiling, split) + self.combining(split);
        let clocks = START + clustering + working + besides;
        Choice { method: Method::Hopper(tiling), split, clocks }
    }

    /// The time of the busiest multiprocessor, if all that it reads is in the cache.
    fn working(&self, tiling: Tiling, split: Split) -> f64 {
        const TASK: f64 = 690.0;
        let (jobs, resident) = (self.jobs(tiling) * split.count, tiling.block.resident());
        let places = (tiling.places(self.device) / resident).max(1);
        let tasks = divide_up(jobs, places);
        let blocks = (jobs.min(places) * tiling.cluster()) as f64;
        let (busy, together) =
            (blocks / f64::from(self.device.multiprocessors), tasks.min(resident));
        let step = self.step(tiling, busy, tasks);
        let steps = divide_up(split.depth, tile_k(self.arithmetic)) as f64;
        let sending = (TASK + self.sending(tiling, split)) / together as f64;
        tasks as f64 * overlapped([steps * step, sending + step])
    }

    /// With this share of the device `busy`, and so many `tasks` for a multiprocessor.
    fn step(&self, tiling: Tiling, busy: f64, tasks: i64) -> f64 {
        /// A card slows under this load, and more if an operand passes through registers.
        const SLOWING: [f64; 2] = [1.15, 1.23];
        /// The least time for a step, and that for a load to arrive.
        const SHORTEST: f64 = 235.0;
        const LATENCY: f64 = 700.0;
        /// For a line to enter shared memory.
        const ARRIVAL: f64 = 1.7;
        /// What a line costs more if it lies outside its matrix. Over several tasks it evens out.
        const OUTSIDE: f64 = 1.2;
        let layout = Layout::of(tiling, &self.shape, tile_k(self.arithmetic), self.device);
        // A narrow product is bound by the reading of its operands from shared memory.
        let each_group = (2 * tiling.width).max(GROUP_ROWS + tiling.width);
        let slowing =
            SLOWING[usize::from(tiling.has_left_in_registers(&self.shape, self.arithmetic))];
        let multiplying = (tiling.block.groups() * each_group) as f64 * slowing;
        let fetching = |operand: usize| {
            let boxes = layout.boxes[operand];
            let lines = boxes.count * boxes.lines;
            let last_tile =
                self.jobs_across(tiling, operand) * tiling.job()[operand] - tiling.tile()[operand];
            let inside = (self.shape.rows(operand) - last_tile).max(0);
            let outside = if tasks == 1 { (boxes.tile_lines - inside).clamp(0, lines) } else { 0 };
            lines as f64 * self.fetching_a_line(tiling, operand, busy) + outside as f64 * OUTSIDE
        };
        let arriving = (layout.boxes[0].tile_lines + layout.boxes[1].tile_lines) as f64 * ARRIVAL;
        let together = tasks.min(tiling.block.resident()) as f64;
        let waiting = SHORTEST.max(LATENCY / (layout.stages - 1) as f64) / together;
        overlapped([multiplying, fetching(0) + fetching(1), arriving, waiting])
    }

    fn fetching_a_line(&self, tiling: Tiling, operand: usize, busy: f64) -> f64 {
        /// On an idle device, and what a full one adds.
        const FETCH: [f64; 2] = [1.45, 1.2];
        /// A line that lies across two of the cache's costs this share more.
        const STRADDLING: f64 = 0.83;
        /// Without the copy engine.
        const GATHER: f64 = 9.0;
        let (shape, tile) = (&self.shape, tiling.tile()[operand]);
        if tiling.gathers(operand) {
            return GATHER;
        }
        let mut alignment = shape.line_alignment[operand];
        if !shape.k_major[operand] && shape.rows(operand) > tile {
            let tile_bytes = tile * self.arithmetic.input[0].bytes();
            alignment = alignment.min(1 << tile_bytes.trailing_zeros());
        }
        let straddlers = 1.0 - alignment as f64 / LINE_BYTES as f64;
        (FETCH[0] + FETCH[1] * busy) * (1.0 + STRADDLING * straddlers)
    }

    /// The time for what the cache cannot hold to cross the bus.
    fn streaming(&self, tiling: Tiling) -> f64 {
        /// Bytes in a clock, for each multiprocessor.
        const RATE: f64 = 13.5;
        const WRITING: f64 = 1.2;
        /// The share of the cache that is filled before any is lost.
        const USABLE: f64 = 0.42;
        let Shape { m, n, k, members, types, .. } = self.shape;
        let operand = |it| (self.shape.rows(it) * k * self.arithmetic.input[0].bytes()) as f64;
        let read = (operand(0) + operand(1)) * members as f64;
        let written = (m * n * types.output.bytes()) as f64 * members as f64;
        // What several clusters read is kept in both halves of the cache.
        let copies =
            |it: usize| if self.jobs_across(tiling, 1 - it) > 1 { operand(it) } else { 0.0 };
        let held = read + written + copies(0) + copies(1);
        let missed = (held / (USABLE * self.device.last_level_cache as f64) - 1.0).clamp(0.0, 1.0);
        (read + WRITING * written) * missed / RATE / f64::from(self.device.multiprocessors)
    }

    /// A group's parcels of results in a task, and whether the last is cut short by the tile.
    fn parcels(&self, tiling: Tiling, split: Split) -> (f64, bool) {
        let types = self.shape.types;
        let line = LINE_BYTES / if split.count > 1 { types.total() } else { types.output }.bytes();
        let parcels = divide_up(tiling.width.min(self.shape.rows(tiling.right())), line);
        (parcels as f64, tiling.left == 1 && tiling.width % line != 0)
    }

    /// For a task's results to leave, while the next one's steps go on.
    fn sending(&self, tiling: Tiling, split: Split) -> f64 {
        const PARCEL: f64 = 510.0;
        const SHORT_PARCEL: f64 = 1800.0;
        /// With A or with B on the left.
        const UNALIGNED_PARCEL: [f64; 2] = [3400.0, 2500.0];
        let (parcels, ends_short) = self.parcels(tiling, split);
        match split.count > 1 || stores_in_bulk(&self.shape) {
            true => parcels * PARCEL + if ends_short { SHORT_PARCEL } else { 0.0 },
            false => parcels * UNALIGNED_PARCEL[tiling.left],
        }
    }

    /// For those of the last task.
    fn draining(&self, tiling: Tiling, split: Split) -> f64 {
        const SHARE_FOR_EACH_GROUP: f64 = 0.33;
        self.sending(tiling, split) * SHARE_FOR_EACH_GROUP * tiling.block.groups() as f64
    }

    fn combining(&self, split: Split) -> f64 {
        const LAUNCH: f64 = 7400.0;
        const BYTES_IN_A_CLOCK: f64 = 2700.0;
        let bytes = (split::partial_bytes(&self.shape) * split.count) as f64;
        if split.count > 1 { LAUNCH + bytes / BYTES_IN_A_CLOCK } else { 0.0 }
    }

    fn copying(&self) -> f64 {
        const LAUNCH: f64 = 3500.0;
        const BYTES_IN_A_CLOCK: f64 = 750.0;
        let launches = (0..2).filter(|&operand| self.repacking.copies(operand)).count();
        launches as f64 * LAUNCH + self.repacking.bytes() as f64 / BYTES_IN_A_CLOCK
    }
}
