//! A matrix times a diagonal matrix.

use bytemuck::{Pod, Zeroable};

use crate::blas::prelude::*;
use crate::jit::{Program, Variant};
use crate::program;

static DGMM: Program = program!("dgmm", ["../operands.hip", "dgmm.hip"]);
const THREADS: i64 = 256;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    first_block: i64,
    rows: i64,
    columns: i64,
    members: i64,
    a: MatrixArgument,
    x: VectorArgument,
    c: MatrixArgument,
}

export!(Sdgmm<F32>, Ddgmm<F64>, Cdgmm<C32>, Zdgmm<C64>);
pub fn dgmm(
    call: &Call,
    side: Side,
    m: Int,
    n: Int,
    A: Matrix,
    x: Vector,
    C: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    check::sizes(&[m, n, batch.count])?;
    check::leading_dimension(A, m)?;
    check::leading_dimension(C, m)?;
    if m == 0 || n == 0 || batch.count == 0 {
        return Ok(());
    }
    check::present(&[A.address(), x.address(), C.address()])?;

    let kernel = variant(A.data_type(), side);
    call.launch(&kernel, (m * n * batch.count + THREADS - 1) / THREADS, |first_block| Arguments {
        first_block,
        rows: m,
        columns: n,
        members: batch.count,
        a: A.argument(),
        x: x.argument(if side == Side::Left { m } else { n }),
        c: C.argument(),
    })
}

pub fn variant(data_type: DataType, side: Side) -> Variant {
    DGMM.variant(THREADS as u32)
        .alias("T", data_type.name())
        .flag("SCALES_ROWS", side == Side::Left)
}
