//! `rosehip tune`: times the ways to solve the user's problems, and stores those that win.

mod arena;
mod fft;
mod gemm;
mod search;
mod wanted;

use std::io::{self, Write};
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, ensure};
use rosehip::gpu::Device;
use rosehip::tuning::{self, Entry, Pick, Scope, Subject, Table, TuningFile};

use crate::bench::arrays::Pool;
use crate::library;
use crate::progress::Progress;
use arena::{Arena, Tunable};
use search::{Finding, search};

const TITLE_WIDTH: usize = 48;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Devices {
    /// Cards of this model
    Device,
    /// Every card of this architecture
    Architecture,
    /// Every card of this vendor
    Vendor,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rosehip tune --shape 'c2c 4096x4096 2' --shape 'gemm bf16 TN 4096x8x4096'
  rosehip tune --cases my-shapes.tsv
  rosehip run --record calls.txt -- ./simulate && rosehip tune calls.txt")]
pub struct Options {
    #[command(flatten)]
    sources: wanted::Sources,

    /// The file to add to [default: ROSEHIP_TUNING, or ~/.config/rosehip/tuning.txt]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Which cards the winners are for
    #[arg(long = "for", value_name = "WHICH", default_value = "device", ignore_case = true)]
    devices: Devices,
}

pub fn run(options: &Options) -> Result<()> {
    let librarys_file = tuning::location().map(|location| location.path);
    let path = options.output.as_ref().or(librarys_file.as_ref()).with_context(|| {
        format!(
            "{} is off, or there is no home folder; name a file with --output",
            tuning::VARIABLE
        )
    })?;
    tuning::check_writable(path).context("the tuning file is left as it is")?;
    library::turn_tuning_off();

    let device = Device::current().context("no device is usable; `rosehip doctor` says more")?;
    let (transforms, products) = options.sources.problems(device)?;
    let count = transforms.len() + products.len();
    ensure!(count > 0, "there is nothing to tune: only FFTs and general matrix products are");
    eprintln!("Tuning {count} problems on {}.", device.description().name);

    let mut session = Session::new(device, path, options.devices, count)?;
    writeln!(io::stdout(), "{:TITLE_WIDTH$}  tried  default_us  tuned_us  ratio  use", "problem")?;
    device.while_current(|| {
        let outcome = transforms.iter().try_for_each(|transform| session.tune(transform));
        Ok(outcome.and_then(|()| products.iter().try_for_each(|product| session.tune(product))))
    })??;
    let Session { winners, faults, .. } = session;

    let full_path = absolute(path)?;
    write!(io::stdout(), "\n{winners} of {count} beat the default")?;
    match winners {
        0 => writeln!(io::stdout(), "."),
        _ if Some(path) == librarys_file.as_ref() => {
            writeln!(io::stdout(), ", and are in {}.", full_path.display())
        }
        _ => writeln!(io::stdout(), ". Set\n{}={}", tuning::VARIABLE, full_path.display()),
    }?;
    ensure!(faults == 0, "{faults} candidates were wrong, and are not stored; please report them");
    Ok(())
}

struct Session<'a> {
    device: &'static Device,
    path: &'a Path,
    scope: Scope,
    progress: Progress,
    pool: Pool,
    winners: usize,
    faults: usize,
}

impl<'a> Session<'a> {
    fn new(
        device: &'static Device,
        path: &'a Path,
        devices: Devices,
        count: usize,
    ) -> Result<Self> {
        let scope = match devices {
            Devices::Device => Scope::Device,
            Devices::Architecture => Scope::Architecture,
            Devices::Vendor => Scope::Vendor,
        };
        let (progress, pool) = (Progress::new("tuning", count)?, Pool::default());
        Ok(Self { device, path, scope, progress, pool, winners: 0, faults: 0 })
    }

    /// Each winner is stored at once, so a run that is cut short keeps what it has found.
    fn tune(&mut self, problem: &impl Tunable) -> Result<()> {
        let (title, bar) = (problem.title(), self.progress.bar.clone());
        let show = |stage: &str| bar.set_message(format!("{title}: {stage}"));
        show("starting");
        let line = match Arena::new(self.device, problem, &mut self.pool, &show) {
            Ok(arena) => {
                let finding = search(&arena).with_context(|| format!("stopped at {title}"))?;
                self.keep(problem, &finding)?;
                describe(&finding)
            }
            Err(reason) => {
                // A problem too large for the device leaves it in working order.
                self.device.synchronize_all().with_context(|| format!("stopped at {title}"))?;
                format!("skipped: {reason:#}")
            }
        };
        bar.suspend(|| writeln!(io::stdout(), "{title:TITLE_WIDTH$}  {line}"))?;
        self.progress.step();
        Ok(())
    }

    /// The default gets an entry only to overrule an earlier one.
    fn keep<Key: Subject>(&mut self, problem: &Key, finding: &Finding) -> Result<()> {
        self.faults += finding.wrong.len();
        let is_default = finding.pick == Pick::default();
        if is_default && !self.has_entry_for(problem)? {
            return Ok(());
        }
        self.winners += usize::from(!is_default);
        let devices = self.scope.name(self.device.description());
        let entry = Entry::format(Key::KEYWORD, &devices, problem, &finding.pick);
        let line = format!("{entry} # {:.2} times as fast", finding.ratio());
        Ok(tuning::store(self.path, if is_default { &entry } else { &line })?)
    }

    fn has_entry_for(&self, problem: &impl Subject) -> Result<bool> {
        if !self.path.exists() {
            return Ok(false);
        }
        let file = TuningFile::read(self.path)?;
        Ok(Table::of(&file).entries_for(problem, self.device.description()).next().is_some())
    }
}

fn describe(finding: &Finding) -> String {
    let Finding { pick, tried, default_seconds, seconds, wrong, failed } = finding;
    let ([default, tuned], ratio) =
        ([default_seconds, seconds].map(|it| it * 1e6), finding.ratio());
    let mut text = format!("{tried:5}  {default:10.1}  {tuned:8.1}  {ratio:5.2}  {pick}");
    text.extend(wrong.iter().map(|(pick, error)| format!("\n  WRONG by {error:.1e}: {pick}")));
    text.extend(failed.iter().map(|(pick, reason)| format!("\n  could not run {pick}: {reason}")));
    text
}
