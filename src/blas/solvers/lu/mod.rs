//! LU with partial pivoting, and solves and inverses from its factors.

pub mod panel;
pub mod swap;
pub mod tiny;
pub mod tiny_solve;

use std::ops::Range;

use panel::Panel;
use swap::Permutation;

use super::info::{self, Positions};
use crate::blas::gemm::{Operand, Options, Product};
use crate::blas::level3::elementwise::geam;
use crate::blas::level3::triangular::sweep::Triangle;
use crate::blas::prelude::*;
use crate::gpu::Address;

export!(Sgetrf<F32>, Dgetrf<F64>, Cgetrf<C32>, Zgetrf<C64>; no_64);
pub fn getrf(
    call: &Call,
    n: Int,
    A: Mut<Matrix>,
    ipiv: Mut<Ints<Flat<Array>>>,
    info: Mut<Ints<Pointer>>,
    batch: Batch,
) -> Result<()> {
    check::sizes(&[n, batch.count])?;
    check::leading_dimension(A, n)?;
    if batch.count == 0 {
        return Ok(());
    }
    check::present(&[info.address()])?;
    if n == 0 {
        return info::find_zero(call, A, n, info, batch.count);
    }
    check::present(&[A.address()])?;

    let lu = Factorisation { info: info.address(), ..Factorisation::of(A, n, ipiv, batch) };
    match tiny::suits(n, batch.count, call.description()) {
        true => tiny::run(call, lu),
        false => call.compiling_together(|call| lu.factor(call, 0..n)),
    }
}

export!(Sgetrs<F32>, Dgetrs<F64>, Cgetrs<C32>, Zgetrs<C64>; no_64);
pub fn getrs(
    call: Result<&Call>,
    trans: Result<Op>,
    n: Int,
    nrhs: Int,
    A: Mut<Matrix>,
    ipiv: Ints<Flat<Array>>,
    B: Mut<Matrix>,
    info: Mut<Ints<Pointer>>,
    batch: Batch,
) -> Result<()> {
    let (op, call) = Positions::new(batch)
        .next(trans.is_ok(), "the operation is unknown")
        .sizes(&[n, nrhs])
        .matrix(A, n > 0, n, 1)
        .array(ipiv, n > 0)
        .matrix(B, n > 0 && nrhs > 0, n, 1)
        .skip()
        .report(info, trans.and_then(|op| Ok((op, call?))))?;
    if n == 0 || nrhs == 0 || batch.count == 0 {
        return Ok(());
    }
    let lu = Factorisation::of(A, n, ipiv, batch);
    call.compiling_together(|call| lu.solve(call, op, B, nrhs))
}

export!(Sgetri<F32>, Dgetri<F64>, Cgetri<C32>, Zgetri<C64>; no_64, only_batched);
pub fn getri(
    call: &Call,
    n: Int,
    A: Mut<Matrix>,
    ipiv: Mut<Ints<Flat<Array>>>,
    C: Mut<Matrix>,
    info: Mut<Ints<Pointer>>,
    batch: Batch,
) -> Result<()> {
    check::sizes(&[n, batch.count])?;
    check::leading_dimension(A, n)?;
    check::leading_dimension(C, n)?;
    if batch.count == 0 {
        return Ok(());
    }
    check::present(&[info.address()])?;
    if n == 0 {
        return info::find_zero(call, A, n, info, batch.count);
    }
    check::present(&[A.address(), C.address()])?;
    check::that(A.address() != C.address(), "the inverse cannot take the place of A")?;

    let lu = Factorisation::of(A, n, ipiv, batch);
    if tiny_solve::suits(n, n) {
        return tiny_solve::run(call, Factorisation { info: info.address(), ..lu }, Op::None, C, n);
    }
    call.compiling_together(|call| {
        info::find_zero(call, A, n, info, batch.count)?;
        geam::set(call, C, (n, n), 1.0, batch.count)?;
        lu.solve(call, Op::None, C, n)
    })
}

/// A batch of square matrices that hold, or are to hold, their factors. Nothing is empty.
#[derive(Clone, Copy)]
struct Factorisation {
    a: Matrix,
    order: i64,
    /// Without them no rows are swapped.
    pivots: Option<Array>,
    /// Only factoring and inverting need it.
    info: Address,
    members: i64,
}

impl Factorisation {
    fn of(a: Matrix, order: i64, mut pivots: Array, batch: Batch) -> Self {
        if batch.form == Form::Batched {
            pivots.addressing = Addressing::Strided(order);
        }
        let pivots = (!pivots.address().is_null()).then_some(pivots);
        Self { a, order, pivots, info: Address::NULL, members: batch.count }
    }

    /// Factors some columns from the diagonal down, and swaps rows in those columns only. It halves
    /// them until they fit a panel, which leaves most of the arithmetic to the GEMM engine.
    fn factor(self, call: &Call, columns: Range<i64>) -> Result<()> {
        let Range { start, end } = columns;
        // A small batch gains nothing from smaller blocks as the panels shrink, but more kernels.
        let is_busy = self.members > call.description().multiprocessors.into();
        let shortest = if is_busy { 0 } else { self.order.min(panel::MOST_THREADS) };
        let panel = Panel::of_height(self.a.data_type(), shortest.max(self.order - start));
        let middle = start + divide_up(end - start, 2 * panel.widest()) * panel.widest();
        if middle >= end {
            return panel.run(call, self, start, end - start);
        }
        let (k, n) = (middle - start, end - middle);
        let (below, beside) = (self.a.at(middle, start), self.a.at(start, middle));
        self.factor(call, start..middle)?;
        self.permute(call, Op::None, start..middle, self.a.at(0, middle), n)?;
        self.triangle(Fill::Lower, Op::None).part(start, k).solve(call, beside, n, self.members)?;

        let [alpha, beta] = [-1.0, 1.0].map(|sign| Scalar::constant(self.a.data_type(), sign));
        let [a, b] = [below, beside].map(|matrix| Operand::general(matrix, Op::None));
        let (m, c, members) = (self.order - middle, self.a.at(middle, middle), self.members);
        Product { m, n, k, alpha, a, b, beta, c, members, options: Options::default() }
            .run(call)?;
        self.factor(call, middle..end)?;
        self.permute(call, Op::None, middle..end, self.a.at(0, start), k)
    }

    fn solve(self, call: &Call, op: Op, b: Matrix, columns: i64) -> Result<()> {
        if tiny_solve::suits(self.order, columns) {
            return tiny_solve::run(call, self, op, b, columns);
        }
        let permute = || self.permute(call, op, 0..self.order, b, columns);
        let substitute = |fill| self.triangle(fill, op).solve(call, b, columns, self.members);
        if op == Op::None {
            permute()?;
            substitute(Fill::Lower)?;
            substitute(Fill::Upper)
        } else {
            substitute(Fill::Upper)?;
            substitute(Fill::Lower)?;
            permute()
        }
    }

    fn permute(self, call: &Call, op: Op, rows: Range<i64>, b: Matrix, columns: i64) -> Result<()> {
        let Some(pivots) = self.pivots else { return Ok(()) };
        Permutation { pivots, rows }.apply(call, op, b, columns, self.members)
    }

    fn triangle(self, fill: Fill, op: Op) -> Triangle {
        let diag = if fill == Fill::Lower { Diag::Unit } else { Diag::NonUnit };
        Triangle { matrix: self.a, order: self.order, fill, op, diag }
    }
}
