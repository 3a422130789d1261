//! Fourier transforms: a problem becomes a recipe, a recipe a plan, and a plan launches kernels.

#![forbid(unsafe_code)]

mod arguments;
mod banks;
mod batch;
mod block;
mod caching;
mod callbacks;
pub mod distributed;
mod executor;
mod factors;
mod group;
mod kernel;
mod knobs;
mod launch;
mod pass;
mod pipeline;
mod plan;
mod plan_cache;
mod planner;
mod problem;
mod recipe;
pub mod recorded;
mod request;
mod strategies;
mod tables;
mod task;
mod tile;
mod tiled_pass;
mod tiling;
pub mod tuned;
mod tuning;
mod work_area;

pub use executor::{Executor, work_bytes};
pub use pass::Method;
pub use plan::{Callback, Callbacks, Plan};
pub use plan_cache::freeing_idle_memory_if_short;
pub use problem::{Access, Axis, Direction, Kind, LinkedFunction, Precision, Problem, Side};
pub use recipe::Recipe;
pub use request::{Embedding, Layout, Options, Placement, Refusal, Scale, Shape};
pub use tables::Table;
pub use tuning::Tuning;
pub use work_area::WorkArea;
