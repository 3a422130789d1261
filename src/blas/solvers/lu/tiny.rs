//! The host's side of `tiny.hip`.

use bytemuck::{Pod, Zeroable};

use super::Factorisation;
use crate::blas::prelude::*;
use crate::gpu::{Address, Description};
use crate::jit::{Program, Variant};
use crate::program;

static TINY: Program =
    program!("lu_tiny", ["../../operands.hip", "../../division.hip", "pivots.hip", "tiny.hip"]);
const THREADS: i64 = 128;
const LARGEST_ORDER: i64 = 32;
/// In matrices larger than this, several columns share their code.
const LARGEST_UNROLLED: i64 = 8;
const ROLLED_COLUMNS: i64 = 4;
/// With fewer members for each multiprocessor, a kernel for one size is not worth compiling.
const BUSY_MEMBERS: i64 = 4;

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
    order <= LARGEST_ORDER && members >= BUSY_MEMBERS * i64::from(device.multiprocessors)
}

fn lanes(order: i64) -> i64 {
    next_power_of_two(order)
}

pub fn variant(data_type: DataType, order: i64) -> Variant {
    let kernel = TINY.variant(THREADS as u32).alias("T", data_type.name());
    let run = if order <= LARGEST_UNROLLED { 1 } else { ROLLED_COLUMNS };
    kernel.int("ORDER", order).int("LANES", lanes(order)).int("RUN", run)
}

pub(super) fn run(call: &Call, lu: Factorisation) -> Result<()> {
    let blocks = divide_up(lu.members * lanes(lu.order), THREADS);
    call.launch(&variant(lu.a.data_type(), lu.order), blocks, |first_block| Arguments {
        first_block,
        members: lu.members,
        a: lu.a.argument(),
        pivots: lu.pivots.map_or(Zeroable::zeroed(), Array::argument),
        info: lu.info,
        pivoting: lu.pivots.is_some().into(),
    })
}
