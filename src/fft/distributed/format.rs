//! The ways in which a multi-GPU descriptor cuts its array. docs/multi-gpu.md draws them.

use super::distribution::{Distribution, Fold};
use crate::fft::{Kind, Shape, Side};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Format {
    /// Cut on the batch, or on the first axis of a single transform.
    #[default]
    Natural,
    /// As a transform of natural or input-shuffled data leaves it before its last exchange.
    Shuffled,
    /// As a 1D transform wants it after its first exchange.
    InputShuffled,
}

/// A length as rows × columns, as nearly square as its factors allow, with no more rows than
/// columns. A prime has no such matrix.
pub fn factors(length: u64) -> Option<(u64, u64)> {
    let rows = (2..=length.isqrt()).rev().find(|&rows| length.is_multiple_of(rows))?;
    Some((rows, length / rows))
}

/// The factors of a single 1D transform.
pub fn matrix(shape: &Shape) -> Option<(u64, u64)> {
    match (&shape.lengths[..], shape.batch) {
        (&[length], 1) => factors(length),
        _ => None,
    }
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Natural, Self::Shuffled, Self::InputShuffled];

    /// What this format comes to for one side of `shape`: natural, where it would save nothing.
    pub fn for_side(self, shape: &Shape, side: Side) -> Self {
        let applies = match (self, shape.lengths.len()) {
            (_, 1) => shape.kind == Kind::Complex && matrix(shape).is_some(),
            (Self::Shuffled, _) => shape.batch == 1 && !shape.kind.is_real(side),
            _ => false,
        };
        if applies { self } else { Self::Natural }
    }

    /// Whether the two come to the same on both sides of `shape`.
    pub fn is_like(self, other: Self, shape: &Shape) -> bool {
        let is_alike = |side| self.for_side(shape, side) == other.for_side(shape, side);
        is_alike(Side::Input) && is_alike(Side::Output)
    }

    /// The format that input in this one reaches with the fewest exchanges.
    pub fn cheapest_result(self, shape: &Shape) -> Self {
        let result = match (self.for_side(shape, Side::Input), shape.lengths.len()) {
            (Self::Shuffled, 1) => Self::InputShuffled,
            (Self::Shuffled, _) => Self::Natural,
            _ => Self::Shuffled,
        };
        result.for_side(shape, Side::Output)
    }

    pub fn distribution(self, shape: &Shape, side: Side, parts: usize) -> Distribution {
        let slabs = |dimensions: &[u64], axis| {
            Distribution::slabs(dimensions, axis, parts, shape.element_bytes(side))
        };
        let by_columns = |rows, columns| Distribution {
            fold: Some(Fold { axis: 1, columns }),
            ..slabs(&[1, rows, columns], 2)
        };
        match (self.for_side(shape, side), matrix(shape)) {
            (Self::Natural, _) => slabs(&shape.dimensions(side), usize::from(shape.batch == 1)),
            (Self::InputShuffled, Some((rows, columns))) => by_columns(rows, columns),
            (_, Some((rows, columns))) => by_columns(columns, rows),
            (_, None) => slabs(&shape.dimensions(side), 2),
        }
    }
}
