//! Level 3 but for gemm.

mod dgmm;
mod geam;
mod infinities;
mod limits;
mod rank_update;
mod symmetric;
mod triangular;

use crate::prelude::*;

const ALPHA: Complex64 = Complex64::new(1.5, -0.5);
const BETA: Complex64 = Complex64::new(-2.0, 0.25);
const ZERO: Complex64 = Complex64::new(0.0, 0.0);
const ONE: Complex64 = Complex64::new(1.0, 0.0);

/// Enough members that an H100 takes the kernels for large batches.
pub const CROWD: usize = 1100;

/// [`check`] or [`check_once`].
pub type Checker = fn(&str, &[Argument]);

/// With padding under each column.
pub fn padded(element: Element, values: &[Values]) -> Operand {
    Operand::matrix(element, values, values[0].nrows() + 3)
}

fn triangle_of(element: Element, values: &[Values], fill: i32) -> Operand {
    padded(element, values).keeping(move |row, column| dense::is_in_triangle(fill, row, column))
}

/// Whatever a zero multiplies must not be read.
fn multiplied_by(scalar: Complex64, operand: Operand) -> Operand {
    if scalar == ZERO { operand.poisoned() } else { operand }
}

/// For sums of this many products of numbers up to 1, and the scalars above.
fn tolerance(element: Element, terms: usize) -> f64 {
    4.0 * (terms + 4) as f64 * element.epsilon()
}

pub fn for_members<T>(members: usize, member: impl FnMut(usize) -> T) -> Vec<T> {
    (0..members).map(member).collect()
}
