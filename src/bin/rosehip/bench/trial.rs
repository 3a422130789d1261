//! Runs one case on both libraries: first the checks, then the measurement.

use std::time::Instant;

use anyhow::Result;
use rosehip::gpu::Buffer;

use super::arrays::{Arrays, duplicate};
use super::case::{Prepared, Problem};
use super::check::Check;
use super::difference::Gaps;
use super::{Measure, difference, timing};
use crate::library::Library;

/// How one library did on one case.
pub enum Outcome {
    /// There is no such library.
    Absent,
    /// The library lacks the routine or refused the call, for this reason.
    Unavailable(String),
    Wrong {
        error: f64,
    },
    /// Both libraries passed on the samples, and yet their whole results differ.
    Disputed {
        error: f64,
    },
    Right {
        error: f64,
        figure: Option<f64>,
    },
}

impl Outcome {
    pub fn figure(&self) -> Option<f64> {
        if let Self::Right { figure, .. } = *self { figure } else { None }
    }

    pub fn error(&self) -> Option<f64> {
        match *self {
            Self::Wrong { error } | Self::Disputed { error } | Self::Right { error, .. } => {
                Some(error)
            }
            Self::Absent | Self::Unavailable(_) => None,
        }
    }
}

/// A library that has given a right result.
struct Entrant<'a> {
    library: &'a Library,
    prepared: Prepared<'a>,
    error: f64,
    seconds_to_first_result: f64,
    timings: Vec<f64>,
}

type Entry<'a> = Result<Entrant<'a>, Outcome>;

pub struct Trial<'a> {
    pub problem: &'a dyn Problem,
    pub arrays: &'a Arrays,
    pub measure: Measure,
}

impl<'a> Trial<'a> {
    /// Our outcome and the peer's. An error means that the device can no longer be trusted.
    pub fn run(&self, ours: &'a Library, peer: Option<&'a Library>) -> Result<[Outcome; 2]> {
        let check = self.problem.check();
        let mut peer = peer.map_or(Ok(Err(Outcome::Absent)), |peer| self.enter(peer, &check))?;
        let peer_result = match check.unique_result {
            Some(operand) if peer.is_ok() => Some((operand, self.keep(operand)?)),
            _ => None,
        };
        let mut ours = self.enter(ours, &check)?;
        if let (Ok(_), Some((operand, peer_result))) = (&ours, peer_result) {
            // The reference covers samples. This covers every element, and both sides round.
            let error =
                difference::relative(self.arrays, operand, peer_result.address(), Gaps::Untouched)?;
            if !check.accepts(error / 2.0) {
                (ours, peer) = (Err(Outcome::Disputed { error }), Err(Outcome::Disputed { error }));
            }
        }
        // A card slows as it warms, which would favour whichever side always went first.
        self.time(&mut peer)?;
        self.time(&mut ours)?;
        self.time(&mut ours)?;
        self.time(&mut peer)?;
        Ok([ours, peer].map(|entry| entry.map_or_else(|outcome| outcome, |it| self.conclude(it))))
    }

    fn enter(&self, library: &'a Library, check: &Check) -> Result<Entry<'a>> {
        self.arrays.reset()?;
        self.arrays.wait()?;
        let start = Instant::now();
        let attempt = self.problem.prepare(library, self.arrays);
        let attempt = attempt.and_then(|prepared| (prepared.call)().map(|()| prepared));
        self.arrays.wait()?;
        let seconds_to_first_result = start.elapsed().as_secs_f64();
        let prepared = match attempt {
            Ok(prepared) => prepared,
            Err(reason) => return Ok(Err(Outcome::Unavailable(reason.to_string()))),
        };
        let error = (check.error)(self.arrays)?;
        let entrant =
            Entrant { library, prepared, error, seconds_to_first_result, timings: Vec::new() };
        Ok(if check.accepts(error) { Ok(entrant) } else { Err(Outcome::Wrong { error }) })
    }

    fn keep(&self, operand: usize) -> Result<Buffer> {
        let arrays = self.arrays;
        duplicate(arrays.device, arrays.address(operand), arrays.operand(operand).bytes())
    }

    fn time(&self, entry: &mut Entry<'a>) -> Result<()> {
        let Ok(Entrant { library, prepared, timings, .. }) = entry else {
            return Ok(());
        };
        let plan_again = || self.problem.prepare(library, self.arrays).map(drop);
        timings.push(match self.measure {
            Measure::DeviceTime => timing::device_time(self.arrays, &prepared.call)?,
            Measure::HostTime => timing::host_time(self.arrays, &prepared.call)?,
            Measure::Planning => timing::host_time(self.arrays, &plan_again)?,
            Measure::FirstResult | Measure::Scratch => return Ok(()),
        });
        self.arrays.wait()
    }

    fn conclude(&self, entrant: Entrant) -> Outcome {
        let figure = match self.measure {
            Measure::DeviceTime | Measure::HostTime | Measure::Planning => {
                Some(timing::median(entrant.timings))
            }
            Measure::FirstResult => Some(entrant.seconds_to_first_result),
            Measure::Scratch => entrant.prepared.scratch_bytes.map(|bytes| bytes as f64),
        };
        Outcome::Right { error: entrant.error, figure }
    }
}
