//! The number formats of matrix operands.

use half::{bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    I8,
    U8,
    /// The Open Compute Project's 8-bit formats.
    E4M3,
    E5M2,
    /// CDNA 3's: no infinity, a bias higher by one, and NaN in place of negative zero.
    E4M3Fnuz,
    E5M2Fnuz,
    F16,
    Bf16,
    I32,
    /// An `F32` of whose fraction only ten bits count.
    Xf32,
    F32,
    F64,
}

const SIGN: u8 = 0x80;
const XF32_BITS: u32 = !0 << 13;

impl Number {
    pub fn bytes(self) -> usize {
        match self {
            Self::F64 => 8,
            Self::I32 | Self::Xf32 | Self::F32 => 4,
            Self::F16 | Self::Bf16 => 2,
            _ => 1,
        }
    }

    /// # Safety
    /// `items` points to more than `item` numbers of this format.
    pub unsafe fn read(self, items: *const u8, item: usize) -> f64 {
        // SAFETY: the caller's promise.
        unsafe {
            let at = items.add(item * self.bytes());
            match self {
                Self::I8 => (*at as i8).into(),
                Self::U8 => (*at).into(),
                Self::E4M3 if *at & !SIGN == !SIGN => f64::NAN,
                Self::E4M3 => finite_byte(*at, 3, 7),
                Self::E5M2 => f16::from_bits(u16::from(*at) << 8).into(),
                Self::E4M3Fnuz | Self::E5M2Fnuz if *at == SIGN => f64::NAN,
                Self::E4M3Fnuz => finite_byte(*at, 3, 8),
                Self::E5M2Fnuz => finite_byte(*at, 2, 16),
                Self::F16 => at.cast::<f16>().read_unaligned().to_f64_const(),
                Self::Bf16 => at.cast::<bf16>().read_unaligned().to_f32().into(),
                Self::I32 => at.cast::<i32>().read_unaligned().into(),
                Self::Xf32 => f32::from_bits(at.cast::<u32>().read_unaligned() & XF32_BITS).into(),
                Self::F32 => at.cast::<f32>().read_unaligned().into(),
                Self::F64 => at.cast::<f64>().read_unaligned(),
            }
        }
    }

    /// Adds to a sum, which is an `I32`, an `F32` or an `F64`. Integers wrap.
    ///
    /// # Safety
    /// As for `read`, and the numbers are writable.
    pub unsafe fn add_to(self, items: *mut u8, item: usize, amount: f64) {
        // SAFETY: the caller's promise.
        unsafe {
            let sum = self.read(items, item) + amount;
            match self {
                Self::I32 => items.cast::<i32>().add(item).write_unaligned(sum as i64 as i32),
                Self::F32 => items.cast::<f32>().add(item).write_unaligned(sum as f32),
                _ => items.cast::<f64>().add(item).write_unaligned(sum),
            }
        }
    }
}

fn finite_byte(byte: u8, fraction_bits: i32, bias: i32) -> f64 {
    let exponent = i32::from(byte & !SIGN) >> fraction_bits;
    let fraction = i32::from(byte) % (1 << fraction_bits);
    let significand = fraction + (i32::from(exponent > 0) << fraction_bits);
    let size = f64::from(significand) * 2f64.powi(exponent.max(1) - bias - fraction_bits);
    if byte & SIGN == 0 { size } else { -size }
}
