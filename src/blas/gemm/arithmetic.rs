//! What multiplies on a device, and the types that an element passes through on its way there:
//! stored by the caller, rounded as a FAST compute type asks, staged in shared memory, and input
//! to the unit.

use crate::blas::data_type::DataType::{self, *};
use crate::gpu::{Description, MatrixUnits, Vendor};
use crate::jit::Variant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    /// At least that of the scalars.
    Full,
    /// Exactly that of the scalars, in every step.
    Exact,
    /// Single-precision inputs may be rounded to TF32.
    Tf32,
    /// A and B may be rounded to these 16-bit types, or must be to these 8-bit ones.
    Rounded([DataType; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Types {
    pub stored: [DataType; 2],
    pub output: DataType,
    /// That of alpha and beta.
    pub factor: DataType,
    pub precision: Precision,
}

impl Types {
    /// That of sums which have left the unit.
    pub fn total(self) -> DataType {
        self.factor.widened()
    }

    pub(super) fn declare(self, variant: Variant) -> Variant {
        variant.alias("Output", self.output.name()).alias("Factor", self.factor.name())
    }
}

/// The families of `MatrixUnit` in `kernels/units*.hip`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Fma,
    HalfFma,
    Dot,
    Mma,
    Mfma,
    Wmma11,
    Wmma12,
}

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fma => "Fma",
            Self::HalfFma => "HalfFma",
            Self::Dot => "Dot",
            Self::Mma => "Mma",
            Self::Mfma => "Mfma",
            Self::Wmma11 => "Wmma11",
            Self::Wmma12 => "Wmma12",
        }
    }

    /// How many different columns a wave's lanes hold at once, and into how many runs they cut k.
    pub fn lanes(self, wave_size: i64) -> (i64, i64) {
        match self {
            Self::Fma | Self::HalfFma | Self::Dot => (wave_size / 8, 1),
            Self::Mma => (8, 4),
            Self::Mfma => (16, 4),
            Self::Wmma11 => (16, 1),
            Self::Wmma12 => (16, 2),
        }
    }
}

/// The type that a unit takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Of(DataType),
    Tf32,
}

