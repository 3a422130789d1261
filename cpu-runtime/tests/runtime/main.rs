//! The CPU runtime through its C interface. Each test has a process of its own, since settings,
//! counts and captures belong to the whole process.

#[macro_use]
mod support;

mod capture;
mod compiler;
mod devices;
mod harsh;
mod kernels;
mod matrix;
mod process;
mod streams;
