//! Reference products, here so that they are compiled with optimisation.

use num_complex::Complex64;

use super::Values;
use super::constants::{OP_N, OP_T};

/// The matrix after a BLAS operation. Each operation is its own inverse.
pub fn operated(values: &Values, op: i32) -> Values {
    match op {
        OP_N => values.clone(),
        OP_T => values.transpose(),
        _ => values.adjoint(),
    }
}

/// `alpha * a * b + beta * c`, through nalgebra's real products, which are its fast ones.
pub fn product(alpha: Complex64, a: &Values, b: &Values, beta: Complex64, c: &Values) -> Values {
    let parts = |values: &Values| (values.map(|z| z.re), values.map(|z| z.im));
    let ((a_re, a_im), (b_re, b_im)) = (parts(a), parts(b));
    let (re, im) = (&a_re * &b_re - &a_im * &b_im, a_re * b_im + a_im * b_re);
    re.zip_map(&im, Complex64::new) * alpha + c * beta
}
