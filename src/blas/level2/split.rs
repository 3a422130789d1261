//! How `matrix_vector.hip` shares a product out among threads.

use super::product::Product;
use crate::blas::packs::PACK_BYTES;
use crate::blas::prelude::*;
use crate::blas::teams::{THREADS, Teams};
use crate::gpu::Description;

pub const RESIDENT_BLOCKS: i64 = 4;
/// A thread gets at least this many patches, unless the device would be idle.
const FEWEST_PATCHES: i64 = 4;
/// With up to this many for each thread, one block is done before several could add up their sums.
const QUICK_PATCHES: i64 = 16;
/// The same for patches whose elements are loaded one by one.
const QUICK_UNALIGNED_PATCHES: i64 = 8;
/// How many threads lie side by side down a column: to cover a cache line, the choices from there
/// up, and where that leaves too few strips.
const LINE_WIDTH: i64 = 8;
const WIDTHS: [i64; 3] = [32, 16, LINE_WIDTH];
const NARROWEST: i64 = 4;
/// The least that memory hands over.
const FETCH_BYTES: i64 = 64;

/// A task is a strip of y: `width` threads side by side, each with `sums` elements of it.
#[derive(Debug)]
pub struct Split {
    pub sums: i64,
    pub width: i64,
    pub strips: i64,
    pub teams: Teams,
}

/// A product, as far as its split depends on it.
struct Work {
    transposes: bool,
    /// Narrow strips would fetch the same lines from memory.
    needs_wide_strips: bool,
    quick_patches: i64,
    outputs: i64,
    terms: i64,
    diagonals: i64,
    sums_per_patch: i64,
    terms_per_patch: i64,
    members: i64,
    /// Over the whole device.
    resident_blocks: i64,
}

impl Split {
    pub fn of(product: Product, device: &Description, members: i64) -> Self {
        let (op, shape) = (product.reading.op(), product.a.shape);
        let (outputs, terms) = op.shape(shape.rows, shape.columns);
        let (sums, terms_per_patch) = product.reading.patch(product.a.data_type());
        let is_aligned = product.a.has_columns_aligned_to(PACK_BYTES);
        let quick_patches = if is_aligned { QUICK_PATCHES } else { QUICK_UNALIGNED_PATCHES };
        let work = Work {
            transposes: op.transposes(),
            needs_wide_strips: !product.a.has_columns_aligned_to(FETCH_BYTES)
                && product.cached_share(device, members) < 1.0,
            quick_patches,
            outputs,
            terms,
            diagonals: product.a.diagonals(),
            sums_per_patch: sums,
            terms_per_patch,
            members,
            resident_blocks: i64::from(device.multiprocessors) * RESIDENT_BLOCKS,
        };
        let width = work.width();
        let threads = match work.fills_device(width) || work.is_quick(width) {
            true => work.threads_within_block(width),
            false => work.parts(width) * THREADS,
        };
        Self {
            sums,
            width,
            strips: work.strips(width),
            teams: Teams::new(work.tasks(width), threads),
        }
    }
}

impl Work {
    fn strips(&self, width: i64) -> i64 {
        divide_up(self.outputs, width * self.sums_per_patch)
    }

    fn tasks(&self, width: i64) -> i64 {
        self.members * self.strips(width)
    }

    /// Along one sum.
    fn patches(&self, width: i64) -> i64 {
        let terms = self.terms.min(self.diagonals + width * self.sums_per_patch);
        divide_up(terms, self.terms_per_patch)
    }

    /// With a block for each task. Half of those that fit are enough to keep the memory busy.
    fn fills_device(&self, width: i64) -> bool {
        2 * self.tasks(width) >= self.resident_blocks
    }

    fn is_quick(&self, width: i64) -> bool {
        width * self.patches(width) <= self.quick_patches * THREADS
    }

    /// Narrower strips cost less than sums that are handed over between blocks.
    fn width(&self) -> i64 {
        if self.transposes {
            return 1;
        }
        // A strip meets every column that any of its rows does, so a narrow band gets low strips.
        let useful_rows = self.outputs.min(self.diagonals / 2);
        let useful = next_power_of_two(divide_up(useful_rows, self.sums_per_patch));
        let (widths, narrowest) = (WIDTHS.map(|width| width.min(useful)), NARROWEST.min(useful));
        if self.needs_wide_strips {
            return widths[0];
        }
        let otherwise = if self.is_quick(narrowest) { narrowest } else { widths[0] };
        widths.into_iter().find(|&width| self.fills_device(width)).unwrap_or(otherwise)
    }

    fn threads_within_block(&self, width: i64) -> i64 {
        let (tasks, patches) = (self.tasks(width), self.patches(width));
        let to_fill_device = patches.min(self.resident_blocks * THREADS / (tasks * width));
        let to_coalesce = if self.transposes { (patches + 1).min(LINE_WIDTH) } else { 1 };
        let depth = (patches / FEWEST_PATCHES).max(to_fill_device).max(to_coalesce);
        let threads = THREADS.min(width << depth.ilog2());
        // A few blocks that follow a full round are too few to keep the memory busy.
        let blocks = tasks * threads / THREADS;
        let spills_over = self.resident_blocks < blocks && blocks < 2 * self.resident_blocks;
        if spills_over && threads > width { threads / 2 } else { threads }
    }

    /// No more than one round of blocks.
    fn parts(&self, width: i64) -> i64 {
        let most = width * self.patches(width) / (FEWEST_PATCHES * THREADS);
        most.min(self.resident_blocks / self.tasks(width)).max(1)
    }
}
