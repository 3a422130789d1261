//! Checks of arguments that many routines share. Each failure is an `INVALID_VALUE`.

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

/// For data that a scalar on the device may make needless, which only the kernel can tell.
pub fn present_if_known(scalar: Scalar, addresses: &[Address]) -> Result<()> {
    if scalar.known().is_some() { present(addresses) } else { Ok(()) }
}
