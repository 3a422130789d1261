//! The host's side of `tiny_solve.hip`.

use bytemuck::{Pod, Zeroable};

use super::Factorisation;
use crate::blas::prelude::*;
use crate::blas::view::{View, ViewArgument};
use crate::gpu::Address;
use crate::jit::{Program, Variant};
use crate::program;

static TINY_SOLVE: Program = program!(
    "lu_tiny_solve",
    [
        "../../operands.hip",
        "../../packs.hip",
        "../../view.hip",
        "../../division.hip",
        "pivots.hip",
        "tiny_solve.hip"
    ]
);
const THREADS: i64 = 256;
const FEWEST_LANES: i64 = 2;
const LARGEST_ORDER: i64 = 32;
/// A team goes through its columns by itself, so with more of them trsm is faster.
const MOST_COLUMNS: i64 = 32;
/// How many columns are solved together, so that their shuffles overlap.
const MOST_VECTORS: i64 = 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    first_block: i64,
    members: i64,
    factors: ViewArgument,
    b: MatrixArgument,
    pivots: ArrayArgument,
    info: Address,
    order: i32,
    columns: i32,
    transposes: i32,
    conjugates: i32,
}

pub fn suits(order: i64, columns: i64) -> bool {
    order <= LARGEST_ORDER && columns <= MOST_COLUMNS
}

fn lanes(order: i64) -> i64 {
    next_power_of_two(order).max(FEWEST_LANES)
}

pub fn variant(data_type: DataType, order: i64, columns: i64) -> Variant {
    let kernel = TINY_SOLVE.variant(THREADS as u32).alias("T", data_type.name());
    kernel.int("LANES", lanes(order)).int("VECTORS", columns.min(MOST_VECTORS))
}

/// If `lu` has an `info`, this inverts, and reports singular members there.
pub(super) fn run(call: &Call, lu: Factorisation, op: Op, b: Matrix, columns: i64) -> Result<()> {
    let blocks = divide_up(lu.members * lanes(lu.order), THREADS);
    call.launch(&variant(b.data_type(), lu.order, columns), blocks, |first_block| Arguments {
        first_block,
        members: lu.members,
        factors: View::of(lu.a).transposed_if(op.transposes()).argument(),
        b: b.argument(),
        pivots: lu.pivots.map_or(Zeroable::zeroed(), Array::argument),
        info: lu.info,
        order: lu.order as i32,
        columns: columns as i32,
        transposes: op.transposes().into(),
        conjugates: op.conjugates().into(),
    })
}
