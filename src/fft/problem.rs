//! What to compute, as plain data. Every plan call lowers to a [`Problem`].

use std::sync::Arc;

/// One dimension of the data. Each stride counts that side's own elements, real or complex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    pub length: u64,
    pub input_stride: u64,
    pub output_stride: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    Half,
    Single,
    Double,
}

impl Precision {
    pub fn real_bytes(self) -> u64 {
        match self {
            Self::Half => 2,
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    pub fn complex_bytes(self) -> u64 {
        2 * self.real_bytes()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Complex,
    RealToComplex,
    ComplexToReal,
}

/// The sign of the exponent: forward is exp(-2πi·jk/N). Neither direction normalises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Input,
    Output,
}

/// How the kernels reach the caller's input or output. A callback sees each element exactly once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Access {
    #[default]
    Direct,
    /// Through a device function whose address comes with each execution.
    Pointer,
    /// Through a function that is linked into the kernel.
    Linked(Arc<LinkedFunction>),
}

/// A caller's device function: bitcode on AMD, LTO-IR on NVIDIA, an object file on the CPU.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct LinkedFunction {
    pub symbol: String,
    pub code: Arc<[u8]>,
}

/// A batch of transforms. Every length is at least 1, and every byte offset fits an `i64`.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// The axes to transform, slowest first. In a real transform the lengths are the real side's,
    /// and the complex side holds `length / 2 + 1` elements of the last axis.
    pub axes: Vec<Axis>,
    /// The axes to loop over, slowest first.
    pub loops: Vec<Axis>,
    pub precision: Precision,
    pub kind: Kind,
    /// Whether input and output start at the same address. Their strides may still differ.
    pub in_place: bool,
    /// Multiplies the output, in both directions.
    pub scale: f64,
    pub load: Access,
    pub store: Access,
}

impl Axis {
    pub fn stride(&self, side: Side) -> u64 {
        match side {
            Side::Input => self.input_stride,
            Side::Output => self.output_stride,
        }
    }
}

impl Kind {
    pub fn is_real(self, side: Side) -> bool {
        matches!(
            (self, side),
            (Self::RealToComplex, Side::Input) | (Self::ComplexToReal, Side::Output)
        )
    }

    /// How many elements `side` holds of a last axis of this length.
    pub fn row_length(self, side: Side, length: u64) -> u64 {
        if self == Self::Complex || self.is_real(side) { length } else { length / 2 + 1 }
    }

    pub fn element_bytes(self, side: Side, precision: Precision) -> u64 {
        if self.is_real(side) { precision.real_bytes() } else { precision.complex_bytes() }
    }
}
