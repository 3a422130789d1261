//! The parts of their arguments that the kernels share.

use bytemuck::{Pod, Zeroable};

use super::split::Split;
use super::triangles::side;
use super::{Operand, Product};
use crate::blas::prelude::*;

/// A `sign` in `kernels/writer.hip`.
pub fn sign(flips: bool) -> u64 {
    u64::from(flips) << 63
}

/// `Coefficient` in `kernels/writer.hip`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Coefficient {
    scalar: ScalarArgument,
    is_real: i32,
    conjugated: i32,
}

/// `Destination` in `kernels/writer.hip`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Destination {
    c: MatrixArgument,
    d: MatrixArgument,
    alpha: Coefficient,
    beta: Coefficient,
    m: i64,
    n: i64,
    side: i32,
    real_diagonal: i32,
}

impl Destination {
    pub fn of(product: &Product) -> Self {
        let coefficient = |scalar: Scalar, conjugated: bool| Coefficient {
            scalar: scalar.argument(),
            is_real: (!scalar.data_type.is_complex()).into(),
            conjugated: conjugated.into(),
        };
        let structure = product.options.c_structure;
        Self {
            c: product.c.argument(),
            d: product.d().argument(),
            alpha: coefficient(product.alpha, product.options.conjugates_alpha),
            beta: coefficient(product.beta, false),
            m: product.m,
            n: product.n,
            side: side(structure),
            real_diagonal: matches!(structure, Structure::Hermitian(_)).into(),
        }
    }
}

/// `Reciprocal` in `kernels/schedule.hip`. It divides exactly while the dividend times the divisor
/// is under 2^64, as it is for any count of tiles that memory can hold.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Reciprocal(u64);

impl Reciprocal {
    /// That of zero is never used.
    pub fn of(divisor: i64) -> Self {
        Self(u64::MAX.checked_div(divisor as u64).unwrap_or(0))
    }
}

/// `Schedule` in `kernels/schedule.hip`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Schedule {
    k: i64,
    split_depth: i64,
    down: u32,
    across: u32,
    band: u32,
    splits: u32,
    backwards: i64,
    per_member: Reciprocal,
    per_split: Reciprocal,
    per_band: Reciprocal,
    per_height: Reciprocal,
    per_last_height: Reciprocal,
}

impl Schedule {
    /// Bands this high make the tiles that run together roughly a square.
    const BAND: i64 = 8;

    pub fn of(product: &Product, tile_m: i64, tile_n: i64, split: Split) -> Self {
        let (down, across) = (divide_up(product.m, tile_m), divide_up(product.n, tile_n));
        assert!(down * across * split.count <= i64::from(u32::MAX), "the tiles are too many");

        // A triangular operand gives some tiles less work than others. Those must come last.
        let triangle = |operand: Operand| match operand.structure {
            Structure::Triangular(fill, _) => Some(fill.after(operand.op)),
            _ => None,
        };
        let (band, backwards) = match (triangle(product.a), triangle(product.b)) {
            (Some(fill), _) => (Self::BAND / 4, fill == Fill::Lower),
            (None, Some(fill)) => (down, fill == Fill::Upper),
            (None, None) => (Self::BAND, false),
        };
        let band = band.min(down);
        Self {
            k: product.k,
            split_depth: split.depth,
            down: down as u32,
            across: across as u32,
            band: band as u32,
            splits: split.count as u32,
            backwards: backwards.into(),
            per_member: Reciprocal::of(down * across * split.count),
            per_split: Reciprocal::of(down * across),
            per_band: Reciprocal::of(band * across),
            per_height: Reciprocal::of(band),
            per_last_height: Reciprocal::of(down % band),
        }
    }

    pub fn jobs_per_member(self) -> i64 {
        i64::from(self.down * self.across * self.splits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reciprocal_divides_exactly() {
        for divisor in [1, 2, 3, 7, 132, 65_535, 1 << 20, (1 << 32) - 1] {
            let largest = u64::MAX / divisor - 1;
            let multiple = largest / divisor * divisor;
            for dividend in [0, divisor - 1, divisor, multiple - 1, multiple, largest] {
                let scaled =
                    u128::from(dividend + 1) * u128::from(Reciprocal::of(divisor as i64).0);
                assert_eq!((scaled >> 64) as u64, dividend / divisor, "{dividend} / {divisor}");
            }
        }
    }
}
