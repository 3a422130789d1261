//! The HIP runtime and hipRTC on the host's processors.
//!
//! `api` holds the C functions. They hand work to `queue`, which knows streams, events and
//! capture; `compile` turns kernel source into modules, and `execute` runs them on fibers.

mod api;
mod architecture;
mod compile;
mod counters;
mod devices;
mod error;
mod execute;
mod handles;
mod mapping;
mod memory;
mod queue;
mod settings;
