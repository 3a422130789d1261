//! BLAS cases: column-major and packed, with unit increments and non-unit diagonals.

mod call;
mod reference;

use anyhow::{Result, ensure};
use num_complex::Complex64;

use super::arrays::{Arrays, Operand, Role};
use super::case::{Prepared, Problem, choose, ensure_addressable, parse_size, parse_sizes};
use super::check::Check;
use super::element::Element;
use super::element::Scalar::{BFloat, Double, Half, Int8, Int32, Single};
use super::random::Random;
use crate::library::Library;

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

const ROUTINES: [(&str, Syntax); 19] = [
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
/// that thousands of calls overflow nothing. The other routines take 1, and a beta of 0.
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
}

/// One operand of one batch member. A vector is a column.
#[derive(Clone, Copy)]
struct Shape {
    rows: usize,
    columns: usize,
}

impl Shape {
    fn len(self) -> usize {
        self.rows * self.columns
    }

    fn after(self, op: Op) -> Self {
        if op == Op::Plain { self } else { Self { rows: self.columns, columns: self.rows } }
    }
}

impl BlasProblem {
    pub fn parse(name: &str, kind: &str, flags: &str, dims: &str, batch: &str) -> Result<Self> {
        use Routine::{Gels, Gemm, Gemv, Getrf, Syrk, Trsm};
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
        };
        problem.set_flags(flag_names, flags.strip_suffix(DEVICE_SCALARS).unwrap_or(flags))?;
        problem.set_dimensions(dimension_names, dims)?;
        let can_batch = matches!(routine, Gemm | Gemv | Trsm | Getrf | Gels);
        ensure!(can_batch || problem.batch == 1, "{name} takes a batch of 1");
        ensure!(compute.is_none() || routine == Gemm, "{name} takes the type s, d, c or z");
        ensure!(routine != Syrk || problem.op != Op::Adjoint, "syrk takes the op N or T");
        // A random matrix that is nearer to square can be badly conditioned.
        ensure!(routine != Gels || problem.m >= 2 * problem.n, "gels takes an m of 2 n or more");
        for shape in problem.shapes() {
            ensure_addressable([shape.rows, shape.columns, problem.batch])?;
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
        let shape = |rows, columns| Shape { rows, columns };
        let square = if self.side == Side::Left { shape(m, m) } else { shape(n, n) };
        match self.routine {
            Routine::Axpy => vec![shape(n, 1); 2],
            Routine::Scal => vec![shape(n, 1)],
            Routine::Dot => vec![shape(n, 1), shape(n, 1), shape(1, 1)],
            Routine::Nrm2 | Routine::Iamax => vec![shape(n, 1), shape(1, 1)],
            Routine::Rotg => vec![shape(n, 1); 4],
            Routine::Gemv => {
                let Shape { rows, columns } = shape(m, n).after(op);
                vec![shape(m, n), shape(columns, 1), shape(rows, 1)]
            }
            Routine::Ger => vec![shape(m, 1), shape(n, 1), shape(m, n)],
            Routine::Symv => vec![shape(n, n), shape(n, 1), shape(n, 1)],
            Routine::Trsv => vec![shape(n, n), shape(n, 1)],
            Routine::Gemm => vec![shape(m, k).after(op), shape(k, n).after(second_op), shape(m, n)],
            Routine::Syrk => vec![shape(n, k).after(op), shape(n, n)],
            Routine::Symm | Routine::Trmm => vec![square, shape(m, n), shape(m, n)],
            Routine::Trsm => vec![square, shape(m, n)],
            Routine::Geam => vec![shape(m, n).after(op), shape(m, n).after(second_op), shape(m, n)],
            Routine::Dgmm => vec![shape(m, n), shape(square.rows, 1), shape(m, n)],
            Routine::Getrf => vec![shape(n, n), shape(n, 1), shape(1, 1)],
            Routine::Gels => vec![shape(m, n), shape(m, k), shape(1, 1)],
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

    /// The first operand of a solve. A random triangle's norm is under 2√order, so a diagonal well
    /// above that makes it well conditioned.
    fn dominant_triangle(&self) -> impl Fn(usize) -> Complex64 + Send + Sync + use<> {
        let (random, order) = (Random::new(self.element, 0), self.shapes()[0].rows);
        let boost = 6.0 * (order as f64).sqrt();
        move |index| {
            let mut value = random.at(index);
            if (index % (order * order)).is_multiple_of(order + 1) {
                value.re = random.element.scalar.round(value.re + boost.copysign(value.re));
            }
            value
        }
    }

    /// The solutions that a least-squares case is made to have, each at the head of its column.
    fn least_squares_solutions(&self) -> Random {
        Random::new(self.element, 1)
    }

    fn least_squares_right_sides(&self) -> impl Fn(usize) -> Complex64 + Send + Sync + use<> {
        let Self { m, n, k, element, .. } = *self;
        let (matrices, solutions) = (Random::new(element, 0), self.least_squares_solutions());
        move |index| {
            let (row, matrix) = (index % m, index / (m * k) * m * n);
            let term = |at| matrices.at(matrix + at * m + row) * solutions.at(index - row + at);
            (0..n).map(term).sum()
        }
    }
}

impl Problem for BlasProblem {
    fn operands(&self) -> Vec<Operand> {
        use Routine::{Axpy, Gels, Ger, Getrf, Rotg, Scal, Symm, Symv, Syrk, Trmm, Trsm, Trsv};
        let shapes = self.shapes();
        let last = shapes.len() - 1;
        let operand = |(number, shape): (usize, &Shape)| {
            let new = |element, role| Operand::new(element, shape.len() * self.batch, role);
            let input = || new(self.element, Role::Input);
            match (self.routine, number) {
                (Symv | Symm | Trmm, 0) => input().triangular(),
                (Trsv | Trsm, 0) => input().triangular().computed(self.dominant_triangle()),
                (Trsv | Trsm, _) | (Getrf | Gels, 0) | (Rotg, 0 | 1) => {
                    new(self.element, Role::Replaced)
                }
                (Gels, 1) => {
                    new(self.element, Role::Replaced).computed(self.least_squares_right_sides())
                }
                (Rotg, 2) => new(self.element.scalar.real(), Role::Output),
                (Getrf, _) => new(self.result_element(), Role::Output),
                _ if number < last => input(),
                (Axpy | Scal | Ger, _) => new(self.element, Role::Updated),
                (Syrk, _) => new(self.element, Role::Output).triangular(),
                _ => new(self.result_element(), Role::Output),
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
