//! Products with a symmetric or Hermitian matrix, which the GEMM engine reads from one triangle.

use crate::blas::gemm::{Operand, Options, Product};
use crate::blas::prelude::*;

export!(Ssymm<F32>, Dsymm<F64>, Csymm<C32>, Zsymm<C64>);
pub fn symm(
    call: &Call,
    side: Side,
    uplo: Fill,
    m: Int,
    n: Int,
    alpha: Scalar,
    A: Matrix,
    B: Matrix,
    beta: Scalar,
    C: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    multiply(call, side, Structure::Symmetric(uplo), m, n, alpha, A, B, beta, C, batch)
}

export!(Chemm<C32>, Zhemm<C64>);
pub fn hemm(
    call: &Call,
    side: Side,
    uplo: Fill,
    m: Int,
    n: Int,
    alpha: Scalar,
    A: Matrix,
    B: Matrix,
    beta: Scalar,
    C: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    multiply(call, side, Structure::Hermitian(uplo), m, n, alpha, A, B, beta, C, batch)
}

fn multiply(
    call: &Call,
    side: Side,
    structure: Structure,
    m: i64,
    n: i64,
    alpha: Scalar,
    A: Matrix,
    B: Matrix,
    beta: Scalar,
    C: Matrix,
    batch: Batch,
) -> Result<()> {
    let (k, _) = side.arrange(m, n);
    check::sizes(&[m, n, batch.count])?;
    check::leading_dimension(A, k)?;
    check::leading_dimension(B, m)?;
    check::leading_dimension(C, m)?;
    if m == 0 || n == 0 || batch.count == 0 {
        return Ok(());
    }
    let Some(alpha) = check::update(call, k, alpha, &[A, B], beta, C)? else { return Ok(()) };

    let square = Operand { matrix: A, op: Op::None, structure };
    let (a, b) = side.arrange(square, Operand::general(B, Op::None));
    let options = Options::default();
    Product { m, n, k, alpha, a, b, beta, c: C, members: batch.count, options }.run(call)
}
