//! The ways to turn a transform along one axis, or a few small ones, into passes.

mod cluster;
mod four_step;
mod long_bluestein;
mod one_block;
pub mod partial;

use super::factors::is_smooth;
use super::planner::Planner;
use super::task::Task;

pub fn plan(planner: &mut Planner, task: &Task) {
    if let Some(pass) = one_block::pass(planner, task).or_else(|| cluster::pass(planner, task)) {
        planner.passes.push(pass);
    } else if is_smooth(task.dimensions[task.axis()].length, planner.tuning.largest_prime) {
        four_step::plan(planner, task);
    } else {
        long_bluestein::plan(planner, task);
    }
}

pub fn fits_one_block(planner: &Planner, task: &Task) -> bool {
    one_block::pass(planner, task).is_some()
}
