//! Structured matrices, and nalgebra's solves and factorisations in LAPACK's terms.

use nalgebra::DVector;
use num_complex::Complex64;

use super::constants::{LOWER, UNIT};
use super::{Element, Values, product, random_matrices};

pub fn is_in_triangle(fill: i32, row: usize, column: usize) -> bool {
    if fill == LOWER { row >= column } else { row <= column }
}

pub fn times(a: &Values, b: &Values) -> Values {
    product(1.0.into(), a, b, 0.0.into(), &Values::zeros(a.nrows(), b.ncols()))
}

pub fn sum(alpha: Complex64, a: &Values, beta: Complex64, b: &Values) -> Values {
    a * alpha + b * beta
}

pub fn largest(values: &Values) -> f64 {
    values.iter().map(|value| value.norm()).max_by(f64::total_cmp).unwrap_or(0.0)
}

pub fn distance(a: &Values, b: &Values) -> f64 {
    largest(&(a - b))
}

pub fn identity(order: usize) -> Values {
    Values::identity(order, order)
}

pub fn rounded(element: Element, values: &Values) -> Values {
    values.map(|value| element.round(value))
}

/// The triangular matrix that BLAS sees in `stored`.
pub fn triangular(stored: &Values, fill: i32, diag: i32) -> Values {
    stored.map_with_location(|row, column, value| match row == column && diag == UNIT {
        true => 1.0.into(),
        false if is_in_triangle(fill, row, column) => value,
        false => 0.0.into(),
    })
}

/// The symmetric or Hermitian matrix that BLAS sees in `stored`.
pub fn mirrored(stored: &Values, fill: i32, is_hermitian: bool) -> Values {
    stored.map_with_location(|row, column, value| match is_in_triangle(fill, row, column) {
        true if is_hermitian && row == column => value.re.into(),
        true => value,
        false if is_hermitian => stored[(column, row)].conj(),
        false => stored[(column, row)],
    })
}

/// Random matrices whose diagonals, of sizes from 1 to 2, outweigh the rest. They and their
/// triangles are well conditioned, and their LU needs no swap.
pub fn dominant_matrices(
    random: &mut fastrand::Rng,
    element: Element,
    shape: (usize, usize),
    members: usize,
) -> Vec<Values> {
    let scale = 0.3 / (shape.0.max(shape.1) as f64).sqrt();
    let reshape = |row, column, value: Complex64| match row == column {
        true => element.round(value / value.norm() * (1.0 + value.re.abs())),
        false => element.round(value * scale),
    };
    let matrices = random_matrices(random, element, shape, members);
    matrices.iter().map(|values| values.map_with_location(reshape)).collect()
}

pub fn with_rows_shuffled(random: &mut fastrand::Rng, values: &Values) -> Values {
    let mut rows: Vec<_> = (0..values.nrows()).collect();
    random.shuffle(&mut rows);
    values.select_rows(&rows)
}

pub fn inverse(a: &Values) -> Values {
    a.clone().lu().try_inverse().expect("the matrix is not singular")
}

/// The matrix that gives least-squares solutions if `a` is tall, and least-norm ones if it is wide.
pub fn pseudo_inverse(a: &Values) -> Values {
    match a.nrows() >= a.ncols() {
        true => times(&inverse(&times(&a.adjoint(), a)), &a.adjoint()),
        false => pseudo_inverse(&a.adjoint()).adjoint(),
    }
}

/// L below U in one matrix, and the column of pivots, which count from 1.
pub fn lu(a: &Values) -> (Values, Values) {
    let (order, lu) = (a.nrows(), a.clone().lu());
    let mut now: Vec<_> = (0..order).collect();
    let mut wanted = DVector::from_vec(now.clone());
    lu.p().permute_rows(&mut wanted);
    let pivots = wanted.iter().enumerate().map(|(step, row)| {
        let pivot = now.iter().position(|other| other == row).unwrap();
        now.swap(step, pivot);
        Complex64::from(pivot as f64 + 1.0)
    });
    (lu.lu_internal().clone(), Values::from_iterator(order, 1, pivots))
}

/// The product Q * R that the results of geqrf stand for.
pub fn from_reflectors(packed: &Values, taus: &Values) -> Values {
    let mut result =
        packed.map_with_location(|i, j, value| if i <= j { value } else { 0.0.into() });
    for (k, tau) in taus.iter().enumerate().rev() {
        let mut v = packed.column(k).into_owned();
        v.rows_mut(0, k).fill(0.0.into());
        v[k] = 1.0.into();
        let dots = result.ad_mul(&v);
        result.gerc(-tau, &v, &dots, 1.0.into());
    }
    result
}

/// The sizes of the elements of nalgebra's R, which differs from LAPACK's in its rows' phases.
pub fn sizes_in_r(a: &Values) -> Values {
    a.clone().qr().r().map(|value| value.norm().into())
}
