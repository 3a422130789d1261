//! Routines for y = alpha A x + beta y.

use super::product::{Product, Reading};
use super::stored::Stored;
use crate::blas::prelude::*;

export!(Sgemv<F32>, Dgemv<F64>, Cgemv<C32>, Zgemv<C64>);
pub fn gemv(
    call: &Call,
    trans: Op,
    m: Int,
    n: Int,
    alpha: Scalar,
    A: Matrix,
    x: Vector,
    beta: Scalar,
    y: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let (a, reading) = (Stored::general(A, m, n)?, Reading::Op(trans));
    let (alpha, beta) = per_member(call, alpha, beta);
    multiply(call, Product { reading, alpha, a, x, beta, y }, batch)
}

export!(Sgbmv<F32>, Dgbmv<F64>, Cgbmv<C32>, Zgbmv<C64>);
pub fn gbmv(
    call: &Call,
    trans: Op,
    m: Int,
    n: Int,
    kl: Int,
    ku: Int,
    alpha: Scalar,
    A: Matrix,
    x: Vector,
    beta: Scalar,
    y: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let (a, reading) = (Stored::band(A, m, n, kl, ku)?, Reading::Op(trans));
    multiply(call, Product { reading, alpha, a, x, beta, y }, batch)
}

export!(Ssymv<F32>, Dsymv<F64>, Csymv<C32>, Zsymv<C64>);
pub fn symv(
    call: &Call,
    uplo: Fill,
    n: Int,
    alpha: Scalar,
    A: Matrix,
    x: Vector,
    beta: Scalar,
    y: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let (a, reading) = (Stored::triangle(A, uplo, n)?, Reading::Symmetric(uplo));
    let (alpha, beta) = per_member(call, alpha, beta);
    multiply(call, Product { reading, alpha, a, x, beta, y }, batch)
}

export!(Chemv<C32>, Zhemv<C64>);
pub fn hemv(
    call: &Call,
    uplo: Fill,
    n: Int,
    alpha: Scalar,
    A: Matrix,
    x: Vector,
    beta: Scalar,
    y: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let (a, reading) = (Stored::triangle(A, uplo, n)?, Reading::Hermitian(uplo));
    let (alpha, beta) = per_member(call, alpha, beta);
    multiply(call, Product { reading, alpha, a, x, beta, y }, batch)
}

export!(Ssbmv<F32>, Dsbmv<F64>);
pub fn sbmv(
    call: &Call,
    uplo: Fill,
    n: Int,
    k: Int,
    alpha: Scalar,
    A: Matrix,
    x: Vector,
    beta: Scalar,
    y: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let (a, reading) = (Stored::band_triangle(A, uplo, n, k)?, Reading::Symmetric(uplo));
    let (alpha, beta) = per_member(call, alpha, beta);
    multiply(call, Product { reading, alpha, a, x, beta, y }, batch)
}

export!(Chbmv<C32>, Zhbmv<C64>);
pub fn hbmv(
    call: &Call,
    uplo: Fill,
    n: Int,
    k: Int,
    alpha: Scalar,
    A: Matrix,
    x: Vector,
    beta: Scalar,
    y: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let (a, reading) = (Stored::band_triangle(A, uplo, n, k)?, Reading::Hermitian(uplo));
    multiply(call, Product { reading, alpha, a, x, beta, y }, batch)
}

export!(Sspmv<F32>, Dspmv<F64>);
pub fn spmv(
    call: &Call,
    uplo: Fill,
    n: Int,
    alpha: Scalar,
    AP: Array,
    x: Vector,
    beta: Scalar,
    y: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let (a, reading) = (Stored::packed_triangle(AP, uplo, n)?, Reading::Symmetric(uplo));
    let (alpha, beta) = per_member(call, alpha, beta);
    multiply(call, Product { reading, alpha, a, x, beta, y }, batch)
}

export!(Chpmv<C32>, Zhpmv<C64>);
pub fn hpmv(
    call: &Call,
    uplo: Fill,
    n: Int,
    alpha: Scalar,
    AP: Array,
    x: Vector,
    beta: Scalar,
    y: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    let (a, reading) = (Stored::packed_triangle(AP, uplo, n)?, Reading::Hermitian(uplo));
    multiply(call, Product { reading, alpha, a, x, beta, y }, batch)
}

/// Upstream gives the handle's batch strides to some routines only.
fn per_member(call: &Call, alpha: Scalar, beta: Scalar) -> (Scalar, Scalar) {
    (alpha.per_member(call.settings.alpha_stride), beta.per_member(call.settings.beta_stride))
}

fn multiply(call: &Call, product: Product, batch: Batch) -> Result<()> {
    let Product { alpha, a, x, beta, y, .. } = product;
    check::sizes(&[batch.count])?;
    check::increments(&[x, y])?;
    if a.is_empty() || batch.count == 0 {
        return Ok(());
    }
    let (terms, inputs) = (a.shape.columns, [a.address(), x.address()]);
    let alpha = check::update(call, terms, alpha, &inputs, beta, y.address())?;
    alpha.map_or(Ok(()), |alpha| Product { alpha, ..product }.run(call, batch.count))
}
