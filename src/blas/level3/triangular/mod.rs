//! Solves, products and inverses of triangular matrices.

mod few_vectors;
pub mod leaf;
pub mod sweep;

use sweep::{Sweep, Triangle};

use super::elementwise::geam;
use crate::blas::prelude::*;

/// trtri solves for this many columns of the identity at a time, with only the rows that are not
/// zero. Fewer would save little more arithmetic, and leave the device idle.
const INVERSE_COLUMNS: i64 = 2048;

export!(Strsm<F32>, Dtrsm<F64>, Ctrsm<C32>, Ztrsm<C64>);
pub fn trsm(
    call: &Call,
    side: Side,
    uplo: Fill,
    transA: Op,
    diag: Diag,
    m: Int,
    n: Int,
    alpha: Scalar,
    A: Matrix,
    B: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    let (order, vectors) = side.arrange(m, n);
    let triangle = Triangle { matrix: A, order, fill: uplo, op: transA, diag };
    let sweep = Sweep { side, triangle, from: B, to: B, vectors, members: batch.count };
    check_and_run(call, sweep, alpha, Sweep::solve)
}

// `invA` holds inverses of A's diagonal blocks. Substitution needs none, and is more accurate.
export!(TrsmEx; no_64);
pub fn trsm_ex(
    call: &Call,
    side: Side,
    uplo: Fill,
    transA: Op,
    diag: Diag,
    m: Int,
    n: Int,
    mut alpha: Scalar,
    mut A: Mut<Matrix>,
    mut B: Mut<Matrix>,
    batch: Batch,
    _invA: Counted<Matrix>,
    computeType: DataType,
) -> Result<()> {
    if !matches!(computeType.real(), DataType::F32 | DataType::F64) {
        return Err(Error::NotSupported("a triangular solve takes single or double precision"));
    }
    [alpha.data_type, A.data.data_type, B.data.data_type] = [computeType; 3];
    trsm(call, side, uplo, transA, diag, m, n, alpha, A, B, batch)
}

export!(Strmm<F32>, Dtrmm<F64>, Ctrmm<C32>, Ztrmm<C64>);
pub fn trmm(
    call: &Call,
    side: Side,
    uplo: Fill,
    transA: Op,
    diag: Diag,
    m: Int,
    n: Int,
    alpha: Scalar,
    A: Matrix,
    B: Matrix,
    C: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    let (order, vectors) = side.arrange(m, n);
    let triangle = Triangle { matrix: A, order, fill: uplo, op: transA, diag };
    let sweep = Sweep { side, triangle, from: B, to: C, vectors, members: batch.count };
    check_and_run(call, sweep, alpha, Sweep::multiply)
}

fn check_and_run(
    call: &Call,
    sweep: Sweep,
    alpha: Scalar,
    run: fn(Sweep, &Call, Scalar) -> Result<()>,
) -> Result<()> {
    let Sweep { side, triangle, from, to, vectors, members } = sweep;
    let (m, n) = side.arrange(triangle.order, vectors);
    check::sizes(&[m, n, members])?;
    check::leading_dimension(triangle.matrix, triangle.order)?;
    check::leading_dimension(from, m)?;
    check::leading_dimension(to, m)?;
    if m == 0 || n == 0 || members == 0 {
        return Ok(());
    }
    check::present(&[to.address()])?;
    let is_alike = from.leading_dimension == to.leading_dimension;
    check::that(is_alike || from.address() != to.address(), "C is B in another layout")?;
    let alpha = check::factor(call, alpha, &[triangle.matrix, from])?;
    if alpha.is(0.0) {
        return geam::set(call, to, (m, n), 0.0, members);
    }
    call.compiling_together(|call| run(sweep, call, alpha))
}

export!(Strtri<F32>, Dtrtri<F64>, Ctrtri<C32>, Ztrtri<C64>; no_64, mutable_tables);
pub fn trtri(
    call: &Call,
    uplo: Fill,
    diag: Diag,
    n: Int,
    A: Matrix,
    invA: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    check::sizes(&[n, batch.count])?;
    check::leading_dimension(A, n)?;
    check::leading_dimension(invA, n)?;
    if n == 0 || batch.count == 0 {
        return Ok(());
    }
    check::present(&[A.address(), invA.address()])?;
    check::that(A.address() != invA.address(), "the inverse cannot take the place of A")?;

    call.compiling_together(|call| {
        geam::set(call, invA, (n, n), 1.0, batch.count)?;
        let whole = Triangle { matrix: A, order: n, fill: uplo, op: Op::None, diag };
        pieces(n, INVERSE_COLUMNS).try_for_each(|(first, width)| {
            let (top, rows) =
                if uplo == Fill::Lower { (first, n - first) } else { (0, first + width) };
            whole.part(top, rows).solve(call, invA.at(top, first), width, batch.count)
        })
    })
}
