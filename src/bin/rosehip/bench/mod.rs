//! `rosehip bench`: checks and times FFT and BLAS calls, through the C interfaces of librosehip and
//! of the vendor's library.

pub mod arrays;
pub mod blas;
pub mod case;
mod check;
pub mod difference;
pub mod element;
pub mod fft;
mod options;
mod pieces;
mod random;
mod report;
pub mod timing;
mod trial;

use std::collections::HashMap;
use std::io::Write;

use anyhow::{Context, Result, ensure};
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;
use rosehip::gpu::{self, Device};
use rosehip::tuning;

use crate::library::{self, Interface, Library};
use crate::progress;
use arrays::{Arrays, Operand, Pool};
use case::Case;
use options::Measure;
pub use options::Options;
pub use report::geometric_mean;
use report::{Format, Report, Row};
pub use trial::Outcome;
use trial::Trial;

/// What a process pays once, whatever its first call, is paid on these.
const OPENING_CASES: &str = "group type dims batch layout
    opening c2c 2 1 packed
    group routine type flags dims batch
    opening scal s - 1 1";

pub fn run(options: &Options) -> Result<()> {
    let cases = options.selected_cases()?;
    if options.list {
        return Ok(std::io::stdout().write_all(case::format(&cases).as_bytes())?);
    }
    if !options.tuned {
        library::turn_tuning_off();
    }
    let device = Device::current().context("no device is usable; `rosehip doctor` says more")?;
    // Both libraries work on the current device.
    device.while_current(|| {
        Ok(Bench::open(device, options, &cases).and_then(|bench| bench.run(&cases)))
    })?
}

/// Runs a case twice with `library` as its own peer, and times nothing.
pub fn check_twice(
    device: &'static Device,
    library: &Library,
    case: &Case,
) -> Result<[Outcome; 2]> {
    let arrays = Arrays::new(device, case.problem.operands(), &mut Pool::default())?;
    let trial = Trial { problem: &*case.problem, arrays: &arrays, measure: Measure::FirstResult };
    trial.run(library, Some(library))
}

struct Bench {
    device: &'static Device,
    ours: Library,
    peers: HashMap<Interface, Library>,
    measure: Measure,
    format: Format,
}

impl Bench {
    fn open(device: &'static Device, options: &Options, cases: &[Case]) -> Result<Self> {
        let ours = options.library.as_deref().map_or_else(Library::open_ours, Library::open)?;
        eprintln!("device: {}\nours: {}", device.description().name, ours.path.display());
        if let Some(file) = tuning::in_use() {
            eprintln!("tuning: {}", file.path.display());
        }
        let is_gpu = gpu::backend()?.kind() != gpu::BackendKind::Cpu;
        let mut peers = HashMap::new();
        for (interface, named, title) in [
            (Interface::Fft, &options.peer_fft, "FFT"),
            (Interface::Blas, &options.peer_blas, "BLAS"),
        ] {
            if options.no_peer || cases.iter().all(|case| case.interface != interface) {
                continue;
            }
            let peer = match named {
                Some(path) => Some(Library::open_peer(path, interface)?),
                None if is_gpu => Library::find_peer(device.description().vendor, interface)?,
                None => None,
            };
            match &peer {
                Some(peer) => eprintln!("{title} peer: {}", peer.path.display()),
                None => eprintln!("{title} peer: none; --peer-{} names one", title.to_lowercase()),
            }
            peers.extend(peer.map(|peer| (interface, peer)));
        }
        let format = if options.tsv { Format::Tsv } else { Format::Table };
        Ok(Self { device, ours, peers, measure: options.measure, format })
    }

    fn run(&self, cases: &[Case]) -> Result<()> {
        self.warm_up(cases)?;
        let mut report = Report::new(self.measure, self.format, cases);
        let ending = self.run_cases(cases, &mut report);
        report.summarise()?;
        ending?;
        let wrong = report.rows.iter().filter(|row| row.is_wrong()).count();
        ensure!(wrong == 0, "{wrong} of {} cases gave a wrong result", cases.len());
        Ok(())
    }

    /// Has our kernels compiled on all cores, unless compiling is part of what is measured.
    fn warm_up(&self, cases: &[Case]) -> Result<()> {
        // A call that fails here fails again in its trial, which reports why.
        if self.measure == Measure::FirstResult {
            for case in case::parse(OPENING_CASES)? {
                for library in self.peers.get(&case.interface).into_iter().chain([&self.ours]) {
                    _ = self.call_once(library, &case);
                }
            }
        } else {
            (cases.par_iter().with_max_len(1))
                .progress_with(progress::bar("compiling", cases.len())?)
                .for_each(|case| {
                    _ = self.device.while_current(|| Ok(self.call_once(&self.ours, case)))
                });
        }
        Ok(())
    }

    fn call_once(&self, library: &Library, case: &Case) -> Result<()> {
        let arrays = Arrays::blank(self.device, case.problem.operands())?;
        let prepared = case.problem.prepare(library, &arrays)?;
        (prepared.call)()?;
        arrays.wait()
    }

    fn run_cases<'a>(&self, cases: &'a [Case], report: &mut Report<'a>) -> Result<()> {
        let bandwidth = timing::copy_bandwidth(self.device)?;
        eprintln!("copy: {:.0} GB/s, read and written\n", bandwidth / 1e9);
        let mut pool = Pool::default();
        let progress = progress::bar("measuring", cases.len())?;
        for case in cases {
            progress.set_message(case.name.clone());
            let traffic: usize = case.problem.operands().iter().map(Operand::traffic).sum();
            let [ours, peer] = self.run_case(case, &mut pool).with_context(|| {
                format!("stopped at '{}', which --skip can leave out", case.name)
            })?;
            let row = Row { case, ours, peer, copy_seconds: traffic as f64 / bandwidth };
            progress.suspend(|| report.add(row))?;
            progress.inc(1);
        }
        Ok(())
    }

    fn run_case(&self, case: &Case, pool: &mut Pool) -> Result<[Outcome; 2]> {
        let arrays = match Arrays::new(self.device, case.problem.operands(), pool) {
            Ok(arrays) => arrays,
            Err(error) => {
                // A case too large for the device leaves it in working order.
                self.device.synchronize(gpu::Stream::DEFAULT)?;
                let reason = format!("no room for the operands: {error}");
                return Ok([Outcome::Unavailable(reason), Outcome::Absent]);
            }
        };
        let trial = Trial { problem: &*case.problem, arrays: &arrays, measure: self.measure };
        trial.run(&self.ours, self.peers.get(&case.interface))
    }
}
