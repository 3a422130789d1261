//! Solves with so few vectors that level 2's engine, in one launch, is faster than halving.

use super::sweep::{Sweep, Triangle};
use crate::blas::level1::map::Map;
use crate::blas::level2::stored::Stored;
use crate::blas::level2::substitution::Triangular;
use crate::blas::prelude::*;

/// Up to this order a leaf does as well with one vector for each member.
const LARGEST_BATCHED_LEAF: i64 = 32;
/// Up to this order it does as well with several.
const LARGEST_LEAF: i64 = 128;
/// Each vector reads the triangle again, though mostly from the cache.
const MOST_VECTORS: i64 = 16;

/// A batch of triangles with one vector each.
pub(super) struct VectorSolves {
    matrix: Triangular,
    x: Vector,
    members: i64,
}

impl Sweep {
    /// The same solve as a batch of solves with one vector, where that pays.
    pub(super) fn as_vector_solves(self) -> Option<VectorSolves> {
        let Triangle { mut matrix, order, fill, op, diag } = self.triangle;
        let (increment, next_vector) = self.side.arrange(1, self.to.leading_dimension);
        let (mut x, mut members) = (Vector { data: self.to.data, increment }, self.members);
        let is_plain = members == 1 && x.data.addressing != Addressing::Table;
        if is_plain && order > LARGEST_LEAF && self.vectors <= MOST_VECTORS {
            matrix.data.addressing = Addressing::Strided(0);
            (x.data.addressing, members) = (Addressing::Strided(next_vector), self.vectors);
        } else if order <= LARGEST_BATCHED_LEAF || self.vectors > 1 {
            return None;
        }
        // A solve on the right is the transpose of one on the left.
        let op = match (self.side, op) {
            (Side::Left, op) => op,
            (Side::Right, Op::None) => Op::Transpose,
            (Side::Right, op) if op.conjugates() && matrix.data_type().is_complex() => return None,
            (Side::Right, _) => Op::None,
        };
        let a = Stored::triangle(matrix, fill, order).ok()?;
        Some(VectorSolves { matrix: Triangular { a, fill, op, diag }, x, members })
    }
}

impl VectorSolves {
    /// Alpha is not zero.
    pub(super) fn solve(self, call: &Call, alpha: Scalar) -> Result<()> {
        let Self { matrix, x, members } = self;
        if !alpha.is(1.0) {
            Map::Scale(alpha).run(call, matrix.a.shape.rows, x, x, members)?;
        }
        matrix.solve(call, x, members)
    }
}
