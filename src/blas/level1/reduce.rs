//! The engine that makes one number of each member of a batch of vectors, in one launch.

use bytemuck::{Pod, Zeroable};

use crate::blas::packs::pack_length;
use crate::blas::prelude::*;
use crate::blas::teams::{THREADS, Teams, shared_bytes_for};
use crate::gpu::{Address, Description};
use crate::jit::{Program, Variant};
use crate::program;

static REDUCE: Program = program!(
    "reduce",
    ["../operands.hip", "../packs.hip", "../teams.hip", "vectors.hip", "reduce.hip"]
);
/// How many packs of each vector a thread loads before it uses any.
const PACKS: i64 = 4;
const RESIDENT_BLOCKS: i64 = 4;
/// The largest running sum: a norm's three doubles.
const SUM_BYTES: i64 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Dot,
    ConjugateDot,
    SumOfMagnitudes,
    Norm,
    IndexOfLargest,
    IndexOfSmallest,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    teams: Teams,
    length: i64,
    x: VectorArgument,
    y: VectorArgument,
    results: Address,
}

impl Reduction {
    /// The results go where the pointer mode says. With no elements they are zero. A reduction of
    /// one vector is passed it twice.
    pub fn run(
        self,
        call: &Call,
        length: i64,
        [x, y]: [Vector; 2],
        members: i64,
        results: Pointer,
    ) -> Result<()> {
        let bytes = members * results.data_type.bytes();
        let launch = |address| {
            let array = Array::strided(results.data_type, address, 1);
            self.launch(call, length, [x, y], members, array)
        };
        match (call.settings.pointer_mode, length > 0) {
            (PointerMode::Device, true) => launch(results.address())?,
            (PointerMode::Device, false) => {
                call.device.fill_zero(call.stream(), results.address(), bytes as usize)?;
            }
            (PointerMode::Host, true) => {
                let staged = call.scratch(bytes)?;
                launch(staged.address())?;
                let stream = call.stream();
                call.device.copy(stream, results.address(), staged.address(), bytes as usize)?;
                call.device.synchronize(stream)?;
            }
            (PointerMode::Host, false) => (0..bytes).for_each(|at| results.on_host.write(at, 0u8)),
        }
        Ok(())
    }

    fn launch(
        self,
        call: &Call,
        length: i64,
        [x, y]: [Vector; 2],
        members: i64,
        results: Array,
    ) -> Result<()> {
        let kernel = self.variant(x.data_type(), results.data_type);
        let (x_argument, y_argument) = (x.argument(length), y.argument(length));
        let teams = share_out(call.description(), x.data_type(), length, members);
        teams.launch_adding_up(call, &kernel, SUM_BYTES, |teams| Arguments {
            teams,
            length,
            x: x_argument,
            y: y_argument,
            results: results.address(),
        })
    }

    pub fn variant(self, data_type: DataType, result_type: DataType) -> Variant {
        REDUCE
            .variant(THREADS as u32)
            .shared_bytes(shared_bytes_for(SUM_BYTES))
            .resident_blocks(RESIDENT_BLOCKS as u32)
            .alias("T", data_type.name())
            .alias("Result", result_type.name())
            .define("REDUCTION", self.name())
            .int("PACKS", PACKS)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Dot => "Dot<T, false>",
            Self::ConjugateDot => "Dot<T, true>",
            Self::SumOfMagnitudes => "SumOfMagnitudes<T>",
            Self::Norm => "Norm<T>",
            Self::IndexOfLargest => "IndexOfExtreme<T, +1>",
            Self::IndexOfSmallest => "IndexOfExtreme<T, -1>",
        }
    }
}

/// No more blocks than fill the device: each is one more partial sum for the last to add.
fn share_out(device: &Description, data_type: DataType, length: i64, members: i64) -> Teams {
    let blocks = i64::from(device.multiprocessors) * RESIDENT_BLOCKS;
    let useful_threads = divide_up(length, PACKS * pack_length(data_type));
    Teams::new(members, useful_threads.min(divide_up(blocks, members) * THREADS))
}
