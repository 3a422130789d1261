//! Routines on whole matrices.

pub mod dgmm;
