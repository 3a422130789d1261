//! Full, banded and packed matrices, whole or one triangle, as one kind of operand.
//!
//! Each stores the diagonals from `above` over the main one to `below` under it, and keeps element
//! (i, j) at `i + j * step + growth * j * (j + 1) / 2`. `stored.hip` is the kernels' side.

use bytemuck::{Pod, Zeroable};

use crate::blas::prelude::*;
use crate::gpu::Address;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Shape {
    pub rows: i64,
    pub columns: i64,
    pub above: i64,
    pub below: i64,
    step: i64,
    growth: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct Stored {
    data: Array,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct StoredArgument {
    data: ArrayArgument,
    shape: Shape,
}

/// The constructors check the sizes and the leading dimension.
impl Stored {
    pub fn general(matrix: Matrix, rows: i64, columns: i64) -> Result<Self> {
        check::sizes(&[rows, columns])?;
        check::leading_dimension(matrix, rows.max(1))?;
        let step = matrix.leading_dimension;
        let shape = Shape { rows, columns, above: columns - 1, below: rows - 1, step, growth: 0 };
        Ok(Self { data: matrix.data, shape })
    }

    pub fn band(matrix: Matrix, rows: i64, columns: i64, below: i64, above: i64) -> Result<Self> {
        check::sizes(&[rows, columns, below, above])?;
        check::leading_dimension(matrix, below.saturating_add(above).saturating_add(1))?;
        let (data, step) = (matrix.data.skip(above), matrix.leading_dimension - 1);
        let (above, below) = (above.min(columns - 1), below.min(rows - 1));
        Ok(Self { data, shape: Shape { rows, columns, above, below, step, growth: 0 } })
    }

    pub fn triangle(matrix: Matrix, fill: Fill, order: i64) -> Result<Self> {
        Ok(Self::general(matrix, order, order)?.ending_at(fill, 0))
    }

    pub fn band_triangle(matrix: Matrix, fill: Fill, order: i64, diagonals: i64) -> Result<Self> {
        match fill {
            Fill::Upper => Self::band(matrix, order, order, 0, diagonals),
            Fill::Lower => Self::band(matrix, order, order, diagonals, 0),
        }
    }

    pub fn packed_triangle(data: Array, fill: Fill, order: i64) -> Result<Self> {
        check::sizes(&[order])?;
        let (step, growth) = if fill == Fill::Upper { (0, 1) } else { (order, -1) };
        let (above, below) = (order - 1, order - 1);
        let shape = Shape { rows: order, columns: order, above, below, step, growth };
        Ok(Self { data, shape }.ending_at(fill, 0))
    }

    /// The triangle `fill` without the main diagonal.
    pub fn strictly(self, fill: Fill) -> Self {
        self.ending_at(fill, -1)
    }

    fn ending_at(mut self, fill: Fill, diagonals_beyond: i64) -> Self {
        match fill {
            Fill::Upper => self.shape.below = diagonals_beyond,
            Fill::Lower => self.shape.above = diagonals_beyond,
        }
        self
    }

    pub fn is_empty(self) -> bool {
        self.shape.rows == 0 || self.shape.columns == 0
    }

    pub fn diagonals(self) -> i64 {
        self.shape.above + self.shape.below + 1
    }

    /// To one another, wherever the first starts.
    pub fn has_columns_aligned_to(self, bytes: i64) -> bool {
        self.shape.growth == 0
            && self.shape.step.wrapping_mul(self.data_type().bytes()) % bytes == 0
    }

    pub fn data_type(self) -> DataType {
        self.data.data_type
    }

    pub fn address(self) -> Address {
        self.data.address()
    }

    pub fn skip_members(self, members: i64) -> Self {
        Self { data: self.data.skip_members(members), ..self }
    }

    pub fn argument(self) -> StoredArgument {
        StoredArgument { data: self.data.argument(), shape: self.shape }
    }
}
