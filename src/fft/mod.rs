//! Fourier transforms: a problem becomes a recipe, a recipe a plan, and a plan launches kernels.

#![forbid(unsafe_code)]

mod problem;

pub use problem::{Access, Axis, Direction, Kind, LinkedFunction, Precision, Problem, Side};
