//! Shows how far a long task has come: as a bar on a terminal, and as a few lines in a job's log.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

const LINES_IN_A_LOG: usize = 10;

pub fn bar(task: &'static str, steps: usize) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{prefix} {bar:30} {pos}/{len} {wide_msg}")?;
    let bar = ProgressBar::new(steps as u64).with_style(style).with_prefix(task);
    Ok(bar.with_finish(ProgressFinish::AndClear))
}

pub struct Progress {
    pub bar: ProgressBar,
    steps: usize,
    done: Mutex<usize>,
}

impl Progress {
    pub fn new(task: &'static str, steps: usize) -> Result<Self> {
        Ok(Self { bar: bar(task, steps)?, steps, done: Mutex::new(0) })
    }

    pub fn step(&self) {
        let mut done = self.done.lock();
        *done += 1;
        self.bar.inc(1);
        let is_milestone = done.is_multiple_of(self.steps.div_ceil(LINES_IN_A_LOG));
        if self.bar.is_hidden() && (is_milestone || *done == self.steps) {
            eprintln!("{} {done}/{}", self.bar.prefix(), self.steps);
        }
    }
}
