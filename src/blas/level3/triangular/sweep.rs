//! Solves and products with a triangle of any order, in place. The triangle is halved until the
//! halves fit a [`Leaf`], and the GEMM engine applies the rectangle between them.

use bytemuck::{Pod, Zeroable};

use super::leaf::{Leaf, Task};
use crate::blas::gemm::{Operand, Options, Product};
use crate::blas::prelude::*;
use crate::gpu::Address;
use crate::jit::{Program, Variant};
use crate::program;

static SIGNS: Program = program!("signs", ["../../operands.hip", "signs.hip"]);
/// Up to this order a product is bound by memory, and gains nothing from matrix units.
const LARGEST_WITHOUT_UNITS: i64 = 32;

/// op(A), of a triangular A.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub matrix: Matrix,
    pub order: i64,
    pub fill: Fill,
    pub op: Op,
    pub diag: Diag,
}

impl Triangle {
    /// Overwrites the columns of `b` with the solutions of which they are the right-hand sides.
    pub fn solve(self, call: &Call, b: Matrix, columns: i64, members: i64) -> Result<()> {
        let sweep =
            Sweep { side: Side::Left, triangle: self, from: b, to: b, vectors: columns, members };
        sweep.solve(call, Scalar::constant(b.data_type(), 1.0))
    }

    /// The triangle of these rows and columns.
    pub fn part(self, first: i64, order: i64) -> Self {
        Self { matrix: self.matrix.at(first, first), order, ..self }
    }
}

/// A triangle and the vectors that it acts on: columns if it is on the left, and else rows.
/// Nothing is empty. `from` and `to` are the same matrices or do not overlap.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub side: Side,
    pub triangle: Triangle,
    pub from: Matrix,
    pub to: Matrix,
    pub vectors: i64,
    pub members: i64,
}

/// A sweep in two. Of the vectors' elements, the late ones depend on the early ones.
struct Halves {
    early: Sweep,
    late: Sweep,
    between: Matrix,
}

/// The factors of a solve's steps after its first.
#[derive(Clone, Copy)]
struct Signs {
    plus: Scalar,
    minus: Scalar,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SignsArguments {
    alpha: ScalarArgument,
    signs: Address,
}

pub fn signs_variant(data_type: DataType) -> Variant {
    SIGNS.variant(1).alias("T", data_type.name())
}

impl Sweep {
    /// `from` must be `to`.
    pub fn solve(self, call: &Call, alpha: Scalar) -> Result<()> {
        if let Some(solves) = self.as_vector_solves().filter(|_| alpha.known().is_some()) {
            return solves.solve(call, alpha);
        }
        let (leaf, data_type) = (self.leaf(call), alpha.data_type);
        if alpha.known().is_some() || self.triangle.order <= leaf.order {
            let [plus, minus] = [1.0, -1.0].map(|sign| Scalar::constant(data_type, sign));
            return self.solve_by_halves(call, leaf, alpha, Signs { plus, minus });
        }
        let scratch = call.scratch(2 * data_type.bytes())?;
        let arguments = SignsArguments { alpha: alpha.argument(), signs: scratch.address() };
        call.launch(&signs_variant(data_type), 1, |_| arguments)?;
        let [plus, minus] = [0, data_type.bytes()]
            .map(|offset| Scalar::on_device(data_type, scratch.address().offset(offset)));
        self.solve_by_halves(call, leaf, alpha, Signs { plus, minus })
    }

    fn solve_by_halves(self, call: &Call, leaf: Leaf, alpha: Scalar, signs: Signs) -> Result<()> {
        let Some(halves) = self.halves(leaf) else {
            return leaf.run(call, Task::Solve, self, alpha);
        };
        halves.early.solve_by_halves(call, leaf, alpha, signs)?;
        halves.carry_over(call, signs.minus, alpha)?;
        halves.late.solve_by_halves(call, leaf, signs.plus, signs)
    }

    pub fn multiply(self, call: &Call, alpha: Scalar) -> Result<()> {
        let leaf = self.leaf(call);
        // Two tables may hold the same addresses.
        let may_be_in_place = self.to.data.addressing == Addressing::Table
            || self.from.address() == self.to.address();
        if may_be_in_place || self.triangle.order <= leaf.order.min(LARGEST_WITHOUT_UNITS) {
            return self.multiply_by_halves(call, leaf, alpha);
        }
        let Triangle { matrix, order, fill, op, diag } = self.triangle;
        let triangle = Operand { matrix, op, structure: Structure::Triangular(fill, diag) };
        let zero = Scalar::constant(alpha.data_type, 0.0);
        self.product(alpha, triangle, order, self.from, zero).run(call)
    }

    fn multiply_by_halves(self, call: &Call, leaf: Leaf, alpha: Scalar) -> Result<()> {
        let Some(halves) = self.halves(leaf) else {
            return leaf.run(call, Task::Multiply, self, alpha);
        };
        halves.late.multiply_by_halves(call, leaf, alpha)?;
        halves.carry_over(call, alpha, Scalar::constant(alpha.data_type, 1.0))?;
        halves.early.multiply_by_halves(call, leaf, alpha)
    }

    /// Whether the vectors' first elements are the ones that depend on no others.
    pub(super) fn runs_forwards(self) -> bool {
        (self.triangle.fill.after(self.triangle.op) == Fill::Lower) == (self.side == Side::Left)
    }

    fn leaf(self, call: &Call) -> Leaf {
        let (data_type, order) = (self.to.data_type(), self.triangle.order);
        Leaf::choose(data_type, order, self.vectors, self.members, call.description())
    }

    /// `None` if it fits the leaf. The cut is at whole leaves, which keeps the matrices' alignment.
    fn halves(self, leaf: Leaf) -> Option<Halves> {
        let Triangle { matrix, order, fill, .. } = self.triangle;
        let cut = divide_up(order, 2 * leaf.order) * leaf.order;
        (cut < order).then(|| {
            let (head, tail) = (self.part(0, cut), self.part(cut, order - cut));
            let (early, late) = if self.runs_forwards() { (head, tail) } else { (tail, head) };
            let between = if fill == Fill::Lower { matrix.at(cut, 0) } else { matrix.at(0, cut) };
            Halves { early, late, between }
        })
    }

    fn part(self, first: i64, order: i64) -> Self {
        let (row, column) = self.side.arrange(first, 0);
        let (from, to) = (self.from.at(row, column), self.to.at(row, column));
        Self { triangle: self.triangle.part(first, order), from, to, ..self }
    }

    /// `to = beta * to`, plus alpha times `factor` applied to `input`, whose vectors have length k.
    fn product(
        self,
        alpha: Scalar,
        factor: Operand,
        k: i64,
        input: Matrix,
        beta: Scalar,
    ) -> Product {
        let (m, n) = self.side.arrange(self.triangle.order, self.vectors);
        let (a, b) = self.side.arrange(factor, Operand::general(input, Op::None));
        let options = Options::default();
        Product { m, n, k, alpha, a, b, beta, c: self.to, members: self.members, options }
    }
}

impl Halves {
    /// `late = alpha * between * early + beta * late`.
    fn carry_over(&self, call: &Call, alpha: Scalar, beta: Scalar) -> Result<()> {
        let Sweep { triangle, from, .. } = self.early;
        let between = Operand::general(self.between, triangle.op);
        self.late.product(alpha, between, triangle.order, from, beta).run(call)
    }
}
