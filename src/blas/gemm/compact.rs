//! The host's side of `kernels/compact.hip`, for narrow types whose whole k fits in shared memory.

use std::iter::successors;

use bytemuck::{Pod, Zeroable};

use super::arguments::{Destination, Reciprocal};
use super::arithmetic::{Arithmetic, Family};
use super::{Alignment, Product, Shape};
use crate::blas::packs::PACK_BYTES as CHUNK_BYTES;
use crate::blas::prelude::*;
use crate::gpu::Description;
use crate::jit::{Program, Variant};
use crate::program;

static COMPACT: Program = program!(
    "gemm_compact",
    [
        "../operands.hip",
        "kernels/narrow.hip",
        "kernels/memory.hip",
        "kernels/chunks.hip",
        "kernels/writer.hip",
        "kernels/units.hip",
        "kernels/units_amd.hip",
        "kernels/units_nvidia.hip",
        "kernels/schedule.hip",
        "kernels/compact.hip",
    ]
);
const WAVES: i64 = 4;
/// A sixth of a multiprocessor's on an H100.
const SHARED_BYTES: i64 = 37 << 10;
/// Past this, patches are so small that the other kernels win.
const LONGEST_K: i64 = 256;
const MOST_TILES_EACH: i64 = 4;
/// The side of a wave's results.
const TILE: i64 = 32;
/// Lanes read the rows of a whole tile, even past the last slab.
const SLACK_BYTES: i64 = TILE * 4;

/// A team of waves has a patch of results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CompactDesign {
    pub patch: [i64; 2],
    /// Those of a block.
    pub teams: i64,
}

/// The rows of an operand that a patch needs, in shared memory.
#[derive(Clone, Copy)]
struct Slab {
    lines: i64,
    /// The most that cover a line.
    chunks: i64,
    /// The pitch is within half a chunk of this. An odd number of chunks spreads lines over banks.
    middle_pitch: i64,
    bytes: i64,
}

impl Slab {
    fn of(shape: &Shape, operand: usize, rows: i64) -> Self {
        let (length, lines) =
            if shape.k_major[operand] { (shape.k, rows) } else { (rows, shape.k) };
        let element_bytes = shape.types.stored[operand].bytes();
        // With this gap no chunk has parts of two lines.
        let gap = CHUNK_BYTES - shape.alignment[operand].certain().max(element_bytes);
        let (span, play) = (length * element_bytes + gap, gap.min(CHUNK_BYTES / 2));
        let middle_pitch = (divide_up(span + play, CHUNK_BYTES) | 1) * CHUNK_BYTES;
        let bytes = divide_up(lines * (middle_pitch + play) + gap, CHUNK_BYTES) * CHUNK_BYTES;
        Self { lines, chunks: divide_up(span, CHUNK_BYTES), middle_pitch, bytes }
    }

    fn source(self, matrix: Matrix, offset: i64, patch_rows: i64) -> Source {
        const HALF: i64 = CHUNK_BYTES / 2;
        let remainder = matrix.leading_dimension % CHUNK_BYTES * matrix.data_type().bytes();
        Source {
            matrix: matrix.argument(),
            per_line: Reciprocal::of(self.chunks),
            chunks: self.chunks as u32,
            pitch: (self.middle_pitch + (remainder + HALF) % CHUNK_BYTES - HALF) as u32,
            offset: offset as u32,
            patch_rows: patch_rows as u32,
        }
    }
}

/// A wave's results.
pub(super) fn tile(shape: &Shape) -> [i64; 2] {
    [if shape.m <= TILE / 2 { TILE / 2 } else { TILE }, TILE]
}

/// Whether results are likely to leave in packs. Those of a table are as aligned as A and B seem.
pub(super) fn may_write_packs(shape: &Shape) -> bool {
    let output_bytes = shape.types.output.bytes();
    let pack_bytes = CHUNK_BYTES.min(tile(shape)[0] / 4 * output_bytes);
    let is_aligned = shape.output_alignment >= pack_bytes
        || shape.alignment == [Alignment::Likely(CHUNK_BYTES); 2];
    is_aligned && shape.m % (pack_bytes / output_bytes) == 0
}

/// It spreads the columns that a wave writes together over the banks.
fn outbox_pitch(shape: &Shape) -> i64 {
    tile(shape)[0] + 4
}

fn outbox_bytes(shape: &Shape, device: &Description) -> i64 {
    let family = Arithmetic::of(shape.types, device).family;
    let (columns, _) = family.lanes(device.wave_size.into());
    WAVES * columns * outbox_pitch(shape) * shape.types.total().bytes()
}

/// The blocks that a multiprocessor holds without spilling registers.
pub fn resident(shape: &Shape, device: &Description) -> u32 {
    let by_registers: u32 = match (shape.types.stored[0].bytes(), shape.types.output.bytes()) {
        (1, _) => 4,
        (_, 4) if shape.reads_c => 5,
        _ => 6,
    };
    by_registers.min(device.shared_memory_per_multiprocessor / SHARED_BYTES as u32)
}

fn suits(shape: &Shape, arithmetic: Arithmetic) -> bool {
    /// The kernel counts rows and waves in 32 bits.
    const MOST_TILES: i64 = 1 << 27;
    let [down, across] = [0, 1].map(|i| divide_up(shape.rows(i), TILE));
    !matches!(arithmetic.family, Family::Fma | Family::HalfFma | Family::Dot)
        && shape.types.stored[0] == shape.types.stored[1]
        && arithmetic.is_verbatim(shape.types, 0)
        && arithmetic.is_verbatim(shape.types, 1)
        && arithmetic.sum_bytes() == 4
        && shape.is_plain()
        && (1..=LONGEST_K).contains(&shape.k)
        && (1..MOST_TILES).contains(&down.saturating_mul(across).saturating_mul(shape.members))
}

