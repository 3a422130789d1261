//! Batches of arrays, vectors and matrices. `operands.hip` is the kernels' side of them.
//!
//! Offsets, strides, increments and leading dimensions all count elements.

use bytemuck::{Pod, Zeroable};

use super::data_type::DataType;
use crate::gpu::{Address, HostPointer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    Batched,
    StridedBatched,
}

/// A single call is a batch of one.
#[derive(Clone, Copy, Debug)]
pub struct Batch {
    pub count: i64,
    pub form: Form,
}

/// A pointer that the routine's contract gives to the host or to the device.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub data_type: DataType,
    pub on_host: HostPointer,
}

impl Pointer {
    pub fn address(self) -> Address {
        self.on_host.address()
    }
}

/// Where the members of a batch are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    /// Each is this many elements after the one before.
    Strided(i64),
    /// The address is that of a table of their addresses.
    Table,
}

/// One array for each member of a batch.
#[derive(Clone, Copy, Debug)]
pub struct Array {
    pub data_type: DataType,
    pub addressing: Addressing,
    /// What the caller passed. A few routines take their arrays from the host in host pointer mode.
    pub base: HostPointer,
    /// From the start of each member, which the host cannot add to a table's entries.
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ArrayArgument {
    base: Address,
    stride: i64,
    offset: i64,
    is_table: u64,
}

impl Array {
    /// Members in device memory, `stride` elements apart.
    pub fn strided(data_type: DataType, address: Address, stride: i64) -> Self {
        let base = HostPointer::on_device(address);
        Self { data_type, addressing: Addressing::Strided(stride), base, offset: 0 }
    }

    pub fn address(self) -> Address {
        self.base.address()
    }

    pub fn skip(self, elements: i64) -> Self {
        Self { offset: self.offset + elements, ..self }
    }

    /// The batch without its first `members` members.
    pub fn skip_members(self, members: i64) -> Self {
        match self.addressing {
            Addressing::Strided(stride) => self.skip(members * stride),
            Addressing::Table => {
                Self { base: self.base.offset(members * size_of::<Address>() as i64), ..self }
            }
        }
    }

    /// Whether every member starts on a multiple of `bytes`. The host cannot tell for a table.
    pub fn is_aligned_to(self, bytes: i64) -> bool {
        let size = self.data_type.bytes();
        let Addressing::Strided(stride) = self.addressing else { return false };
        self.address().offset(self.offset * size).is_aligned_to(bytes as u64)
            && stride.wrapping_mul(size) % bytes == 0
    }

    pub fn argument(self) -> ArrayArgument {
        let (stride, is_table) = match self.addressing {
            Addressing::Strided(stride) => (stride, 0),
            Addressing::Table => (0, 1),
        };
        ArrayArgument { base: self.address(), stride, offset: self.offset, is_table }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Vector {
    pub data: Array,
    pub increment: i64,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct VectorArgument {
    data: ArrayArgument,
    increment: i64,
}

impl Vector {
    pub fn data_type(self) -> DataType {
        self.data.data_type
    }

    pub fn address(self) -> Address {
        self.data.address()
    }

    pub fn skip_members(self, members: i64) -> Self {
        Self { data: self.data.skip_members(members), ..self }
    }

    /// For a vector of `length` elements, which with a negative increment starts at the far end.
    pub fn argument(self, length: i64) -> VectorArgument {
        let first = (length - 1).max(0) * (-self.increment).max(0);
        VectorArgument { data: self.data.skip(first).argument(), increment: self.increment }
    }
}

/// Stored by columns.
#[derive(Clone, Copy, Debug)]
pub struct Matrix {
    pub data: Array,
    pub leading_dimension: i64,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct MatrixArgument {
    data: ArrayArgument,
    leading_dimension: i64,
}

impl Matrix {
    pub fn data_type(self) -> DataType {
        self.data.data_type
    }

    pub fn address(self) -> Address {
        self.data.address()
    }

    /// The part whose first element is this one.
    pub fn at(self, row: i64, column: i64) -> Self {
        Self { data: self.data.skip(row + column * self.leading_dimension), ..self }
    }

    /// The batch without its first `members` members.
    pub fn skip_members(self, members: i64) -> Self {
        Self { data: self.data.skip_members(members), ..self }
    }

    /// Whether every column of every member starts on a multiple of `bytes`.
    pub fn is_aligned_to(self, bytes: i64) -> bool {
        let column_bytes = self.leading_dimension.wrapping_mul(self.data_type().bytes());
        self.data.is_aligned_to(bytes) && column_bytes % bytes == 0
    }

    pub fn argument(self) -> MatrixArgument {
        MatrixArgument { data: self.data.argument(), leading_dimension: self.leading_dimension }
    }
}

impl From<Matrix> for Address {
    fn from(matrix: Matrix) -> Self {
        matrix.address()
    }
}
