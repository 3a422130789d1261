//! The two things called `info`: on the host, which argument is bad; and on the device, for each
//! member of a batch, where its matrix proved singular.

use bytemuck::{Pod, Zeroable};

use crate::blas::prelude::*;
use crate::gpu::Address;
use crate::jit::{Program, Variant};
use crate::program;

static FIRST_ZERO: Program = program!("first_zero", ["../operands.hip", "first_zero.hip"]);
const THREADS: i64 = 256;
const LANES: i64 = 16;

/// Follows a routine's arguments in order, the handle not counted, to find the first bad one.
pub(super) struct Positions {
    batch: Batch,
    passed: i32,
    first_bad: Option<i32>,
    refusal: Option<&'static str>,
}

impl Positions {
    pub fn new(batch: Batch) -> Self {
        Self { batch, passed: 0, first_bad: None, refusal: None }
    }

    pub fn next(mut self, is_good: bool, or_else: &'static str) -> Self {
        self.passed += 1;
        if !is_good {
            self.first_bad.get_or_insert(self.passed);
            self.refusal.get_or_insert(or_else);
        }
        self
    }

    pub fn sizes(self, sizes: &[i64]) -> Self {
        sizes.iter().fold(self, |positions, &size| positions.next(size >= 0, "a size is negative"))
    }

    pub fn pointer(self, address: Address, is_used: bool) -> Self {
        self.next(!(is_used && address.is_null()), "a pointer that would be used is null")
    }

    pub fn array(self, array: Array, is_used: bool) -> Self {
        self.pointer(array.address(), is_used).stride()
    }

    /// A leading dimension below `least` is named in `info`, but refused only if below `rows`.
    pub fn matrix(self, matrix: Matrix, is_used: bool, rows: i64, least: i64) -> Self {
        let mut positions = self
            .pointer(matrix.address(), is_used)
            .next(matrix.leading_dimension >= rows, "a leading dimension is too short");
        if matrix.leading_dimension < least {
            positions.first_bad.get_or_insert(positions.passed);
        }
        positions.stride()
    }

    /// The place of the host's `info` itself.
    pub fn skip(self) -> Self {
        Self { passed: self.passed + 1, ..self }
    }

    fn stride(self) -> Self {
        if self.batch.form == Form::StridedBatched { self.skip() } else { self }
    }

    /// Ends with the batch count, and stores `info`. A null `info` is refused before all else, and
    /// a bad argument only after `earlier`: the outcome of decoding the enum and the handle.
    pub fn report<T>(self, info: Pointer, earlier: Result<T>) -> Result<T> {
        check::present(&[info.address()])?;
        let count = self.batch.count;
        let Self { first_bad, refusal, .. } = self.sizes(&[count]);
        info.on_host.write(0, -first_bad.unwrap_or(0));
        let decoded = earlier?;
        refusal.map_or(Ok(decoded), |why| Err(Error::InvalidValue(why)))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    first_block: i64,
    members: i64,
    order: i64,
    matrix: MatrixArgument,
    info: Address,
}

pub fn variant(data_type: DataType) -> Variant {
    FIRST_ZERO.variant(THREADS as u32).alias("T", data_type.name()).int("LANES", LANES)
}

/// Sets each member's `info` to the place of the first zero on its diagonal, from 1, or else to 0.
pub(super) fn find_zero(
    call: &Call,
    matrix: Matrix,
    order: i64,
    info: Pointer,
    members: i64,
) -> Result<()> {
    let (kernel, matrix, info) = (variant(matrix.data_type()), matrix.argument(), info.address());
    let arguments = |first_block| Arguments { first_block, members, order, matrix, info };
    call.launch(&kernel, divide_up(members * LANES, THREADS), arguments)
}
