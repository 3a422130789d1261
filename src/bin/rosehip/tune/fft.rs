//! A transform's candidates: the recipes that turning the planner's knobs gives.

use anyhow::{Context, Result};
use rosehip::fft::tuned::{self, KNOBS, Transform};
use rosehip::fft::{Callbacks, Direction, Kind, Plan, Precision, Problem, Side};
use rosehip::gpu::{Buffer, Description, Stream};
use rosehip::tuning::Pick;

use super::arena::{Call, Tunable};
use crate::bench::arrays::{Arrays, Operand, Role};
use crate::bench::element::Scalar;
use crate::bench::fft::tolerance;

const SIDES: [Side; 2] = [Side::Input, Side::Output];

impl Tunable for Transform {
    fn title(&self) -> String {
        let Problem { kind, precision, axes, loops, in_place, .. } = self.problem();
        let kind = match kind {
            Kind::Complex => "c2c",
            Kind::RealToComplex => "r2c",
            Kind::ComplexToReal => "c2r",
        };
        let precision = format!("{precision:?}").to_lowercase();
        let lengths = Vec::from_iter(axes.iter().map(|axis| axis.length.to_string())).join("x");
        let batch: u64 = loops.iter().map(|each| each.length).product();
        let is_strided = axes.last().is_some_and(|row| SIDES.iter().any(|&it| row.stride(it) != 1));
        let layout = if is_strided { " strided" } else { "" };
        let placement = if in_place { " in place" } else { "" };
        format!("{kind} {precision} {lengths} {batch}{layout}{placement}")
    }

    /// Each is large enough for both, as it must be in place.
    fn operands(&self) -> Result<Vec<Operand>> {
        let problem = self.problem();
        let scalar = scalar_of(problem.precision);
        let reals = SIDES.map(|side| reals_spanned(&problem, side)).into_iter().fold(0, u64::max);
        let roles = match (problem.in_place, problem.kind) {
            (true, _) => [Role::Clobbered, Role::OutputInPlace],
            (false, Kind::ComplexToReal) => [Role::Clobbered, Role::Output],
            (false, _) => [Role::Input, Role::Output],
        };
        Ok(roles.map(|role| Operand::new(scalar.real(), reals as usize, role)).into())
    }

    fn tolerance(&self) -> f64 {
        let Problem { axes, precision, .. } = self.problem();
        tolerance(scalar_of(precision), axes.iter().map(|axis| axis.length as usize).product())
    }

    fn out_of_place(&self) -> Option<Self> {
        let problem = Some(self.problem()).filter(|problem| problem.in_place)?;
        Self::of(&Problem { in_place: false, ..problem })
    }

    fn near(&self, _: &Description, leader: &Pick) -> Vec<Pick> {
        let unturned = KNOBS.iter().filter(|knob| leader.0.iter().all(|it| it.0 != knob.name));
        unturned
            .flat_map(|knob| knob.values.iter().map(|value| leader.clone().with(knob.name, value)))
            .collect()
    }

    fn identity(&self, device: &Description, pick: &Pick) -> Option<String> {
        let recipe = tuned::recipe(&self.problem(), device, pick)?;
        let kernels = String::from_iter(recipe.variants().iter().map(ToString::to_string));
        Some(format!("{recipe}{kernels}"))
    }

    fn prepare<'a>(&self, pick: &Pick, arrays: &'a Arrays) -> Result<Call<'a>> {
        let device = arrays.device;
        let recipe = tuned::recipe(&self.problem(), device.description(), pick);
        let recipe = recipe.context("it cannot be planned")?;
        let scratch = Buffer::new(device, recipe.scratch_bytes() as usize)?;
        let plan = Plan::build(device, &recipe)?;
        let ([input, output], callbacks) =
            ([0, 1].map(|it| arrays.address(it)), Callbacks::default());
        Ok(Box::new(move || {
            let (stream, direction) = (Stream::DEFAULT, Direction::Forward);
            Ok(plan.execute(stream, input, output, scratch.address(), direction, &callbacks)?)
        }))
    }
}

fn scalar_of(precision: Precision) -> Scalar {
    match precision {
        Precision::Half => Scalar::Half,
        Precision::Single => Scalar::Single,
        Precision::Double => Scalar::Double,
    }
}

fn reals_spanned(problem: &Problem, side: Side) -> u64 {
    let mut axes = [&problem.loops[..], &problem.axes].concat();
    let row = axes.last_mut().expect("a problem has an axis");
    row.length = problem.kind.row_length(side, row.length);
    let last: u64 = axes.iter().map(|axis| (axis.length - 1) * axis.stride(side)).sum();
    (last + 1) * if problem.kind.is_real(side) { 1 } else { 2 }
}
