//! Double-precision references for sampled parts of each BLAS result.

use anyhow::Result;
use num_complex::Complex64;
use rayon::prelude::*;

use super::{BlasProblem, Compute, Fill, Op, Routine, Shape, Side};
use crate::bench::arrays::Arrays;
use crate::bench::check::{Check, norm};
use crate::bench::element::Scalar;
use crate::bench::random::{Random, sample};

/// A product's reference computes as many elements as this number of terms allows, within limits.
const REFERENCE_TERMS: usize = 1 << 24;
const FEWEST_ELEMENTS: usize = 32;
const MOST_ELEMENTS: usize = 2048;
/// How many right-hand sides of a solve, or matrices of a factorisation, are checked.
const CHECKED_SYSTEMS: usize = 16;
/// Shorter sums are not worth sharing between cores.
const TERMS_PER_TASK: usize = 4096;
/// A rotation takes two squares, a root and a quotient.
const ROTATION_ROUNDINGS: usize = 4;

const ZERO: Complex64 = Complex64::ZERO;

/// An element of a batch of matrices, by member, row and column.
trait Matrices: Fn(usize, usize, usize) -> Complex64 + Sync {}
impl<F: Fn(usize, usize, usize) -> Complex64 + Sync> Matrices for F {}

fn stored(shape: Shape, values: impl Fn(usize) -> Complex64 + Sync) -> impl Matrices {
    move |member, row, column| values(shape.index(member, row, column))
}

fn apply(op: Op, matrices: impl Matrices) -> impl Matrices {
    move |member, row, column| match op {
        Op::Plain => matrices(member, row, column),
        Op::Transposed => matrices(member, column, row),
        Op::Adjoint => matrices(member, column, row).conj(),
    }
}

fn symmetric(fill: Fill, matrices: impl Matrices) -> impl Matrices {
    move |member, row, column| match fill.holds(row, column) {
        true => matrices(member, row, column),
        false => matrices(member, column, row),
    }
}

fn triangular(fill: Fill, matrices: impl Matrices) -> impl Matrices {
    move |member, row, column| match fill.holds(row, column) {
        true => matrices(member, row, column),
        false => ZERO,
    }
}

impl Fill {
    fn holds(self, row: usize, column: usize) -> bool {
        if self == Self::Lower { row >= column } else { row <= column }
    }
}

fn sum(terms: usize, term: &(dyn Fn(usize) -> Complex64 + Sync)) -> Complex64 {
    let task = |task: usize| -> Complex64 {
        (task * TERMS_PER_TASK..terms.min((task + 1) * TERMS_PER_TASK)).map(term).sum()
    };
    (0..terms.div_ceil(TERMS_PER_TASK)).into_par_iter().map(task).sum()
}

/// Turns the right side of a triangular system into its solution.
fn substitute(
    fill: Fill,
    triangle: impl Fn(usize, usize) -> Complex64,
    mut values: Vec<Complex64>,
) -> Vec<Complex64> {
    let order = values.len();
    for step in 0..order {
        let row = if fill == Fill::Lower { step } else { order - 1 - step };
        let known = if fill == Fill::Lower { 0..row } else { row + 1..order };
        let terms: Complex64 = known.map(|other| triangle(row, other) * values[other]).sum();
        values[row] = (values[row] - terms) / triangle(row, row);
    }
    values
}

