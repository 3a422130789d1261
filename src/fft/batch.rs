//! How kernels come to be the same at every batch count: they are chosen for a nominal count, which
//! follows from the strides alone. Only a launch's arguments know the true one.
//!
//! The rest of the planner relies on two rules:
//!
//! - What a kernel is compiled with may depend on a batch's nominal length, never on its true one.
//! - No result depends on the nominal length. The true one may be less, or more where outputs
//!   interleave oddly, so whatever counts tiles or sizes scratch must cover the true one.

use super::pass::SIDES;
use super::{Axis, Problem, Side};

/// Stands for a batch that the layout lets be as large as it likes. It outnumbers the lines of any
/// tile, and the planner's products with it saturate.
pub const ENDLESS: u64 = 1 << 24;
/// Transforms that lie side by side in this number give a tile runs of full length.
const WIDE: u64 = 32;

/// As many transforms as the layout has room for along `batch`: from 1 to below [`WIDE`], or else
/// [`ENDLESS`]. It must not read `batch.length`.
pub fn nominal_length(problem: &Problem, batch: &Axis) -> u64 {
    let room = room_on_both_sides(problem, batch);
    if room < WIDE { room } else { ENDLESS }
}

/// How many transforms the layout has room for. Like the nominal lengths, it ignores the true ones.
pub fn most_transforms(problem: &Problem) -> u64 {
    let rooms = problem.loops.iter().map(|batch| room_on_both_sides(problem, batch));
    rooms.fold(1, u64::saturating_mul)
}

/// Whether a transform starts before the next point of another. Such strides follow the batch
/// count in most programs, so no kernel has them as constants.
pub fn is_interleaved(problem: &Problem) -> bool {
    let batches = problem.loops.iter().filter(|batch| nominal_length(problem, batch) > 1);
    batches
        .flat_map(|batch| SIDES.map(|side| (batch.stride(side), side)))
        .any(|(distance, side)| stepping_axes(problem, side).any(|(_, stride)| distance <= stride))
}

fn room_on_both_sides(problem: &Problem, batch: &Axis) -> u64 {
    SIDES.map(|side| room(problem, batch, side)).into_iter().fold(ENDLESS, u64::min)
}

/// How many transforms fit on this side before one reaches the next point of an outer axis.
fn room(problem: &Problem, batch: &Axis, side: Side) -> u64 {
    let distance = batch.stride(side);
    let (inner, outer): (Vec<_>, Vec<_>) =
        stepping_axes(problem, side).partition(|&(_, stride)| stride <= distance);
    // A problem's offsets fit an `i64`, so this cannot overflow.
    let inner_span: u64 = inner.iter().map(|(length, stride)| (length - 1) * stride).sum();
    let transforms_are_apart = inner_span < distance;
    if transforms_are_apart {
        // So the distance is not 0. Every outer stride exceeds it, which leaves room for one.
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
