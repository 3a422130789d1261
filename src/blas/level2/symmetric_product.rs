//! The product with a large symmetric or Hermitian matrix, which uses each element twice as it
//! passes. Smaller ones and bands leave that to the cache.

use bytemuck::{Pod, Zeroable};

use super::in_groups;
use super::product::{Product, ProductArgument};
use crate::blas::packs::{PACK_BYTES, pack_length};
use crate::blas::prelude::*;
use crate::blas::teams::*;
use crate::gpu::{Address, Description, Vendor};
use crate::jit::{Program, Variant};
use crate::program;

static SYMMETRIC_PRODUCT: Program = program!(
    "symmetric_product",
    [
        "../operands.hip",
        "../packs.hip",
        "../teams.hip",
        "stored.hip",
        "product.hip",
        "symmetric_product.hip"
    ]
);
const RESIDENT_BLOCKS: u32 = 4;
const PATCH_COLUMNS: i64 = 4;
/// The most threads that lie side by side down a column.
const MOST_LANES: i64 = 32;
/// With smaller matrices, or fewer elements in all, reading twice takes less time than handing sums
/// over between blocks.
const SMALLEST_ORDER: i64 = 512;
const FEWEST_ELEMENTS: i64 = 1200 * 1200;
/// A tile's side is a power of two. Each tile along the matrix's side costs a vector of scratch, so
/// tiles grow with the matrix.
const SHORTEST_SIDE: i64 = 64;
const LONGEST_SIDE: i64 = 1024;
const PREFERRED_TILES: i64 = 64;
/// A tile of floats has fewer bytes to spread its hand-over on.
const PREFERRED_FLOAT_TILES: i64 = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    first_block: i64,
    side: i64,
    tiles: i64,
    cached_share: f64,
    partial_sums: Address,
    arrivals: Address,
    product: ProductArgument,
}

pub fn suits(product: Product, members: i64) -> bool {
    let order = product.a.shape.rows;
    product.reading.mirrored().is_some()
        && order >= SMALLEST_ORDER
        && members.saturating_mul(order).saturating_mul(order) >= FEWEST_ELEMENTS
        && product.a.diagonals() == order
}

pub fn run(call: &Call, product: Product, members: i64) -> Result<()> {
    let (data_type, order) = (product.a.data_type(), product.a.shape.rows);
    let kernel = variant(call.description(), data_type);
    let preferred =
        if data_type == DataType::F32 { PREFERRED_FLOAT_TILES } else { PREFERRED_TILES };
    let side = next_power_of_two(divide_up(order, preferred)).clamp(SHORTEST_SIDE, LONGEST_SIDE);
    let tiles = divide_up(order, side);
    let member_bytes = (tiles + 1) * tiles * side * data_type.bytes();
    let cached_share = product.cached_share(call.description(), members).into();
    in_groups(members, member_bytes, |first, count| {
        let partial_sums = call.scratch(count * member_bytes)?;
        let arrivals = call.counters(count * tiles)?;
        let product = product.skip_members(first).argument();
        call.launch(&kernel, count * tiles * (tiles + 1) / 2, |first_block| Arguments {
            first_block,
            side,
            tiles,
            cached_share,
            partial_sums: partial_sums.address(),
            arrivals: arrivals.address(),
            product,
        })
    })
}

pub fn variant(device: &Description, data_type: DataType) -> Variant {
    // Elsewhere so tight a limit on registers would make it spill.
    let resident_blocks = if device.vendor == Vendor::Nvidia { RESIDENT_BLOCKS } else { 2 };
    SYMMETRIC_PRODUCT
        .variant(THREADS as u32)
        .shared_bytes(shared_bytes_for(PACK_BYTES) + (LONGEST_SIDE * data_type.bytes()) as u32)
        .resident_blocks(resident_blocks)
        .alias("T", data_type.name())
        .int("LANES", (SHORTEST_SIDE / pack_length(data_type)).min(MOST_LANES))
        .int("PATCH_COLUMNS", PATCH_COLUMNS)
}
