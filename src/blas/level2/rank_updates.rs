//! Routines that add one or two outer products to a matrix.

use super::rank_update::{RankUpdate, Terms};
use super::stored::Stored;
use crate::blas::prelude::*;

export!(Sger<F32>, Dger<F64>, Cgeru<C32>, Zgeru<C64>);
pub fn ger(
    call: &Call,
    m: Int,
    n: Int,
    alpha: Scalar,
    x: Vector,
    y: Vector,
    A: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    let (a, terms) = (Stored::general(A, m, n)?, Terms::Transposed);
    let alpha = alpha.per_member(call.settings.alpha_stride);
    update(call, RankUpdate { terms, alpha, x, y, a }, batch)
}

export!(Cgerc<C32>, Zgerc<C64>);
pub fn gerc(
    call: &Call,
    m: Int,
    n: Int,
    alpha: Scalar,
    x: Vector,
    y: Vector,
    A: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    let (a, terms) = (Stored::general(A, m, n)?, Terms::Conjugated);
    let alpha = alpha.per_member(call.settings.alpha_stride);
    update(call, RankUpdate { terms, alpha, x, y, a }, batch)
}

export!(Ssyr<F32>, Dsyr<F64>, Csyr<C32>, Zsyr<C64>);
pub fn syr(
    call: &Call,
    uplo: Fill,
    n: Int,
    alpha: Scalar,
    x: Vector,
    A: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    let (a, terms) = (Stored::triangle(A, uplo, n)?, Terms::Transposed);
    let alpha = alpha.per_member(call.settings.alpha_stride);
    update(call, RankUpdate { terms, alpha, x, y: x, a }, batch)
}

export!(Sspr<F32>, Dspr<F64>, Cspr<C32>, Zspr<C64>);
pub fn spr(
    call: &Call,
    uplo: Fill,
    n: Int,
    alpha: Scalar,
    x: Vector,
    AP: Mut<Array>,
    batch: Batch,
) -> Result<()> {
    let (a, terms) = (Stored::packed_triangle(AP, uplo, n)?, Terms::Transposed);
    update(call, RankUpdate { terms, alpha, x, y: x, a }, batch)
}

export!(Cher<C32>, Zher<C64>);
pub fn her(
    call: &Call,
    uplo: Fill,
    n: Int,
    alpha: Real<Scalar>,
    x: Vector,
    A: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    let (a, terms) = (Stored::triangle(A, uplo, n)?, Terms::Hermitian);
    update(call, RankUpdate { terms, alpha, x, y: x, a }, batch)
}

export!(Chpr<C32>, Zhpr<C64>);
pub fn hpr(
    call: &Call,
    uplo: Fill,
    n: Int,
    alpha: Real<Scalar>,
    x: Vector,
    AP: Mut<Array>,
    batch: Batch,
) -> Result<()> {
    let (a, terms) = (Stored::packed_triangle(AP, uplo, n)?, Terms::Hermitian);
    update(call, RankUpdate { terms, alpha, x, y: x, a }, batch)
}

export!(Ssyr2<F32>, Dsyr2<F64>, Csyr2<C32>, Zsyr2<C64>);
pub fn syr2(
    call: &Call,
    uplo: Fill,
    n: Int,
    alpha: Scalar,
    x: Vector,
    y: Vector,
    A: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    let (a, terms) = (Stored::triangle(A, uplo, n)?, Terms::SymmetricPair);
    update(call, RankUpdate { terms, alpha, x, y, a }, batch)
}

export!(Sspr2<F32>, Dspr2<F64>);
pub fn spr2(
    call: &Call,
    uplo: Fill,
    n: Int,
    alpha: Scalar,
    x: Vector,
    y: Vector,
    AP: Mut<Array>,
    batch: Batch,
) -> Result<()> {
    let (a, terms) = (Stored::packed_triangle(AP, uplo, n)?, Terms::SymmetricPair);
    update(call, RankUpdate { terms, alpha, x, y, a }, batch)
}

export!(Cher2<C32>, Zher2<C64>);
pub fn her2(
    call: &Call,
    uplo: Fill,
    n: Int,
    alpha: Scalar,
    x: Vector,
    y: Vector,
    A: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    let (a, terms) = (Stored::triangle(A, uplo, n)?, Terms::HermitianPair);
    update(call, RankUpdate { terms, alpha, x, y, a }, batch)
}

export!(Chpr2<C32>, Zhpr2<C64>);
pub fn hpr2(
    call: &Call,
    uplo: Fill,
    n: Int,
    alpha: Scalar,
    x: Vector,
    y: Vector,
    AP: Mut<Array>,
    batch: Batch,
) -> Result<()> {
    let (a, terms) = (Stored::packed_triangle(AP, uplo, n)?, Terms::HermitianPair);
    update(call, RankUpdate { terms, alpha, x, y, a }, batch)
}

fn update(call: &Call, update: RankUpdate, batch: Batch) -> Result<()> {
    let RankUpdate { alpha, x, y, a, .. } = update;
    check::sizes(&[batch.count])?;
    check::increments(&[x, y])?;
    if a.is_empty() || batch.count == 0 {
        return Ok(());
    }
    if check::factor(call, alpha, &[x.address(), y.address(), a.address()])?.is(0.0) {
        return Ok(());
    }
    update.run(call, batch.count)
}
