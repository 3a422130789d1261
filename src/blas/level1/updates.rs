//! Routines that change vectors element by element.

use super::givens::{IDENTITY_FLAG, OnHost};
use super::is_empty;
use super::map::Map;
use crate::blas::prelude::*;

export!(Haxpy<F16>, Saxpy<F32>, Daxpy<F64>, Caxpy<C32>, Zaxpy<C64>);
pub fn axpy(
    call: &Call,
    n: Int,
    alpha: Scalar,
    x: Vector,
    y: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    if is_empty(n, batch) {
        return Ok(());
    }
    let alpha = check::factor(call, alpha, &[x.address(), y.address()])?;
    if alpha.is(0.0) {
        return Ok(());
    }
    Map::AddMultiple(alpha.per_member(call.settings.alpha_stride)).run(call, n, x, y, batch.count)
}

export!(Sscal<F32>, Dscal<F64>, Cscal<C32>, Zscal<C64>);
pub fn scal(call: &Call, n: Int, alpha: Scalar, x: Mut<Vector>, batch: Batch) -> Result<()> {
    if is_empty(n, batch) || x.increment <= 0 {
        return Ok(());
    }
    check::scalars(&[alpha])?;
    check::present(&[x.address()])?;
    if alpha.is(1.0) {
        return Ok(());
    }
    Map::Scale(alpha.per_member(call.settings.alpha_stride)).run(call, n, x, x, batch.count)
}

export!(Csscal<C32>, Zdscal<C64>);
pub fn scal_by_real(
    call: &Call,
    n: Int,
    alpha: Real<Scalar>,
    x: Mut<Vector>,
    batch: Batch,
) -> Result<()> {
    scal(call, n, alpha, x, batch)
}

export!(Scopy<F32>, Dcopy<F64>, Ccopy<C32>, Zcopy<C64>);
pub fn copy(call: &Call, n: Int, x: Vector, y: Mut<Vector>, batch: Batch) -> Result<()> {
    map_pairs(call, Map::Copy, n, x, y, batch)
}

export!(Sswap<F32>, Dswap<F64>, Cswap<C32>, Zswap<C64>);
pub fn swap(call: &Call, n: Int, x: Mut<Vector>, y: Mut<Vector>, batch: Batch) -> Result<()> {
    map_pairs(call, Map::Swap, n, x, y, batch)
}

export!(Srot<F32>, Drot<F64>, Crot<C32>, Zrot<C64>);
pub fn rot(
    call: &Call,
    n: Int,
    x: Mut<Vector>,
    y: Mut<Vector>,
    c: Real<Scalar>,
    s: Scalar,
    batch: Batch,
) -> Result<()> {
    if !is_empty(n, batch) {
        check::scalars(&[c, s])?;
    }
    map_pairs(call, Map::Rotate { cosine: c, sine: s }, n, x, y, batch)
}

export!(Csrot<C32>, Zdrot<C64>);
pub fn rot_by_real(
    call: &Call,
    n: Int,
    x: Mut<Vector>,
    y: Mut<Vector>,
    c: Real<Scalar>,
    s: Real<Scalar>,
    batch: Batch,
) -> Result<()> {
    rot(call, n, x, y, c, s, batch)
}

export!(Srotm<F32>, Drotm<F64>);
pub fn rotm(
    call: &Call,
    n: Int,
    x: Mut<Vector>,
    y: Mut<Vector>,
    param: Array,
    batch: Batch,
) -> Result<()> {
    if is_empty(n, batch) {
        return Ok(());
    }
    check::present(&[param.address()])?;
    if call.settings.pointer_mode == PointerMode::Device {
        return map_pairs(call, Map::TransformByEach(param), n, x, y, batch);
    }
    let parameters =
        |member| -> [f64; 5] { std::array::from_fn(|at| OnHost::of(param, member).get(at).re) };
    if param.addressing == Addressing::Strided(0) {
        return match parameters(0) {
            [IDENTITY_FLAG, ..] => Ok(()),
            shared => map_pairs(call, Map::TransformBy(shared), n, x, y, batch),
        };
    }
    check::present(&[x.address(), y.address()])?;
    (0..batch.count).try_for_each(|member| {
        let (x, y) = (x.skip_members(member), y.skip_members(member));
        Map::TransformBy(parameters(member)).run(call, n, x, y, 1)
    })
}

fn map_pairs(call: &Call, map: Map, n: i64, x: Vector, y: Vector, batch: Batch) -> Result<()> {
    if is_empty(n, batch) {
        return Ok(());
    }
    check::present(&[x.address(), y.address()])?;
    map.run(call, n, x, y, batch.count)
}
