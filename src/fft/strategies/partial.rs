//! Partial passes: the second-fastest axis is cut into two digits. The near one joins the rows'
//! pass, and the far one the slowest axis's. Three axes then take two trips through memory, and the
//! columns of two become short enough for tiles with long runs.

use super::one_block;
use crate::fft::pass::Pass;
use crate::fft::planner::{Array, Planner};
use crate::fft::task::{Home, View};
use crate::fft::{Kind, Side};

/// Adds the two passes, unless they do not fit or gain nothing over `separate_passes` usual ones.
pub fn plan(planner: &mut Planner, array: &Array, separate_passes: usize) -> bool {
    let passes =
        near_length(planner, array, separate_passes).and_then(|near| passes(planner, array, near));
    passes.map(|passes| planner.passes.extend(passes)).is_some()
}

/// The length of the near digit that leaves the larger of the two tiles the smallest.
fn near_length(planner: &Planner, array: &Array, separate_passes: usize) -> Option<u64> {
    let (tuning, lengths) = (planner.tuning, array.whole.lengths());
    let (slowest, middle, row) = match lengths[..] {
        [middle, row] if middle * tuning.run_bytes > tuning.medium_tile_bytes => (1, middle, row),
        [slowest, middle, row] => (slowest, middle, row),
        _ => return None,
    };
    // The rows' pass moves rows to other places.
    let overwrites_input =
        planner.problem.in_place && matches!(array.resting.home, Home::Caller(_));
    if separate_passes < lengths.len() || overwrites_input {
        return None;
    }
    let is_halved = array.whole.kind != Kind::Complex && row.is_multiple_of(2);
    let row_points = if is_halved { row / 2 } else { row };
    if row_points < 2 {
        return None;
    }
    let row_bytes = row_points * planner.value_bytes();
    let larger_tile = |near: &u64| {
        let column_bytes = (slowest * (middle / near)).saturating_mul(tuning.run_bytes);
        column_bytes.max(near * row_bytes).max(tuning.medium_tile_bytes)
    };
    let nears = 2..=(middle / 2).min(tuning.largest_tile_bytes / row_bytes);
    nears.filter(|&near| middle.is_multiple_of(near)).min_by_key(larger_tile)
}

fn passes(planner: &mut Planner, array: &Array, near: u64) -> Option<[Pass; 2]> {
    let middle = array.whole.axis() - 1;
    let length = array.whole.dimensions[middle].length;
    let far = length / near;
    // The near digit is the more significant one in space, and the less significant in frequency.
    let cut = |view: &mut View, weights: [u64; 2]| {
        let stride = view.strides[middle];
        view.strides.splice(middle..=middle, weights.map(|weight| weight * stride));
    };
    let Array { mut whole, mut resting } = array.clone();
    let is_backward = whole.kind == Kind::ComplexToReal;
    let (space, frequency) = match is_backward {
        true => (&mut whole.target, &mut whole.source),
        false => (&mut whole.source, &mut whole.target),
    };
    cut(space, [1, far]);
    cut(frequency, [near, 1]);
    cut(&mut resting, [near, 1]);
    let digits = [far, near].map(|digit| planner.dimension(digit));
    whole.dimensions.splice(middle..=middle, digits);
    whole.axes.end += 1;

    let (axes, array) = (whole.axes.clone(), Array { whole, resting });
    let columns = one_block::pass(planner, &array.task(axes.start..middle + 1))?;
    let mut rows = one_block::pass(planner, &array.task(middle + 1..axes.end))?;
    rows.end_mut(if is_backward { Side::Input } else { Side::Output }).twiddle_order = Some(length);
    rows.loops.iter_mut().find(|each| each.dimension == digits[0])?.step.twiddle = 1;
    Some(if is_backward { [columns, rows] } else { [rows, columns] })
}
