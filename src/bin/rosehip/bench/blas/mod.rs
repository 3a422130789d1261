//! BLAS cases: column-major, with unit increments and non-unit diagonals.

mod call;
mod extras;
mod reference;

use anyhow::{Result, ensure};
use num_complex::Complex64;

use super::arrays::{Arrays, Operand, Role};
use super::case::{Prepared, Problem, choose, ensure_addressable, parse_size, parse_sizes};
use super::check::Check;
use super::element::Element;
use super::element::Scalar::{self, BFloat, Double, Half, Int8, Int32, Single};
use super::random::Random;
use crate::library::Library;
pub use extras::Extras;
pub use reference::tolerance_of_sums;

#[derive(Clone, Copy, PartialEq)]
enum Routine {
    Axpy,
    Scal,
    Dot,
    Nrm2,
    Iamax,
    Rotg,
    Gemv,
    Ger,
    Symv,
    Trsv,
    Gemm,
    Syrk,
    Symm,
    Trmm,
    Trsm,
    Geam,
    Dgmm,
    Getrf,
    Getrs,
    Gels,
}

#[derive(Clone, Copy, PartialEq)]
enum Op {
    Plain,
    Transposed,
    Adjoint,
}

#[derive(Clone, Copy, PartialEq)]
enum Fill {
    Lower,
    Upper,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

/// The compute type of the cases that go through `GemmEx`.
#[derive(Clone, Copy, PartialEq)]
enum Compute {
    Single,
    TensorFloat,
    Integer,
}

/// A routine, with the names of its flags and of its dimensions as a case lists them.
type Syntax = (Routine, &'static [&'static str], &'static str);

const ROUTINES: [(&str, Syntax); 20] = [
    ("axpy", (Routine::Axpy, &[], "n")),
    ("scal", (Routine::Scal, &[], "n")),
    ("dot", (Routine::Dot, &[], "n")),
    ("nrm2", (Routine::Nrm2, &[], "n")),
    ("iamax", (Routine::Iamax, &[], "n")),
    ("rotg", (Routine::Rotg, &[], "n")),
    ("gemv", (Routine::Gemv, &["op"], "mxn")),
    ("ger", (Routine::Ger, &[], "mxn")),
    ("symv", (Routine::Symv, &["fill"], "n")),
    ("trsv", (Routine::Trsv, &["fill", "op"], "n")),
    ("gemm", (Routine::Gemm, &["op", "second op"], "mxnxk")),
    ("syrk", (Routine::Syrk, &["fill", "op"], "nxk")),
    ("symm", (Routine::Symm, &["side", "fill"], "mxn")),
    ("trmm", (Routine::Trmm, &["side", "fill", "op"], "mxn")),
    ("trsm", (Routine::Trsm, &["side", "fill", "op"], "mxn")),
    ("geam", (Routine::Geam, &["op", "second op"], "mxn")),
    ("dgmm", (Routine::Dgmm, &["side"], "mxn")),
    ("getrf", (Routine::Getrf, &[], "n")),
    ("getrs", (Routine::Getrs, &[], "mxn")),
    ("gels", (Routine::Gels, &[], "mxnxk")),
];

const TYPES: [(&str, (Element, Option<Compute>)); 8] = [
    ("s", (Single.real(), None)),
    ("d", (Double.real(), None)),
    ("c", (Single.complex(), None)),
    ("z", (Double.complex(), None)),
    ("f16", (Half.real(), Some(Compute::Single))),
    ("bf16", (BFloat.real(), Some(Compute::Single))),
    ("tf32", (Single.real(), Some(Compute::TensorFloat))),
    ("i8", (Int8.real(), Some(Compute::Integer))),
];

/// The alpha of the routines that update an array: far from doing nothing, and so near to 1 in size
/// that thousands of calls overflow nothing. The other routines take 1.
const UPDATE_ALPHA: f64 = -1025.0 / 1024.0;

/// The flag that may follow any routine's own.
const DEVICE_SCALARS: char = 'd';

#[derive(Clone, Copy)]
pub struct BlasProblem {
    routine: Routine,
    element: Element,
    compute: Option<Compute>,
    side: Side,
    fill: Fill,
    op: Op,
    second_op: Op,
    has_device_scalars: bool,
    m: usize,
    n: usize,
    k: usize,
    batch: usize,
    extras: Extras,
}

/// One operand of one batch member. A vector is a column.
#[derive(Clone, Copy)]
struct Shape {
    rows: usize,
    columns: usize,
    leading_dimension: usize,
}

impl Shape {
    fn len(self) -> usize {
        self.leading_dimension * self.columns
    }

