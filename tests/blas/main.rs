//! hipBLAS through its C symbols, against nalgebra.

mod gemm;
mod handles;
mod level1;
mod level2;
mod level3;
mod limits;
mod overlap;
mod solvers;
mod transfers;

/// What a file of tests needs.
mod prelude {
    pub use fastrand::Rng;
    pub use rosehip_harness::blas::Element::*;
    pub use rosehip_harness::blas::constants::*;
    pub use rosehip_harness::blas::*;
    pub use rosehip_harness::{arguments, call, succeed};
}
