//! Matrices with a step for each index, so that one kernel serves transposed and mirrored cases.

use bytemuck::{Pod, Zeroable};

use super::operands::{Array, ArrayArgument, Matrix};

#[derive(Clone, Copy, Debug)]
pub struct View {
    pub data: Array,
    /// Elements from one row to the next.
    down: i64,
    across: i64,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ViewArgument {
    data: ArrayArgument,
    down: i64,
    across: i64,
}

impl View {
    pub fn of(matrix: Matrix) -> Self {
        Self { data: matrix.data, down: 1, across: matrix.leading_dimension }
    }

    pub fn transposed_if(self, transposes: bool) -> Self {
        if transposes { Self { down: self.across, across: self.down, ..self } } else { self }
    }

    /// The part whose first element is this one.
    pub fn at(self, row: i64, column: i64) -> Self {
        Self { data: self.data.skip(row * self.down + column * self.across), ..self }
    }

    /// The first `rows` rows, from the last to the first.
    pub fn upside_down(self, rows: i64) -> Self {
        Self { down: -self.down, ..self.at(rows - 1, 0) }
    }

    /// The first `columns` columns, from the last to the first.
    pub fn mirrored(self, columns: i64) -> Self {
        Self { across: -self.across, ..self.at(0, columns - 1) }
    }

    pub fn argument(self) -> ViewArgument {
        ViewArgument { data: self.data.argument(), down: self.down, across: self.across }
    }
}
