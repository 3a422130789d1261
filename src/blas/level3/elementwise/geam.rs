//! Sums of two matrices, and matrices of zeros and ones.

use bytemuck::{Pod, Zeroable};

use super::tiles::{self, ELEMENTS_PER_BLOCK, TileGrid};
use crate::blas::prelude::*;
use crate::jit::{Program, Variant};
use crate::program;

static GEAM: Program = program!("geam", ["../../operands.hip", "tiles.hip", "geam.hip"]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Term {
    factor: ScalarArgument,
    matrix: MatrixArgument,
    op: i64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    first_block: i64,
    grid: TileGrid,
    terms: [Term; 2],
    diagonal: f64,
    c: MatrixArgument,
}

export!(Sgeam<F32>, Dgeam<F64>, Cgeam<C32>, Zgeam<C64>);
pub fn geam(
    call: &Call,
    transA: Op,
    transB: Op,
    m: Int,
    n: Int,
    alpha: Scalar,
    A: Matrix,
    beta: Scalar,
    B: Matrix,
    C: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    check::sizes(&[m, n, batch.count])?;
    check::leading_dimension(C, m)?;
    check::leading_dimension(A, transA.shape(m, n).0)?;
    check::leading_dimension(B, transB.shape(m, n).0)?;
    if m == 0 || n == 0 || batch.count == 0 {
        return Ok(());
    }
    check::present(&[C.address()])?;
    for (input, op) in [(A, transA), (B, transB)] {
        let is_alike = op == Op::None && input.leading_dimension == C.leading_dimension;
        check::that(is_alike || input.address() != C.address(), "C is an input in another layout")?;
    }
    let term = |scalar, matrix: Matrix, op| -> Result<Term> {
        let factor = check::factor(call, scalar, &[matrix])?.argument();
        Ok(Term { factor, matrix: matrix.argument(), op: op as i64 })
    };
    let terms = [term(alpha, A, transA)?, term(beta, B, transB)?];

    let (kernel, grid) = match transA.transposes() || transB.transposes() {
        true => (transposing_variant(C.data_type()), TileGrid::square(m, n, batch.count)),
        false => (variant(C.data_type()), TileGrid::tall(m, n, batch.count)),
    };
    let arguments =
        |first_block| Arguments { first_block, grid, terms, diagonal: 0.0, c: C.argument() };
    call.launch(&kernel, grid.blocks(), arguments)
}

/// Sets a matrix that is not empty to zeros, with `diagonal` on its diagonal.
pub fn set(
    call: &Call,
    matrix: Matrix,
    (m, n): (i64, i64),
    diagonal: f64,
    members: i64,
) -> Result<()> {
    let (grid, terms, c) = (TileGrid::tall(m, n, members), Zeroable::zeroed(), matrix.argument());
    let arguments = |first_block| Arguments { first_block, grid, terms, diagonal, c };
    call.launch(&variant(matrix.data_type()), grid.blocks(), arguments)
}

pub fn variant(data_type: DataType) -> Variant {
    tiles::variant(&GEAM, data_type).flag("TRANSPOSES", false)
}

pub fn transposing_variant(data_type: DataType) -> Variant {
    let with_gaps = ELEMENTS_PER_BLOCK + ELEMENTS_PER_BLOCK / 32;
    let kernel = tiles::variant(&GEAM, data_type).flag("TRANSPOSES", true);
    kernel.shared_bytes(with_gaps * data_type.bytes() as u32)
}
