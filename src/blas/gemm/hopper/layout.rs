//! How a block's shared memory is spent: on the ring's stages, then outboxes, then barriers. The
//! kernel learns it all at run time.

use super::{Block, CHUNK_BYTES, GROUP_ROWS, LINE_BYTES, Tiling, WIDTH_UNIT, stores_in_bulk};
use crate::blas::counting::divide_up;
use crate::blas::gemm::Shape;
use crate::gpu::Description;

/// The swizzle repeats after this many lines.
const SWIZZLE_LINES: i64 = 8;
const OUTBOX_BYTES: i64 = GROUP_ROWS * LINE_BYTES;
const OVERHANG_BYTES: i64 = 32;
const MOST_OUTBOXES: i64 = 4;
const MOST_BARRIERS: i64 = 64;
const BARRIERS_BYTES: i64 = 8 * MOST_BARRIERS;

pub fn shared_bytes(block: Block, device: &Description) -> i64 {
    let reserved = device.shared_memory_per_multiprocessor - device.shared_memory_per_block;
    i64::from(device.shared_memory_per_multiprocessor) / block.resident() - i64::from(reserved)
}

/// The boxes that a block fetches of one operand's tile.
#[derive(Clone, Copy)]
pub struct Boxes {
    pub count: i64,
    /// Of each.
    pub lines: i64,
    /// Those of the whole tile, which another block may help to fetch.
    pub tile_lines: i64,
    /// The last box ends with the tile's rows, since a line that leaves its matrix is slow to fetch.
    pub last_line_bytes: i64,
}

impl Boxes {
    pub fn fetched_lines(self) -> i64 {
        self.count * self.lines
    }

    /// Those that arrive of the whole tile.
    pub fn tile_bytes(self) -> i64 {
        self.tile_lines / self.count * ((self.count - 1) * LINE_BYTES + self.last_line_bytes)
    }

    fn of(tiling: Tiling, shape: &Shape, tile_k: i64, operand: usize) -> Self {
        // The copy engine takes as long over a line outside the matrix as over one inside.
        let rows = tiling.tile()[operand].min(shape.rows(operand));
        let (count, lines) = match shape.k_major[operand] {
            true if tiling.gathers(operand) => (1, divide_up(rows, WIDTH_UNIT) * WIDTH_UNIT),
            true => (1, rows),
            false => (divide_up(rows, tile_k), tile_k),
        };
        let last_length = if shape.k_major[operand] { tile_k } else { rows - (count - 1) * tile_k };
        let last_line_bytes =
            divide_up(last_length * LINE_BYTES / tile_k, CHUNK_BYTES) * CHUNK_BYTES;
        if !tiling.shares[operand] {
            return Self { count, lines, tile_lines: count * lines, last_line_bytes };
        }
        let half = divide_up(lines, 2 * SWIZZLE_LINES) * SWIZZLE_LINES;
        Self { count, lines: half, tile_lines: 2 * count * half, last_line_bytes }
    }
}

pub struct Layout {
    pub boxes: [Boxes; 2],
    /// Where in a stage the right tile starts, and the overhangs of gathered lines.
    pub right_at: i64,
    pub overhangs_at: i64,
    pub stage_bytes: i64,
    pub stages: i64,
    /// Of each group.
    pub outboxes: i64,
    pub barriers_at: i64,
}

impl Layout {
    pub fn of(tiling: Tiling, shape: &Shape, tile_k: i64, device: &Description) -> Self {
        /// With no more steps than these, it is the results that take the time.
        const FEW_STEPS: i64 = 4;
        let room =
            |bytes| divide_up(bytes, SWIZZLE_LINES * LINE_BYTES) * SWIZZLE_LINES * LINE_BYTES;
        let boxes = [0, 1].map(|operand| Boxes::of(tiling, shape, tile_k, operand));
        // wgmma reads whole tiles even of a thin operand. What lies past a left one is harmless,
        // and the outboxes are large enough to keep it within the block's memory.
        let left = boxes[tiling.left].tile_lines;
        let unit = if shape.k_major[tiling.right()] { 1 } else { tile_k };
        let right = boxes[tiling.right()].tile_lines.max(divide_up(tiling.width, unit) * unit);
        let right_at = room(left * LINE_BYTES);
        let overhangs_at = right_at + room(right * LINE_BYTES);
        let overhangs: i64 = [left, right].iter().take(tiling.gathered as usize).sum();
        let stage_bytes = overhangs_at + room(overhangs * OVERHANG_BYTES);

        // With B on the left, an unaligned column is put together from two outboxes.
        let joins_outboxes = tiling.left == 1 && !stores_in_bulk(shape);
        let fewest = if shape.k <= FEW_STEPS * tile_k || joins_outboxes { 2 } else { 1 };
        let barriers_at = shared_bytes(tiling.block, device) - BARRIERS_BYTES;
        let one_each = tiling.block.groups() * OUTBOX_BYTES;
        let most_stages = MOST_BARRIERS / if overhangs > 0 { 3 } else { 2 };
        let stages = ((barriers_at - fewest * one_each) / stage_bytes).min(most_stages);
        let outboxes = ((barriers_at - stages * stage_bytes) / one_each).min(MOST_OUTBOXES);
        Self { boxes, right_at, overhangs_at, stage_bytes, stages, outboxes, barriers_at }
    }
}
