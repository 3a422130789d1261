//! The host's side of `tiny.hip`.

use bytemuck::{Pod, Zeroable};

use super::Factorisation;
use crate::blas::prelude::*;
use crate::gpu::{Address, Description, Vendor};
use crate::jit::{Program, Variant};
use crate::program;

static TINY: Program = program!(
    "lu_tiny",
    ["../../operands.hip", "../../packs.hip", "../../division.hip", "pivots.hip", "tiny.hip"]
);
const THREADS: i64 = 128;
const LARGEST_ORDER: i64 = 32;
/// In matrices larger than this, several columns share their code.
const LARGEST_UNROLLED: i64 = 8;
const ROLLED_COLUMNS: i64 = 4;
/// One row this short is too little for a lane to have in flight.
const SHORT_ROW_BYTES: i64 = 16;
/// With fewer members for each multiprocessor, a kernel for one size is not worth compiling.
const BUSY_MEMBERS: i64 = 4;
/// But these sizes are few and quick to compile, and a panel takes longer to start than they do.
const LARGEST_IN_ANY_BATCH: i64 = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    first_block: i64,
    members: i64,
    a: MatrixArgument,
    pivots: ArrayArgument,
    info: Address,
    pivoting: i64,
}

pub fn suits(order: i64, members: i64, device: &Description) -> bool {
    let is_busy = members >= BUSY_MEMBERS * i64::from(device.multiprocessors);
    order <= if is_busy { LARGEST_ORDER } else { LARGEST_IN_ANY_BATCH }
}

fn lanes(order: i64) -> i64 {
    next_power_of_two(order)
}

fn members_per_team(data_type: DataType, order: i64) -> i64 {
    if order * data_type.bytes() <= SHORT_ROW_BYTES { 2 } else { 1 }
}

pub fn variant(device: &Description, data_type: DataType, order: i64) -> Variant {
    let run = if order <= LARGEST_UNROLLED { 1 } else { ROLLED_COLUMNS };
    // Left alone, NVIDIA's compiler takes more registers for a long row than pay.
    let is_long = device.vendor == Vendor::Nvidia && order > LARGEST_ORDER / 2;
    let resident_blocks = match data_type {
        DataType::F64 | DataType::C32 if is_long => 5,
        DataType::C64 if is_long => 3,
        _ => 1,
    };
    TINY.variant(THREADS as u32)
        .resident_blocks(resident_blocks)
        .alias("T", data_type.name())
        .int("ORDER", order)
        .int("LANES", lanes(order))
        .int("MEMBERS", members_per_team(data_type, order))
        .int("RUN", run)
}

pub(super) fn run(call: &Call, lu: Factorisation) -> Result<()> {
    let (data_type, order) = (lu.a.data_type(), lu.order);
    let blocks = divide_up(lu.members, THREADS / lanes(order) * members_per_team(data_type, order));
    call.launch(&variant(call.description(), data_type, order), blocks, |first_block| Arguments {
        first_block,
        members: lu.members,
        a: lu.a.argument(),
        pivots: lu.pivots.map_or(Zeroable::zeroed(), Array::argument),
        info: lu.info,
        pivoting: lu.pivots.is_some().into(),
    })
}
