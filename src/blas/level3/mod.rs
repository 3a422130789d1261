//! Routines on whole matrices, but for the general product.

pub mod elementwise;
pub mod rank_update;
pub mod symmetric;
pub mod triangular;
