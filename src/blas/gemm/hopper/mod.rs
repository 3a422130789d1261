//! The host's side of `gemm.hip`, the kernel for Hopper's wgmma and copy engine. Operands are
//! numbered 0 for A and 1 for B.

pub mod repack;

mod estimate;
mod launch;
mod layout;
mod offers;

use super::arithmetic::{Arithmetic, Input};
use super::split::Split;
use super::{Product, Shape};
use crate::blas::prelude::*;
use crate::gpu::Description;
use crate::jit::{Program, Variant};
use crate::program;

use repack::Repacking;

pub(super) use offers::{choices, every_choice, may_lose};

static HOPPER: Program = program!(
    "gemm_hopper",
    [
        "../../operands.hip",
        "../kernels/narrow.hip",
        "../kernels/memory.hip",
        "../kernels/writer.hip",
        "../kernels/schedule.hip",
        "chunks.hip",
        "instructions.hip",
        "ring.hip",
        "sums.hip",
        "wgmma.hip",
        "loading.hip",
        "gathering.hip",
        "tiles.hip",
        "outbox.hip",
        "columns.hip",
        "outlet.hip",
        "gemm.hip",
    ]
);
const LINE_BYTES: i64 = 128;
const CHUNK_BYTES: i64 = 16;
const GROUP_WARPS: i64 = 4;
/// Of the left operand, for each group of warps.
const GROUP_ROWS: i64 = 64;
const WIDTH_UNIT: i64 = 16;
const WIDEST_NARROW: i64 = 128;

/// The kinds of block. Each has kernels of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    /// One group of warps, in half of a multiprocessor. Another block hides its waits.
    Half,
    Single,
    Double,
    Triple,
    /// Two groups, whose left operand need not be aligned.
    Gathering,
}

impl Block {
    /// Those that multiply.
    pub fn groups(self) -> i64 {
        match self {
            Self::Half | Self::Single => 1,
            Self::Double | Self::Gathering => 2,
            Self::Triple => 3,
        }
    }

    pub fn resident(self) -> i64 {
        if self == Self::Half { 2 } else { 1 }
    }

    pub fn widest(self) -> i64 {
        match self {
            Self::Half | Self::Single => 128,
            Self::Double | Self::Gathering => 256,
            Self::Triple => 192,
        }
    }
}

/// The widths that one kernel has code for. With more, it would take over a second to compile.
struct Widths {
    /// Its name in `wgmma.hip`.
    list: &'static str,
    narrowest: i64,
    /// That it has registers for.
    widest: i64,
    stride: i64,
}

/// What the host knows of beta. A kernel that need not read C is the quicker to compile.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Beta {
    Zero,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    pub block: Block,
    /// wgmma's left operand.
    pub left: usize,
    /// A tile's rows of the right one.
    pub width: i64,
    /// The operands whose tiles two blocks of a cluster share.
    pub shares: [bool; 2],
    /// An operand that is repacked only so that its lines are those of the cache.
    pub realigned: Option<usize>,
}

impl Tiling {
    fn right(self) -> usize {
        1 - self.left
    }

    /// A block's rows of A and of B.
    pub fn tile(self) -> [i64; 2] {
        let mut tile = [self.width; 2];
        tile[self.left] = self.block.groups() * GROUP_ROWS;
        tile
    }

    /// Those of a cluster.
    fn job(self) -> [i64; 2] {
        [0, 1].map(|operand| self.tile()[operand] << i64::from(self.shares[1 - operand]))
    }

    pub fn cluster(self) -> i64 {
        1 << (i64::from(self.shares[0]) + i64::from(self.shares[1]))
    }

    /// The clusters that are sure to run together. One lies within one of the device's at most
    /// eight partitions, and all that is known of those is that they hold whole pairs.
    fn places(self, device: &Description) -> i64 {
        const PARTITIONS: i64 = 8;
        let stranded = PARTITIONS * (self.cluster() - 2).max(0);
        let blocks = (i64::from(device.multiprocessors) - stranded) * self.block.resident();
        (blocks / self.cluster()).max(1)
    }

    fn gathers(self, operand: usize) -> bool {
        self.block == Block::Gathering && operand == self.left
    }

    /// wgmma cannot transpose TF32, so the kernel reads that into registers.
    fn has_left_in_registers(self, shape: &Shape, arithmetic: Arithmetic) -> bool {
        arithmetic.input[0] == Input::Tf32 && !shape.k_major[self.left]
    }

