//! Products with one row or one column of results, which level 2's engine streams faster than a
//! tile that is mostly padding.

use super::arithmetic::Precision;
use super::{Operand, Product};
use crate::blas::level2::product::{self, Reading};
use crate::blas::level2::stored::Stored;
use crate::blas::prelude::*;

/// A smaller matrix takes no longer than a launch, whichever kernel reads it.
const FEWEST_ELEMENTS: i64 = 1 << 18;

impl Product {
    /// The same product as a gemv, where it is one and that pays.
    pub(super) fn as_matrix_vector(self) -> Option<product::Product> {
        let Self { m, n, k, alpha, a, b, beta, c, .. } = self;
        if m.min(n) != 1 || (m * n).saturating_mul(k) < FEWEST_ELEMENTS || !self.is_standard() {
            return None;
        }
        // A row of results is the transpose of a column.
        let (matrix, vector, y_increment) = if n == 1 {
            (a, b, 1)
        } else {
            (b.transposed()?, a.transposed()?, c.leading_dimension)
        };
        if vector.conjugates() {
            return None;
        }
        let (rows, columns) = matrix.op.shape(m * n, k);
        let x_increment = if vector.op.transposes() { vector.matrix.leading_dimension } else { 1 };
        Some(product::Product {
            reading: Reading::Op(matrix.op),
            alpha,
            a: Stored::general(matrix.matrix, rows, columns).ok()?,
            x: Vector { data: vector.matrix.data, increment: x_increment },
            beta,
            y: Vector { data: c.data, increment: y_increment },
        })
    }

    /// Whether it is one plain gemm in s, d, c or z.
    fn is_standard(self) -> bool {
        let Self { alpha, a, b, beta, c, members, options, .. } = self;
        let types = [alpha.data_type, a.matrix.data_type(), b.matrix.data_type(), beta.data_type];
        matches!(c.data_type().real(), DataType::F32 | DataType::F64)
            && types == [c.data_type(); 4]
            && [a.structure, b.structure, options.c_structure] == [Structure::General; 3]
            && matches!(options.precision, Precision::Full | Precision::Exact)
            && options.d.is_none()
            && !options.conjugates_alpha
            && members == 1
    }
}

impl Operand {
    fn conjugates(self) -> bool {
        self.op.conjugates() && self.matrix.data_type().is_complex()
    }

    /// No operation conjugates without transposing.
    fn transposed(self) -> Option<Self> {
        let op = if self.op.transposes() { Op::None } else { Op::Transpose };
        (!self.conjugates()).then_some(Self { op, ..self })
    }
}
