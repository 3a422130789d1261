//! Routines that multiply a vector by a triangular matrix, or by its inverse, in place.

use super::in_groups;
use super::product::{Product, Reading};
use super::stored::Stored;
use super::substitution::Triangular;
use crate::blas::level1::map::Map;
use crate::blas::prelude::*;

export!(Strmv<F32>, Dtrmv<F64>, Ctrmv<C32>, Ztrmv<C64>);
pub fn trmv(
    call: &Call,
    uplo: Fill,
    transA: Op,
    diag: Diag,
    n: Int,
    A: Matrix,
    x: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let a = Stored::triangle(A, uplo, n)?;
    multiply(call, Triangular { a, fill: uplo, op: transA, diag }, x, batch)
}

export!(Stbmv<F32>, Dtbmv<F64>, Ctbmv<C32>, Ztbmv<C64>);
pub fn tbmv(
    call: &Call,
    uplo: Fill,
    transA: Op,
    diag: Diag,
    n: Int,
    k: Int,
    A: Matrix,
    x: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let a = Stored::band_triangle(A, uplo, n, k)?;
    multiply(call, Triangular { a, fill: uplo, op: transA, diag }, x, batch)
}

export!(Stpmv<F32>, Dtpmv<F64>, Ctpmv<C32>, Ztpmv<C64>);
pub fn tpmv(
    call: &Call,
    uplo: Fill,
    transA: Op,
    diag: Diag,
    n: Int,
    AP: Array,
    x: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let a = Stored::packed_triangle(AP, uplo, n)?;
    multiply(call, Triangular { a, fill: uplo, op: transA, diag }, x, batch)
}

export!(Strsv<F32>, Dtrsv<F64>, Ctrsv<C32>, Ztrsv<C64>);
pub fn trsv(
    call: &Call,
    uplo: Fill,
    transA: Op,
    diag: Diag,
    n: Int,
    A: Matrix,
    x: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let a = Stored::triangle(A, uplo, n)?;
    solve(call, Triangular { a, fill: uplo, op: transA, diag }, x, batch)
}

export!(Stbsv<F32>, Dtbsv<F64>, Ctbsv<C32>, Ztbsv<C64>);
pub fn tbsv(
    call: &Call,
    uplo: Fill,
    transA: Op,
    diag: Diag,
    n: Int,
    k: Int,
    A: Matrix,
    x: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let a = Stored::band_triangle(A, uplo, n, k)?;
    solve(call, Triangular { a, fill: uplo, op: transA, diag }, x, batch)
}

export!(Stpsv<F32>, Dtpsv<F64>, Ctpsv<C32>, Ztpsv<C64>);
pub fn tpsv(
    call: &Call,
    uplo: Fill,
    transA: Op,
    diag: Diag,
    n: Int,
    AP: Array,
    x: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let a = Stored::packed_triangle(AP, uplo, n)?;
    solve(call, Triangular { a, fill: uplo, op: transA, diag }, x, batch)
}

fn solve(call: &Call, matrix: Triangular, x: Vector, batch: Batch) -> Result<()> {
    if has_work(matrix.a, x, batch)? { matrix.solve(call, x, batch.count) } else { Ok(()) }
}

/// The product reads a copy of x. A unit diagonal is x itself, kept by a beta of one.
fn multiply(call: &Call, matrix: Triangular, x: Vector, batch: Batch) -> Result<()> {
    let Triangular { a, fill, op, diag } = matrix;
    if !has_work(a, x, batch)? {
        return Ok(());
    }
    let (data_type, order) = (a.data_type(), a.shape.rows);
    let (a, beta) = if diag == Diag::Unit { (a.strictly(fill), 1.0) } else { (a, 0.0) };
    let [alpha, beta] = [1.0, beta].map(|value| Scalar::constant(data_type, value));
    let multiply_group = |call: &Call, first, count| {
        let scratch = call.scratch(count * order * data_type.bytes())?;
        let old =
            Vector { data: Array::strided(data_type, scratch.address(), order), increment: 1 };
        let (a, y) = (a.skip_members(first), x.skip_members(first));
        Map::Copy.run(call, order, y, old, count)?;
        Product { reading: Reading::Op(op), alpha, a, x: old, beta, y }.run(call, count)
    };
    call.compiling_together(|call| {
        let member_bytes = order * data_type.bytes();
        in_groups(batch.count, member_bytes, |first, count| multiply_group(call, first, count))
    })
}

fn has_work(a: Stored, x: Vector, batch: Batch) -> Result<bool> {
    check::sizes(&[batch.count])?;
    check::increments(&[x])?;
    if a.is_empty() || batch.count == 0 {
        return Ok(false);
    }
    check::present(&[a.address(), x.address()]).map(|()| true)
}