pub fn check(problem: &BlasProblem) -> Check {
    let BlasProblem { op, second_op, fill, n, k, .. } = *problem;
    let (shapes, alpha) = (problem.shapes(), problem.alpha());
    let input = |operand: usize| {
        let random = Random::new(problem.element, operand);
        stored(shapes[operand], move |index| random.at(index))
    };
    let first = input(0);
    let vector = |index| first(0, index, 0);
    match problem.routine {
        Routine::Axpy => problem.elements(1, &|_, i, _| alpha * vector(i) + input(1)(0, i, 0)),
        Routine::Scal => problem.elements(1, &|_, i, _| alpha * vector(i)),
        Routine::Ger => problem
            .elements(1, &|_, i, j| alpha * vector(i) * input(1)(0, j, 0) + input(2)(0, i, j)),
        Routine::Dot => problem.product(n, &apply(Op::Transposed, &first), &input(1)),
        Routine::Nrm2 => {
            problem.elements(n, &|_, _, _| sum(n, &|i| vector(i).norm_sqr().into()).sqrt())
        }
        Routine::Iamax => {
            // Positive doubles order as their bits do, and the first of equals wins.
            let key = |&index: &usize| (!vector(index).l1_norm().to_bits(), index);
            let largest = (0..n).into_par_iter().min_by_key(key).unwrap_or_default();
            Check::of_samples(1, vec![(0, (largest as f64 + 1.0).into())], 1.0, 0.0)
        }
        // The sines.
        Routine::Rotg => problem.elements(ROTATION_ROUNDINGS, &|_, i, _| {
            let (x, y) = (vector(i), input(1)(0, i, 0));
            let leader = if problem.element.is_complex() || x.norm() > y.norm() { x } else { y };
            leader / leader.norm() * y.conj() / x.norm().hypot(y.norm())
        }),
        Routine::Gemv => problem.product(shapes[1].rows, &apply(op, &first), &input(1)),
        Routine::Symv => problem.product(n, &symmetric(fill, &first), &input(1)),
        Routine::Gemm => problem.product(k, &apply(op, &first), &apply(second_op, input(1))),
        Routine::Syrk => {
            let factor = apply(op, &first);
            problem.product(k, &factor, &apply(Op::Transposed, &factor))
        }
        Routine::Symm => problem.sided_product(&symmetric(fill, &first), &input(1)),
        Routine::Trmm => problem.sided_product(&apply(op, triangular(fill, &first)), &input(1)),
        Routine::Trsv | Routine::Trsm => problem.solution(&input(1)),
        Routine::Getrs => problem.solution_from_factors(&input(1)),
        Routine::Geam => problem.elements(2, &|_, i, j| {
            apply(op, &first)(0, i, j) + apply(second_op, input(1))(0, i, j)
        }),
        Routine::Dgmm => problem.elements(1, &|_, i, j| {
            first(0, i, j) * input(1)(0, if problem.side == Side::Left { i } else { j }, 0)
        }),
        Routine::Gels => {
            let (m, solutions) = (problem.m, problem.least_squares_solutions());
            let places = sample(problem.batch * k * n, MOST_ELEMENTS)
                .into_iter()
                .map(|at| at / n * shapes[1].leading_dimension + at % n);
            let expected = places.map(|index| (index, solutions.at(index))).collect();
            Check::of_samples(1, expected, 1.0, problem.tolerance(m * n))
        }
        Routine::Getrf => {
            let problem = *problem;
            Check {
                error: Box::new(move |arrays| problem.factorisation_error(arrays)),
                // The factors of a random matrix grow with its order, and their errors too.
                tolerance: problem.tolerance(n * n),
                // Rounding can decide between two pivots.
                unique_result: None,
            }
        }
    }
}

/// The error that rounding explains in sums of `terms` products, added in any order.
pub fn tolerance_of_sums(rounded_to: Scalar, summed_in: Scalar, terms: usize) -> f64 {
    2.0 * (rounded_to.epsilon() + summed_in.epsilon() * (terms as f64).sqrt())
}

impl BlasProblem {
    fn tolerance(&self, terms: usize) -> f64 {
        let (rounded_to, summed_in) = match self.compute {
            None => (self.element.scalar, self.element.scalar),
            Some(Compute::Single) => (self.element.scalar, Scalar::Single),
            // TF32 has the mantissa of a half.
            Some(Compute::TensorFloat) => (Scalar::Half, Scalar::Single),
            Some(Compute::Integer) => (Scalar::Int32, Scalar::Int32),
        };
        tolerance_of_sums(rounded_to, summed_in, terms)
    }

    /// Checks sampled elements of the last operand, each a sum of `terms` products.
    fn elements(&self, terms: usize, expected: &dyn Matrices) -> Check {
        let shapes = self.shapes();
        let (operand, shape) = (shapes.len() - 1, shapes[shapes.len() - 1]);
        let count = (REFERENCE_TERMS / terms).clamp(FEWEST_ELEMENTS, MOST_ELEMENTS);
        let (beta, before) = (self.beta(), Random::new(self.result_element(), operand));
        let element = |number: usize| {
            let (member, row, column) = shape.place(number);
            let index = shape.index(member, row, column);
            let is_written = self.routine != Routine::Syrk || self.fill.holds(row, column);
            is_written.then(|| (index, expected(member, row, column) + beta * before.at(index)))
        };
        let samples = sample(self.batch * shape.rows * shape.columns, count)
            .into_par_iter()
            .filter_map(element);
        Check::of_samples(operand, samples.collect(), (terms as f64).sqrt(), self.tolerance(terms))
    }

