//! Applies up to [`WIDTH`] reflectors at once, as I - V * T * V', on the GEMM engine.

use bytemuck::{Pod, Zeroable};

use super::reflectors::{Columns, Reflectors};
use crate::blas::gemm::{Operand, Options, Product};
use crate::blas::prelude::*;
use crate::jit::{Program, Variant};
use crate::program;

static COUPLE: Program = program!("qr_couple", ["../../operands.hip", "couple.hip"]);
pub const WIDTH: i64 = 32;
const MOST_SCRATCH_BYTES: i64 = 32 << 20;
/// So that one member's scratch always fits.
const MOST_COLUMNS: i64 = 16 << 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    first_block: i64,
    products: MatrixArgument,
    t: MatrixArgument,
    tau: ArrayArgument,
    count: i32,
    conjugated: i32,
}

pub fn variant(data_type: DataType) -> Variant {
    let shared_bytes = (WIDTH * WIDTH * data_type.bytes()) as u32;
    COUPLE.variant(WIDTH as u32).shared_bytes(shared_bytes).alias("T", data_type.name())
}

/// `c = op(Q) * c`, for as many members and columns at a time as the scratch holds.
pub(super) fn apply(call: &Call, reflectors: Reflectors, op: Op, c: Columns) -> Result<()> {
    let data_type = c.matrix.data_type();
    // Each member has two matrices of WIDTH rows, which hold a square and then these columns.
    let half = WIDTH + c.count.min(MOST_COLUMNS);
    let stride = 2 * half * WIDTH;
    let most_members = reflectors.members.min(MOST_SCRATCH_BYTES / (stride * data_type.bytes()));
    let scratch = call.scratch(most_members * stride * data_type.bytes())?;
    let data = Array::strided(data_type, scratch.address(), stride);
    let work = [0, half].map(|column| Matrix { data, leading_dimension: WIDTH }.at(0, column));

    for (first, members) in pieces(reflectors.members, most_members) {
        let block = Block { call, v: reflectors.columns.skip_members(first), members, work };
        block.couple(reflectors.tau.skip_members(first))?;
        for (column, count) in pieces(c.count, MOST_COLUMNS) {
            block.reflect(op, c.skip_members(first).part(0, column, count))?;
        }
    }
    Ok(())
}

struct Block<'a> {
    call: &'a Call<'a>,
    v: Columns,
    members: i64,
    /// V' * V and then V' * C; T and then op(T) * V' * C.
    work: [Matrix; 2],
}

impl Block<'_> {
    fn couple(&self, tau: Array) -> Result<()> {
        let (Columns { length, count, .. }, [products, t]) = (self.v, self.work);
        self.product((count, count, length), self.v_adjoint(), self.v(), products)
            .run(self.call)?;
        self.call.launch(&variant(t.data_type()), self.members, |first_block| Arguments {
            first_block,
            products: products.argument(),
            t: t.argument(),
            tau: tau.argument(),
            count: count as i32,
            conjugated: self.v.op.conjugates().into(),
        })
    }

    fn reflect(&self, op: Op, c: Columns) -> Result<()> {
        let (Columns { length, count, .. }, [_, t]) = (self.v, self.work);
        let [dots, weights] = self.work.map(|matrix| matrix.at(0, WIDTH));
        let operand = Operand::general;
        self.product((count, c.count, length), self.v_adjoint(), operand(c.matrix, c.op), dots)
            .run(self.call)?;
        self.product((count, c.count, count), operand(t, op), operand(dots, Op::None), weights)
            .run(self.call)?;

        let (m, n) = c.op.shape(length, c.count);
        let (a, b) = match c.op {
            Op::None => (self.v(), operand(weights, c.op)),
            _ => (operand(weights, c.op), self.v_adjoint()),
        };
        let [alpha, beta] = [-1.0, 1.0].map(|sign| Scalar::constant(t.data_type(), sign));
        Product { alpha, beta, ..self.product((m, n, count), a, b, c.matrix) }.run(self.call)
    }

    fn v(&self) -> Operand {
        let Columns { matrix, op, .. } = self.v;
        Operand { matrix, op, structure: Structure::Triangular(Fill::Lower.after(op), Diag::Unit) }
    }

    fn v_adjoint(&self) -> Operand {
        let op = if self.v.op == Op::None { Op::ConjugateTranspose } else { Op::None };
        Operand { op, ..self.v() }
    }

    /// `c = a * b`.
    fn product(&self, (m, n, k): (i64, i64, i64), a: Operand, b: Operand, c: Matrix) -> Product {
        let [alpha, beta] = [1.0, 0.0].map(|value| Scalar::constant(c.data_type(), value));
        let options = Options::default();
        Product { m, n, k, alpha, a, b, beta, c, members: self.members, options }
    }
}
