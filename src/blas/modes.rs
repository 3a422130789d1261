//! The enums that say how a matrix is to be read.

use super::{Error, Result};
use crate::gpu::HostPointer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    None,
    Transpose,
    ConjugateTranspose,
}

impl Op {
    pub fn transposes(self) -> bool {
        self != Self::None
    }

    pub fn conjugates(self) -> bool {
        self == Self::ConjugateTranspose
    }

    /// The rows and columns of a matrix after this operation, from those before it, or the reverse.
    pub fn shape(self, rows: i64, columns: i64) -> (i64, i64) {
        if self.transposes() { (columns, rows) } else { (rows, columns) }
    }
}

/// An array of operations on the host, which only the C boundary can decode.
#[derive(Clone, Copy, Debug)]
pub struct Ops {
    pub array: HostPointer,
    pub decode: fn(i32) -> Result<Op>,
}

impl Ops {
    pub fn get(self, index: i64) -> Result<Op> {
        let raw =
            self.array.read(index).ok_or(Error::InvalidValue("an array of operations is null"));
        (self.decode)(raw?)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fill {
    Upper,
    Lower,
}

impl Fill {
    pub fn opposite(self) -> Self {
        match self {
            Self::Upper => Self::Lower,
            Self::Lower => Self::Upper,
        }
    }

    /// The triangle that this one becomes under `op`.
    pub fn after(self, op: Op) -> Self {
        if op.transposes() { self.opposite() } else { self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Diag {
    NonUnit,
    Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    /// The pair as it is for the left side, and exchanged for the right.
    pub fn arrange<T>(self, first: T, second: T) -> (T, T) {
        if self == Self::Left { (first, second) } else { (second, first) }
    }
}

/// Which elements of a matrix are stored, and what the others are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Structure {
    General,
    Symmetric(Fill),
    Hermitian(Fill),
    Triangular(Fill, Diag),
}

/// Upstream has one algorithm, and its flags are hints about its own kernels. Both are only checked.
#[derive(Clone, Copy, Debug)]
pub struct GemmAlgo;
#[derive(Clone, Copy, Debug)]
pub struct GemmFlags;
