//! Routines that touch each element once.

pub mod dgmm;
pub mod geam;

mod tiles;
