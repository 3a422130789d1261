//! The engine that changes each element of one or two vectors on its own.

use bytemuck::{Pod, Zeroable};

use crate::blas::packs::pack_length;
use crate::blas::prelude::*;
use crate::blas::teams::{THREADS, Teams};
use crate::jit::{Program, Variant};
use crate::program;

static MAP: Program =
    program!("map", ["../operands.hip", "../packs.hip", "../teams.hip", "vectors.hip", "map.hip"]);
/// How many packs of each vector a thread loads before it uses any.
const PACKS: i64 = 2;
const RESIDENT_BLOCKS: i64 = 4;

#[derive(Clone, Copy)]
pub enum Map {
    Copy,
    Swap,
    Scale(Scalar),
    AddMultiple(Scalar),
    Rotate {
        cosine: Scalar,
        sine: Scalar,
    },
    /// By the five parameters that `rotmg` makes.
    TransformBy([f64; 5]),
    /// The same, with each member's parameters on the device.
    TransformByEach(Array),
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    teams: Teams,
    length: i64,
    is_sequential: u64,
    x: VectorArgument,
    y: VectorArgument,
    factor: ScalarArgument,
    cosine: ScalarArgument,
    parameters_on_device: ArrayArgument,
    parameters: [f64; 5],
}

impl Map {
    /// `Scale` has one vector, which is passed as both.
    pub fn run(self, call: &Call, length: i64, x: Vector, y: Vector, members: i64) -> Result<()> {
        let data_type = x.data_type();
        let kernel = self.variant(data_type);
        // An output with no increment is one element, and each step needs the one before.
        let is_sequential = y.increment == 0 || (x.increment == 0 && self.writes_x());
        let per_thread = if is_sequential { length } else { PACKS * pack_length(data_type) };
        let arguments = Arguments {
            length,
            is_sequential: is_sequential.into(),
            x: x.argument(length),
            y: y.argument(length),
            ..self.coefficients()
        };
        let teams = Teams::new(members, divide_up(length, per_thread));
        teams.launch(call, &kernel, |teams| Arguments { teams, ..arguments })
    }

    pub fn variant(self, data_type: DataType) -> Variant {
        MAP.variant(THREADS as u32)
            .resident_blocks(RESIDENT_BLOCKS as u32)
            .alias("T", data_type.name())
            .alias("Factor", self.factor().map_or(data_type, |factor| factor.data_type).name())
            .define("OPERATION", self.name())
            .int("PACKS", PACKS)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Copy => "Copy",
            Self::Swap => "Swap",
            Self::Scale(_) => "Scale",
            Self::AddMultiple(_) => "AddMultiple",
            Self::Rotate { .. } => "Rotate",
            Self::TransformBy(_) | Self::TransformByEach(_) => "Transform",
        }
    }

    fn writes_x(self) -> bool {
        !matches!(self, Self::Copy | Self::AddMultiple(_))
    }

    fn factor(self) -> Option<Scalar> {
        match self {
            Self::Scale(factor) | Self::AddMultiple(factor) => Some(factor),
            Self::Rotate { sine, .. } => Some(sine),
            _ => None,
        }
    }

    fn coefficients(self) -> Arguments {
        let factor = self.factor().map_or(Zeroable::zeroed(), Scalar::argument);
        let rest = Arguments { factor, ..Zeroable::zeroed() };
        match self {
            Self::Rotate { cosine, .. } => Arguments { cosine: cosine.argument(), ..rest },
            Self::TransformBy(parameters) => Arguments { parameters, ..rest },
            Self::TransformByEach(array) => {
                Arguments { parameters_on_device: array.argument(), ..rest }
            }
            _ => rest,
        }
    }
}