    fn index(self, member: usize, row: usize, column: usize) -> usize {
        member * self.len() + column * self.leading_dimension + row
    }

    /// The member, row and column of the `number`th element that is not padding.
    fn place(self, number: usize) -> (usize, usize, usize) {
        (number / (self.rows * self.columns), number % self.rows, number / self.rows % self.columns)
    }
}

impl Op {
    /// The rows and columns of a matrix after this, or before it.
    fn turn(self, rows: usize, columns: usize) -> (usize, usize) {
        if self == Self::Plain { (rows, columns) } else { (columns, rows) }
    }
}

impl BlasProblem {
    pub fn parse(
        name: &str,
        kind: &str,
        flags: &str,
        dims: &str,
        batch: &str,
        extras: Extras,
    ) -> Result<Self> {
        use Routine::{Gels, Gemm, Gemv, Getrf, Getrs, Symm, Symv, Syrk, Trsm};
        let (routine, flag_names, dimension_names) = choose("routine", name, &ROUTINES)?;
        let (element, compute) = choose("type", kind, &TYPES)?;
        let mut problem = Self {
            routine,
            element,
            compute,
            side: Side::Left,
            fill: Fill::Lower,
            op: Op::Plain,
            second_op: Op::Plain,
            has_device_scalars: flags.ends_with(DEVICE_SCALARS),
            m: 1,
            n: 1,
            k: 1,
            batch: parse_size(batch)?,
            extras,
        };
        problem.set_flags(flag_names, flags.strip_suffix(DEVICE_SCALARS).unwrap_or(flags))?;
        problem.set_dimensions(dimension_names, dims)?;
        let can_batch = matches!(routine, Gemm | Gemv | Trsm | Getrf | Getrs | Gels);
        ensure!(can_batch || problem.batch == 1, "{name} takes a batch of 1");
        let has_beta = matches!(routine, Gemm | Gemv | Symv | Symm | Syrk);
        ensure!(has_beta || extras.beta == 0.0, "{name} takes no beta");
        ensure!(compute.is_none() || routine == Gemm, "{name} takes the type s, d, c or z");
        ensure!(routine != Syrk || problem.op != Op::Adjoint, "syrk takes the op N or T");
        // A random matrix that is nearer to square can be badly conditioned.
        ensure!(routine != Gels || problem.m >= 2 * problem.n, "gels takes an m of 2 n or more");
        for shape in problem.shapes() {
            ensure_addressable([shape.leading_dimension, shape.columns, problem.batch])?;
            ensure!(i32::try_from(shape.leading_dimension).is_ok(), "the padding is too large");
        }
        Ok(problem)
    }

    fn set_flags(&mut self, names: &[&str], flags: &str) -> Result<()> {
        let letters: Vec<_> = flags.chars().filter(|&letter| letter != '-').collect();
        let wanted = if names.is_empty() { "-".to_owned() } else { names.join(", ") };
        ensure!(letters.len() == names.len(), "expected the flags '{wanted}', not '{flags}'");
        let ops = [("N", Op::Plain), ("T", Op::Transposed), ("C", Op::Adjoint)];
        let sides = [("L", Side::Left), ("R", Side::Right)];
        let fills = [("L", Fill::Lower), ("U", Fill::Upper)];
        for (&name, letter) in names.iter().zip(letters) {
            let letter = &letter.to_string();
            match name {
                "side" => self.side = choose(name, letter, &sides)?,
                "fill" => self.fill = choose(name, letter, &fills)?,
                "op" => self.op = choose(name, letter, &ops)?,
                _ => self.second_op = choose(name, letter, &ops)?,
            }
        }
        Ok(())
    }

