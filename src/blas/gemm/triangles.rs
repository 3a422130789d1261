//! Structured operands. The kernel knows only triangles, whose zeros it skips. A symmetric or
//! Hermitian matrix is two of those: the stored one, and its mirror image without the diagonal.
//! Each is then read along its own columns, at full speed, and C is passed over once more.

use super::{Operand, Options, Product};
use crate::blas::prelude::*;

/// `Diagonal` in `kernels/panel.hip`.
pub enum Diagonal {
    AsStored,
    RealParts,
    Ones,
    Zeros,
}

impl Operand {
    /// In a pass, a symmetric operand is its stored triangle, or if transposed the rest.
    pub(super) fn diagonal(self) -> Diagonal {
        match self.structure {
            Structure::Symmetric(_) | Structure::Hermitian(_) if self.op.transposes() => {
                Diagonal::Zeros
            }
            Structure::Hermitian(_) => Diagonal::RealParts,
            Structure::Triangular(_, Diag::Unit) => Diagonal::Ones,
            _ => Diagonal::AsStored,
        }
    }

    fn mirrored(self) -> Option<Self> {
        match self.structure {
            Structure::Symmetric(_) => Some(Self { op: Op::Transpose, ..self }),
            Structure::Hermitian(_) => Some(Self { op: Op::ConjugateTranspose, ..self }),
            _ => None,
        }
    }
}

/// The triangle that is stored, or `None` if everything is.
pub fn fill(structure: Structure) -> Option<Fill> {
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

/// The pass that adds what `product` leaves out if it takes a symmetric operand as a triangle.
pub fn second_pass(product: &Product) -> Option<Product> {
    let (a, b) = match (product.a.mirrored(), product.b.mirrored()) {
        (Some(a), _) => (a, product.b),
        (None, b) => (product.a, b?),
    };
    let beta = Scalar::constant(product.beta.data_type, 1.0);
    let options = Options { d: None, ..product.options };
    Some(Product { a, b, beta, c: product.d(), options, ..*product })
}
