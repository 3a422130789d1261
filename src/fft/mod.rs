//! Fourier transforms: a problem becomes a recipe, a recipe a plan, and a plan launches kernels.

#![forbid(unsafe_code)]

mod arguments;
mod banks;
mod block;
mod factors;
mod kernel;
mod launch;
mod pass;
mod plan;
mod planner;
mod problem;
mod recipe;
mod strategies;
mod tables;
mod tile;
mod tuning;

pub use plan::{Callback, Callbacks, Plan};
pub use problem::{Access, Axis, Direction, Kind, LinkedFunction, Precision, Problem, Side};
pub use recipe::Recipe;
pub use tuning::Tuning;
