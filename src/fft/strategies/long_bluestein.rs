//! Long transforms with a large prime factor, as a padded convolution: down the columns, a whole
//! convolution along each row, and back up the columns. The chirp and the padding ride along.

use super::four_step::{self, Digits};
use super::one_block::{self, PADDING_PRIMES};
use crate::fft::factors::products_between;
use crate::fft::pass::{Form, Method, Pass};
use crate::fft::planner::Planner;
use crate::fft::task::{Task, View};
use crate::fft::{Kind, Side};

pub fn plan(planner: &mut Planner, task: &Task) {
    let length = task.dimensions[task.axis()].length;
    let least = one_block::least_padding(task.kind, length);
    let factors = padded_factors(planner, least, task.columns_in(&task.source));
    let padded_length = factors.iter().product();
    let digits = Digits::new(planner, task, &factors, None);
    let source = digits.view(&task.source, &digits.input_weights);
    let target = digits.view(&task.target, &digits.input_weights);
    let between = digits.scratch(planner, &source);
    let (tuning, row) = (planner.tuning, factors.len() - 1);

    // A pass along the columns, whose `outer` side faces the caller's data.
    let columns = |digit, outer: Side| {
        let view_of = |side, callers| -> &View {
            if digit == 0 && side == outer { callers } else { &between }
        };
        let columns =
            digits.task(digit, view_of(Side::Input, &source), view_of(Side::Output, &target));
        let mut pass = one_block::plain(tuning, &columns);
        let inner = if outer == Side::Input { Side::Output } else { Side::Input };
        digits.join_to_later(&mut pass, digit, inner);
        if digit == 0 {
            digits.place(&mut pass, digit, &digits.input_weights);
            (pass.whole.length, pass.whole.padded_length) = (length, padded_length);
            pass.end_mut(outer).is_chirped = true;
            pass.end_mut(outer).form = form(task.kind, outer);
        }
        pass
    };

    let core = one_block::convolution(tuning, Method::Bluestein, factors[row]);
    let mut rows = Pass::new(&digits.task(row, &between, &between), core);
    let spectrum_rows: Vec<_> = digits.output_weights.iter().map(|k| k * factors[row]).collect();
    digits.place(&mut rows, row, &spectrum_rows);
    (rows.whole.length, rows.whole.padded_length) = (length, padded_length);
    rows.whole.drops_upper_half = task.kind == Kind::RealToComplex;

    planner.passes.extend((0..row).map(|digit| columns(digit, Side::Input)));
    planner.passes.push(rows);
    planner.passes.extend((0..row).rev().map(|digit| columns(digit, Side::Output)));
}

fn form(kind: Kind, side: Side) -> Form {
    match kind {
        Kind::Complex => Form::Complex,
        _ if kind.is_real(side) => Form::Real,
        _ => Form::Hermitian,
    }
}

/// The factors of a padded length from `least` up. The last is the row: a power of two that
/// fills a small tile, or a medium one together with its neighbours among the `columns`.
fn padded_factors(planner: &Planner, least: u64, columns: u64) -> Vec<u64> {
    /// What the trips through memory cost, in instructions per point.
    const MEMORY_COST: f64 = 100.0;
    /// More rows need less padding, but a row that fills a small tile is worth having few.
    const USUAL_ROWS: u64 = 16;
    const FEWEST_ROWS: u64 = 4;
    let tuning = planner.tuning;
    let small_row = tuning.small_tile_bytes / planner.value_bytes();
    let row = (least / USUAL_ROWS).clamp(small_row, 2 * small_row).min(least / FEWEST_ROWS);
    let neighbours = columns.min(planner.values_per_run());
    let row = row.min(tuning.medium_tile_bytes / planner.value_bytes() / neighbours);
    // A band of columns limits the other passes' tiles too, so they need about as many points.
    let row =
        if neighbours == planner.values_per_run() { row.min((2 * least).isqrt()) } else { row };
    let row = 1 << row.max(2).ilog2();

    let cost = |rows: u64| rows as f64 * (MEMORY_COST + one_block::arithmetic_cost(rows));
    let fewest_rows = least.div_ceil(row);
    let rows = products_between(&PADDING_PRIMES, fewest_rows, 2 * fewest_rows)
        .into_iter()
        .min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
        .expect("a power of two lies in that range");
    let mut factors = four_step::factors(tuning, rows, 1);
    factors.push(row);
    factors
}
