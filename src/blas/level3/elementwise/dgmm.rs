//! A matrix times a diagonal matrix.

use bytemuck::{Pod, Zeroable};

use super::tiles::{self, TileGrid};
use crate::blas::prelude::*;
use crate::jit::{Program, Variant};
use crate::program;

static DGMM: Program = program!("dgmm", ["../../operands.hip", "tiles.hip", "dgmm.hip"]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    first_block: i64,
    grid: TileGrid,
    a: MatrixArgument,
    x: VectorArgument,
    c: MatrixArgument,
    scales_rows: i64,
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

    let (grid, scales_rows) = (TileGrid::tall(m, n, batch.count), side == Side::Left);
    call.launch(&variant(A.data_type()), grid.blocks(), |first_block| Arguments {
        first_block,
        grid,
        a: A.argument(),
        x: x.argument(if scales_rows { m } else { n }),
        c: C.argument(),
        scales_rows: scales_rows.into(),
    })
}

pub fn variant(data_type: DataType) -> Variant {
    tiles::variant(&DGMM, data_type)
}