/// Ever smaller ones, which cut a member evenly. The longer side is cut first.
fn patches(shape: &Shape) -> impl Iterator<Item = [i64; 2]> {
    let all = [0, 1].map(|i| divide_up(shape.rows(i), TILE));
    let cut = |&[down, across]: &[i64; 2]| match down > across {
        true => Some([down - 1, across]),
        false => (across > 1).then_some([down, across - 1]),
    };
    successors(Some(all.map(|tiles| tiles.min(WAVES * MOST_TILES_EACH))), cut)
        .map(move |most| [0, 1].map(|i| (even_piece(all[i], most[i]) * TILE).min(shape.rows(i))))
}

impl CompactDesign {
    /// For each size of team and each number of tiles to a wave, the largest patch that fits.
    pub fn all(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> Vec<Self> {
        let mut designs = Vec::new();
        if !suits(shape, arithmetic) {
            return designs;
        }
        let room = SHARED_BYTES - outbox_bytes(shape, device) - SLACK_BYTES;
        let patches = Vec::from_iter(patches(shape));
        for teams in [1, 2, WAVES] {
            for most in [1, 2, MOST_TILES_EACH] {
                let fits = |it: &Self| it.tiles_each() <= most && teams * it.bytes(shape) <= room;
                let largest = patches.iter().map(|&patch| Self { patch, teams }).find(fits);
                designs.extend(largest.filter(|it| !designs.contains(it)));
            }
        }
        designs
    }

    fn slabs(self, shape: &Shape) -> [Slab; 2] {
        [0, 1].map(|operand| Slab::of(shape, operand, self.patch[operand]))
    }

    /// Those of a team's slabs.
    fn bytes(self, shape: &Shape) -> i64 {
        self.slabs(shape).iter().map(|slab| slab.bytes).sum()
    }

    /// Those of the wave that has most.
    pub(super) fn tiles_each(self) -> i64 {
        let [down, across] = self.patch.map(|side| divide_up(side, TILE));
        divide_up(down * across * self.teams, WAVES)
    }

    /// The chunks that a thread copies.
    pub(super) fn copies_each(self, shape: &Shape, device: &Description) -> i64 {
        let threads = WAVES * i64::from(device.wave_size);
        let copies = |slab: &Slab| divide_up(slab.lines * slab.chunks * self.teams, threads);
        self.slabs(shape).iter().map(copies).sum()
    }

    /// The patches of a member, down and across.
    pub(super) fn grid(self, shape: &Shape) -> [i64; 2] {
        [0, 1].map(|operand| divide_up(shape.rows(operand), self.patch[operand]))
    }

    pub fn kernel(self, shape: &Shape, device: &Description) -> Variant {
        let (arithmetic, [m, n]) = (Arithmetic::of(shape.types, device), tile(shape));
        shape
            .types
            .declare(COMPACT.variant(WAVES as u32 * device.wave_size))
            .shared_bytes(SHARED_BYTES as u32)
            .resident_blocks(resident(shape, device))
            .define("Stored", shape.types.stored[0].name())
            .define("Input", arithmetic.input[0].name())
            .define("UnitFamily", arithmetic.family.name())
            .int("UNIT_DEPTH", arithmetic.depth)
            .int("TILE_M", m)
            .int("TILE_N", n)
            .int("OUTBOX_PITCH", outbox_pitch(shape))
            .flag("READS_C", shape.reads_c)
            .flag("A_K_MAJOR", shape.k_major[0])
            .flag("B_K_MAJOR", shape.k_major[1])
    }

    pub(super) fn run(self, call: &Call, product: &Product) -> Result<()> {
        let (shape, device) = (product.shape(), call.description());
        let ([a, b], [down, across]) = (self.slabs(&shape), self.grid(&shape));
        let (patches, start) = (down * across * shape.members, outbox_bytes(&shape, device));
        let blocks = divide_up(patches, self.teams);
        call.launch(&self.kernel(&shape, device), blocks, |first_block| Arguments {
            a: a.source(product.a.matrix, start, self.patch[0]),
            b: b.source(product.b.matrix, start + a.bytes, self.patch[1]),
            to: Destination::of(product),
            per_down: Reciprocal::of(down),
            per_member: Reciprocal::of(down * across),
            first_block: first_block as u32,
            patches: patches as u32,
            down: down as u32,
            across: across as u32,
            team_log: (WAVES / self.teams).ilog2(),
            team_bytes: (a.bytes + b.bytes) as u32,
            k: shape.k as u32,
            unused: 0,
        })
    }
}

/// These mirror their namesakes in `kernels/compact.hip`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Source {
    matrix: MatrixArgument,
    per_line: Reciprocal,
    chunks: u32,
    pitch: u32,
    offset: u32,
    patch_rows: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    a: Source,
    b: Source,
    to: Destination,
    per_down: Reciprocal,
    per_member: Reciprocal,
    first_block: u32,
    patches: u32,
    down: u32,
    across: u32,
    team_log: u32,
    team_bytes: u32,
    k: u32,
    unused: u32,
}
