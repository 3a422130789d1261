//! One problem's data on the device, on which its candidates are checked and timed.

use anyhow::Result;
use rayon::prelude::*;
use rosehip::gpu::{Buffer, Description, Device};
use rosehip::jit;
use rosehip::tuning::{Pick, Subject};

use super::search::{Admission, Contest};
use crate::bench::arrays::{Arrays, Operand, Pool, duplicate};
use crate::bench::difference::{self, Gaps};
use crate::bench::timing;

/// Queues the work on the default stream.
pub type Call<'a> = Box<dyn Fn() -> Result<()> + 'a>;

pub trait Tunable: Subject {
    fn title(&self) -> String;

    /// The last is the result.
    fn operands(&self) -> Result<Vec<Operand>>;

    /// The largest error that rounding explains in one result.
    fn tolerance(&self) -> f64;

    /// For a problem in place, one with the same result that leaves its gaps poisoned.
    fn out_of_place(&self) -> Option<Self>;

    /// As [`Contest::near`].
    fn near(&self, device: &Description, leader: &Pick) -> Vec<Pick>;

    /// As [`Contest::identity`].
    fn identity(&self, device: &Description, pick: &Pick) -> Option<String>;

    fn prepare<'a>(&self, pick: &Pick, arrays: &'a Arrays) -> Result<Call<'a>>;
}

pub struct Arena<'a, Problem> {
    problem: &'a Problem,
    arrays: Arrays,
    result: usize,
    /// The default's result, with which every element of a candidate's is compared.
    reference: Buffer,
    gaps: Gaps,
    show_stage: &'a dyn Fn(&str),
}

impl<'a, Problem: Tunable> Arena<'a, Problem> {
    pub fn new(
        device: &'static Device,
        problem: &'a Problem,
        pool: &mut Pool,
        show_stage: &'a dyn Fn(&str),
    ) -> Result<Self> {
        let (twin, operands) = (problem.out_of_place(), problem.operands()?);
        let gaps = if twin.is_some() { Gaps::Ignored } else { Gaps::Untouched };
        let result = operands.len() - 1;
        let reference = default_result(device, twin.as_ref().unwrap_or(problem), result, pool)?;
        let arrays = Arrays::new(device, operands, pool)?;
        Ok(Self { problem, arrays, result, reference, gaps, show_stage })
    }

    fn device(&self) -> &'static Description {
        self.arrays.device.description()
    }
}

fn default_result(
    device: &'static Device,
    problem: &impl Tunable,
    result: usize,
    pool: &mut Pool,
) -> Result<Buffer> {
    let arrays = Arrays::new(device, problem.operands()?, pool)?;
    arrays.reset()?;
    let call = problem.prepare(&Pick::default(), &arrays)?;
    call()?;
    let copy = duplicate(device, arrays.address(result), arrays.operand(result).bytes())?;
    arrays.wait().map(|()| copy)
}

/// A rehearsal shows the picks' kernels. What fails here fails again on admission, which says why.
fn compile(device: &'static Device, problem: &impl Tunable, picks: &[Pick]) {
    let imaginary = Device::imaginary(device.backend().kind(), device.description().clone());
    if let Ok(arrays) = problem.operands().and_then(|operands| Arrays::blank(imaginary, operands)) {
        for pick in picks {
            _ = problem.prepare(pick, &arrays).and_then(|call| call());
        }
    }
    let kernels = jit::take_wanted(imaginary);
    kernels.par_iter().with_max_len(1).for_each(|kernel| _ = kernel.load(device));
}

impl<Problem: Tunable> Contest for Arena<'_, Problem> {
    fn near(&self, leader: &Pick) -> Vec<Pick> {
        self.problem.near(self.device(), leader)
    }

    fn identity(&self, pick: &Pick) -> Option<String> {
        self.problem.identity(self.device(), pick)
    }

    fn compile(&self, picks: &[Pick]) {
        (self.show_stage)(&format!("compiling {} candidates", picks.len()));
        compile(self.arrays.device, self.problem, picks);
    }

    fn admit(&self, pick: &Pick) -> Result<Admission<'_>> {
        (self.show_stage)(&format!("timing {pick}"));
        let arrays = &self.arrays;
        arrays.reset()?;
        let attempt = self.problem.prepare(pick, arrays).and_then(|call| call().map(|()| call));
        arrays.wait()?;
        let call = match attempt {
            Ok(call) => call,
            Err(reason) => return Ok(Admission::Failed { reason: reason.to_string() }),
        };
        let error = difference::relative(arrays, self.result, self.reference.address(), self.gaps)?;
        // Both sides round. NaN, which an unwritten output holds, is not within any tolerance.
        Ok(if error <= 2.0 * self.problem.tolerance() {
            Admission::Right(Box::new(move || timing::brief_device_time(arrays, &call)))
        } else {
            Admission::Wrong { error }
        })
    }
}