    fn product(&self, terms: usize, left: &dyn Matrices, right: &dyn Matrices) -> Check {
        self.elements(terms, &|member, row, column| {
            sum(terms, &|inner| left(member, row, inner) * right(member, inner, column))
        })
    }

    fn sided_product(&self, square: &dyn Matrices, other: &dyn Matrices) -> Check {
        match self.side {
            Side::Left => self.product(self.m, square, other),
            Side::Right => self.product(self.n, other, square),
        }
    }

    /// Solves for sampled right-hand sides by substitution. A solve on the right is the transpose
    /// of one on the left.
    fn solution(&self, right_sides: &dyn Matrices) -> Check {
        let shapes = self.shapes();
        let flip = if self.side == Side::Left { Op::Plain } else { Op::Transposed };
        let triangle = apply(flip, apply(self.op, stored(shapes[0], self.dominant_triangle())));
        let right_sides = apply(flip, right_sides);
        let sides = shapes[1];
        let (order, systems) = flip.turn(sides.rows, sides.columns);
        let is_lower = (self.fill == Fill::Lower) ^ (self.op != Op::Plain) ^ (flip != Op::Plain);
        let solve = |system: usize| {
            let (member, column) = (system / systems, system % systems);
            let fill = if is_lower { Fill::Lower } else { Fill::Upper };
            let values = (0..order).map(|row| right_sides(member, row, column)).collect();
            let solved = substitute(fill, |row, other| triangle(member, row, other), values);
            solved.into_iter().enumerate().map(move |(row, value)| {
                let (row, column) = flip.turn(row, column);
                (sides.index(member, row, column), value)
            })
        };
        let samples = sample(self.batch * systems, CHECKED_SYSTEMS).into_par_iter();
        Check::of_samples(1, samples.flat_map_iter(solve).collect(), 0.0, self.tolerance(order))
    }

    fn solution_from_factors(&self, right_sides: &dyn Matrices) -> Check {
        let (shapes, order) = (self.shapes(), self.m);
        let (factors, sides) = (stored(shapes[0], self.lu_factors()), shapes[1]);
        let solve = |system: usize| {
            let (member, column) = (system / self.n, system % self.n);
            let mut values: Vec<_> =
                (0..order).map(|row| right_sides(member, row, column)).collect();
            (0..order).for_each(|row| values.swap(row, order - 1));
            let upper = |i, j| factors(member, i, j);
            let lower = |i, j| if i == j { Complex64::ONE } else { upper(i, j) };
            let solved = substitute(Fill::Upper, upper, substitute(Fill::Lower, lower, values));
            (0..order).map(move |row| sides.index(member, row, column)).zip(solved)
        };
        let samples = sample(self.batch * self.n, CHECKED_SYSTEMS).into_par_iter();
        Check::of_samples(1, samples.flat_map_iter(solve).collect(), 0.0, self.tolerance(2 * order))
    }

    /// The largest ‖PA − LU‖ / ‖A‖ of the sampled matrices, or infinity for a bad pivot or `info`.
    fn factorisation_error(&self, arrays: &Arrays) -> Result<f64> {
        let (n, shape, random) = (self.n, self.shapes()[0], Random::new(self.element, 0));
        let mut worst = 0.0;
        for member in sample(self.batch, CHECKED_SYSTEMS) {
            let read = |operand, len| {
                arrays.read(operand, &Vec::from_iter(member * len..(member + 1) * len))
            };
            let (factors, pivots, info) = (read(0, shape.len())?, read(1, n)?, read(2, 1)?);
            let mut rows = Vec::from_iter(0..n);
            for (step, pivot) in pivots.iter().enumerate() {
                if info[0] != ZERO || !(step + 1..=n).contains(&(pivot.re as usize)) {
                    return Ok(f64::INFINITY);
                }
                rows.swap(step, pivot.re as usize - 1);
            }
            let original = |at: usize| random.at(shape.index(member, rows[at % n], at / n));
            let factor = |row, column| factors[shape.index(0, row, column)];
            let product = |at: usize| -> Complex64 {
                let (row, column) = (at % n, at / n);
                let lower = |inner| if inner == row { Complex64::ONE } else { factor(row, inner) };
                (0..=row.min(column)).map(|inner| lower(inner) * factor(inner, column)).sum()
            };
            let residual = norm((0..n * n).map(|at| original(at) - product(at)));
            let error = residual / norm((0..n * n).map(original));
            worst = std::cmp::max_by(worst, error.abs(), f64::total_cmp);
        }
        Ok(worst)
    }
}
