//! Structured operands, as the tiled kernel is told of them.

use crate::blas::prelude::*;

/// As much of a [`Structure`] as is compiled in. `Kind` in `kernels/panel.hip`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    General,
    Triangular,
    /// Or Hermitian.
    Symmetric,
}

impl Kind {
    pub(super) fn of(structure: Structure) -> Self {
        match structure {
            Structure::General => Self::General,
            Structure::Triangular(..) => Self::Triangular,
            Structure::Symmetric(_) | Structure::Hermitian(_) => Self::Symmetric,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::General => "GENERAL",
            Self::Triangular => "TRIANGULAR",
            Self::Symmetric => "SYMMETRIC",
        }
    }
}

/// `Diagonal` in `kernels/panel.hip`.
pub enum Diagonal {
    AsStored,
    Hermitian,
    Ones,
}

impl Diagonal {
    pub fn of(structure: Structure) -> Self {
        match structure {
            Structure::Hermitian(_) => Self::Hermitian,
            Structure::Triangular(_, Diag::Unit) => Self::Ones,
            _ => Self::AsStored,
        }
    }
}

/// The triangle that is stored, or `None` if everything is.
fn fill(structure: Structure) -> Option<Fill> {
    match structure {
        Structure::General => None,
        Structure::Symmetric(fill) | Structure::Hermitian(fill) => Some(fill),
        Structure::Triangular(fill, _) => Some(fill),
    }
}

/// The sign of row - column in the stored triangle, or 0 if everything is stored.
pub fn side(structure: Structure) -> i32 {
    match fill(structure) {
        None => 0,
        Some(Fill::Lower) => 1,
        Some(Fill::Upper) => -1,
    }
}
