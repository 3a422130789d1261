//! The transform of a cut axis whose length has no useful factors, by Bluestein's convolution.
//!
//! The padded data and the filter would each be twice the array. So the convolution's spectrum is
//! taken one residue at a time: bins r, r + K, r + 2K and so on. Each residue is a cyclic
//! convolution in a block of a fraction of the array's size, and the results add up. A part holds
//! the same columns of the input, the blocks and the output, so only a block's transforms exchange.

use super::distribution::{Distribution, Fold};
use super::pointwise::{Pointwise, Whole};
use super::route::Route;
use super::schedule::{Place, Stage};
use super::step::{Action, Step};
use crate::fft::factors::products_between;
use crate::fft::pass::working_precision;
use crate::fft::{Kind, Side};

const BLOCK_PRIMES: [u64; 3] = [2, 3, 5];

/// The block that is cut by columns, and the two that are cut by rows.
const COLUMNS: Place = Place::Scratch(2);
const FILTER: Place = Place::Scratch(3);
const SIGNAL: Place = Place::Scratch(4);

#[derive(Clone, Debug, PartialEq)]
pub struct Convolution {
    pub whole: Whole,
    axis: usize,
    block_length: u64,
    by_columns: Distribution,
    by_rows: Distribution,
}

impl Route<'_> {
    pub(super) fn convolve(&mut self, axis: usize, whole: Whole) {
        let precision = self.shape.precision;
        let [input_bytes, output_bytes] =
            [Side::Input, Side::Output].map(|side| whole.kind.element_bytes(side, precision));
        let bytes = working_precision(precision).complex_bytes();
        let line_bytes = whole.length * input_bytes.min(output_bytes);
        let blocks = self.shares.limits.blocks_per_array;
        let (rows, columns) = smooth_matrix(line_bytes.div_ceil(blocks * bytes));
        let (fold, block_length) = (Fold { axis, columns }, rows * columns);
        let padded_length = whole.held(Side::Input) + whole.held(Side::Output) - 1;
        let convolution = Convolution {
            whole: Whole { residues: padded_length.div_ceil(block_length), ..whole },
            axis,
            block_length,
            by_columns: self.whole_columns(fold, rows, bytes),
            by_rows: self.whole_rows(fold, rows, bytes),
        };
        let [input, output] =
            [(Side::Input, input_bytes), (Side::Output, output_bytes)].map(|(side, bytes)| {
                self.whole_columns(fold, whole.held(side).div_ceil(columns), bytes)
            });
        self.exchange(input);
        self.push(Action::Convolve(Box::new(convolution)), output);
    }
}

/// Rows and columns that are quick to transform, nearly equal, and hold little more than `least`.
fn smooth_matrix(least: u64) -> (u64, u64) {
    let columns = least.isqrt().next_power_of_two();
    let fewest_rows = least.div_ceil(columns);
    let rows = products_between(&BLOCK_PRIMES, fewest_rows, 2 * fewest_rows).into_iter().min();
    (rows.expect("a power of two lies in that range"), columns)
}

impl Convolution {
    /// The stages that do what `stage` stands for.
    pub fn expand(&self, stage: &Stage) -> Vec<Stage> {
        let of_residue = |residue| self.stages(stage, Whole { residue, ..self.whole });
        (0..self.whole.residues).flat_map(of_residue).collect()
    }

    fn stages(&self, outer: &Stage, whole: Whole) -> Vec<Stage> {
        use Pointwise::{Filter, Multiply, Twiddle, Unwrap, Wrap};
        let in_blocks = |action, source, target| {
            let cut = |place| if place == COLUMNS { &self.by_columns } else { &self.by_rows };
            let step = Step { action, from: cut(source).clone(), to: cut(target).clone() };
            Stage::new(step, [source, target], working_precision(outer.precision), 1.0)
        };
        let pointwise = |operation| Action::Pointwise(operation, whole);
        let twiddle = |block| {
            let whole = Whole::new(self.block_length, Kind::Complex);
            in_blocks(Action::Pointwise(Twiddle, whole), block, block)
        };
        let transform = |block| {
            let axis = if block == COLUMNS { self.axis } else { self.axis + 1 };
            in_blocks(Action::along(axis, Kind::Complex), block, block)
        };
        let four_step = |from, to| {
            [transform(from), in_blocks(Action::Exchange, from, to), twiddle(to), transform(to)]
        };
        let (input, output) = (outer.step.from.clone(), outer.step.to.clone());
        let wrap = Step { action: pointwise(Wrap), from: input, to: self.by_columns.clone() };
        let unwrap = Step { action: pointwise(Unwrap), from: self.by_columns.clone(), to: output };

        let mut stages = vec![in_blocks(pointwise(Filter), COLUMNS, COLUMNS)];
        stages.extend(four_step(COLUMNS, FILTER));
        stages.push(Stage::new(wrap, [outer.source, COLUMNS], outer.precision, 1.0));
        stages.extend(four_step(COLUMNS, SIGNAL));
        // Between two conjugations, the same transform is its own inverse.
        stages.push(in_blocks(pointwise(Multiply), FILTER, SIGNAL));
        stages.extend(four_step(SIGNAL, COLUMNS));
        stages.push(Stage::new(unwrap, [COLUMNS, outer.target], outer.precision, outer.scale));
        stages
    }
}
