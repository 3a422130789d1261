//! The BLAS core. A routine checks its arguments in upstream's order, leaves early if there is
//! nothing to do, and hands the rest to one of a few engines.
//!
//! Operands carry their own element type and batch addressing, so one function serves every
//! precision and batch form. [`roles`] says how a routine becomes its C symbols.

#![forbid(unsafe_code)]
// Routines keep the parameter lists and names that BLAS has always had.
#![allow(clippy::too_many_arguments, non_snake_case)]

pub mod call;
pub mod check;
pub mod counting;
pub mod data_type;
pub mod gemm;
pub mod level1;
pub mod level2;
pub mod level3;
pub mod modes;
pub mod operands;
pub mod packs;
pub mod roles;
pub mod scalar;
pub mod scratch;
pub mod solvers;
pub mod teams;
pub mod view;

use crate::gpu;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("the handle is null or stale")]
    NotInitialized,
    #[error("{0} is not one of the enum's values")]
    InvalidEnum(i32),
    #[error("{0}")]
    InvalidValue(&'static str),
    #[error("{0}")]
    NotSupported(&'static str),
    #[error(transparent)]
    Gpu(#[from] gpu::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

/// What a file of routines needs.
mod prelude {
    pub use super::call::*;
    pub use super::counting::*;
    pub use super::data_type::*;
    pub use super::modes::*;
    pub use super::operands::*;
    pub use super::roles::*;
    pub use super::scalar::*;
    pub use super::{Error, Result, check};
}
