//! The file that a user sends us. Each line is written at once, so a machine that hangs keeps them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::Output;
use std::time::Duration;

use super::worker::{Finding, Verdict};
use crate::bench::case::Case;

/// The variables that bear on a result, by the start of their names.
const SETTINGS: [&str; 6] = ["ROSEHIP_", "HIP_", "HSA_", "ROCM_PATH", "ROCR_", "CUDA_VISIBLE_"];
const CASE_WIDTH: usize = 40;

#[derive(Default)]
struct Tally {
    passed: usize,
    skipped: usize,
    failed: usize,
}

impl Tally {
    fn add(&mut self, verdict: Verdict) {
        match verdict {
            Verdict::Passed => self.passed += 1,
            Verdict::Skipped => self.skipped += 1,
            Verdict::Failed => self.failed += 1,
        }
    }
}

pub struct Report {
    file: File,
    cases: Tally,
    /// The cases that launched each kernel family.
    families: BTreeMap<String, Tally>,
}

impl Report {
    pub fn create(path: &Path, doctor: &Output) -> io::Result<Self> {
        let mut file = File::create(path)?;
        writeln!(file, "Report of rosehip check\n\n== Machine")?;
        let system = rustix::system::uname();
        let [release, machine] =
            [system.release(), system.machine()].map(|it| it.to_string_lossy());
        writeln!(file, "Linux {release} on {machine}")?;
        for (name, value) in std::env::vars_os() {
            if SETTINGS.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                writeln!(file, "{}={}", name.display(), value.display())?;
            }
        }
        file.write_all(&[b"\n", &doctor.stdout[..], &doctor.stderr].concat())?;
        writeln!(file, "\n== Cases, with their relative errors against double precision")?;
        Ok(Self { file, cases: Tally::default(), families: BTreeMap::new() })
    }

    /// Gives the case's line, if it failed.
    pub fn add(&mut self, case: &Case, finding: &Finding) -> io::Result<Option<String>> {
        let Finding { verdict, remark, families, log } = finding;
        self.cases.add(*verdict);
        for family in families {
            self.families.entry(family.clone()).or_default().add(*verdict);
        }
        let word = match verdict {
            Verdict::Passed => "passed ",
            Verdict::Skipped => "skipped",
            Verdict::Failed => "FAILED ",
        };
        let line = format!("{word}  {:CASE_WIDTH$}  {remark}", case.name);
        writeln!(self.file, "{line}")?;
        if *verdict != Verdict::Failed {
            return Ok(None);
        }
        log.iter().try_for_each(|line| writeln!(self.file, "    {line}"))?;
        Ok(Some(line))
    }

    /// Gives the last line.
    pub fn conclude(&mut self, time: Duration) -> io::Result<String> {
        writeln!(self.file, "\n== Kernel families, with the cases that launched them")?;
        for (family, Tally { passed, failed, .. }) in &self.families {
            writeln!(self.file, "family {family:20} {passed:4} passed {failed:4} failed")?;
        }
        let Tally { passed, skipped, failed } = self.cases;
        let summary = format!(
            "{passed} cases passed, {failed} failed and {skipped} were skipped, \
             over {} kernel families, in {} s.",
            self.families.len(),
            time.as_secs()
        );
        writeln!(self.file, "\n{summary}").map(|()| summary)
    }

    pub fn has_passed(&self) -> bool {
        self.cases.failed == 0 && self.cases.passed > 0
    }
}
