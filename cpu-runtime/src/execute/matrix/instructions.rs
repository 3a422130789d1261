//! The matrix instructions that we model, and the architectures that have each.

use super::layout::Family;
use super::numbers::Number::{self, *};
use crate::architecture::MatrixUnits::{self, Cdna2, Cdna3, Cdna4, Rdna3, Rdna4};

/// A is `side` by `depth`, and B is `depth` by `side`.
pub struct Instruction {
    /// The builtin's name, after `__builtin_amdgcn_`.
    pub name: &'static str,
    pub units: &'static [MatrixUnits],
    pub family: Family,
    pub side: usize,
    pub depth: usize,
    pub a: Number,
    pub b: Number,
    pub sums: Number,
}

const CDNA: &[MatrixUnits] = &[Cdna2, Cdna3, Cdna4];

pub static INSTRUCTIONS: &[Instruction] = &[
    instruction("mfma_f64_16x16x4f64", CDNA, (16, 4), [F64; 2]),
    instruction("mfma_f32_16x16x4f32", CDNA, (16, 4), [F32; 2]),
    instruction("mfma_f32_32x32x2f32", CDNA, (32, 2), [F32; 2]),
    instruction("mfma_f32_16x16x8_xf32", &[Cdna3], (16, 8), [Xf32; 2]),
    instruction("mfma_f32_16x16x16f16", CDNA, (16, 16), [F16; 2]),
    instruction("mfma_f32_32x32x8f16", CDNA, (32, 8), [F16; 2]),
    instruction("mfma_f32_16x16x16bf16_1k", CDNA, (16, 16), [Bf16; 2]),
    instruction("mfma_f32_32x32x8bf16_1k", CDNA, (32, 8), [Bf16; 2]),
    instruction("mfma_i32_16x16x16i8", &[Cdna2], (16, 16), [I8; 2]),
    instruction("mfma_i32_32x32x8i8", &[Cdna2], (32, 8), [I8; 2]),
    instruction("mfma_i32_16x16x32_i8", &[Cdna3, Cdna4], (16, 32), [I8; 2]),
    instruction("mfma_i32_32x32x16_i8", &[Cdna3, Cdna4], (32, 16), [I8; 2]),
    instruction("mfma_f32_16x16x32_fp8_fp8", &[Cdna3], (16, 32), [E4M3Fnuz, E4M3Fnuz]),
    instruction("mfma_f32_16x16x32_fp8_bf8", &[Cdna3], (16, 32), [E4M3Fnuz, E5M2Fnuz]),
    instruction("mfma_f32_16x16x32_bf8_fp8", &[Cdna3], (16, 32), [E5M2Fnuz, E4M3Fnuz]),
    instruction("mfma_f32_16x16x32_bf8_bf8", &[Cdna3], (16, 32), [E5M2Fnuz, E5M2Fnuz]),
    instruction("mfma_f32_16x16x32_fp8_fp8", &[Cdna4], (16, 32), [E4M3, E4M3]),
    instruction("mfma_f32_16x16x32_fp8_bf8", &[Cdna4], (16, 32), [E4M3, E5M2]),
    instruction("mfma_f32_16x16x32_bf8_fp8", &[Cdna4], (16, 32), [E5M2, E4M3]),
    instruction("mfma_f32_16x16x32_bf8_bf8", &[Cdna4], (16, 32), [E5M2, E5M2]),
    instruction("mfma_f32_16x16x32_f16", &[Cdna4], (16, 32), [F16; 2]),
    instruction("mfma_f32_32x32x16_f16", &[Cdna4], (32, 16), [F16; 2]),
    instruction("mfma_f32_16x16x32_bf16", &[Cdna4], (16, 32), [Bf16; 2]),
    instruction("mfma_f32_32x32x16_bf16", &[Cdna4], (32, 16), [Bf16; 2]),
    instruction("mfma_i32_16x16x64_i8", &[Cdna4], (16, 64), [I8; 2]),
    instruction("wmma_f32_16x16x16_f16_w32", &[Rdna3], (16, 16), [F16; 2]),
    instruction("wmma_f32_16x16x16_bf16_w32", &[Rdna3], (16, 16), [Bf16; 2]),
    instruction("wmma_i32_16x16x16_iu8_w32", &[Rdna3], (16, 16), [I8; 2]),
    instruction("wmma_f32_16x16x16_f16_w32_gfx12", &[Rdna4], (16, 16), [F16; 2]),
    instruction("wmma_f32_16x16x16_bf16_w32_gfx12", &[Rdna4], (16, 16), [Bf16; 2]),
    instruction("wmma_i32_16x16x16_iu8_w32_gfx12", &[Rdna4], (16, 16), [I8; 2]),
    instruction("wmma_f32_16x16x16_fp8_fp8_w32_gfx12", &[Rdna4], (16, 16), [E4M3, E4M3]),
    instruction("wmma_f32_16x16x16_fp8_bf8_w32_gfx12", &[Rdna4], (16, 16), [E4M3, E5M2]),
    instruction("wmma_f32_16x16x16_bf8_fp8_w32_gfx12", &[Rdna4], (16, 16), [E5M2, E4M3]),
    instruction("wmma_f32_16x16x16_bf8_bf8_w32_gfx12", &[Rdna4], (16, 16), [E5M2, E5M2]),
];

const fn instruction(
    name: &'static str,
    units: &'static [MatrixUnits],
    (side, depth): (usize, usize),
    [a, b]: [Number; 2],
) -> Instruction {
    let family = match units {
        [Rdna3] => Family::Wmma11,
        [Rdna4] => Family::Wmma12,
        _ => Family::Mfma,
    };
    let sums = match a {
        F64 => F64,
        I8 => I32,
        _ => F32,
    };
    Instruction { name, units, family, side, depth, a, b, sums }
}
