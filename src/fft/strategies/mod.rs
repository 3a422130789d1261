//! The ways to turn a transform along one axis, or a few small ones, into passes.

mod cluster;
mod four_step;
mod long_bluestein;
mod one_block;
pub mod partial;
mod registers;

pub use one_block::can_share_a_tile;

use super::Access;
use super::factors::is_smooth;
use super::planner::Planner;
use super::task::Task;

pub fn plan(planner: &mut Planner, task: &Task) {
    if let Some(pass) = one_block::pass(planner, task) {
        return planner.passes.push(pass);
    }
    assert_eq!(task.axes.len(), 1, "only one block can take several axes together");
    if let Some(pass) = cluster::pass(planner, task).or_else(|| registers::pass(planner, task)) {
        planner.passes.push(pass);
    } else if is_smooth(task.dimensions[task.axis()].length, planner.tuning.largest_prime) {
        four_step::plan(planner, task);
    } else {
        long_bluestein::plan(planner, task);
    }
}

/// Whether `task` is the whole problem: adjacent points with no callback, and no larger prime.
fn is_plain_row(planner: &Planner, task: &Task, largest_prime: u64) -> bool {
    let problem = planner.problem;
    problem.axes.len() == 1
        && [&task.source, &task.target].iter().all(|view| view.strides[task.axis()] == 1)
        && [&problem.load, &problem.store] == [&Access::Direct; 2]
        && is_smooth(task.dimensions[task.axis()].length, largest_prime)
}
