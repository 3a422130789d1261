//! Routines that make one number of a vector.

use super::reduce::Reduction;
use crate::blas::prelude::*;

export!(Hdot<F16>, Bfdot<BF16>, Sdot<F32>, Ddot<F64>, Cdotu<C32>, Zdotu<C64>);
pub fn dot(
    call: &Call,
    n: Int,
    x: Vector,
    y: Vector,
    batch: Batch,
    result: Mut<Pointer>,
) -> Result<()> {
    of_pairs(call, Reduction::Dot, n, [x, y], batch, result)
}

export!(Cdotc<C32>, Zdotc<C64>);
pub fn dotc(
    call: &Call,
    n: Int,
    x: Vector,
    y: Vector,
    batch: Batch,
    result: Mut<Pointer>,
) -> Result<()> {
    of_pairs(call, Reduction::ConjugateDot, n, [x, y], batch, result)
}

export!(Sasum<F32>, Dasum<F64>, Scasum<C32>, Dzasum<C64>);
pub fn asum(
    call: &Call,
    n: Int,
    x: Vector,
    batch: Batch,
    result: Mut<Real<Pointer>>,
) -> Result<()> {
    of_one(call, Reduction::SumOfMagnitudes, n, x, batch, result)
}

export!(Snrm2<F32>, Dnrm2<F64>, Scnrm2<C32>, Dznrm2<C64>);
pub fn nrm2(
    call: &Call,
    n: Int,
    x: Vector,
    batch: Batch,
    result: Mut<Real<Pointer>>,
) -> Result<()> {
    of_one(call, Reduction::Norm, n, x, batch, result)
}

export!(Isamax<F32>, Idamax<F64>, Icamax<C32>, Izamax<C64>);
pub fn iamax(
    call: &Call,
    n: Int,
    x: Vector,
    batch: Batch,
    result: Mut<Indices<Pointer>>,
) -> Result<()> {
    of_one(call, Reduction::IndexOfLargest, n, x, batch, result)
}

export!(Isamin<F32>, Idamin<F64>, Icamin<C32>, Izamin<C64>);
pub fn iamin(
    call: &Call,
    n: Int,
    x: Vector,
    batch: Batch,
    result: Mut<Indices<Pointer>>,
) -> Result<()> {
    of_one(call, Reduction::IndexOfSmallest, n, x, batch, result)
}

fn of_pairs(
    call: &Call,
    reduction: Reduction,
    n: i64,
    vectors: [Vector; 2],
    batch: Batch,
    result: Pointer,
) -> Result<()> {
    if batch.count <= 0 {
        return Ok(());
    }
    check::present(&[result.address()])?;
    if n > 0 {
        check::present(&vectors.map(Vector::address))?;
    }
    reduction.run(call, n, vectors, batch.count, result)
}

/// These need their result even for an empty batch, and see no elements without a positive
/// increment.
fn of_one(
    call: &Call,
    reduction: Reduction,
    n: i64,
    x: Vector,
    batch: Batch,
    result: Pointer,
) -> Result<()> {
    check::present(&[result.address()])?;
    of_pairs(call, reduction, if x.increment > 0 { n } else { 0 }, [x, x], batch, result)
}
