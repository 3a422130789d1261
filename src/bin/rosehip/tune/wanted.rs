//! The problems to tune. Every source becomes a recording, whose rehearsal shows just what the
//! library will look up.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rosehip::blas::gemm::tuned::Multiplication;
use rosehip::fft::tuned::Transform;
use rosehip::gpu::Device;
use rosehip::recording::{self, Recording};
use rosehip::rehearsal::rehearse;
use rosehip::tuning::{Subject, take_sought};

use crate::bench::case::{self, Case};
use crate::text_file;

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
pub struct Sources {
    /// Files from `rosehip run --record` or ROSEHIP_RECORD
    #[arg(value_name = "RECORDING")]
    recordings: Vec<PathBuf>,

    /// Take cases from this file, in the form of `rosehip bench --list`; may be repeated
    #[arg(short, long, value_name = "FILE")]
    cases: Vec<PathBuf>,

    /// 'TYPE DIMS [BATCH [LAYOUT]]' or 'gemm TYPE OPS MxNxK [BATCH]'; may be repeated
    #[arg(short, long, value_name = "CASE")]
    shape: Vec<String>,
}

impl Sources {
    pub fn problems(&self, device: &Device) -> Result<(Vec<Transform>, Vec<Multiplication>)> {
        let mut cases = Vec::new();
        for path in &self.cases {
            cases.extend(case::read(path)?);
        }
        for shape in &self.shape {
            cases.push(case::parse_short(shape).with_context(|| format!("--shape '{shape}'"))?);
        }
        for path in &self.recordings {
            rehearse_on(device, path).with_context(|| path.display().to_string())?;
        }
        if !cases.is_empty() {
            let folder =
                tempfile::tempdir().context("set TMPDIR to a folder that can be written")?;
            rehearse_on(device, &record(&cases, folder.path())?)?;
        }
        Ok((distinct(), distinct()))
    }
}

/// The recording may be from another device.
fn rehearse_on(device: &Device, path: &Path) -> Result<()> {
    let text = text_file::read(path).context("cannot read it")?;
    let advice = "not a whole recording (a file of cases goes after --cases)";
    let calls = Recording::parse(&text).context(advice)?.calls;
    let devices = vec![(device.backend().kind(), device.description().clone())];
    Ok(rehearse(&Recording { devices, calls }).map(drop)?)
}

/// The benchmark makes the calls, and checks the default's results against double precision.
fn record(cases: &[Case], folder: &Path) -> Result<PathBuf> {
    let (list, recording) = (folder.join("cases.tsv"), folder.join("calls.txt"));
    fs::write(&list, case::format(cases))?;
    fs::write(&recording, "")?;
    eprintln!("Checking the default on {} cases.", cases.len());
    let mut bench = Command::new(std::env::current_exe()?);
    bench.args(["bench", "--no-peer", "--tsv", "--cases"]).arg(list);
    let output = bench.env(recording::VARIABLE, &recording).output()?;
    for row in String::from_utf8_lossy(&output.stdout).lines().skip(1) {
        if let [_, name, .., note] = Vec::from_iter(row.split('\t'))[..]
            && !note.is_empty()
        {
            eprintln!("{name}: {note}");
        }
    }
    let log = String::from_utf8_lossy(&output.stderr);
    let last_words = log.lines().last().unwrap_or_default().trim_start_matches("rosehip: ");
    ensure!(output.status.success(), "the benchmark ended with {}: {last_words}", output.status);
    Ok(recording)
}

fn distinct<Key: Subject>() -> Vec<Key> {
    let mut seen = HashSet::new();
    take_sought::<Key>().into_iter().filter(|key| seen.insert(key.clone())).collect()
}
