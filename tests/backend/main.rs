//! How the library finds a runtime and a compiler, caches kernels, and copes with the ways of
//! AMD's runtime. It needs a C compiler, and always runs on the CPU runtime or a disguise of it.

mod cache;
mod choice;
mod client;
mod compiler;
mod eviction;
mod lifetime;
mod own_calls;
mod traps;
