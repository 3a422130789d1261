//! The parts of their arguments that the kernels share.

use bytemuck::{Pod, Zeroable};

use super::split::Split;
use super::triangles::{fill, side};
use super::{Operand, Product};
use crate::blas::prelude::*;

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
}

impl Schedule {
    /// Bands this high make the tiles that run together roughly a square.
    const BAND: i64 = 8;

    pub fn of(product: &Product, tile_m: i64, tile_n: i64, split: Split) -> Self {
        let (down, across) = (divide_up(product.m, tile_m), divide_up(product.n, tile_n));
        assert!(down * across * split.count <= i64::from(u32::MAX), "the tiles are too many");

        // A triangular operand gives some tiles less work than others. Those must come last.
        let triangle = |operand: Operand| fill(operand.structure).map(|it| it.after(operand.op));
        let (band, backwards) = match (triangle(product.a), triangle(product.b)) {
            (Some(fill), _) => (Self::BAND / 4, fill == Fill::Lower),
            (None, Some(fill)) => (down, fill == Fill::Upper),
            (None, None) => (Self::BAND, false),
        };
        Self {
            k: product.k,
            split_depth: split.depth,
            down: down as u32,
            across: across as u32,
            band: band.min(down) as u32,
            splits: split.count as u32,
            backwards: backwards.into(),
        }
    }

    pub fn jobs_per_member(self) -> i64 {
        i64::from(self.down * self.across * self.splits)
    }
}
