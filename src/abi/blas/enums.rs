//! From the C enums to the core's. The type enums of ROCm 6 and 7 share no value, so one symbol
//! serves callers of both.

use bytemuck::CheckedBitPattern;

use super::arguments::{Arguments, Element, Role};
use super::types::*;
use crate::abi::hip_types::hipDataType;
use crate::abi::unchecked::Unchecked;
use crate::blas::data_type::{ComputeType, DataType};
use crate::blas::modes::{Diag, Fill, GemmAlgo, GemmFlags, Op, Ops, Side};
use crate::blas::operands::Pointer;
use crate::blas::{Error, Result};

pub fn checked<E: CheckedBitPattern>(raw: i32) -> Result<E> {
    Unchecked::new(raw).checked().ok_or(Error::InvalidEnum(raw))
}

fn next<E: CheckedBitPattern>(arguments: &mut Arguments) -> Result<E> {
    checked(arguments.word() as i32)
}

fn op(raw: i32) -> Result<Op> {
    use hipblasOperation_t::*;
    Ok(match checked(raw)? {
        HIPBLAS_OP_N => Op::None,
        HIPBLAS_OP_T => Op::Transpose,
        HIPBLAS_OP_C => Op::ConjugateTranspose,
    })
}

impl Role for Op {
    fn read(arguments: &mut Arguments, _: Element) -> Result<Self> {
        op(arguments.word() as i32)
    }
}

impl Role for Ops {
    fn read(arguments: &mut Arguments, _: Element) -> Result<Self> {
        let pointer: Pointer = arguments.read(Element::Ints)?;
        Ok(Self { array: pointer.on_host, decode: op })
    }
}

impl Role for Fill {
    fn read(arguments: &mut Arguments, _: Element) -> Result<Self> {
        use hipblasFillMode_t::*;
        Ok(match next(arguments)? {
            HIPBLAS_FILL_MODE_UPPER => Self::Upper,
            HIPBLAS_FILL_MODE_LOWER => Self::Lower,
            HIPBLAS_FILL_MODE_FULL => arguments.senseless("the fill mode is FULL", Self::Upper),
        })
    }
}

impl Role for Diag {
    fn read(arguments: &mut Arguments, _: Element) -> Result<Self> {
        use hipblasDiagType_t::*;
        Ok(match next(arguments)? {
            HIPBLAS_DIAG_NON_UNIT => Self::NonUnit,
            HIPBLAS_DIAG_UNIT => Self::Unit,
        })
    }
}

impl Role for Side {
    fn read(arguments: &mut Arguments, _: Element) -> Result<Self> {
        use hipblasSideMode_t::*;
        Ok(match next(arguments)? {
            HIPBLAS_SIDE_LEFT => Self::Left,
            HIPBLAS_SIDE_RIGHT => Self::Right,
            HIPBLAS_SIDE_BOTH => arguments.senseless("the side is BOTH", Self::Left),
        })
    }
}

impl Role for GemmAlgo {
    fn read(arguments: &mut Arguments, _: Element) -> Result<Self> {
        next::<hipblasGemmAlgo_t>(arguments).map(|_| Self)
    }
}

impl Role for GemmFlags {
    fn read(arguments: &mut Arguments, _: Element) -> Result<Self> {
        next::<hipblasGemmFlags_t>(arguments).map(|_| Self)
    }
}

impl Role for DataType {
    fn read(arguments: &mut Arguments, _: Element) -> Result<Self> {
        use hipDataType::*;
        let raw = arguments.word() as i32;
        Ok(match checked(raw) {
            Ok(HIP_R_16F) => Self::F16,
            Ok(HIP_R_16BF) => Self::BF16,
            Ok(HIP_R_32F) => Self::F32,
            Ok(HIP_R_64F) => Self::F64,
            Ok(HIP_C_32F) => Self::C32,
            Ok(HIP_C_64F) => Self::C64,
            Ok(HIP_R_8I) => Self::I8,
            Ok(HIP_R_32I) => Self::I32,
            Ok(HIP_R_8F_E4M3_FNUZ) => Self::F8Fnuz,
            Ok(HIP_R_8F_E5M2_FNUZ) => Self::BF8Fnuz,
            Ok(_) => Self::Other,
            Err(_) => rocm6_type(raw)?,
        })
    }
}

impl Role for ComputeType {
    fn read(arguments: &mut Arguments, _: Element) -> Result<Self> {
        use DataType::*;
        use hipblasComputeType_t::*;
        let raw = arguments.word() as i32;
        let Ok(compute_type) = checked(raw) else { return rocm6_type(raw).map(Self::Whole) };
        Ok(match compute_type {
            HIPBLAS_COMPUTE_16F => Self::Precision(F16),
            HIPBLAS_COMPUTE_16F_PEDANTIC => Self::Pedantic(F16),
            HIPBLAS_COMPUTE_32F => Self::Precision(F32),
            HIPBLAS_COMPUTE_32F_PEDANTIC => Self::Pedantic(F32),
            HIPBLAS_COMPUTE_64F => Self::Precision(F64),
            HIPBLAS_COMPUTE_64F_PEDANTIC => Self::Pedantic(F64),
            HIPBLAS_COMPUTE_32I => Self::Precision(I32),
            HIPBLAS_COMPUTE_32I_PEDANTIC => Self::Pedantic(I32),
            HIPBLAS_COMPUTE_32F_FAST_TF32 => Self::Tf32,
            HIPBLAS_COMPUTE_32F_FAST_16F => Self::Rounded(F16, F16),
            HIPBLAS_COMPUTE_32F_FAST_16BF => Self::Rounded(BF16, BF16),
            HIPBLAS_COMPUTE_32F_FAST_8F_FNUZ => Self::Rounded(F8Fnuz, F8Fnuz),
            HIPBLAS_COMPUTE_32F_FAST_8BF_FNUZ => Self::Rounded(BF8Fnuz, BF8Fnuz),
            HIPBLAS_COMPUTE_32F_FAST_8F8BF_FNUZ => Self::Rounded(F8Fnuz, BF8Fnuz),
            HIPBLAS_COMPUTE_32F_FAST_8BF8F_FNUZ => Self::Rounded(BF8Fnuz, F8Fnuz),
        })
    }
}

fn rocm6_type(raw: i32) -> Result<DataType> {
    use hipblasDatatype_t::*;
    Ok(match checked(raw)? {
        HIPBLAS_R_16F => DataType::F16,
        HIPBLAS_R_16B => DataType::BF16,
        HIPBLAS_R_32F => DataType::F32,
        HIPBLAS_R_64F => DataType::F64,
        HIPBLAS_C_32F => DataType::C32,
        HIPBLAS_C_64F => DataType::C64,
        HIPBLAS_R_8I => DataType::I8,
        HIPBLAS_R_32I => DataType::I32,
        HIPBLAS_DATATYPE_INVALID => return Err(Error::InvalidEnum(raw)),
        _ => DataType::Other,
    })
}
