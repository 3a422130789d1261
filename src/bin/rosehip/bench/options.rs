//! The command line of `rosehip bench`, and the cases that it selects.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::case::{self, Case};
use crate::library::Interface;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Measure {
    /// The device's time per call
    DeviceTime,
    /// The host's time per call, by default on a list of small cases
    HostTime,
    /// The time from making a plan or handle to its first result, with the kernel cache as it is
    FirstResult,
    /// The time to make and destroy a plan or handle that the process has made before
    Planning,
    /// The scratch memory that an FFT plan asks for
    Scratch,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rosehip bench fft --group pow2,smooth
  rosehip bench --match 'gemm s' --match f16 --skip 8192
  rosehip bench --cases my-shapes.tsv --tsv > results.tsv
  ROSEHIP_CACHE_DIR=$(mktemp -d) rosehip bench fft --measure first-result")]
pub struct Options {
    /// Run only the FFT or only the BLAS cases
    #[arg(ignore_case = true)]
    interface: Option<Interface>,

    /// Run only these groups
    #[arg(short, long, value_name = "GROUP,...", value_delimiter = ',')]
    group: Vec<String>,

    /// Run only the cases whose line holds this text; may be repeated
    #[arg(short, long = "match", value_name = "TEXT")]
    matching: Vec<String>,

    /// Leave out the cases whose line holds this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,

    /// Take the cases from this file, in the form that --list prints; may be repeated
    #[arg(short, long, value_name = "FILE")]
    cases: Vec<PathBuf>,

    /// Print the selected cases, and run nothing
    #[arg(long)]
    pub list: bool,

    /// What to compare
    #[arg(long, value_name = "WHAT", default_value = "device-time", ignore_case = true)]
    pub measure: Measure,

    /// Use the file of `rosehip tune`, as a program would
    #[arg(long)]
    pub tuned: bool,

    /// Print tab-separated values
    #[arg(long)]
    pub tsv: bool,

    /// The build of rosehip to measure [default: the librosehip.so beside this program]
    #[arg(long, value_name = "FILE")]
    pub library: Option<PathBuf>,

    /// The hipFFT or cuFFT to compare with [default: the GPU vendor's]
    #[arg(long, value_name = "FILE")]
    pub peer_fft: Option<PathBuf>,

    /// The hipBLAS or cuBLAS to compare with [default: the GPU vendor's]
    #[arg(long, value_name = "FILE")]
    pub peer_blas: Option<PathBuf>,

    /// Measure rosehip alone
    #[arg(long, conflicts_with_all = ["peer_fft", "peer_blas"])]
    pub no_peer: bool,
}

impl Options {
    pub fn selected_cases(&self) -> Result<Vec<Case>> {
        let mut cases = self.all_cases()?;
        let only = (self.measure == Measure::Scratch).then_some(Interface::Fft);
        for interface in self.interface.into_iter().chain(only) {
            cases.retain(|case| case.interface == interface);
        }
        let mut known: Vec<_> = cases.iter().map(|case| case.group.clone()).collect();
        known.dedup();
        let groups: Vec<_> = self.group.iter().map(|group| normalise(group)).collect();
        for group in &groups {
            ensure!(
                known.contains(group),
                "no group is called '{group}': try {}",
                known.join(", ")
            );
        }
        cases.retain(|case| {
            let line = normalise(&format!("{} {}", case.group, case.name));
            let holds_any =
                |texts: &[String]| texts.iter().any(|text| line.contains(&normalise(text)));
            (groups.is_empty() || groups.contains(&case.group))
                && (self.matching.is_empty() || holds_any(&self.matching))
                && !holds_any(&self.skip)
        });
        ensure!(!cases.is_empty(), "no case is selected; `rosehip bench --list` prints them all");
        Ok(cases)
    }

    fn all_cases(&self) -> Result<Vec<Case>> {
        if self.cases.is_empty() {
            let lists =
                if self.measure == Measure::HostTime { case::SMALL } else { case::STANDARD };
            return case::parse(&lists.concat());
        }
        let lists: Vec<_> =
            self.cases.iter().map(|path| case::read(path)).collect::<Result<_>>()?;
        Ok(lists.into_iter().flatten().collect())
    }
}

fn normalise(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
