//! The product with a large symmetric or Hermitian matrix, which uses each element twice as it
//! passes. Smaller ones and bands leave that to the cache.

use bytemuck::{Pod, Zeroable};

use super::in_groups;
use super::product::{Product, ProductArgument};
use crate::blas::prelude::*;
use crate::blas::teams::*;
use crate::gpu::{Address, Description, Vendor};
use crate::jit::{Program, Variant};
use crate::program;

static SYMMETRIC_PRODUCT: Program = program!(
    "symmetric_product",
    ["../operands.hip", "../teams.hip", "stored.hip", "product.hip", "symmetric_product.hip"]
);
static SYMMETRIC_SUM: Program = program!(
    "symmetric_sum",
    ["../operands.hip", "../teams.hip", "stored.hip", "product.hip", "symmetric_sum.hip"]
);
const RESIDENT_BLOCKS: u32 = 2;
/// How many packs of y a block of the second kernel sums.
const SUM_WIDTH: i64 = 16;
const SMALLEST_ORDER: i64 = 512;
/// A tile's side is a multiple of the shortest. Each tile along the matrix's side costs a vector of
/// scratch, so tiles grow with the matrix.
const SHORTEST_SIDE: i64 = 128;
const LONGEST_SIDE: i64 = 1024;
const PREFERRED_TILES: i64 = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    first_block: i64,
    side: i64,
    tiles: i64,
    partial_sums: Address,
    product: ProductArgument,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SumArguments {
    teams: Teams,
    slots: i64,
    slot_length: i64,
    partial_sums: Address,
    product: ProductArgument,
}

pub fn suits(product: Product) -> bool {
    let order = product.a.shape.rows;
    product.reading.mirrored().is_some()
        && order >= SMALLEST_ORDER
        && product.a.diagonals() == order
}

pub fn run(call: &Call, product: Product, members: i64) -> Result<()> {
    let (data_type, order) = (product.a.data_type(), product.a.shape.rows);
    let (kernel, sum_kernel) = (variant(call.description(), data_type), sum_variant(data_type));
    let side = LONGEST_SIDE.min(divide_up(order, PREFERRED_TILES * SHORTEST_SIDE) * SHORTEST_SIDE);
    let tiles = divide_up(order, side);
    let (slots, slot_length) = (tiles + 1, tiles * side);
    let strips = slot_length / (SUM_WIDTH * pack_length(data_type));
    let member_bytes = slots * slot_length * data_type.bytes();
    in_groups(members, member_bytes, |first, count| {
        let scratch = call.scratch(count * member_bytes)?;
        let (partial_sums, product) = (scratch.address(), product.skip_members(first).argument());
        call.launch(&kernel, count * tiles * tiles, |first_block| Arguments {
            first_block,
            side,
            tiles,
            partial_sums,
            product,
        })?;
        Teams::new(count * strips, THREADS).launch(call, &sum_kernel, |teams| SumArguments {
            teams,
            slots,
            slot_length,
            partial_sums,
            product,
        })
    })
}

pub fn variant(device: &Description, data_type: DataType) -> Variant {
    // Wider patches take fewer shuffles, but spill with AMD's compiler or complex numbers.
    let is_wide = device.vendor == Vendor::Nvidia && !data_type.is_complex();
    SYMMETRIC_PRODUCT
        .variant(THREADS as u32)
        .shared_bytes(shared_bytes_for(PACK_BYTES) + (LONGEST_SIDE * data_type.bytes()) as u32)
        .resident_blocks(RESIDENT_BLOCKS)
        .alias("T", data_type.name())
        .int("PATCH_COLUMNS", if is_wide { 8 } else { 4 })
        .flag("MIRRORED", true)
}

pub fn sum_variant(data_type: DataType) -> Variant {
    SYMMETRIC_SUM
        .variant(THREADS as u32)
        .shared_bytes(shared_bytes_for(PACK_BYTES))
        .alias("T", data_type.name())
        .int("WIDTH", SUM_WIDTH)
        .flag("MIRRORED", true)
}
