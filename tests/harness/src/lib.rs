//! What the tests share. They reach the library only as a C program would, so the same test
//! programs run on the CPU runtime and on a GPU.

pub mod abi;
pub mod blas;
pub mod fft;
pub mod isolation;
pub mod library;
pub mod memory;
pub mod runtime;
pub mod toolchain;

pub use isolation::in_own_process;
pub use library::{Word, backend_name, last_error};
pub use memory::DeviceArray;
pub use runtime::{CaptureMode, Graph, Stream};
