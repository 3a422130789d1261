//! The host's side of pointwise.hip.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::distribution::{Fold, length, volume};
use super::schedule::Stage;
use crate::fft::kernel::type_name;
use crate::fft::{Direction, Kind, Precision, Side, recorded};
use crate::gpu::{Address, Device, Kernel, Result, Stream};
use crate::jit::{Program, Variant};
use crate::program;

const THREADS: u32 = 256;

static POINTWISE: Program = program!("pointwise", ["../kernels/roots.hip", "pointwise.hip"]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointwise {
    /// Multiplies by the root of unity whose power is row × column.
    Twiddle,
    /// Turns whole columns of a real transform's spectrum into the half that the caller has.
    Mirror,
    Unmirror,
    /// Writes one residue of a convolution's filter into a block.
    Filter,
    /// The same for its input.
    Wrap,
    /// Multiplies the target by the source, and conjugates it.
    Multiply,
    /// Adds a block's part of the result to the target.
    Unwrap,
}

/// The transform that a pointwise step is a part of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Whole {
    pub length: u64,
    pub kind: Kind,
    /// A convolution goes through these one at a time.
    pub residue: u64,
    pub residues: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Arguments {
    input: Address,
    output: Address,
    first_block: u64,
    count: u64,
    first_row: u64,
    rows: u64,
    input_rows: u64,
    first_column: u64,
    box_columns: u64,
    inner: u64,
    columns: u64,
    length: u64,
    is_backward: u64,
    residue: u64,
    residues: u64,
    inputs: u64,
    outputs: u64,
    is_input_real: u64,
    is_output_real: u64,
    scale: f64,
}

pub struct Launch {
    kernel: Arc<Kernel>,
    arguments: Arguments,
}

impl Whole {
    pub fn new(length: u64, kind: Kind) -> Self {
        Self { length, kind, residue: 0, residues: 1 }
    }

    pub fn held(&self, side: Side) -> u64 {
        self.kind.row_length(side, self.length)
    }
}

impl Pointwise {
    pub fn variant(self, precision: Precision) -> Variant {
        POINTWISE
            .variant(THREADS)
            .int("OPERATION", self as i32)
            .alias("Storage", type_name(precision))
    }

    /// For one of the stage's bricks, which are packed and folded.
    pub fn prepare(
        self,
        device: &'static Device,
        whole: &Whole,
        stage: &Stage,
        brick: usize,
    ) -> Result<Launch> {
        let (from, to) = (&stage.step.from, &stage.step.to);
        let Fold { axis, columns } = to.fold.expect("only a folded array has pointwise steps");
        let region = &to.bricks[brick].region;
        let arguments = Arguments {
            count: volume(region),
            first_row: region[axis].start,
            rows: length(&region[axis]),
            input_rows: length(&from.bricks[brick].region[axis]),
            first_column: region[axis + 1].start,
            box_columns: length(&region[axis + 1]),
            inner: volume(&region[axis + 2..]),
            columns,
            length: whole.length,
            residue: whole.residue,
            residues: whole.residues,
            inputs: whole.held(Side::Input),
            outputs: whole.held(Side::Output),
            is_input_real: whole.kind.is_real(Side::Input).into(),
            is_output_real: whole.kind.is_real(Side::Output).into(),
            scale: stage.scale,
            ..Arguments::zeroed()
        };
        let kernel = self.variant(stage.precision).load(device)?;
        recorded::note_pointwise(device, self, stage.precision);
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
