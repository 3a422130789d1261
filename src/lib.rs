//! A stand-in for AMD's hipFFT and hipBLAS, with kernels that are compiled at run time.
//!
//! ```text
//! C caller -> abi -> fft | blas -> jit -> gpu -> HIP runtime or CUDA driver
//! ```
//!
//! The product is the C interface. The Rust modules are public only for the tool and the tests.

mod abi;
pub mod blas;
pub mod fft;
pub mod gpu;
pub mod jit;
pub mod log;
pub mod profile;
pub mod recording;
pub mod rehearsal;
pub mod settings;
pub mod tuning;
