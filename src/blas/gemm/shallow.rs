//! The host's side of `kernels/shallow.hip`, for products with a very short k.

use bytemuck::{Pod, Zeroable};

use super::arguments::{Destination, Reciprocal, sign};
use super::arithmetic::Precision;
use super::{Operand, Product, Shape};
use crate::blas::prelude::*;
use crate::gpu::Description;
use crate::jit::{Program, Variant};
use crate::program;

static SHALLOW: Program = program!(
    "gemm_shallow",
    [
        "../operands.hip",
        "kernels/memory.hip",
        "kernels/writer.hip",
        "kernels/schedule.hip",
        "kernels/shallow.hip",
    ]
);
const THREADS: i64 = 256;
const RESIDENT_BLOCKS: u32 = 4;
/// Of a row of A. With more, matrix units are faster.
const DEPTH_BYTES: i64 = 32;

pub fn suits(shape: &Shape) -> bool {
    use DataType::*;
    let element = shape.types.output;
    matches!(element, F32 | F64 | C32 | C64)
        && shape.types.stored == [element; 2]
        && shape.types.factor == element
        && !matches!(shape.types.precision, Precision::Rounded(_))
        && shape.is_plain()
        && (1..=DEPTH_BYTES / element.bytes()).contains(&shape.k)
}

pub fn kernel(shape: &Shape) -> Variant {
    let variant = SHALLOW.variant(THREADS as u32).shared_bytes((THREADS * DEPTH_BYTES) as u32);
    let depth = DEPTH_BYTES / shape.types.output.bytes();
    shape.types.declare(variant).resident_blocks(RESIDENT_BLOCKS).int("DEPTH", depth)
}

/// A block's results, and the teams that take its columns in turn.
#[derive(Clone, Copy)]
pub struct Patch {
    pub rows: i64,
    pub columns: i64,
    pub teams: i64,
}

impl Patch {
    pub fn of(shape: &Shape, device: &Description) -> Self {
        /// A thread gets as many columns as leave the device this many blocks on each
        /// multiprocessor, within these bounds.
        const BLOCKS_EACH: i64 = 8;
        const FEWEST_EACH: i64 = 4;
        const MOST_EACH: i64 = 48;
        let wave = i64::from(device.wave_size);
        let rows = if shape.m > THREADS {
            divide_up(even_piece(shape.m, THREADS), wave) * wave
        } else {
            shape.m
        };
        let results = (shape.m * shape.n).saturating_mul(shape.members);
        let each = results / (i64::from(device.multiprocessors) * BLOCKS_EACH * THREADS);
        let teams = THREADS / rows;
        let most = (teams * each.clamp(FEWEST_EACH, MOST_EACH)).min(THREADS);
        Self { rows, columns: even_piece(shape.n, most), teams }
    }

    /// The blocks of a member, down and across.
    pub fn grid(self, shape: &Shape) -> [i64; 2] {
        [divide_up(shape.m, self.rows), divide_up(shape.n, self.columns)]
    }
}

pub(super) fn run(call: &Call, product: &Product) -> Result<()> {
    let shape = product.shape();
    let patch = Patch::of(&shape, call.description());
    let [down, across] = patch.grid(&shape);
    call.launch(&kernel(&shape), down * across * shape.members, |first_block| Arguments {
        a: Lines::of(product.a, shape.k_major[0]),
        b: Lines::of(product.b, shape.k_major[1]),
        to: Destination::of(product),
        first_block,
        per_down: Reciprocal::of(down),
        per_member: Reciprocal::of(down * across),
        down: down as u32,
        across: across as u32,
        rows: patch.rows as u32,
        columns: patch.columns as u32,
        teams: patch.teams as u32,
        k: shape.k as u32,
    })
}

/// These mirror their namesakes in `kernels/shallow.hip`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Lines {
    data: ArrayArgument,
    row_step: i64,
    k_step: i64,
    sign: u64,
}

impl Lines {
    fn of(Operand { matrix, op, .. }: Operand, is_k_major: bool) -> Self {
        let leading = matrix.leading_dimension;
        let (row_step, k_step) = if is_k_major { (leading, 1) } else { (1, leading) };
        Self { data: matrix.data.argument(), row_step, k_step, sign: sign(op.conjugates()) }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    a: Lines,
    b: Lines,
    to: Destination,
    first_block: i64,
    per_down: Reciprocal,
    per_member: Reciprocal,
    down: u32,
    across: u32,
    rows: u32,
    columns: u32,
    teams: u32,
    k: u32,
}
