//! `rosehip check`: tests every kernel family on this machine's GPU, and writes a report.

mod report;
pub mod worker;

use std::io::{self, Write};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use rayon::prelude::*;
use rosehip::gpu::{BackendKind, Device};
use rosehip::tuning;

use crate::bench::case::{self, Case};
use crate::library::Interface;
use crate::progress::Progress;
use report::Report;
use worker::Finding;

/// The fewest that reach every family. A test holds them to that.
const QUICK: &str = include_str!("quick.tsv");
/// Every type and method, at sizes that leave ragged edges.
const VARIED: &str = include_str!("varied.tsv");

/// A case's process holds its operands, their originals, a result to compare with, and scratch.
const MEMORY_PER_OPERAND_BYTE: u64 = 4;
const MEMORY_PER_PROCESS: u64 = 1 << 30;
/// More processes than this gain little, and some GPUs take no more at once.
const MOST_JOBS: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rosehip check
  HIP_VISIBLE_DEVICES=1 rosehip check --quick --report second-card.txt")]
pub struct Options {
    /// Check only the FFT or only the BLAS
    #[arg(ignore_case = true)]
    interface: Option<Interface>,

    /// Run only a few small cases, which still reach every kernel family
    #[arg(long)]
    quick: bool,

    /// Take the cases from this file, in the form of `rosehip bench --list`
    #[arg(short, long, value_name = "FILE", conflicts_with = "quick")]
    cases: Option<PathBuf>,

    /// Where to write the report
    #[arg(short, long, value_name = "FILE", default_value = "rosehip-check.txt")]
    report: PathBuf,

    /// The most cases to run at once [default: one for each core, up to 8]
    #[arg(short, long, value_name = "COUNT")]
    jobs: Option<NonZeroUsize>,

    /// How long a case may take before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value = "300")]
    timeout: NonZeroU32,

    /// The build of rosehip to check [default: the librosehip.so beside this program]
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let own_cases = options.cases.as_deref().map(case::read).transpose()?;
    let path = options.report.display();
    let doctor = Command::new(std::env::current_exe()?).arg("doctor").output()?;
    let mut report = Report::create(&options.report, &doctor)
        .with_context(|| format!("cannot write {path}; name another file with --report"))?;
    if !doctor.status.success() {
        io::stdout().write_all(&doctor.stdout)?;
        anyhow::bail!("mend each PROBLEM, or send us {path} if you cannot");
    }

    let device = Device::current()?;
    let mut rounds =
        own_cases.map_or_else(|| built_in_rounds(options, device), |it| Ok(vec![it]))?;
    let is_wanted = |case: &Case| options.interface.is_none_or(|only| only == case.interface);
    rounds.iter_mut().for_each(|cases| cases.retain(is_wanted));
    let count = rounds.iter().map(Vec::len).sum();
    ensure!(count > 0, "there is no case to check");
    eprintln!("Checking {count} cases on {}.", device.description().name);
    if let Some(file) = tuning::in_use() {
        eprintln!("The tuning file {} is in use.", file.path.display());
    }

    let (start, progress) = (Instant::now(), Progress::new("checking", count)?);
    for cases in &rounds {
        run_round(cases, options, device.description().total_memory, &progress, &mut report)?;
    }
    drop(progress);
    let summary = report.conclude(start.elapsed())?;
    writeln!(io::stdout(), "{summary}\nThe report is in {path}.")?;
    ensure!(report.has_passed(), "do not trust rosehip on this GPU yet; please send us {path}");
    Ok(())
}

/// The small cases, and then on a GPU the benchmark's, which fill it.
fn built_in_rounds(options: &Options, device: &Device) -> Result<Vec<Vec<Case>>> {
    let (small, large) = ([QUICK, VARIED].concat(), case::STANDARD.concat());
    let lists: &[&str] = match device.backend().kind() {
        _ if options.quick => &[QUICK],
        BackendKind::Cpu => &[&small],
        BackendKind::Hip | BackendKind::Cuda => &[&small, &large],
    };
    lists.iter().map(|list| case::parse(list)).collect()
}

fn memory_needed(case: &Case) -> u64 {
    let operands: usize = case.problem.operands().iter().map(|operand| operand.bytes()).sum();
    MEMORY_PER_PROCESS + MEMORY_PER_OPERAND_BYTE * operands as u64
}

/// Runs as many cases at once as would fit in `memory` if each were the largest.
fn run_round(
    cases: &[Case],
    options: &Options,
    memory: u64,
    progress: &Progress,
    report: &mut Report,
) -> Result<()> {
    let fits = |needed: &u64| *needed <= memory.max(2 * MEMORY_PER_PROCESS);
    let largest = cases.iter().map(memory_needed).filter(fits).max().unwrap_or(1);
    let cores = std::thread::available_parallelism()?.get();
    let wanted = options.jobs.map_or(cores.min(MOST_JOBS), NonZeroUsize::get);
    let jobs = wanted.min((memory / largest) as usize).max(1);

    let report = Mutex::new(report);
    let check = |case: &Case| {
        let finding = match fits(&memory_needed(case)) {
            true => worker::start(case, options.timeout, options.library.as_deref())?,
            false => Finding::too_large(),
        };
        if let Some(line) = report.lock().add(case, &finding)? {
            progress.bar.suspend(|| writeln!(io::stdout(), "{line}"))?;
        }
        progress.step();
        Ok(())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?;
    pool.install(|| cases.iter().par_bridge().try_for_each(check))
}
