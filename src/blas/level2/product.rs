//! The engine for y = alpha A x + beta y.

use bytemuck::{Pod, Zeroable};

use super::split::{RESIDENT_BLOCKS, Split};
use super::stored::{Shape, Stored, StoredArgument};
use super::symmetric_product;
use crate::blas::packs::pack_length;
use crate::blas::prelude::*;
use crate::blas::teams::*;
use crate::gpu::{Description, Vendor};
use crate::jit::{Program, Variant};
use crate::program;

static PRODUCT: Program = program!(
    "matrix_vector",
    [
        "../operands.hip",
        "../packs.hip",
        "../teams.hip",
        "stored.hip",
        "product.hip",
        "matrix_vector.hip"
    ]
);
const PATCH_COLUMNS: i64 = 4;
/// Of the cache.
const LINE_BYTES: i64 = 128;
const SHORT_COLUMN_BYTES: i64 = 8 * LINE_BYTES;
/// The part of the cache that operands can keep while others stream through it.
const USABLE_CACHE: f32 = 0.45;
/// The hardware takes a share in such steps.
const CACHE_STEPS: f32 = 16.0;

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
    width_log2: u32,
    cached_share: f32,
    product: ProductArgument,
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
    pub(super) fn patch(self, data_type: DataType) -> (i64, i64) {
        self.op().shape(pack_length(data_type), PATCH_COLUMNS)
    }

    pub(super) fn op(self) -> Op {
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
        if symmetric_product::suits(self, members) {
            return symmetric_product::run(call, self, members);
        }
        let data_type = self.a.data_type();
        let Split { sums, width, strips, teams } = Split::of(self, call.description(), members);
        let kernel = self.reading.variant(call.description(), data_type);
        let (product, width_log2) = (self.argument(), width.ilog2());
        let cached_share = match self.reading.mirrored() {
            // This kernel reads it twice.
            Some(_) => 1.0,
            None => self.cached_share(call.description(), members),
        };
        teams.launch_adding_up(call, &kernel, width * sums * data_type.bytes(), |teams| Arguments {
            teams,
            strips,
            width_log2,
            cached_share,
            product,
        })
    }

    /// How much of the matrices the cache should keep. Trying to keep more than fits would drive
    /// out x and y, and leave nothing for a next product with the same matrices.
    pub fn cached_share(self, device: &Description, members: i64) -> f32 {
        let Shape { rows, columns, .. } = self.a.shape;
        let element_bytes = self.a.data_type().bytes();
        let column_bytes = rows.min(self.a.diagonals()) * element_bytes;
        if column_bytes < LINE_BYTES {
            // Columns share their lines, which must last until each has been read.
            return 1.0;
        }
        let in_all = |bytes: i64| bytes as f32 * members as f32;
        let vectors = in_all((rows + columns) * element_bytes);
        let room = USABLE_CACHE * device.last_level_cache as f32 - vectors;
        let columns = if self.reading.mirrored().is_some() { columns / 2 } else { columns };
        let share = (room / (in_all(column_bytes) * columns as f32)).clamp(0.0, 1.0);
        // Beside a kept part, streamed lines go too soon for the columns that share them.
        let shares_lines =
            column_bytes < SHORT_COLUMN_BYTES && !self.a.has_columns_aligned_to(LINE_BYTES);
        if shares_lines { share.floor() } else { (share * CACHE_STEPS).floor() / CACHE_STEPS }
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
