//! Checks of arguments that many routines share. Each failure is an `INVALID_VALUE`.

use super::call::Call;
use super::operands::{Matrix, Vector};
use super::scalar::Scalar;
use super::{Error, Result};
use crate::gpu::Address;

pub fn that(holds: bool, or_else: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::InvalidValue(or_else)) }
}

pub fn sizes(sizes: &[i64]) -> Result<()> {
    that(sizes.iter().all(|&size| size >= 0), "a size or the batch count is negative")
}

pub fn leading_dimension(matrix: Matrix, rows: i64) -> Result<()> {
    that(matrix.leading_dimension >= rows, "a leading dimension is too short")
}

pub fn increments(vectors: &[Vector]) -> Result<()> {
    that(vectors.iter().all(|vector| vector.increment != 0), "an increment is zero")
}

pub fn present(addresses: &[Address]) -> Result<()> {
    that(!addresses.contains(&Address::NULL), "a pointer that would be used is null")
}

pub fn scalars(scalars: &[Scalar]) -> Result<()> {
    that(!scalars.iter().any(|scalar| scalar.is_null()), "a scalar is null")
}

/// Checks a scalar and the operands that it multiplies, which may be null if it is zero. Gives the
/// scalar to use, which is a constant where an operand is null.
pub fn factor(
    call: &Call,
    scalar: Scalar,
    operands: &[impl Copy + Into<Address>],
) -> Result<Scalar> {
    scalars(&[scalar])?;
    if operands.iter().all(|&operand| !operand.into().is_null()) {
        return Ok(scalar);
    }
    that(scalar.may_be(0.0, call)?, "an operand that would be used is null")?;
    Ok(Scalar::constant(scalar.data_type, 0.0))
}

/// Checks the pointers of `output = alpha * product + beta * output`, for a product of `inputs`
/// with `k` terms. Gives the alpha to use, or `None` if the output stays as it is.
pub fn update(
    call: &Call,
    k: i64,
    alpha: Scalar,
    inputs: &[impl Copy + Into<Address>],
    beta: Scalar,
    output: impl Into<Address>,
) -> Result<Option<Scalar>> {
    scalars(&[beta])?;
    let zero = Scalar::constant(alpha.data_type, 0.0);
    let alpha = if k == 0 { zero } else { factor(call, alpha, inputs)? };
    if output.into().is_null() {
        let stays = alpha.may_be(0.0, call)? && beta.may_be(1.0, call)?;
        return that(stays, "the output is null").map(|()| None);
    }
    Ok((!(alpha.is(0.0) && beta.is(1.0))).then_some(alpha))
}