    /// Those of the kernel that serves this tiling.
    fn widths(self, shape: &Shape, arithmetic: Arithmetic) -> Widths {
        let is_narrow = !self.is_wide() && self.block != Block::Triple;
        let widest = if is_narrow { WIDEST_NARROW } else { self.block.widest() };
        let widths = |list, narrowest, stride| Widths { list, narrowest, widest, stride };
        let first_wide = WIDEST_NARROW + WIDTH_UNIT;
        match self.block {
            Block::Triple => widths("WIDTHS_TO_192", WIDTH_UNIT, WIDTH_UNIT),
            _ if is_narrow => widths("NARROW_WIDTHS", WIDTH_UNIT, WIDTH_UNIT),
            Block::Double if !self.has_left_in_registers(shape, arithmetic) => {
                widths("WIDE_WIDTHS", first_wide, WIDTH_UNIT)
            }
            // Gathering has more code, and with an operand in registers a step cannot be a loop.
            _ if self.width / WIDTH_UNIT % 2 == 1 => {
                widths("ODD_WIDE_WIDTHS", first_wide, 2 * WIDTH_UNIT)
            }
            _ => widths("EVEN_WIDE_WIDTHS", first_wide + WIDTH_UNIT, 2 * WIDTH_UNIT),
        }
    }

    fn is_wide(self) -> bool {
        self.width > WIDEST_NARROW
    }

    /// Only whole groups can give up registers. Gathering is bound by its warps' instructions, but
    /// more of them leave too few registers for a wide tile.
    fn loading_warps(self) -> i64 {
        match self.block {
            Block::Half | Block::Single => 2,
            Block::Gathering if !self.is_wide() => 2 * GROUP_WARPS,
            _ => GROUP_WARPS,
        }
    }

    /// Those of a thread that multiplies and of one that loads, where they trade.
    fn registers(self, shape: &Shape, arithmetic: Arithmetic) -> [i64; 2] {
        let shifts_boxes =
            !shape.k_major[self.left] && !self.has_left_in_registers(shape, arithmetic);
        match self.block {
            Block::Half | Block::Single | Block::Double => [240, 24],
            Block::Gathering if self.is_wide() && shifts_boxes => [216, 72],
            Block::Gathering if self.is_wide() => [224, 56],
            Block::Gathering => [184, 72],
            Block::Triple => [160, 32],
        }
    }

    /// The parcels of results that can wait in the registers which the sums leave free.
    fn held_parcels(self, shape: &Shape, arithmetic: Arithmetic, beta: Beta) -> i64 {
        let reads_elements = beta == Beta::Any && !stores_in_bulk(shape);
        let is_crowded = reads_elements || self.has_left_in_registers(shape, arithmetic);
        match self.block {
            Block::Double if self.is_wide() && !is_crowded => 4,
            Block::Double if !self.is_wide() => {
                WIDEST_NARROW * shape.types.output.bytes() / LINE_BYTES
            }
            Block::Gathering if self.is_wide() && reads_elements && self.left == 0 => 1,
            Block::Triple => 1,
            _ => 2,
        }
    }

    pub fn kernel(self, shape: &Shape, device: &Description) -> Variant {
        self.kernel_for_beta(shape, device, Beta::Any)
    }

    fn kernel_for_beta(self, shape: &Shape, device: &Description, beta: Beta) -> Variant {
        let (block, arithmetic) = (self.block, Arithmetic::of(shape.types, device));
        let shape = &Repacking::of(self, shape, arithmetic).result();
        let warps = block.groups() * GROUP_WARPS + self.loading_warps();
        let widths = self.widths(shape, arithmetic);
        let registers = self.registers(shape, arithmetic);
        shape
            .types
            .declare(HOPPER.variant(warps as u32 * device.wave_size))
            .shared_bytes(layout::shared_bytes(block, device) as u32)
            .resident_blocks(block.resident() as u32)
            .cluster(self.cluster() as u32)
            .define("Staged", arithmetic.input[0].name())
            .int("GROUPS", block.groups())
            .define("EACH_WIDTH", widths.list)
            .int("NARROWEST", widths.narrowest)
            .int("WIDEST", widths.widest)
            .int("WIDTH_STRIDE", widths.stride)
            .int("HELD_PARCELS", self.held_parcels(shape, arithmetic, beta))
            .int("MULTIPLYING_REGISTERS", registers[0])
            .int("LOADING_REGISTERS", registers[1])
            .flag("GATHERS", block == Block::Gathering)
            .flag("A_IS_LEFT", self.left == 0)
            .flag("LEFT_K_MAJOR", shape.k_major[self.left])
            .flag("RIGHT_K_MAJOR", shape.k_major[self.right()])
            .flag("READS_C", beta == Beta::Any)
            .flag("BULK_STORE", stores_in_bulk(shape))
    }

    pub(super) fn run(self, call: &Call, product: &Product, split: Split) -> Result<()> {
        repack::run(call, product, self, &|product| launch::run(call, product, self, split))
    }
}

/// The values of k in a step.
fn tile_k(arithmetic: Arithmetic) -> i64 {
    LINE_BYTES / arithmetic.input[0].bytes()
}

/// The copy engine writes whole chunks.
fn stores_in_bulk(shape: &Shape) -> bool {
    shape.output_alignment == CHUNK_BYTES && shape.m * shape.types.output.bytes() % CHUNK_BYTES == 0
}
