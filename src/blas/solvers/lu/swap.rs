//! The host's side of `swap.hip`.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::blas::prelude::*;
use crate::jit::{Program, Variant};
use crate::program;

static SWAP: Program =
    program!("swap_rows", ["../../operands.hip", "../../division.hip", "pivots.hip", "swap.hip"]);
const THREADS: i64 = 128;
const COLUMNS: i64 = 8;
/// Swaps that a team makes at once: for short runs, and for all others.
const SWAPS: [i64; 2] = [8, 32];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    first_block: i64,
    columns: i64,
    members: i64,
    a: MatrixArgument,
    pivots: ArrayArgument,
    first: i32,
    count: i32,
    backwards: i64,
}

/// The swaps that some rows' pivots name. Its transpose undoes it.
pub struct Permutation {
    pub pivots: Array,
    pub rows: Range<i64>,
}

impl Permutation {
    pub fn apply(&self, call: &Call, op: Op, a: Matrix, columns: i64, members: i64) -> Result<()> {
        let count = self.rows.end - self.rows.start;
        let swaps = if count <= SWAPS[0] { SWAPS[0] } else { SWAPS[1] };
        let threads = members * divide_up(columns, COLUMNS) * 2 * swaps;
        let kernel = variant(a.data_type(), swaps);
        call.launch(&kernel, divide_up(threads, THREADS), |first_block| Arguments {
            first_block,
            columns,
            members,
            a: a.argument(),
            pivots: self.pivots.argument(),
            first: self.rows.start as i32,
            count: count as i32,
            backwards: op.transposes().into(),
        })
    }
}

pub fn variant(data_type: DataType, swaps: i64) -> Variant {
    let kernel = SWAP.variant(THREADS as u32).alias("T", data_type.name());
    kernel.int("SWAPS", swaps).int("COLUMNS", COLUMNS)
}
