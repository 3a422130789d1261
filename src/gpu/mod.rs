//! Safe devices, streams, buffers and kernels over the HIP runtime and the CUDA driver.
//!
//! Every operation switches to its own device and back, so callers never mind which is current.
//! An [`Address`] is only ever handed to the runtime. That it names enough memory is the promise of
//! the C caller, or of the [`Buffer`] that it came from.

mod backend;
mod compiler;
mod compiler_files;
mod cuda;
mod deep_stack;
mod description;
mod device;
mod driver;
mod hip;
mod host;
mod imaginary;
mod kernel;
pub(crate) mod libraries;
mod linker;
mod memory;
mod nvjitlink;
mod peers;
mod stream;
mod tensor;

pub(crate) use backend::process_is_exiting;
pub use backend::{Backend, BackendKind, backend};
pub use compiler::Compiler;
pub use description::{Description, MatrixUnits, Vendor};
pub use device::Device;
pub use host::HostPointer;
pub use kernel::{BlockShape, Kernel};
pub use memory::{Address, Buffer, GraphMemory, Rows};
pub use peers::HostBuffer;
pub use stream::{CaptureId, Event, OwnedStream, Stream, StreamIdentity};
pub use tensor::{Tensor, TensorElement, TensorMap};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("the device is out of memory")]
    OutOfMemory,
    #[error("there is no device {0}")]
    NoSuchDevice(i32),
    /// Something that we need is missing. The text says what to do about it.
    #[error("{0}")]
    Unavailable(String),
    #[error("the kernel {kernel} did not compile: {reason}")]
    Compile { kernel: String, reason: String },
    #[error("the callback did not link ({0}); check its name, and that its code is for this GPU")]
    Link(String),
    #[error("{function} failed with status {status}: {text}")]
    Runtime { function: &'static str, status: i32, text: String },
}

pub type Result<T> = std::result::Result<T, Error>;
