//! `rosehip run`: runs a program with rosehip in place of hipFFT and hipBLAS.

mod child;
mod loader;
mod profile;

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{PathBuf, absolute};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use rosehip::jit::kernel_file::{self, KernelFile};
use rosehip::profile::table::{self, Detail, Table};
use rosehip::recording;

use crate::library::Interface;
use profile::Profile;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rosehip run -- ./simulate input.dat
  rosehip run --only fft --profile -- python train.py
  rosehip run --record calls.txt -- ./simulate small.dat
  srun rosehip run --kernels calls.kernels -- ./simulate large.dat")]
pub struct Options {
    /// Replace only hipFFT or only hipBLAS, and leave the other to AMD's library
    #[arg(long, value_name = "HALF", ignore_case = true)]
    only: Option<Interface>,

    /// End with a table of the calls, with their device time and compile time
    #[arg(long)]
    profile: bool,

    /// Write every row of that table to a file, as tab-separated values
    #[arg(long, value_name = "FILE")]
    profile_tsv: Option<PathBuf>,

    /// Add the program's calls to this recording, for `rosehip warm`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// Take kernels from this file of `rosehip warm`, instead of compiling them
    #[arg(long, value_name = "FILE")]
    kernels: Option<PathBuf>,

    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let mut command = Command::new(&options.command[0]);
    command.args(&options.command[1..]);
    name_files(options, &mut command)?;
    let create = |path: &PathBuf| {
        File::create(path).with_context(|| format!("cannot write {}", path.display()))
    };
    let tsv = options.profile_tsv.as_ref().map(create).transpose()?;

    let folder = loader::temporary_folder()?;
    loader::put_us_first(&mut command, options.only, folder.path())?;
    let table_path = folder.path().join("table");
    let detail = if options.profile || tsv.is_some() { Detail::Profile } else { Detail::AnyCall };
    let table = Table::create(&table_path, detail).context(loader::NO_TEMPORARY_FILES)?;
    command.env(table::VARIABLE, table_path);

    let status = match child::run(&mut command) {
        Ok(status) => status,
        Err(cause) => return Ok(child::explain_failure_to_start(&command, &cause)),
    };
    drop(folder);
    // The program's status matters more than our report, even one that cannot be written.
    if let Err(cause) = report(options, table, tsv) {
        rosehip::log::write_line(format_args!("could not write the profile: {cause}"));
    }
    Ok(child::end_alike(status))
}

/// A bad file is refused now, not after a job has waited for its turn and started.
fn name_files(options: &Options, command: &mut Command) -> Result<()> {
    if let Some(path) = &options.record {
        recording::Writer::open(path)?;
        command.env(recording::VARIABLE, absolute(path)?);
    }
    if let Some(path) = &options.kernels {
        KernelFile::open(path)?;
        command.env(kernel_file::VARIABLE, absolute(path)?);
    }
    Ok(())
}

fn report(options: &Options, table: &Table, tsv: Option<File>) -> io::Result<()> {
    let profile = Profile::of(table);
    if !table.was_reached() {
        say_that_no_call_came(options.only);
    } else if options.profile {
        profile.print(&mut io::stderr())?;
    }
    tsv.map_or(Ok(()), |mut file| profile.write_tsv(&mut file))
}

fn say_that_no_call_came(only: Option<Interface>) {
    let libraries = match only {
        Some(Interface::Fft) => "hipFFT",
        Some(Interface::Blas) => "hipBLAS",
        None => "hipFFT or hipBLAS",
    };
    rosehip::log::write_line(format_args!(
        "no {libraries} call reached rosehip on this machine. The program may use rocFFT, rocBLAS \
         or hipBLASLt instead, hold a static copy of the library, open it by a full path, or \
         clear LD_PRELOAD; LD_DEBUG=libs shows what it loads. To run on several machines, put \
         the launcher first: srun rosehip run -- PROGRAM"
    ));
}
