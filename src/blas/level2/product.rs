//! The engine for y = alpha A x + beta y.

use bytemuck::{Pod, Zeroable};

use super::stored::{Stored, StoredArgument};
use super::symmetric_product;
use crate::blas::prelude::*;
use crate::blas::teams::*;
use crate::gpu::{Description, Vendor};
use crate::jit::{Program, Variant};
use crate::program;

static PRODUCT: Program = program!(
    "matrix_vector",
    ["../operands.hip", "../teams.hip", "stored.hip", "product.hip", "matrix_vector.hip"]
);
const PATCH_COLUMNS: i64 = 4;
/// Sums are split until each multiprocessor has this many blocks.
const RESIDENT_BLOCKS: i64 = 4;
/// A sum is not split so finely that a thread has fewer patches than this.
const FEWEST_PATCHES: i64 = 4;
/// The most and the fewest threads that lie side by side down a column, where it has the rows.
const WIDEST_TEAM: i64 = 16;
const NARROWEST_TEAM: i64 = 8;

/// How the stored elements make the matrix that multiplies x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Op(Op),
    Symmetric(Fill),
    Hermitian(Fill),
}

#[derive(Clone, Copy)]
pub struct Product {
    pub reading: Reading,
    pub alpha: Scalar,
    pub a: Stored,
    pub x: Vector,
    pub beta: Scalar,
    pub y: Vector,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ProductArgument {
    a: StoredArgument,
    x: VectorArgument,
    y: VectorArgument,
    alpha: ScalarArgument,
    beta: ScalarArgument,
    conjugates: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    teams: Teams,
    strips: i64,
    width_log2: i64,
    product: ProductArgument,
}

/// A task is a strip of y: `width` threads side by side, each with `sums` elements of it.
#[derive(Debug)]
struct Split {
    sums: i64,
    width: i64,
    strips: i64,
    teams: Teams,
}

impl Reading {
    pub fn variant(self, device: &Description, data_type: DataType) -> Variant {
        // Elsewhere so tight a limit on registers would make it spill.
        let is_lean = device.vendor == Vendor::Nvidia && self.mirrored().is_none();
        let (sums, terms) = self.patch(data_type);
        PRODUCT
            .variant(THREADS as u32)
            .shared_bytes(shared_bytes_for(sums * data_type.bytes()))
            .resident_blocks(if is_lean { RESIDENT_BLOCKS as u32 } else { 1 })
            .alias("T", data_type.name())
            .int("SUMS", sums)
            .int("TERMS", terms)
            .flag("TRANSPOSED", self.op().transposes())
            .flag("MIRRORED", self.mirrored().is_some())
    }

    /// How many sums a patch adds to, and how many terms to each.
    fn patch(self, data_type: DataType) -> (i64, i64) {
        self.op().shape(pack_length(data_type), PATCH_COLUMNS)
    }

    fn op(self) -> Op {
        if let Self::Op(op) = self { op } else { Op::None }
    }

    /// The triangle that stands for both.
    pub fn mirrored(self) -> Option<Fill> {
        match self {
            Self::Symmetric(fill) | Self::Hermitian(fill) => Some(fill),
            Self::Op(_) => None,
        }
    }
}

impl Product {
    pub fn run(self, call: &Call, members: i64) -> Result<()> {
        if symmetric_product::suits(self) {
            return symmetric_product::run(call, self, members);
        }
        let data_type = self.a.data_type();
        let Split { sums, width, strips, teams } = self.split(call.description(), members);
        let kernel = self.reading.variant(call.description(), data_type);
        let (product, width_log2) = (self.argument(), width.ilog2().into());
        teams.launch_adding_up(call, &kernel, width * sums * data_type.bytes(), |teams| Arguments {
            teams,
            strips,
            width_log2,
            product,
        })
    }

    fn split(self, device: &Description, members: i64) -> Split {
        let (outputs, terms) = self.reading.op().shape(self.a.shape.rows, self.a.shape.columns);
        let (sums, terms_per_patch) = self.reading.patch(self.a.data_type());
        // A strip meets every column that any of its rows does, so a narrow band gets low strips.
        let useful_rows = outputs.min(self.a.diagonals() / 2);
        let width = match self.reading.op() {
            Op::None => next_power_of_two(divide_up(useful_rows, sums)).min(WIDEST_TEAM),
            _ => 1,
        };
        let strips = divide_up(outputs, width * sums);
        let patches = divide_up(terms.min(self.a.diagonals() + width * sums), terms_per_patch);

        let blocks = i64::from(device.multiprocessors) * RESIDENT_BLOCKS;
        let to_fill_device = blocks * THREADS / (members * strips * width);
        let to_coalesce =
            if self.reading.op().transposes() { patches.min(NARROWEST_TEAM) } else { 1 };
        let depth = to_fill_device.min(patches / FEWEST_PATCHES).max(to_coalesce);
        Split { sums, width, strips, teams: Teams::new(members * strips, width * depth) }
    }

    pub fn skip_members(self, members: i64) -> Self {
        Self {
            reading: self.reading,
            alpha: self.alpha.skip_members(members),
            a: self.a.skip_members(members),
            x: self.x.skip_members(members),
            beta: self.beta.skip_members(members),
            y: self.y.skip_members(members),
        }
    }

    pub fn argument(self) -> ProductArgument {
        let (outputs, terms) = self.reading.op().shape(self.a.shape.rows, self.a.shape.columns);
        let conjugates =
            self.reading.op().conjugates() || matches!(self.reading, Reading::Hermitian(_));
        ProductArgument {
            a: self.reading.mirrored().map_or(self.a, |fill| self.a.strictly(fill)).argument(),
            x: self.x.argument(terms),
            y: self.y.argument(outputs),
            alpha: self.alpha.argument(),
            beta: self.beta.argument(),
            conjugates: conjugates.into(),
        }
    }
}
