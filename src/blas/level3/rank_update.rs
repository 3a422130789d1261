//! Updates of one triangle of a symmetric or Hermitian matrix, by one product or by two.

use DataType::*;
use Structure::{Hermitian, Symmetric};

use crate::blas::gemm::{Operand, Options, Product};
use crate::blas::prelude::*;

export!(Ssyrk<F32>, Dsyrk<F64>, Csyrk<C32>, Zsyrk<C64>);
pub fn syrk(
    call: &Call,
    uplo: Fill,
    transA: Op,
    n: Int,
    k: Int,
    alpha: Scalar,
    A: Matrix,
    beta: Scalar,
    C: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    update(call, Symmetric(uplo), transA, n, k, alpha, &[[A, A]], beta, C, batch.count)
}

export!(Cherk<C32>, Zherk<C64>);
pub fn herk(
    call: &Call,
    uplo: Fill,
    transA: Op,
    n: Int,
    k: Int,
    alpha: Real<Scalar>,
    A: Matrix,
    beta: Real<Scalar>,
    C: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    update(call, Hermitian(uplo), transA, n, k, alpha, &[[A, A]], beta, C, batch.count)
}

export!(Ssyrkx<F32>, Dsyrkx<F64>, Csyrkx<C32>, Zsyrkx<C64>);
pub fn syrkx(
    call: &Call,
    uplo: Fill,
    transA: Op,
    n: Int,
    k: Int,
    alpha: Scalar,
    A: Matrix,
    B: Matrix,
    beta: Scalar,
    C: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    update(call, Symmetric(uplo), transA, n, k, alpha, &[[A, B]], beta, C, batch.count)
}

export!(Cherkx<C32>, Zherkx<C64>);
pub fn herkx(
    call: &Call,
    uplo: Fill,
    transA: Op,
    n: Int,
    k: Int,
    alpha: Scalar,
    A: Matrix,
    B: Matrix,
    beta: Real<Scalar>,
    C: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    update(call, Hermitian(uplo), transA, n, k, alpha, &[[A, B]], beta, C, batch.count)
}

export!(Ssyr2k<F32>, Dsyr2k<F64>, Csyr2k<C32>, Zsyr2k<C64>);
pub fn syr2k(
    call: &Call,
    uplo: Fill,
    transA: Op,
    n: Int,
    k: Int,
    alpha: Scalar,
    A: Matrix,
    B: Matrix,
    beta: Scalar,
    C: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    update(call, Symmetric(uplo), transA, n, k, alpha, &[[A, B], [B, A]], beta, C, batch.count)
}

export!(Cher2k<C32>, Zher2k<C64>);
pub fn her2k(
    call: &Call,
    uplo: Fill,
    transA: Op,
    n: Int,
    k: Int,
    alpha: Scalar,
    A: Matrix,
    B: Matrix,
    beta: Real<Scalar>,
    C: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    update(call, Hermitian(uplo), transA, n, k, alpha, &[[A, B], [B, A]], beta, C, batch.count)
}

export!(SyrkEx; no_64, no_v2);
pub fn syrk_ex(
    call: &Call,
    uplo: Fill,
    transA: Op,
    n: Int,
    k: Int,
    mut alpha: Scalar,
    A: Typed<Matrix>,
    mut beta: Scalar,
    C: Typed<Mut<Matrix>>,
    computeType: DataType,
) -> Result<()> {
    let is_supported = match (A.data_type(), C.data_type(), computeType) {
        (input @ (F16 | BF16), output, F32) => output == input || output == F32,
        (F64, F64, F64) | (F32, F32, F32) | (F32, F32 | F64, F64) => true,
        types => is_complex_combination(types),
    };
    is_supported.then_some(()).ok_or(UNSUPPORTED_TYPES)?;
    (alpha.data_type, beta.data_type) = (computeType, computeType);
    update(call, Symmetric(uplo), transA, n, k, alpha, &[[A, A]], beta, C, 1)
}

export!(HerkEx; no_64, no_v2);
pub fn herk_ex(
    call: &Call,
    uplo: Fill,
    transA: Op,
    n: Int,
    k: Int,
    mut alpha: Scalar,
    A: Typed<Matrix>,
    mut beta: Scalar,
    C: Typed<Mut<Matrix>>,
    computeType: DataType,
) -> Result<()> {
    let is_supported = is_complex_combination((A.data_type(), C.data_type(), computeType));
    is_supported.then_some(()).ok_or(UNSUPPORTED_TYPES)?;
    (alpha.data_type, beta.data_type) = (computeType.real(), computeType.real());
    update(call, Hermitian(uplo), transA, n, k, alpha, &[[A, A]], beta, C, 1)
}

const UNSUPPORTED_TYPES: Error = Error::NotSupported("no rank update takes these types together");

/// For the types of A, of C and of the sums.
fn is_complex_combination(types: (DataType, DataType, DataType)) -> bool {
    matches!(types, (C32, C32, C32) | (C32, C32 | C64, C64) | (C64, C64, C64))
}

/// `C = beta * C`, plus `alpha * op(X) * op(Y)'` for each term [X, Y]. For a Hermitian C the prime
/// conjugates, and so does a second term its alpha.
fn update(
    call: &Call,
    c_structure: Structure,
    op: Op,
    n: i64,
    k: i64,
    alpha: Scalar,
    terms: &[[Matrix; 2]],
    beta: Scalar,
    c: Matrix,
    members: i64,
) -> Result<()> {
    let is_hermitian = matches!(c_structure, Hermitian(_));
    let prime = if is_hermitian { Op::ConjugateTranspose } else { Op::Transpose };
    let suits = op == Op::None || op == prime || !c.data_type().is_complex();
    check::that(suits, "the operation does not suit the symmetry of C")?;
    check::sizes(&[n, k, members])?;
    check::leading_dimension(c, n)?;
    for input in terms[0] {
        check::leading_dimension(input, op.shape(n, k).0)?;
    }
    if n == 0 || members == 0 {
        return Ok(());
    }
    let Some(alpha) = check::update(call, k, alpha, &terms[0], beta, c)? else { return Ok(()) };

    let (x_op, y_op) = if op.transposes() { (prime, Op::None) } else { (Op::None, prime) };
    for (&[x, y], is_second) in terms.iter().zip([false, true]) {
        let (a, b) = (Operand::general(x, x_op), Operand::general(y, y_op));
        let beta = if is_second { Scalar::constant(beta.data_type, 1.0) } else { beta };
        let conjugates_alpha = is_second && is_hermitian;
        let options = Options { c_structure, conjugates_alpha, ..Options::default() };
        Product { m: n, n, k, alpha, a, b, beta, c, members, options }.run(call)?;
    }
    Ok(())
}
