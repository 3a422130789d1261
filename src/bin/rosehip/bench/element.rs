//! The number types of device arrays. On the host, each is widened to a complex double.

use bytemuck::{bytes_of, pod_read_unaligned};
use half::{bf16, f16};
use num_complex::Complex64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int8,
    Int32,
    Half,
    BFloat,
    Single,
    Double,
}

impl Scalar {
    pub const fn real(self) -> Element {
        Element { scalar: self, parts: 1 }
    }

    pub const fn complex(self) -> Element {
        Element { scalar: self, parts: 2 }
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Int8 => 1,
            Self::Half | Self::BFloat => 2,
            Self::Int32 | Self::Single => 4,
            Self::Double => 8,
        }
    }

    pub fn epsilon(self) -> f64 {
        match self {
            Self::Int8 | Self::Int32 => 0.0,
            Self::Half => f16::EPSILON.into(),
            Self::BFloat => bf16::EPSILON.into(),
            Self::Single => f32::EPSILON.into(),
            Self::Double => f64::EPSILON,
        }
    }

    /// The nearest value that this type holds.
    #[inline]
    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::Int8 => (value.round() as i8).into(),
            Self::Int32 => (value.round() as i32).into(),
            Self::Half => f16::from_f64(value).into(),
            Self::BFloat => bf16::from_f64(value).into(),
            Self::Single => (value as f32).into(),
            Self::Double => value,
        }
    }

    #[inline]
    pub fn encode(self, value: f64, bytes: &mut [u8]) {
        match self {
            Self::Int8 => bytes.copy_from_slice(bytes_of(&(value.round() as i8))),
            Self::Int32 => bytes.copy_from_slice(bytes_of(&(value.round() as i32))),
            Self::Half => bytes.copy_from_slice(bytes_of(&f16::from_f64(value))),
            Self::BFloat => bytes.copy_from_slice(bytes_of(&bf16::from_f64(value))),
            Self::Single => bytes.copy_from_slice(bytes_of(&(value as f32))),
            Self::Double => bytes.copy_from_slice(bytes_of(&value)),
        }
    }

    fn decode(self, bytes: &[u8]) -> f64 {
        match self {
            Self::Int8 => pod_read_unaligned::<i8>(bytes).into(),
            Self::Int32 => pod_read_unaligned::<i32>(bytes).into(),
            Self::Half => pod_read_unaligned::<f16>(bytes).into(),
            Self::BFloat => pod_read_unaligned::<bf16>(bytes).into(),
            Self::Single => pod_read_unaligned::<f32>(bytes).into(),
            Self::Double => pod_read_unaligned(bytes),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub scalar: Scalar,
    /// One for a real number, two for a complex one.
    pub parts: usize,
}

impl Element {
    pub fn is_complex(self) -> bool {
        self.parts == 2
    }

    pub fn bytes(self) -> usize {
        self.parts * self.scalar.bytes()
    }

    #[inline]
    pub fn encode(self, value: Complex64, bytes: &mut [u8]) {
        let (real, imaginary) = bytes.split_at_mut(self.scalar.bytes());
        self.scalar.encode(value.re, real);
        if self.is_complex() {
            self.scalar.encode(value.im, imaginary);
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Complex64 {
        let (real, imaginary) = bytes.split_at(self.scalar.bytes());
        let imaginary = if self.is_complex() { self.scalar.decode(imaginary) } else { 0.0 };
        Complex64::new(self.scalar.decode(real), imaginary)
    }

    /// Its `hipDataType`, which equals its `cudaDataType`.
    pub fn data_type(self) -> i32 {
        let (real, complex) = match self.scalar {
            Scalar::Single => (0, 4),
            Scalar::Double => (1, 5),
            Scalar::Half => (2, 6),
            Scalar::Int8 => (3, 7),
            Scalar::Int32 => (10, 11),
            Scalar::BFloat => (14, 15),
        };
        if self.is_complex() { complex } else { real }
    }
}