impl Input {
    pub fn name(self) -> &'static str {
        match self {
            Self::Of(data_type) => data_type.name(),
            Self::Tf32 => "tf32",
        }
    }

    /// Those of one part, if it is complex.
    pub fn bytes(self) -> i64 {
        match self {
            Self::Of(data_type) => data_type.real().bytes(),
            Self::Tf32 => F32.bytes(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Arithmetic {
    pub rounded: [DataType; 2],
    pub staged: [DataType; 2],
    pub input: [Input; 2],
    pub family: Family,
    /// Values of k that a lane gives to one instruction.
    pub depth: i64,
}

impl Arithmetic {
    pub fn of(types: Types, device: &Description) -> Self {
        let rounded = rounded(types, device);
        // Every 8-bit float is a normal bf16.
        let staged = match is_eight_bit_float(rounded[0]) {
            true if !has_fnuz_and_tf32(device) => [BF16; 2],
            _ => rounded,
        };
        let input = staged.map(|staged| preferred_input(staged, types, device));
        let unit = matrix_unit(input[0], staged[0], device).filter(|_| {
            // Only in the wide types do matrix units round as plain arithmetic does.
            types.precision != Precision::Exact
                || matches!(input[0], Input::Of(I8 | F32 | F64 | C64))
        });
        let (family, depth, input) = match unit {
            Some((family, depth)) => (family, depth, input),
            None => {
                let in_halves = types.precision == Precision::Exact && types.factor == F16;
                let family = if in_halves { Family::HalfFma } else { Family::Fma };
                (family, 1, [Input::Of(types.total().real()); 2])
            }
        };
        Self { rounded, staged, input, family, depth }
    }

    /// Whether an operand reaches shared memory as it is stored.
    pub fn is_verbatim(self, types: Types, operand: usize) -> bool {
        [self.rounded[operand], self.staged[operand]] == [types.stored[operand]; 2]
    }

    /// Bytes of registers for one result.
    pub fn sum_bytes(self) -> i64 {
        self.input[0].bytes().max(4) * self.parts()
    }

    /// Roughly how many products of two elements a multiprocessor sums in a clock.
    pub fn rate(self, device: &Description) -> f64 {
        let bytes = self.input[0].bytes();
        let narrow_rate = match device.matrix_units {
            MatrixUnits::MfmaFp8 if has_long_mfma(device) => 4096,
            MatrixUnits::Wgmma | MatrixUnits::MfmaFp8 | MatrixUnits::Mma => 2048,
            _ => 1024,
        };
        let has_slow_doubles = device.matrix_units == MatrixUnits::Mma || has_long_mfma(device);
        let real_rate = match self.family {
            Family::Mma | Family::Mfma if bytes == 8 && has_slow_doubles => 64,
            Family::Mma | Family::Mfma if matches!(self.input[0], Input::Of(F32 | F64 | C64)) => {
                128
            }
            Family::Mma | Family::Mfma | Family::Wmma12 => narrow_rate / bytes,
            Family::Wmma11 => 256,
            Family::Fma | Family::HalfFma | Family::Dot => 256 * self.depth / bytes.max(4),
        };
        real_rate as f64 / self.parts().pow(2) as f64
    }

    /// The real numbers in an element.
    pub fn parts(self) -> i64 {
        if self.staged[0].is_complex() { 2 } else { 1 }
    }
}

pub fn is_eight_bit_float(data_type: DataType) -> bool {
    matches!(data_type, F8Fnuz | BF8Fnuz)
}

fn has_fnuz_and_tf32(device: &Description) -> bool {
    device.processor() == "gfx942"
}

fn has_long_mfma(device: &Description) -> bool {
    device.processor() == "gfx950"
}

/// Rounding that is only allowed is done where it gains something.
fn rounded(types: Types, device: &Description) -> [DataType; 2] {
    let gains = types.stored[0] == F32 && device.matrix_units != MatrixUnits::None;
    match types.precision {
        Precision::Rounded(rounded) if gains || is_eight_bit_float(rounded[0]) => rounded,
        _ => types.stored,
    }
}

fn preferred_input(staged: DataType, types: Types, device: &Description) -> Input {
    let has_tf32 = device.vendor == Vendor::Nvidia || has_fnuz_and_tf32(device);
    match (staged.real(), types.precision) {
        _ if staged == C64 && device.matrix_units == MatrixUnits::Wgmma => Input::Of(C64),
        _ if types.total().real() == F64 => Input::Of(F64),
        (F32, Precision::Tf32 | Precision::Rounded(_)) if has_tf32 => Input::Tf32,
        // Hopper's double-precision matrix units outrun its plain single-precision arithmetic.
        (F32, Precision::Full) if device.matrix_units == MatrixUnits::Wgmma => Input::Of(F64),
        (real, _) => Input::Of(real),
    }
}

/// The unit for an input, and its depth.
fn matrix_unit(input: Input, staged: DataType, device: &Description) -> Option<(Family, i64)> {
    use Input::Of;
    let has_dot_products = || {
        let processor = device.processor();
        matches!(processor, "gfx906" | "gfx908") || processor.starts_with("gfx103")
    };
    match (device.matrix_units, input) {
        (MatrixUnits::Mma | MatrixUnits::Wgmma, Of(F32)) => None,
        (MatrixUnits::Wgmma, Of(C64)) => Some((Family::Mma, 1)),
        // Twice the depth pays only where the values need no rearranging.
        (MatrixUnits::Wgmma, Of(F64)) if staged == F64 => Some((Family::Mma, 2)),
        (MatrixUnits::Mma | MatrixUnits::Wgmma, _) => Some((Family::Mma, 8 / input.bytes())),
        (MatrixUnits::Mfma | MatrixUnits::MfmaFp8, Of(F32 | F64)) => Some((Family::Mfma, 1)),
        (MatrixUnits::MfmaFp8, _) if has_long_mfma(device) => {
            Some((Family::Mfma, 16 / input.bytes()))
        }
        (MatrixUnits::MfmaFp8, _) => Some((Family::Mfma, 8 / input.bytes())),
        (MatrixUnits::Mfma, _) => Some((Family::Mfma, 4)),
        (MatrixUnits::Wmma11, Of(F16 | BF16 | I8)) => Some((Family::Wmma11, 16)),
        (MatrixUnits::Wmma12, Of(F16 | BF16 | I8)) => Some((Family::Wmma12, 8)),
        (MatrixUnits::None, Of(F16 | I8)) if has_dot_products() => {
            Some((Family::Dot, 4 / input.bytes()))
        }
        _ => None,
    }
}
