//! Transforms of an array that is cut into pieces, on several devices or in several processes.
//!
//! A [`Blueprint`] finds a route from the input's distribution to the output's, and schedules it.
//! All that is plain data. A program then puts the stages on the streams of a team of devices.

mod assembler;
mod blueprint;
mod boxes;
mod convolution;
mod copier;
mod distribution;
mod exchange;
mod executor;
mod format;
mod four_step;
mod limits;
mod network;
mod pointwise;
mod program;
mod route;
mod schedule;
mod scratch;
mod shares;
mod step;
mod team;

pub use blueprint::Blueprint;
pub use boxes::{Corners, tiling};
pub use copier::Copier;
pub use distribution::Distribution;
pub use executor::{Executor, Pieces};
pub use format::Format;
pub use network::{Error, Message, Network, Result};
pub use pointwise::Pointwise;
