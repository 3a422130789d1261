//! The host's side of pointwise.hip.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::distribution::{Brick, length, volume};
use crate::fft::kernel::type_name;
use crate::fft::{Direction, Precision, Shape, recorded};
use crate::gpu::{Address, Device, Kernel, Result, Stream};
use crate::jit::{Program, Variant};
use crate::program;

const THREADS: u32 = 256;

static POINTWISE: Program = program!("pointwise", ["../kernels/roots.hip", "pointwise.hip"]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointwise {
    /// Makes real numbers complex.
    Widen,
    /// Turns half of a spectrum into a whole one whose transform has the same real part.
    Weigh,
    /// Multiplies by the root of unity whose power is row × column.
    Twiddle,
    RealPart,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Arguments {
    input: Address,
    output: Address,
    first_block: u64,
    count: u64,
    first_row: u64,
    first_column: u64,
    box_columns: u64,
    columns: u64,
    length: u64,
    is_backward: u64,
}

pub struct Launch {
    kernel: Arc<Kernel>,
    arguments: Arguments,
}

impl Pointwise {
    pub fn variant(self, precision: Precision) -> Variant {
        POINTWISE
            .variant(THREADS)
            .int("OPERATION", self as i32)
            .alias("Storage", type_name(precision))
    }

    /// For a packed brick of the matrix that `shape` is folded into.
    pub fn prepare(
        self,
        device: &'static Device,
        shape: &Shape,
        brick: &Brick,
        columns: u64,
    ) -> Result<Launch> {
        let arguments = Arguments {
            count: volume(&brick.region),
            first_row: brick.region[1].start,
            first_column: brick.region[2].start,
            box_columns: length(&brick.region[2]),
            columns,
            length: shape.lengths[0],
            ..Arguments::zeroed()
        };
        let kernel = self.variant(shape.precision).load(device)?;
        recorded::note_pointwise(device, self, shape.precision);
        Ok(Launch { kernel, arguments })
    }
}

impl Launch {
    pub fn run(
        &self,
        stream: Stream,
        input: Address,
        output: Address,
        direction: Direction,
    ) -> Result<()> {
        let is_backward = (direction == Direction::Backward).into();
        let blocks = self.arguments.count.div_ceil(THREADS.into());
        self.kernel.launch_in_parts(stream, blocks, |first_block| Arguments {
            input,
            output,
            first_block,
            is_backward,
            ..self.arguments
        })
    }
}
