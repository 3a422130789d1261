//! Routines on vectors.

mod givens;
mod reductions;
mod updates;

use crate::prelude::*;

/// A length, two increments, and a shift off alignment.
type Layout = (usize, i64, i64, usize);

/// Aligned with a ragged end and several blocks, unaligned, strided backwards, and tiny.
const LAYOUTS: [Layout; 4] = [(8300, 1, 1, 0), (70, 1, 1, 1), (37, -2, 3, 0), (1, 1, -1, 0)];
const MEMBERS: usize = 3;

/// Two batches of random vectors, with their operands.
struct Pair {
    n: usize,
    xs: Vec<Values>,
    ys: Vec<Values>,
    x: Operand,
    y: Operand,
}

impl Pair {
    fn new(element: Element, (n, x_increment, y_increment, shift): Layout) -> Self {
        let random = &mut Rng::with_seed(n as u64);
        let [xs, ys] = [(); 2].map(|()| random_matrices(random, element, (n, 1), MEMBERS));
        let x = Operand::vector(element, &xs, x_increment).shifted(shift);
        let y = Operand::vector(element, &ys, y_increment);
        Self { n, xs, ys, x, y }
    }

    fn typed(self) -> Self {
        Self { x: self.x.typed(), y: self.y.typed(), ..self }
    }

    /// a x + b y.
    fn combined(&self, a: impl Into<Complex64>, b: impl Into<Complex64>) -> Vec<Values> {
        let (a, b) = (a.into(), b.into());
        self.xs.iter().zip(&self.ys).map(|(x, y)| x * a + y * b).collect()
    }
}

/// Every form where the vectors are short, and one where they are long.
fn check_at(n: usize, routine: &str, arguments: &[Argument]) {
    if n < 100 { check(routine, arguments) } else { check_once(routine, arguments) }
}

fn number(value: impl Into<Complex64>) -> Values {
    Values::from_element(1, 1, value.into())
}

fn column(values: &[f64]) -> Values {
    Values::from_iterator(values.len(), 1, values.iter().map(Complex64::from))
}

/// Exact in every type.
fn factor(element: Element) -> Complex64 {
    element.round(Complex64::new(0.75, -0.5))
}
