//! An endless sequence of normal numbers, any of which can be computed from its position. So the
//! host keeps no copy of the gigabytes on the device, and a reference reads only what it needs.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use num_complex::Complex64;

use super::element::{Element, Scalar};

/// The table fits the first-level cache, and sums of three draws from it seldom repeat.
const TABLE_BITS: u32 = 12;
const DRAWS: u32 = 3;

/// Spreads integer data over most of a byte's range.
const INTEGER_DEVIATION: f64 = 32.0;

/// How far apart the operands of one call begin. A multiple of 64 keeps copies aligned.
const OPERAND_SPACING: usize = 64 * 1009;

/// Box-Muller pairs `x, -x`, so that the mean is zero, scaled for a sum of `DRAWS`.
static TABLE: LazyLock<[f64; 1 << TABLE_BITS]> = LazyLock::new(|| {
    let mut generator = fastrand::Rng::with_seed(1);
    let mut table = [0.0; 1 << TABLE_BITS];
    for pair in table.chunks_exact_mut(2) {
        let radius = (-2.0 * (1.0 - generator.f64()).ln() / f64::from(DRAWS)).sqrt();
        let value = radius * (TAU * generator.f64()).cos();
        pair.copy_from_slice(&[value, -value]);
    }
    table
});

/// The random elements of one operand.
#[derive(Clone, Copy)]
pub struct Random {
    pub element: Element,
    /// Where in the sequence of scalars it begins.
    pub start: usize,
}

impl Random {
    /// The values of a call's operand number `operand`.
    pub fn new(element: Element, operand: usize) -> Self {
        Self { element, start: operand * OPERAND_SPACING }
    }

    #[inline]
    pub fn at(self, index: usize) -> Complex64 {
        let Element { scalar, parts } = self.element;
        let position = self.start + index * parts;
        let imaginary = if self.element.is_complex() { normal(scalar, position + 1) } else { 0.0 };
        Complex64::new(normal(scalar, position), imaginary)
    }
}

#[inline]
fn normal(scalar: Scalar, position: usize) -> f64 {
    // Consecutive seeds give related numbers, so the first one only seeds the second.
    let seed = fastrand::Rng::with_seed(position as u64).u64(..);
    let bits = fastrand::Rng::with_seed(seed).u64(..) as usize;
    let table = &*TABLE;
    let sum: f64 = (0..DRAWS).map(|draw| table[(bits >> (draw * TABLE_BITS)) % table.len()]).sum();
    scalar.round(if scalar == Scalar::Int8 { sum * INTEGER_DEVIATION } else { sum })
}

/// Up to `count` rising positions below `total`: the first, the last, and one at random from each
/// equal stretch between them.
pub fn sample(total: usize, count: usize) -> Vec<usize> {
    if total <= count {
        return (0..total).collect();
    }
    let mut generator = fastrand::Rng::with_seed(total as u64);
    let boundary = |stretch: usize| 1 + stretch * (total - 2) / (count - 2);
    let inner =
        (0..count - 2).map(|stretch| generator.usize(boundary(stretch)..boundary(stretch + 1)));
    [0].into_iter().chain(inner).chain([total - 1]).collect()
}
