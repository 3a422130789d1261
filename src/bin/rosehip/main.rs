//! The `rosehip` command-line tool.

mod bench;
mod chart;
mod check;
mod doctor;
mod library;
mod progress;
mod run;
mod text_file;
mod tune;
mod warm;

use std::io;
use std::process::ExitCode;

use clap::Parser;

/// Runs programs on, checks and measures rosehip, a drop-in replacement for hipFFT and hipBLAS
#[derive(Parser)]
#[command(name = "rosehip", version, after_help = SETTINGS)]
enum Command {
    /// Run a program with rosehip in place of hipFFT and hipBLAS
    ///
    /// The program needs no change. It gets the signals that this command gets, and this command
    /// ends as the program does. If no call reaches rosehip, it says so.
    Run(run::Options),
    /// Compile ahead the kernels that a recorded run needs, into one file for jobs to share
    ///
    /// It needs the GPU's compiler, but no GPU: the recording describes the device.
    Warm(warm::Options),
    #[command(hide = true)]
    Compile(warm::Compile),
    /// Check that rosehip can work here, and say what to do if it cannot
    ///
    /// Prints the back end, the compiler, the kernel cache and each device, and compiles and runs
    /// a kernel on each. Exits with 1 if rosehip is unusable.
    #[command(after_help = SETTINGS)]
    Doctor,
    /// Test every kernel family on this GPU, and write a report that you can send us
    ///
    /// Each case runs twice, in a process of its own, and is compared with a double-precision
    /// result from the host. It takes a few minutes. Exits with 1 if any case fails.
    Check(check::Options),
    #[command(hide = true)]
    CheckCase(check::worker::Options),
    /// Check and time FFT and BLAS calls beside the GPU vendor's library
    ///
    /// Every result is checked against double precision before it is timed. A ratio is the
    /// vendor's figure over ours, so above 1 means that ours is better. Exits with 1 if any result
    /// is wrong.
    Bench(Box<bench::Options>),
    /// Draw the ratios that `rosehip bench --tsv` has printed, as SVG on standard output
    Chart(chart::Options),
    /// Time the ways to compute your FFTs and matrix products, and store the fastest
    ///
    /// Every candidate's result is checked. The winners go into a text file that the library reads
    /// from then on; tuning again adds to it. Run it on an idle GPU.
    Tune(tune::Options),
}

const SETTINGS: &str = "Environment:
  ROSEHIP_BACKEND      hip, cuda or cpu [default: the first of them that has a device]
  ROSEHIP_CACHE_DIR    Where compiled kernels are kept [default: ~/.cache/rosehip]
  ROSEHIP_KERNELS      A file of `rosehip warm` to take kernels from
  ROSEHIP_RECORD       A file to record the calls in, for `rosehip warm`
  ROSEHIP_TUNING       The file of `rosehip tune`, or off [default: ~/.config/rosehip/tuning.txt]
  ROSEHIP_LOG          off, errors, kernels or calls [default: errors]
  ROSEHIP_CPU_DEVICES  How many devices the CPU runtime has [default: 1]
  ROSEHIP_CPU_ARCH     An AMD architecture for the CPU runtime to imitate, such as gfx942";

fn carry_out(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Run(options) => return run::run(&options),
        Command::Warm(options) => warm::run(&options),
        Command::Compile(options) => warm::compile(&options),
        Command::Doctor => doctor::run(),
        Command::Check(options) => check::run(&options),
        Command::CheckCase(options) => check::worker::run(&options),
        Command::Bench(options) => bench::run(&options),
        Command::Chart(options) => chart::run(&options),
        Command::Tune(options) => tune::run(&options),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    let error = match carry_out(Command::parse()) {
        Ok(code) => return code,
        Err(error) => error,
    };
    // A reader such as `head` may leave early, and needs no message.
    if error.downcast_ref().is_none_or(|it: &io::Error| it.kind() != io::ErrorKind::BrokenPipe) {
        eprintln!("rosehip: {error:#}");
    }
    ExitCode::FAILURE
}