    fn set_dimensions(&mut self, names: &str, dims: &str) -> Result<()> {
        let sizes = parse_sizes(dims)?;
        ensure!(sizes.len() == names.split('x').count(), "expected dims {names}, not '{dims}'");
        for (name, size) in names.split('x').zip(sizes) {
            match name {
                "m" => self.m = size,
                "n" => self.n = size,
                _ => self.k = size,
            }
        }
        Ok(())
    }

    /// The operands as they are stored, in the order of the C parameters.
    fn shapes(&self) -> Vec<Shape> {
        let Self { m, n, k, op, second_op, .. } = *self;
        let vector = |rows| Shape { rows, columns: 1, leading_dimension: rows };
        let matrix =
            |rows, columns| Shape { rows, columns, leading_dimension: rows + self.extras.padding };
        let before = |op: Op, rows, columns| {
            let (rows, columns) = op.turn(rows, columns);
            matrix(rows, columns)
        };
        let square = if self.side == Side::Left { matrix(m, m) } else { matrix(n, n) };
        match self.routine {
            Routine::Axpy => vec![vector(n); 2],
            Routine::Scal => vec![vector(n)],
            Routine::Dot => vec![vector(n), vector(n), vector(1)],
            Routine::Nrm2 | Routine::Iamax => vec![vector(n), vector(1)],
            Routine::Rotg => vec![vector(n); 4],
            Routine::Gemv => {
                let (rows, columns) = op.turn(m, n);
                vec![matrix(m, n), vector(columns), vector(rows)]
            }
            Routine::Ger => vec![vector(m), vector(n), matrix(m, n)],
            Routine::Symv => vec![matrix(n, n), vector(n), vector(n)],
            Routine::Trsv => vec![matrix(n, n), vector(n)],
            Routine::Gemm => vec![before(op, m, k), before(second_op, k, n), matrix(m, n)],
            Routine::Syrk => vec![before(op, n, k), matrix(n, n)],
            Routine::Symm | Routine::Trmm => vec![square, matrix(m, n), matrix(m, n)],
            Routine::Trsm => vec![square, matrix(m, n)],
            Routine::Geam => vec![before(op, m, n), before(second_op, m, n), matrix(m, n)],
            Routine::Dgmm => vec![matrix(m, n), vector(square.rows), matrix(m, n)],
            Routine::Getrf => vec![matrix(n, n), vector(n), vector(1)],
            Routine::Getrs => vec![square, matrix(m, n), vector(m)],
            Routine::Gels => vec![matrix(m, n), matrix(m, k), vector(1)],
        }
    }

    /// The type of the last operand, which is the result.
    fn result_element(&self) -> Element {
        match self.routine {
            Routine::Nrm2 => self.element.scalar.real(),
            Routine::Iamax | Routine::Getrf | Routine::Gels => Int32.real(),
            _ if self.compute == Some(Compute::Integer) => Int32.real(),
            _ => self.element,
        }
    }

    fn alpha(&self) -> f64 {
        let updates = matches!(self.routine, Routine::Axpy | Routine::Scal | Routine::Ger);
        if updates { UPDATE_ALPHA } else { 1.0 }
    }

    /// The type of alpha and beta, or of their real parts.
    fn scalar_type(&self) -> Scalar {
        match self.compute {
            None => self.element.scalar,
            Some(Compute::Single | Compute::TensorFloat) => Single,
            Some(Compute::Integer) => Int32,
        }
    }

    fn beta(&self) -> f64 {
        self.scalar_type().round(self.extras.beta)
    }

