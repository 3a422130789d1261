//! Element types, and the precisions that products are summed in.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataType {
    F16,
    BF16,
    F32,
    F64,
    C32,
    C64,
    I8,
    I32,
    I64,
    /// E4M3, with no infinities and one zero.
    F8Fnuz,
    /// E5M2, with no infinities and one zero.
    BF8Fnuz,
    /// One that no routine takes, or that an `Ex` routine has yet to work out.
    Other,
}
use DataType::*;

impl DataType {
    pub fn bytes(self) -> i64 {
        match self {
            I8 | F8Fnuz | BF8Fnuz | Other => 1,
            F16 | BF16 => 2,
            F32 | I32 => 4,
            F64 | C32 | I64 => 8,
            C64 => 16,
        }
    }

    pub fn is_complex(self) -> bool {
        matches!(self, C32 | C64)
    }

    pub fn real(self) -> Self {
        match self {
            C32 => F32,
            C64 => F64,
            real => real,
        }
    }

    pub fn complex(self) -> Self {
        match self {
            F32 => C32,
            F64 => C64,
            other => other,
        }
    }

    /// The type that arithmetic on this one is done in.
    pub fn widened(self) -> Self {
        match self {
            F16 | BF16 | F8Fnuz | BF8Fnuz => F32,
            I8 => I32,
            wide => wide,
        }
    }

    /// What kernels call it.
    pub fn name(self) -> &'static str {
        match self {
            F16 => "f16",
            BF16 => "bf16",
            F32 => "float",
            F64 => "double",
            C32 => "c32",
            C64 => "c64",
            I8 => "i8",
            I32 => "i32",
            I64 => "i64",
            F8Fnuz => "f8",
            BF8Fnuz => "bf8",
            Other => "void",
        }
    }
}

/// A GEMM's `computeType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ComputeType {
    /// ROCm 6 names the whole type.
    Whole(DataType),
    /// A real type, which becomes complex if the matrices are.
    Precision(DataType),
    /// As `Precision`, but no step may be done in another.
    Pedantic(DataType),
    /// Sums in 32 bits, of A and B that may be rounded to these types.
    Rounded(DataType, DataType),
    /// Sums in 32 bits, of A and B that may be rounded to TF32.
    Tf32,
}
