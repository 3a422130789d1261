//! The `rosehip` command-line tool.

mod bench;
mod doctor;
mod library;

use std::io;
use std::process::ExitCode;

use clap::Parser;

/// Checks and measures rosehip, a drop-in replacement for hipFFT and hipBLAS
#[derive(Parser)]
#[command(name = "rosehip", version, after_help = SETTINGS)]
enum Command {
    /// Check that rosehip can work here, and say what to do if it cannot
    ///
    /// Prints the back end, the compiler, the kernel cache and each device, and compiles and runs
    /// a kernel on each. Exits with 1 if rosehip is unusable.
    #[command(after_help = SETTINGS)]
    Doctor,
    /// Check and time FFT and BLAS calls beside the GPU vendor's library
    ///
    /// Every result is checked against double precision before it is timed. A ratio is the
    /// vendor's figure over ours, so above 1 means that ours is better. Exits with 1 if any result
    /// is wrong.
    Bench(Box<bench::Options>),
}

const SETTINGS: &str = "Environment:
  ROSEHIP_BACKEND      hip, cuda or cpu [default: the first of them that has a device]
  ROSEHIP_CACHE_DIR    Where compiled kernels are kept [default: ~/.cache/rosehip]
  ROSEHIP_LOG          off, errors, kernels or calls [default: errors]
  ROSEHIP_CPU_DEVICES  How many devices the CPU runtime has [default: 1]
  ROSEHIP_CPU_ARCH     An AMD architecture for the CPU runtime to imitate, such as gfx942";

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Doctor => doctor::run(),
        Command::Bench(options) => bench::run(&options),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // A reader such as `head` may leave early, and needs no message.
    if error.downcast_ref().is_none_or(|it: &io::Error| it.kind() != io::ErrorKind::BrokenPipe) {
        eprintln!("rosehip: {error:#}");
    }
    ExitCode::FAILURE
}