    fn result_role(&self) -> Role {
        match self.beta().abs() {
            0.0 => Role::Output,
            ..=1.0 => Role::Updated,
            _ => Role::Replaced,
        }
    }

    /// The first operand of a solve. A random triangle's norm is under 2√order, so a diagonal well
    /// above that makes it well conditioned.
    fn dominant_triangle(&self) -> impl Fn(usize) -> Complex64 + Send + Sync + use<> {
        let (random, shape) = (Random::new(self.element, 0), self.shapes()[0]);
        let boost = 6.0 * (shape.rows as f64).sqrt();
        move |index| {
            let mut value = random.at(index);
            if (index % shape.len()).is_multiple_of(shape.leading_dimension + 1) {
                value.re = random.element.scalar.round(value.re + boost.copysign(value.re));
            }
            value
        }
    }

    /// Well-conditioned factors, which go with pivots that all name the last row.
    fn lu_factors(&self) -> impl Fn(usize) -> Complex64 + Send + Sync + use<> {
        let (values, shape) = (self.dominant_triangle(), self.shapes()[0]);
        let shrink = shape.rows.next_power_of_two() as f64;
        move |index| {
            let (row, column) =
                (index % shape.leading_dimension, index % shape.len() / shape.leading_dimension);
            if row > column { values(index) / shrink } else { values(index) }
        }
    }

    /// The solutions that a least-squares case is made to have, each at the head of its column.
    fn least_squares_solutions(&self) -> Random {
        Random::new(self.element, 1)
    }

    fn least_squares_right_sides(&self) -> impl Fn(usize) -> Complex64 + Send + Sync + use<> {
        let (matrix, sides) = (self.shapes()[0], self.shapes()[1]);
        let (matrices, solutions) = (Random::new(self.element, 0), self.least_squares_solutions());
        move |index| {
            let (member, row) = (index / sides.len(), index % sides.leading_dimension);
            let term =
                |at| matrices.at(matrix.index(member, row, at)) * solutions.at(index - row + at);
            (0..matrix.columns).map(term).sum()
        }
    }
}

impl Problem for BlasProblem {
    fn operands(&self) -> Vec<Operand> {
        use Routine::*;
        let shapes = self.shapes();
        let last = shapes.len() - 1;
        let operand = |(number, shape): (usize, &Shape)| {
            let new = |element, role| {
                Operand::new(element, shape.len() * self.batch, role).offset_by(self.extras.offset)
            };
            let input = || new(self.element, Role::Input);
            match (self.routine, number) {
                (Symv | Symm | Trmm, 0) => input().triangular(),
                (Trsv | Trsm, 0) => input().triangular().computed(self.dominant_triangle()),
                (Getrs, 0) => input().computed(self.lu_factors()),
                (Getrs, 2) => {
                    let last_row = self.m as f64;
                    new(Int32.real(), Role::Input).computed(move |_| last_row.into())
                }
                (Trsv | Trsm | Getrs, _) | (Getrf | Gels, 0) | (Rotg, 0 | 1) => {
                    new(self.element, Role::Replaced)
                }
                (Gels, 1) => {
                    new(self.element, Role::Replaced).computed(self.least_squares_right_sides())
                }
                (Rotg, 2) => new(self.element.scalar.real(), Role::Output),
                (Getrf, _) => new(self.result_element(), Role::Output),
                _ if number < last => input(),
                (Axpy | Scal | Ger, _) => new(self.element, Role::Updated),
                (Syrk, _) => new(self.element, self.result_role()).triangular(),
                _ => new(self.result_element(), self.result_role()),
            }
        };
        shapes.iter().enumerate().map(operand).collect()
    }

    fn prepare<'a>(&'a self, library: &'a Library, arrays: &'a Arrays) -> Result<Prepared<'a>> {
        let call = call::Call::new(self, library, arrays)?;
        Ok(Prepared { call: Box::new(move || call.queue()), scratch_bytes: None })
    }

    fn check(&self) -> Check {
        reference::check(self)
    }
}
