//! From kernel source to a loaded module, by way of the system's C++ compiler.

mod code_object;
mod compiler;
mod module;

pub use code_object::CodeObject;
pub use compiler::{Compiler, Request};
pub use module::{Kernel, Module};
