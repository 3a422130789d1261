//! The arguments of every plan and size call, and their checks in upstream's order.

use std::ffi::c_int;
use std::ops::RangeInclusive;

use super::types::hipfftResult::*;
use super::types::hipfftType;
use super::{Failure, Result, require};
use crate::abi::hip_types::hipDataType;
use crate::abi::unchecked::Unchecked;
use crate::fft::{Embedding, Kind, Layout, Precision, Refusal, Shape};

const RANKS: RangeInclusive<c_int> = 1..=3;

/// A copy of what the caller passed, not yet checked.
#[derive(Debug)]
pub enum Arguments {
    Packed { lengths: Vec<i64>, batch: i64, types: Types },
    Many { rank: c_int, lengths: Option<Vec<i64>>, sides: [Spacing; 2], batch: i64, types: Types },
}

#[derive(Clone, Copy, Debug)]
pub enum Types {
    Named(Unchecked<hipfftType>),
    /// Of the input, the output and the execution.
    Data([Unchecked<hipDataType>; 3]),
}

#[derive(Debug)]
pub struct Spacing {
    embed: Option<Vec<i64>>,
    stride: i64,
    distance: i64,
}

impl Arguments {
    pub fn packed(lengths: &[c_int], batch: c_int, named: Unchecked<hipfftType>) -> Self {
        let lengths = lengths.iter().map(|&length| length.into()).collect();
        Self::Packed { lengths, batch: batch.into(), types: Types::Named(named) }
    }

    /// `sides` holds the embed, stride and distance of the input, then those of the output.
    ///
    /// # Safety
    /// If the rank is 1, 2 or 3, each array is null or holds that many integers.
    pub unsafe fn many<Integer: Copy + Into<i64>>(
        rank: c_int,
        lengths: *mut Integer,
        sides: [(*mut Integer, Integer, Integer); 2],
        batch: Integer,
        types: Types,
    ) -> Self {
        let count = if RANKS.contains(&rank) { rank as usize } else { 0 };
        let copy = |array: *mut Integer| {
            // SAFETY: the array is not null, so it holds `count` integers.
            let entry = |index| unsafe { array.add(index).read_unaligned() }.into();
            (!array.is_null()).then(|| (0..count).map(entry).collect())
        };
        let sides = sides.map(|(embed, stride, distance)| Spacing {
            embed: copy(embed),
            stride: stride.into(),
            distance: distance.into(),
        });
        Self::Many { rank, lengths: copy(lengths), sides, batch: batch.into(), types }
    }

    pub fn shape(&self) -> Result<Shape> {
        let shape = match self {
            Self::Packed { lengths, batch, types } => {
                let (lengths, batch) = (sizes(lengths)?, size(*batch)?);
                let (kind, precision) = types.decode()?;
                Shape { lengths, batch, kind, precision, layout: Layout::Packed }
            }
            Self::Many { rank, lengths, sides, batch, types } => {
                let (kind, precision) = types.decode()?;
                let lengths = checked_lengths(*rank, lengths.as_deref())?;
                let layout = layout(sides)?;
                Shape { lengths, batch: size(*batch)?, kind, precision, layout }
            }
        };
        shape.check().map_err(|refusal| match refusal {
            Refusal::Length | Refusal::Extent => Failure::rejected(HIPFFT_INVALID_SIZE, refusal),
            Refusal::OutputStride => Failure::rejected(HIPFFT_INVALID_VALUE, refusal),
        })?;
        Ok(shape)
    }
}

impl Types {
    fn decode(self) -> Result<(Kind, Precision)> {
        use hipfftType::*;
        match self {
            Self::Named(named) => Ok(match named.checked().ok_or(HIPFFT_NOT_IMPLEMENTED)? {
                HIPFFT_C2C => (Kind::Complex, Precision::Single),
                HIPFFT_R2C => (Kind::RealToComplex, Precision::Single),
                HIPFFT_C2R => (Kind::ComplexToReal, Precision::Single),
                HIPFFT_Z2Z => (Kind::Complex, Precision::Double),
                HIPFFT_D2Z => (Kind::RealToComplex, Precision::Double),
                HIPFFT_Z2D => (Kind::ComplexToReal, Precision::Double),
            }),
            Self::Data(types) => decode_data_types(types.map(Element::of)),
        }
    }
}

/// The type of the numbers on one side of a transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Real(Precision),
    Complex(Precision),
}

impl Element {
    fn of(data_type: Unchecked<hipDataType>) -> Option<Self> {
        use hipDataType::*;
        Some(match data_type.checked()? {
            HIP_R_16F => Self::Real(Precision::Half),
            HIP_R_32F => Self::Real(Precision::Single),
            HIP_R_64F => Self::Real(Precision::Double),
            HIP_C_16F => Self::Complex(Precision::Half),
            HIP_C_32F => Self::Complex(Precision::Single),
            HIP_C_64F => Self::Complex(Precision::Double),
            _ => return None,
        })
    }
}

fn decode_data_types(
    [input, output, execution]: [Option<Element>; 3],
) -> Result<(Kind, Precision)> {
    let input = input.ok_or(HIPFFT_NOT_IMPLEMENTED)?;
    let (Element::Real(precision) | Element::Complex(precision)) = input;
    let (real, complex) = (Some(Element::Real(precision)), Some(Element::Complex(precision)));
    let kinds = [
        (Kind::Complex, [complex, complex, complex]),
        (Kind::RealToComplex, [real, complex, complex]),
        (Kind::ComplexToReal, [complex, real, complex]),
    ];
    let found = kinds.iter().find(|(_, types)| *types == [Some(input), output, execution]);
    let rule = "the three types must share a precision, and only one side may be real";
    let (kind, _) = found.ok_or_else(|| Failure::rejected(HIPFFT_INVALID_VALUE, rule))?;
    Ok((*kind, precision))
}

fn checked_lengths(rank: c_int, lengths: Option<&[i64]>) -> Result<Vec<u64>> {
    require(RANKS.contains(&rank), HIPFFT_INVALID_VALUE, "the rank must be 1, 2 or 3")?;
    let lengths = lengths.ok_or_else(|| Failure::rejected(HIPFFT_INVALID_VALUE, "n is NULL"))?;
    let is_negative = lengths.iter().any(|&length| length < 0);
    require(!is_negative, HIPFFT_INVALID_VALUE, "a length is negative")?;
    sizes(lengths)
}

fn layout([input, output]: &[Spacing; 2]) -> Result<Layout> {
    let is_paired = input.embed.is_some() == output.embed.is_some();
    require(is_paired, HIPFFT_INVALID_VALUE, "inembed and onembed must be NULL both or neither")?;
    let least = input.stride.min(input.distance).min(output.stride).min(output.distance);
    require(least >= 0, HIPFFT_INVALID_VALUE, "a stride or distance is negative")?;
    let (Some(input_embed), Some(output_embed)) = (&input.embed, &output.embed) else {
        return Ok(Layout::Packed);
    };
    let embedding = |embed, side: &Spacing| -> Result<_> {
        let (stride, distance) = (size(side.stride)?, size(side.distance)?);
        Ok(Embedding { lengths: sizes(embed)?, stride, distance })
    };
    let (input, output) = (embedding(input_embed, input)?, embedding(output_embed, output)?);
    Ok(Layout::Embedded { input, output })
}

fn size(value: i64) -> Result<u64> {
    value.try_into().map_err(|_| Failure::rejected(HIPFFT_INVALID_SIZE, "a size is negative"))
}

fn sizes(values: &[i64]) -> Result<Vec<u64>> {
    values.iter().copied().map(size).collect()
}
