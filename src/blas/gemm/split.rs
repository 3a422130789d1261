//! Splitting k, for products with too few tiles to fill the device. Each split leaves its sums in
//! scratch, and a second kernel adds them in a fixed order.

use bytemuck::{Pod, Zeroable};

use super::arguments::Destination;
use super::arithmetic::Types;
use super::choice::{Choice, Method};
use super::{Options, Product, Shape};
use crate::blas::packs::PACK_BYTES;
use crate::blas::prelude::*;
use crate::jit::{Program, Variant};
use crate::program;

static COMBINE: Program = program!(
    "gemm_combine",
    ["../operands.hip", "kernels/memory.hip", "kernels/writer.hip", "kernels/combine.hip"]
);
const THREADS: i64 = 256;
/// A thread of the second kernel adds about this many partial sums, all in flight together.
const SUMS_PER_THREAD: i64 = 8;
const MOST_TEAMS: i64 = 32;
pub const MOST_SCRATCH_BYTES: i64 = 32 << 20;

/// `count` ranges of k, all but the last `depth` long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Split {
    pub count: i64,
    pub depth: i64,
}

impl Split {
    pub fn whole(k: i64) -> Self {
        Self { count: 1, depth: k }
    }

    /// At most `wanted` ranges, in whole tiles.
    pub fn evenly(k: i64, tile_k: i64, wanted: i64) -> Self {
        let depth = divide_up(divide_up(k, tile_k), wanted) * tile_k;
        if depth >= k { Self::whole(k) } else { Self { count: divide_up(k, depth), depth } }
    }
}

/// The scratch that one split's sums take.
pub fn partial_bytes(shape: &Shape) -> i64 {
    let column_bytes = partial_rows(shape) * shape.types.total().bytes();
    column_bytes.saturating_mul(shape.n).saturating_mul(shape.members)
}

/// The splits whose sums the scratch can hold.
pub fn most_that_fit(shape: &Shape) -> i64 {
    MOST_SCRATCH_BYTES / partial_bytes(shape)
}

/// The sums in a pack.
fn width(types: Types) -> i64 {
    PACK_BYTES / types.total().bytes()
}

fn partial_rows(shape: &Shape) -> i64 {
    divide_up(shape.m, width(shape.types)) * width(shape.types)
}

pub fn kernel(types: Types) -> Variant {
    let variant = COMBINE.variant(THREADS as u32).shared_bytes((THREADS * PACK_BYTES) as u32);
    types.declare(variant).int("WIDTH", width(types))
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    partials: MatrixArgument,
    to: Destination,
    first_block: i64,
    splits: u32,
    members: u32,
    teams: u32,
    packs_down: u32,
    admits_next_kernel: u64,
}

/// Computes `product` through `multiply`, which must split k as the choice says.
pub fn run(
    call: &Call,
    product: Product,
    Choice { method, split, .. }: Choice,
    multiply: impl FnOnce(&Product) -> Result<()>,
) -> Result<()> {
    if split.count == 1 {
        return multiply(&product);
    }
    let shape = product.shape();
    let (types, rows) = (shape.types, partial_rows(&shape));
    let scratch = call.scratch(partial_bytes(&shape) * split.count)?;
    let data = Array::strided(types.total(), scratch.address(), rows * product.n * split.count);
    let partials = Matrix { data, leading_dimension: rows };

    // Alpha goes to the first kernel, which must not read A and B if it is zero.
    let options = Options { d: None, ..product.options };
    let beta = Scalar::constant(types.factor, 0.0);
    multiply(&Product { beta, c: partials, options, ..product })?;

    let teams = 1 << divide_up(split.count, SUMS_PER_THREAD).min(MOST_TEAMS).ilog2();
    let packs_down = rows / width(types);
    let blocks = divide_up(packs_down * product.n * product.members, THREADS / teams);
    call.launch(&kernel(types), blocks, |first_block| Arguments {
        partials: partials.argument(),
        to: Destination::of(&Product { alpha: Scalar::constant(types.factor, 1.0), ..product }),
        first_block,
        splits: split.count as u32,
        members: product.members as u32,
        teams: teams as u32,
        packs_down: packs_down as u32,
        // The next product is often like this one. Small blocks that were placed early would crowd
        // onto the multiprocessors that are free first.
        admits_next_kernel: matches!(method, Method::Hopper(_)).into(),
    })
}
