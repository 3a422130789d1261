//! gemm, and the GemmEx family with its table of types.

use super::arithmetic::{Precision, is_eight_bit_float};
use super::{Operand, Options, Product};
use crate::blas::prelude::*;

export!(Hgemm<F16>, Sgemm<F32>, Dgemm<F64>, Cgemm<C32>, Zgemm<C64>; long_long_strides);
pub fn gemm(
    call: &Call,
    transA: Op,
    transB: Op,
    m: Int,
    n: Int,
    k: Int,
    alpha: Scalar,
    A: Matrix,
    B: Matrix,
    beta: Scalar,
    C: Mut<Matrix>,
    batch: Batch,
) -> Result<()> {
    let (a, b) = (Operand::general(A, transA), Operand::general(B, transB));
    let options = Options { precision: by_math_mode(call, Precision::Full), ..Options::default() };
    let product = Product { m, n, k, alpha, a, b, beta, c: C, members: batch.count, options };
    checked(call, with_scalar_strides(call, product))?.map_or(Ok(()), |product| product.run(call))
}

export!(GemmEx; mutable_tables);
pub fn gemm_ex(
    call: Result<&Call>,
    transA: Result<Op>,
    transB: Result<Op>,
    m: Int,
    n: Int,
    k: Int,
    alpha: Scalar,
    A: Typed<Matrix>,
    B: Typed<Matrix>,
    beta: Scalar,
    C: Typed<Mut<Matrix>>,
    batch: Batch,
    computeType: ComputeType,
    algo: Result<GemmAlgo>,
) -> Result<()> {
    // Upstream checks the types first under ROCm 7's ABI, and after the handle under ROCm 6's.
    let computation = computation([A.data_type(), B.data_type(), C.data_type()], computeType);
    if !matches!(computeType, ComputeType::Whole(_)) {
        computation.clone()?;
    }
    let (a, b, GemmAlgo) = (Operand::general(A, transA?), Operand::general(B, transB?), algo?);
    let (call, (factor, precision)) = (call?, computation?);

    let (alpha, beta) = (alpha.of_type(factor), beta.of_type(factor));
    let options = Options { precision: by_math_mode(call, precision), ..Options::default() };
    let product = Product { m, n, k, alpha, a, b, beta, c: C, members: batch.count, options };
    match checked(call, with_scalar_strides(call, product))? {
        Some(product) => product.run(call),
        None if product.is_empty() => Ok(()),
        // Unlike gemm, this wants a C even where it leaves it alone.
        None => check::present(&[C.address()]),
    }
}

export!(GemmExWithFlags; mutable_tables);
pub fn gemm_ex_with_flags(
    call: Result<&Call>,
    transA: Result<Op>,
    transB: Result<Op>,
    m: Int,
    n: Int,
    k: Int,
    alpha: Scalar,
    A: Typed<Matrix>,
    B: Typed<Matrix>,
    beta: Scalar,
    C: Typed<Mut<Matrix>>,
    batch: Batch,
    computeType: ComputeType,
    algo: Result<GemmAlgo>,
    flags: Result<GemmFlags>,
) -> Result<()> {
    let algo = flags.and(algo);
    gemm_ex(call, transA, transB, m, n, k, alpha, A, B, beta, C, batch, computeType, algo)
}

/// Checks a product's arguments in upstream's order. Gives `None` if it changes nothing.
pub(super) fn checked(call: &Call, product: Product) -> Result<Option<Product>> {
    let Product { m, n, k, alpha, a, b, beta, c, members, .. } = product;
    check::sizes(&[m, n, k, members])?;
    check::leading_dimension(a.matrix, a.op.shape(m, k).0)?;
    check::leading_dimension(b.matrix, b.op.shape(k, n).0)?;
    check::leading_dimension(c, m)?;
    check::leading_dimension(product.d(), m)?;
    if product.is_empty() {
        return Ok(None);
    }
    let alpha = check::update(call, k, alpha, &[a.matrix, b.matrix], beta, c)?;
    let Some(d) = product.options.d else {
        return Ok(alpha.map(|alpha| Product { alpha, ..product }));
    };
    // Even a C that would stay as it is must reach D.
    check::present(&[c.address(), d.address()])?;
    Ok(Some(Product { alpha: alpha.unwrap_or(Scalar::constant(beta.data_type, 0.0)), ..product }))
}

fn with_scalar_strides(call: &Call, product: Product) -> Product {
    let alpha = product.alpha.per_member(call.settings.alpha_stride);
    Product { alpha, beta: product.beta.per_member(call.settings.beta_stride), ..product }
}

pub(super) fn by_math_mode(call: &Call, precision: Precision) -> Precision {
    match precision {
        Precision::Full if call.settings.allows_tf32 => Precision::Tf32,
        other => other,
    }
}

/// The type of the scalars and the precision, for A, B and C of these types.
pub(super) fn computation(
    [a, b, c]: [DataType; 3],
    compute_type: ComputeType,
) -> Result<(DataType, Precision)> {
    use DataType::*;
    let like_c = |real| match real {
        F32 if c == C32 => C32,
        F64 if c == C64 => C64,
        real => real,
    };
    let (factor, precision) = match compute_type {
        ComputeType::Whole(whole) => (whole, Precision::Full),
        ComputeType::Precision(real) => (like_c(real), Precision::Full),
        ComputeType::Pedantic(real) => (like_c(real), Precision::Exact),
        ComputeType::Tf32 => (like_c(F32), Precision::Tf32),
        ComputeType::Rounded(a, b) => (like_c(F32), Precision::Rounded([a, b])),
    };
    let rounds_to_bytes = matches!(compute_type, ComputeType::Rounded(F8Fnuz | BF8Fnuz, _));
    let is_supported = match (a, c, factor) {
        (F8Fnuz | BF8Fnuz, F16 | BF16 | F32, F32) => is_eight_bit_float(b),
        _ if a != b => false,
        (F16, F16, F16) | (F16, F16 | F32, F32) | (BF16, BF16 | F32, F32) | (F32, F32, F32) => true,
        (F64, F64, F64) | (C64, C64, C64) | (I8, I32, I32) => true,
        (C32, C32, C32) => !rounds_to_bytes,
        _ => false,
    };
    let unsupported = Error::NotSupported("no product takes these types together");
    is_supported.then_some((factor, precision)).ok_or(unsupported)
}
