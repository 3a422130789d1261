//! The host's side of `gemm.hip`, the kernel for Hopper's wgmma and copy engine. Operands are
//! numbered 0 for A and 1 for B.

pub mod repack;

mod estimate;
mod kernel;
mod launch;
mod layout;
mod offers;

use super::arithmetic::{Arithmetic, Input};
use super::split::Split;
use super::{Product, Shape};
use crate::blas::prelude::*;
use crate::gpu::Description;

pub(super) use offers::{choices, every_choice, may_lose};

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
}

impl Block {
    /// Those that multiply.
    pub fn groups(self) -> i64 {
        match self {
            Self::Half | Self::Single => 1,
            Self::Double => 2,
            Self::Triple => 3,
        }
    }

    pub fn resident(self) -> i64 {
        if self == Self::Half { 2 } else { 1 }
    }

    pub fn widest(self, gathered: Gathered) -> i64 {
        // The assembler wants a wgmma to fit the registers that each thread starts with, and the
        // warps that gather leave fewer of those.
        match (self, gathered) {
            (Self::Half, Gathered::Both) => 96,
            (Self::Half | Self::Single, _) | (_, Gathered::Both) => 128,
            (Self::Double, _) => 256,
            (Self::Triple, _) => 192,
        }
    }
}

/// The operands that warps fetch instead of the copy engine, so that they need not be aligned.
/// The values count them, and are in users' tuning files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gathered {
    Neither = 0,
    Left = 1,
    Both = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    pub block: Block,
    pub gathered: Gathered,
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
        self.gathered == Gathered::Both || (self.gathered == Gathered::Left && operand == self.left)
    }

    /// wgmma cannot transpose TF32, so the kernel reads that into registers.
    fn has_left_in_registers(self, shape: &Shape, arithmetic: Arithmetic) -> bool {
        arithmetic.input[0] == Input::Tf32 && !shape.k_major[self.left]
    }

    fn is_wide(self) -> bool {
        self.width > WIDEST_NARROW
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

/// Whether the copy engine may be unable to take an operand where it lies.
fn is_unaligned(shape: &Shape, operand: usize) -> bool {
    shape.alignment[operand].certain() < CHUNK_BYTES
}
