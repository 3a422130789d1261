//! Element types. Tests hold all data as complex doubles, in which every other type is exact.

use half::{bf16, f16};
use nalgebra::DMatrix;
use num_complex::Complex64;

pub type Values = DMatrix<Complex64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    H,
    Bf,
    S,
    D,
    C,
    Z,
    I8,
    I32,
    I64,
    /// E4M3 and E5M2, in AMD's FNUZ forms.
    F8,
    Bf8,
}
use Element::*;

impl Element {
    pub const REAL: [Self; 2] = [S, D];
    pub const COMPLEX: [Self; 2] = [C, Z];
    pub const STANDARD: [Self; 4] = [S, D, C, Z];

    /// "Sgemv" for "gemv".
    pub fn routine(self, stem: &str) -> String {
        format!("{self:?}{stem}")
    }

    pub fn is_complex(self) -> bool {
        matches!(self, C | Z)
    }

    pub fn real(self) -> Self {
        match self {
            C => S,
            Z => D,
            real => real,
        }
    }

    pub fn epsilon(self) -> f64 {
        match self.real() {
            H => f16::EPSILON.into(),
            Bf => bf16::EPSILON.into(),
            S => f32::EPSILON.into(),
            D => f64::EPSILON,
            F8 => 0.125,
            Bf8 => 0.25,
            _ => 0.0,
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            I8 | F8 | Bf8 => 1,
            H | Bf => 2,
            S | I32 => 4,
            D | C | I64 => 8,
            Z => 16,
        }
    }

    /// Its `hipblasDatatype_t` and its `hipDataType`.
    pub fn type_enums(self) -> (i64, i64) {
        match self {
            H => (150, 2),
            Bf => (168, 14),
            S => (151, 0),
            D => (152, 1),
            C => (154, 4),
            Z => (155, 5),
            I8 => (160, 3),
            I32 => (162, 10),
            I64 => (255, 24),
            // The older enum lacks these.
            F8 => (1000, 1000),
            Bf8 => (1001, 1001),
        }
    }

    /// The nearest value of this type.
    pub fn round(self, value: Complex64) -> Complex64 {
        let bytes = &mut [0; 16][..self.bytes()];
        self.encode(value, bytes);
        self.decode(bytes)
    }

    pub fn random(self, random: &mut fastrand::Rng) -> Complex64 {
        let limit = if self.epsilon() == 0.0 { 127.0 } else { 1.0 };
        let mut part = || (random.f64() * 2.0 - 1.0) * limit;
        self.round(Complex64::new(part(), part()))
    }

    pub fn encode(self, value: Complex64, bytes: &mut [u8]) {
        let Complex64 { re, im } = value;
        match self {
            H => bytes.copy_from_slice(&f16::from_f64(re).to_ne_bytes()),
            Bf => bytes.copy_from_slice(&bf16::from_f64(re).to_ne_bytes()),
            S => bytes.copy_from_slice(&(re as f32).to_ne_bytes()),
            D => bytes.copy_from_slice(&re.to_ne_bytes()),
            C => bytes.copy_from_slice(bytemuck::bytes_of(&[re as f32, im as f32])),
            Z => bytes.copy_from_slice(bytemuck::bytes_of(&value)),
            I8 => bytes.copy_from_slice(&(re as i8).to_ne_bytes()),
            I32 => bytes.copy_from_slice(&(re as i32).to_ne_bytes()),
            I64 => bytes.copy_from_slice(&(re as i64).to_ne_bytes()),
            F8 | Bf8 => bytes[0] = self.nearest_fnuz(re),
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Complex64 {
        use bytemuck::pod_read_unaligned as read;
        match self {
            H => read::<f16>(bytes).to_f64().into(),
            Bf => read::<bf16>(bytes).to_f64().into(),
            S => f64::from(read::<f32>(bytes)).into(),
            D => read::<f64>(bytes).into(),
            C => Complex64::new(S.decode(&bytes[..4]).re, S.decode(&bytes[4..]).re),
            Z => read(bytes),
            I8 => f64::from(read::<i8>(bytes)).into(),
            I32 => f64::from(read::<i32>(bytes)).into(),
            I64 => (read::<i64>(bytes) as f64).into(),
            F8 | Bf8 => self.fnuz(bytes[0]).into(),
        }
    }

    /// The value of a code, by the formats' definition.
    fn fnuz(self, code: u8) -> f64 {
        let (steps, bias) = if self == F8 { (8, 8) } else { (4, 16) };
        let (exponent, fraction) = (i32::from(code & 0x7f) / steps, i32::from(code) % steps);
        let significand = f64::from(exponent.min(1)) + f64::from(fraction) / f64::from(steps);
        let size = significand * 2f64.powi(exponent.max(1) - bias);
        match code {
            ..0x80 => size,
            0x80 => f64::NAN,
            _ => -size,
        }
    }

    /// By search. A tie goes to the even code.
    fn nearest_fnuz(self, value: f64) -> u8 {
        let below: Vec<u8> = (0..0x7f).collect();
        let code = below.partition_point(|&code| {
            let middle = (self.fnuz(code) + self.fnuz(code + 1)) / 2.0;
            value.abs() > middle || (value.abs() == middle && code % 2 == 1)
        }) as u8;
        match value.is_finite() {
            true if value < 0.0 && code != 0 => code | 0x80,
            true => code,
            false => 0x80,
        }
    }
}

/// A batch of matrices whose parts lie between -1 and 1, and are exact in `element`.
pub fn random_matrices(
    random: &mut fastrand::Rng,
    element: Element,
    (rows, columns): (usize, usize),
    members: usize,
) -> Vec<Values> {
    (0..members).map(|_| Values::from_fn(rows, columns, |_, _| element.random(random))).collect()
}
