//! Judges a result on the device against a double-precision reference.

use anyhow::Result;
use num_complex::Complex64;

use super::arrays::Arrays;

type Measure = dyn Fn(&Arrays) -> Result<f64>;

pub struct Check {
    /// The relative error, in the 2-norm, of the result that the arrays hold.
    pub error: Box<Measure>,
    /// The largest error that rounding explains.
    pub tolerance: f64,
    /// An operand on which two right answers agree, and so is worth comparing with the peer's.
    pub unique_result: Option<usize>,
}

impl Check {
    /// Compares some elements of an operand with their `expected` values.
    ///
    /// A lone sum can cancel to nearly nothing, so errors count against the size that is `typical`
    /// of an element when the expected ones are smaller.
    pub fn of_samples(
        operand: usize,
        mut expected: Vec<(usize, Complex64)>,
        typical: f64,
        tolerance: f64,
    ) -> Self {
        expected.sort_unstable_by_key(|&(index, _)| index);
        let (indices, expected): (Vec<_>, Vec<_>) = expected.into_iter().unzip();
        let scale = norm(expected.iter().copied()).max(typical * (indices.len() as f64).sqrt());
        // A lone element is already checked in full, and may be too near zero to compare with.
        let unique_result = (indices.len() > 1).then_some(operand);
        let error = move |arrays: &Arrays| {
            let found = arrays.read(operand, &indices)?;
            Ok(norm(found.iter().zip(&expected).map(|(found, expected)| found - expected)) / scale)
        };
        Self { error: Box::new(error), tolerance, unique_result }
    }

    /// False for NaN, which is what an unwritten output holds.
    pub fn accepts(&self, error: f64) -> bool {
        error <= self.tolerance
    }
}

pub fn norm(values: impl Iterator<Item = Complex64>) -> f64 {
    values.map(|value| value.norm_sqr()).sum::<f64>().sqrt()
}
