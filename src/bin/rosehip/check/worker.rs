//! Checks one case in a process of its own. A fault on the device can abort a process or spoil its
//! context, and AMD's compiler does one thing at a time in each.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::num::NonZeroU32;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, bail};
use rosehip::gpu::Device;

use crate::bench::case::{self, Case};
use crate::bench::{self, Outcome};
use crate::library::Library;

/// How the log at its `calls` level introduces a kernel that is launched.
const LAUNCH: &str = " blocks of ";
/// The tool's own, which is no family of the library.
const COMPARING_KERNEL: &str = "difference";
const MOST_LOG_LINES: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Skipped,
    Failed,
}

pub struct Finding {
    pub verdict: Verdict,
    /// The error, or else what went wrong.
    pub remark: String,
    /// The kernel families that it launched.
    pub families: BTreeSet<String>,
    /// The end of the library's log, without repeats.
    pub log: Vec<String>,
}

impl Finding {
    pub fn too_large() -> Self {
        let remark = "too large for this device".to_owned();
        Self { verdict: Verdict::Skipped, remark, families: BTreeSet::new(), log: Vec::new() }
    }

    fn from_worker(output: &Output) -> Self {
        let [said, log] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        let mut seen = BTreeSet::new();
        let mut log: Vec<_> = log.lines().filter(|&it| seen.insert(it)).map(String::from).collect();
        let family = |line: &String| Some(line.split_once(LAUNCH)?.1.split_once('<')?.0.to_owned());
        let families = log.iter().filter_map(family).filter(|it| it != COMPARING_KERNEL).collect();
        log.drain(..log.len().saturating_sub(MOST_LOG_LINES));

        let remark = match output.status.signal() {
            Some(libc::SIGALRM) => "it hung, or needs a longer --timeout".to_owned(),
            Some(_) => format!("it crashed with {}", output.status),
            None => said.lines().last().unwrap_or("it ended with no result").to_owned(),
        };
        let verdict = if output.status.success() { Verdict::Passed } else { Verdict::Failed };
        Self { verdict, remark, families, log }
    }
}

pub fn start(case: &Case, timeout: NonZeroU32, library: Option<&Path>) -> Result<Finding> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["check-case", &case::format(std::slice::from_ref(case)), &timeout.to_string()]);
    let output = command.args(library).env("ROSEHIP_LOG", "calls").output();
    Ok(Finding::from_worker(&output.context("cannot start a process for a case")?))
}

#[derive(clap::Args)]
pub struct Options {
    /// The text of a case file
    case: String,
    timeout: u32,
    library: Option<PathBuf>,
}

/// The worker's side. Its last line of output is the remark.
pub fn run(options: &Options) -> Result<()> {
    // SAFETY: it takes no pointers. The signal ends this process, even one that waits for the GPU.
    unsafe { libc::alarm(options.timeout) };
    let outcome = check(options);
    match &outcome {
        Ok(error) => writeln!(io::stdout(), "{error:.1e}"),
        Err(fault) => writeln!(io::stdout(), "{fault:#}"),
    }?;
    outcome.map(drop)
}

fn check(options: &Options) -> Result<f64> {
    let case = case::parse(&options.case)?.pop().context("there is no case")?;
    let library = options.library.as_deref().map_or_else(Library::open_ours, Library::open)?;
    let device = Device::current()?;
    match device.while_current(|| Ok(bench::check_twice(device, &library, &case)))?? {
        [Outcome::Right { error, .. }, Outcome::Right { .. }] => Ok(error),
        [Outcome::Wrong { error }, _] | [_, Outcome::Wrong { error }] => {
            bail!("WRONG result, with a relative error of {error:.1e}")
        }
        [Outcome::Unavailable(reason), _] | [_, Outcome::Unavailable(reason)] => bail!(reason),
        [outcome, _] => bail!("two runs differ by {:.1e}", outcome.error().unwrap_or(f64::NAN)),
    }
}
