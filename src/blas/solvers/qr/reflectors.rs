//! Householder reflectors: making them, and applying their product Q to other columns.

use bytemuck::{Pod, Zeroable};

use super::tiny::Tiny;
use super::{block, tall};
use crate::blas::prelude::*;
use crate::blas::view::{View, ViewArgument};
use crate::jit::{Program, Variant};
use crate::program;

static FACTOR: Program = program!(
    "qr_factor",
    [
        "../../operands.hip",
        "../../view.hip",
        "../../division.hip",
        "reflect.hip",
        "householder.hip",
        "factor.hip"
    ]
);
static APPLY: Program =
    program!("qr_apply", ["../../operands.hip", "../../view.hip", "reflect.hip", "apply.hip"]);
/// Up to this many elements, or this many columns, a panel is left to one kernel.
const SMALL_ELEMENTS: i64 = 128 * 128;
const NARROW_COLUMNS: i64 = 8;

/// The columns of a matrix, or of its adjoint.
#[derive(Clone, Copy)]
pub struct Columns {
    pub matrix: Matrix,
    /// `None` or `ConjugateTranspose`.
    pub op: Op,
    pub length: i64,
    pub count: i64,
}

impl Columns {
    /// Those of `count` columns from `column` on, without the rows above `row`.
    pub fn part(self, row: i64, column: i64, count: i64) -> Self {
        let (down, across) = self.op.shape(row, column);
        Self { matrix: self.matrix.at(down, across), length: self.length - row, count, ..self }
    }

    pub fn skip_members(self, members: i64) -> Self {
        Self { matrix: self.matrix.skip_members(members), ..self }
    }

    /// It does not conjugate: for an adjoint, kernels work on the conjugate of the whole problem.
    pub(super) fn view(self) -> ViewArgument {
        View::of(self.matrix).transposed_if(self.op.transposes()).argument()
    }

    fn is_small(self) -> bool {
        self.count <= NARROW_COLUMNS || self.length * self.count <= SMALL_ELEMENTS
    }
}

/// Columns that hold, or are to hold, R and the reflectors below it. For an adjoint that is
/// LAPACK's LQ, with the taus conjugated. Nothing is empty, and `count <= length`.
#[derive(Clone, Copy)]
pub struct Reflectors {
    pub columns: Columns,
    pub tau: Array,
    pub members: i64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FactorArguments {
    first_block: i64,
    a: ViewArgument,
    tau: ArrayArgument,
    height: i32,
    width: i32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ApplyArguments {
    first_block: i64,
    columns: i64,
    members: i64,
    reflectors: ViewArgument,
    c: ViewArgument,
    tau: ArrayArgument,
    length: i32,
    count: i32,
    conjugated: i32,
    adjoint: i32,
}

/// A shape of the two kernels: lanes that share a column, and threads in a block.
#[derive(Clone, Copy)]
pub struct Shape {
    lanes: i64,
    threads: i64,
}

impl Shape {
    pub fn for_length(length: i64) -> Self {
        const SHORT: i64 = 64;
        if length <= SHORT {
            Self { lanes: 8, threads: 64 }
        } else {
            Self { lanes: 32, threads: 256 }
        }
    }

    pub fn factor_variant(self, data_type: DataType) -> Variant {
        // Two numbers for each wave, which is at least a team.
        let shared_bytes = 2 * self.threads / self.lanes * data_type.bytes();
        self.variant(&FACTOR, data_type).shared_bytes(shared_bytes as u32)
    }

    pub fn apply_variant(self, data_type: DataType) -> Variant {
        self.variant(&APPLY, data_type)
    }

    fn variant(self, program: &'static Program, data_type: DataType) -> Variant {
        program.variant(self.threads as u32).alias("T", data_type.name()).int("LANES", self.lanes)
    }
}

impl Reflectors {
    /// Makes the reflectors, and applies the adjoint of Q to `others`.
    pub fn factor_beside(self, call: &Call, others: Columns) -> Result<()> {
        let Columns { matrix, op, length, count } = self.columns;
        match Tiny::holding(matrix.data_type(), length, count + others.count) {
            Some(tiny) if others.op == op => tiny.run(call, self, others),
            _ => self.factor(call).and_then(|()| self.apply(call, Op::ConjugateTranspose, others)),
        }
    }

    pub fn factor(self, call: &Call) -> Result<()> {
        let Columns { matrix, length, count, .. } = self.columns;
        if let Some(tiny) = Tiny::holding(matrix.data_type(), length, count) {
            return tiny.run(call, self, self.columns.part(0, 0, 0));
        }
        if self.is_tall(call) && count == 1 {
            return tall::run(call, self);
        }
        if self.columns.is_small() && !self.is_tall(call) {
            let kernel = Shape::for_length(length).factor_variant(matrix.data_type());
            return call.launch(&kernel, self.members, |first_block| FactorArguments {
                first_block,
                a: self.columns.view(),
                tau: self.tau.argument(),
                height: length as i32,
                width: count as i32,
            });
        }
        let step = next_power_of_two(count) / 2;
        pieces(count, step.min(block::WIDTH)).try_for_each(|(first, width)| {
            let (panel, next) = (self.part(first, width), first + width);
            panel.factor_beside(call, self.columns.part(first, next, count - next))
        })
    }

    /// `c = op(Q) * c`. If `c` is an adjoint, so are the reflectors.
    pub fn apply(self, call: &Call, op: Op, c: Columns) -> Result<()> {
        if c.count == 0 {
            return Ok(());
        }
        if self.columns.length * self.columns.count <= SMALL_ELEMENTS && !self.is_tall(call) {
            return self.apply_one_by_one(call, op, c);
        }
        let mut blocks = pieces(self.columns.count, block::WIDTH);
        let apply = |(first, width)| {
            block::apply(call, self.part(first, width), op, c.part(first, 0, c.count))
        };
        if op.transposes() { blocks.try_for_each(apply) } else { blocks.rev().try_for_each(apply) }
    }

    fn apply_one_by_one(self, call: &Call, op: Op, c: Columns) -> Result<()> {
        let shape = Shape::for_length(c.length);
        let blocks = divide_up(self.members * c.count * shape.lanes, shape.threads);
        let kernel = shape.apply_variant(c.matrix.data_type());
        call.launch(&kernel, blocks, |first_block| ApplyArguments {
            first_block,
            columns: c.count,
            members: self.members,
            reflectors: self.columns.view(),
            c: c.view(),
            tau: self.tau.argument(),
            length: c.length as i32,
            count: self.columns.count as i32,
            conjugated: (self.columns.op != c.op).into(),
            adjoint: op.transposes().into(),
        })
    }

    fn is_tall(self, call: &Call) -> bool {
        tall::suits(self.columns.length, self.members, call.description())
    }

    fn part(self, first: i64, count: i64) -> Self {
        Self { columns: self.columns.part(first, first, count), tau: self.tau.skip(first), ..self }
    }
}
