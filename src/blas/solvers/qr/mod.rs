//! Householder QR, and least-squares and least-norm solutions from it.

pub mod block;
pub mod reflectors;
pub mod tall;
pub mod tiny;

use reflectors::{Columns, Reflectors};

use super::info::{self, Positions};
use crate::blas::level3::elementwise::geam;
use crate::blas::level3::triangular::sweep::Triangle;
use crate::blas::prelude::*;

/// gels takes as many members at a time as have this many taus.
const MOST_TAUS: i64 = 1 << 20;

export!(Sgeqrf<F32>, Dgeqrf<F64>, Cgeqrf<C32>, Zgeqrf<C64>; no_64);
pub fn geqrf(
    call: Result<&Call>,
    m: Int,
    n: Int,
    A: Mut<Matrix>,
    tau: Mut<Array>,
    info: Mut<Ints<Pointer>>,
    batch: Batch,
) -> Result<()> {
    let count = m.min(n);
    let call = Positions::new(batch)
        .sizes(&[m, n])
        .matrix(A, count > 0, m, 1)
        .array(tau, count > 0)
        .skip()
        .report(info, call)?;
    if count == 0 || batch.count == 0 {
        return Ok(());
    }
    let columns = Columns { matrix: A, op: Op::None, length: m, count };
    let reflectors = Reflectors { columns, tau, members: batch.count };
    let others = columns.part(0, count, n - count);
    call.compiling_together(|call| reflectors.factor_beside(call, others))
}

export!(Sgels<F32>, Dgels<F64>, Cgels<C32>, Zgels<C64>; no_64);
pub fn gels(
    call: Result<&Call>,
    trans: Result<Op>,
    m: Int,
    n: Int,
    nrhs: Int,
    A: Mut<Matrix>,
    B: Mut<Matrix>,
    info: Mut<Ints<Pointer>>,
    deviceInfo: Mut<Ints<Pointer>>,
    batch: Batch,
) -> Result<()> {
    let (length, count) = (m.max(n), m.min(n));
    let adjoint = if A.data_type().is_complex() { Op::ConjugateTranspose } else { Op::Transpose };
    let suits = trans.as_ref().is_ok_and(|&op| op == Op::None || op == adjoint);
    let (op, call) = Positions::new(batch)
        .next(suits, "the operation is neither none nor the adjoint")
        .sizes(&[m, n, nrhs])
        .matrix(A, count > 0, m, 0)
        .matrix(B, length > 0 && nrhs > 0, length, 0)
        .skip()
        .pointer(deviceInfo.address(), batch.count != 0)
        .report(info, trans.and_then(|op| Ok((op, call?))))?;
    if batch.count == 0 {
        return Ok(());
    }
    if count == 0 || nrhs == 0 {
        if length > 0 && nrhs > 0 {
            geam::set(call, B, (length, nrhs), 0.0, batch.count)?;
        }
        return info::find_zero(call, A, 0, deviceInfo, batch.count);
    }

    let tall = if m >= n { Op::None } else { Op::ConjugateTranspose };
    let a = Columns { matrix: A, op: tall, length, count };
    let b = Columns { matrix: B, op: Op::None, length, count: nrhs };
    let most_members = (MOST_TAUS / count).clamp(1, batch.count);
    let scratch = call.scratch(most_members * count * A.data_type().bytes())?;
    let tau = Array::strided(A.data_type(), scratch.address(), count);
    call.compiling_together(|call| {
        for (first, members) in pieces(batch.count, most_members) {
            let reflectors = Reflectors { columns: a.skip_members(first), tau, members };
            factor_and_solve(call, reflectors, op, b.skip_members(first))?;
        }
        info::find_zero(call, A, count, deviceInfo, batch.count)
    })
}

/// Solves `op(A) * x = b`, and leaves A or its adjoint, whichever is tall, as Q * R.
fn factor_and_solve(call: &Call, reflectors: Reflectors, op: Op, b: Columns) -> Result<()> {
    let Reflectors { columns: a, members, .. } = reflectors;
    let fill = Fill::Upper.after(a.op);
    let triangle = Triangle { matrix: a.matrix, order: a.count, fill, op, diag: Diag::NonUnit };
    let is_least_squares = op.transposes() == a.op.transposes();
    if is_least_squares {
        reflectors.factor_beside(call, b)?;
        return triangle.solve(call, b.matrix, b.count, members);
    }
    reflectors.factor(call)?;
    triangle.solve(call, b.matrix, b.count, members)?;
    if a.length > a.count {
        geam::set(call, b.matrix.at(a.count, 0), (a.length - a.count, b.count), 0.0, members)?;
    }
    reflectors.apply(call, Op::None, b)
}
