//! How kernels come to be the same at every batch count: they are chosen for a nominal count, which
//! follows from the strides alone. Only a launch's arguments know the true one.

use super::pass::SIDES;
use super::{Axis, Problem, Side};

/// Stands for a batch that the layout lets be as large as it likes.
pub const ENDLESS: u64 = 1 << 24;
/// Transforms that lie side by side in this number fill any tile.
const WIDE: u64 = 32;

/// As many transforms as the layout has room for along `batch`.
pub fn nominal_length(problem: &Problem, batch: &Axis) -> u64 {
    let room = SIDES.map(|side| room(problem, batch, side)).into_iter().fold(ENDLESS, u64::min);
    if room < WIDE { room } else { ENDLESS }
}

/// Whether a transform starts before the next point of another. Such strides follow the batch
/// count in most programs, so no kernel has them as constants.
pub fn is_interleaved(problem: &Problem) -> bool {
    let batches = problem.loops.iter().filter(|batch| nominal_length(problem, batch) > 1);
    batches
        .flat_map(|batch| SIDES.map(|side| (batch.stride(side), side)))
        .any(|(distance, side)| stepping_axes(problem, side).any(|(_, stride)| distance <= stride))
}

fn room(problem: &Problem, batch: &Axis, side: Side) -> u64 {
    let distance = batch.stride(side);
    let (inner, outer): (Vec<_>, Vec<_>) =
        stepping_axes(problem, side).partition(|&(_, stride)| stride <= distance);
    let inner_span: u64 = inner.iter().map(|(length, stride)| (length - 1) * stride).sum();
    if inner_span < distance {
        return outer.iter().map(|(_, stride)| stride / distance).fold(ENDLESS, u64::min);
    }
    // Inputs may overlap. An output at such a distance is nearly always a single transform's,
    // and the launch's arguments serve the others.
    if side == Side::Input { ENDLESS } else { 1 }
}

/// The length and stride of each axis that has more than one element on this side.
fn stepping_axes(problem: &Problem, side: Side) -> impl Iterator<Item = (u64, u64)> {
    let row = problem.axes.len() - 1;
    let axes = problem.axes.iter().enumerate().map(move |(index, axis)| match index == row {
        true => (problem.kind.row_length(side, axis.length), axis.stride(side)),
        false => (axis.length, axis.stride(side)),
    });
    axes.filter(|&(length, _)| length > 1)
}
