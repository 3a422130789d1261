//! The product with a large symmetric or Hermitian matrix, which uses each element twice as it
//! passes. Smaller ones and bands leave that to the cache.

use bytemuck::{Pod, Zeroable};

use super::in_groups;
use super::product::{Product, ProductArgument};
use crate::blas::prelude::*;
use crate::blas::teams::{PACK_BYTES, THREADS};
use crate::gpu::{Address, Description, Vendor};
use crate::jit::{Program, Variant};
use crate::program;

static SYMMETRIC_PRODUCT: Program = program!(
    "symmetric_product",
    ["../operands.hip", "../teams.hip", "stored.hip", "product.hip", "symmetric_product.hip"]
);
/// AMD's compiler needs more registers for the same kernel, as do complex numbers.
const RESIDENT_BLOCKS: i64 = 3;
const ROOMY_RESIDENT_BLOCKS: i64 = 2;
const PATCH_COLUMNS: i64 = 4;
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
    arrivals: Address,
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
    let kernel = variant(call.description(), data_type);
    let side = LONGEST_SIDE.min(divide_up(order, PREFERRED_TILES * SHORTEST_SIDE) * SHORTEST_SIDE);
    let tiles = divide_up(order, side);
    let member_bytes = tiles * (tiles + 1) * side * data_type.bytes();
    in_groups(members, member_bytes, |first, count| {
        let partial_sums = call.scratch(count * member_bytes)?;
        let arrivals = call.counters(count * tiles)?;
        call.launch(&kernel, count * tiles * tiles, |first_block| Arguments {
            first_block,
            side,
            tiles,
            partial_sums: partial_sums.address(),
            arrivals: arrivals.address(),
            product: product.skip_members(first).argument(),
        })
    })
}

pub fn variant(device: &Description, data_type: DataType) -> Variant {
    let needs_room = device.vendor == Vendor::Amd || data_type.is_complex();
    let resident_blocks = if needs_room { ROOMY_RESIDENT_BLOCKS } else { RESIDENT_BLOCKS };
    SYMMETRIC_PRODUCT
        .variant(THREADS as u32)
        .shared_bytes((THREADS * PACK_BYTES + LONGEST_SIDE * data_type.bytes()) as u32)
        .resident_blocks(resident_blocks as u32)
        .alias("T", data_type.name())
        .int("PATCH_COLUMNS", PATCH_COLUMNS)
        .flag("MIRRORED", true)
}
