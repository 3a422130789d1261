//! Routines on a matrix and vectors. Each is held against the dense matrix that its operand stands
//! for. Whatever is not stored is a NaN in memory.

mod products;
mod rank_updates;
mod triangular;

use crate::prelude::*;

const FILLS: [i32; 2] = [UPPER, LOWER];
const OPS: [i32; 3] = [OP_N, OP_T, OP_C];

/// How much to try: every symbol and pointer mode on a small batch, or one call.
#[derive(Clone, Copy)]
enum Trial {
    /// Strided vectors, and columns off alignment.
    EveryForm,
    /// Contiguous vectors, and aligned columns.
    Once,
}

impl Trial {
    fn check(self, routine: &str, arguments: &[Argument]) {
        match self {
            Self::EveryForm => check(routine, arguments),
            Self::Once => check_once(routine, arguments),
        }
    }

    fn increments(self) -> [i64; 2] {
        match self {
            Self::EveryForm => [-2, 3],
            Self::Once => [1, 1],
        }
    }

    fn leading_dimension(self, rows: usize) -> usize {
        match self {
            Self::EveryForm => (rows + 1) | 1,
            Self::Once => rows.next_multiple_of(4),
        }
    }
}

const MEMBERS: usize = 2;

/// How one triangle of a square matrix is stored.
#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Full,
    Band(usize),
    Packed,
}

impl Storage {
    fn holds(self, fill: i32, row: usize, column: usize) -> bool {
        let is_in_band = !matches!(self, Self::Band(k) if row.abs_diff(column) > k);
        is_in_band && (row == column || (row < column) == (fill == UPPER))
    }

    /// The arguments that give the size.
    fn sizes(self, n: usize) -> Vec<Argument> {
        if let Self::Band(k) = self { arguments![n, k].into() } else { arguments![n].into() }
    }

    fn operand(self, trial: Trial, element: Element, fill: i32, values: &[Values]) -> Operand {
        let n = values[0].nrows();
        match (self, fill) {
            (Self::Full, _) => Operand::matrix(element, values, trial.leading_dimension(n)),
            (Self::Band(k), UPPER) => band(trial, element, values, 0, k),
            (Self::Band(k), _) => band(trial, element, values, k, 0),
            (Self::Packed, UPPER) => {
                Operand::laid_out(element, values, None, |i, j| Some(i + j * (j + 1) / 2))
            }
            (Self::Packed, _) => Operand::laid_out(element, values, None, move |i, j| {
                Some(i + j * (2 * n - j - 1) / 2)
            }),
        }
        .keeping(move |row, column| self.holds(fill, row, column))
    }
}

fn band(trial: Trial, element: Element, values: &[Values], below: usize, above: usize) -> Operand {
    let step = trial.leading_dimension(below + above + 1);
    Operand::laid_out(element, values, Some(step as i64), move |row, column| {
        let diagonal = (above + row).checked_sub(column)?;
        (diagonal <= above + below).then_some(diagonal + column * step)
    })
}

fn factors(element: Element) -> [Complex64; 2] {
    [(0.75, -0.5), (-0.25, 1.0)].map(|(re, im)| element.round(Complex64::new(re, im)))
}

/// For a sum of this many products of numbers of about size one.
fn tolerance(element: Element, terms: usize) -> f64 {
    element.epsilon() * (8.0 + terms as f64)
}
