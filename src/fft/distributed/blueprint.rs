//! All that decides a distributed plan. Choosing from it compiles and allocates nothing.

use std::hash::Hash;
use std::sync::Arc;

use super::distribution::Distribution;
use super::format::Format;
use super::limits::Limits;
use super::network::{self, Network};
use super::route::Route;
use super::schedule::{Stage, schedule};
use super::scratch::{Recipes, ScratchLayout};
use super::shares::Shares;
use super::step::{Action, Step};
use crate::fft::{Placement, Scale, Shape, Side};
use crate::gpu::{Device, Result};

pub struct Blueprint {
    pub shape: Shape,
    pub scale: Scale,
    /// One for each part in this process: its members.
    pub devices: Vec<&'static Device>,
    /// With one, every process is one part.
    pub network: Option<Arc<dyn Network>>,
    /// The caller's own distributions of the input and the output, in place of every format.
    pub boxes: Option<[Distribution; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Transform { from: Format, to: Format, placement: Placement },
    Copy { from: Format, to: Format, side: Side },
}

/// An operation's stages, and how each member's work area is divided for them.
pub struct Arrangement {
    pub stages: Vec<Stage>,
    pub scratch: Vec<ScratchLayout>,
}

impl Operation {
    /// What processes must agree on. Placement is each one's own affair: no message depends on it.
    pub fn in_any_placement(self) -> Self {
        match self {
            Self::Transform { from, to, .. } => {
                Self::Transform { from, to, placement: Placement::OutOfPlace }
            }
            Self::Copy { .. } => self,
        }
    }
}

impl Blueprint {
    pub fn parts(&self) -> usize {
        self.network.as_ref().map_or(self.devices.len(), |network| network.size())
    }

    pub fn part_of(&self, member: usize) -> usize {
        self.network.as_ref().map_or(member, |network| network.rank())
    }

    /// `None` for a part in another process.
    pub fn member_of(&self, part: usize) -> Option<usize> {
        match &self.network {
            Some(network) => (part == network.rank()).then_some(0),
            None => Some(part),
        }
    }

    pub fn stages_on_device(&self) -> bool {
        self.network.as_ref().is_some_and(|network| network.takes_device_memory())
    }

    /// Fails if another process has failed before getting this far, or has another intent.
    pub fn agree_on(&self, intent: impl Hash) -> network::Result<()> {
        self.network.as_ref().map_or(Ok(()), |network| network.agree_on(intent))
    }

    pub fn distribution(&self, format: Format, side: Side) -> Distribution {
        match &self.boxes {
            Some(boxes) => boxes[side as usize].clone(),
            None => format.distribution(&self.shape, side, self.parts()),
        }
    }

    /// The size of each member's piece.
    pub fn piece_bytes(&self, format: Format, side: Side) -> Vec<u64> {
        let distribution = self.distribution(format, side);
        (0..self.devices.len()).map(|member| distribution.bytes(self.part_of(member))).collect()
    }

    /// By the quick route, or by the frugal one if that takes too much memory.
    pub fn arrange(&self, operation: Operation, recipes: &mut Recipes) -> Result<Arrangement> {
        let shares = self.shares(Limits::QUICK);
        let quick = self.arrange_within(&shares, operation, recipes)?;
        let is_too_much =
            |(part, layout): (usize, &ScratchLayout)| shares.is_too_much(part, layout.end);
        // Processes must all take one route, and none knows another's work area.
        if self.network.is_none() && quick.scratch.iter().enumerate().any(is_too_much) {
            return self.arrange_within(&self.shares(Limits::FRUGAL), operation, recipes);
        }
        Ok(quick)
    }

    fn shares(&self, limits: Limits) -> Shares<'_> {
        let natural =
            [Side::Input, Side::Output].map(|side| self.distribution(Format::Natural, side));
        Shares::new(&self.shape, self.parts(), natural, limits)
    }

    fn arrange_within(
        &self,
        shares: &Shares,
        operation: Operation,
        recipes: &mut Recipes,
    ) -> Result<Arrangement> {
        let route =
            |format, side| Route::new(&self.shape, shares, side, self.distribution(format, side));
        let (mut steps, placement, scale) = match operation {
            Operation::Transform { from, to, placement } => {
                let output = self.distribution(to, Side::Output);
                (route(from, Side::Input).transform_into(&output), placement, self.scale.factor())
            }
            Operation::Copy { from, to, side } => (
                route(from, side).copy_into(self.distribution(to, side)),
                Placement::OutOfPlace,
                1.0,
            ),
        };
        let mut arrange = |steps: &[Step]| -> Result<Arrangement> {
            let stages = schedule(steps, placement, self.shape.precision, scale);
            let layout = |(member, device): (usize, &&'static Device)| {
                let part = self.part_of(member);
                ScratchLayout::new(&stages, (part, shares.of(part)), device.description(), recipes)
            };
            let scratch = self.devices.iter().enumerate().map(layout).collect::<Result<_>>()?;
            Ok(Arrangement { stages, scratch })
        };
        let direct = arrange(&steps)?;
        if direct.stages[0].overwrites_other_lines()
            && direct.scratch.iter().any(ScratchLayout::is_over_budget)
        {
            // By way of a buffer, the transform can be done in slices.
            let output = &steps[0].to;
            steps.push(Step { action: Action::Copy, from: output.clone(), to: output.clone() });
            return arrange(&steps);
        }
        Ok(direct)
    }

    /// For each member, the most that any transform needs.
    pub fn work_bytes(&self) -> Result<Vec<u64>> {
        let (mut recipes, mut most) = (Recipes::default(), vec![0; self.devices.len()]);
        for operation in self.distinct_transforms() {
            for (most, layout) in
                most.iter_mut().zip(self.arrange(operation, &mut recipes)?.scratch)
            {
                *most = layout.end.max(*most);
            }
        }
        Ok(most)
    }

    fn distinct_transforms(&self) -> Vec<Operation> {
        let formats = |side| {
            let applies = move |format: &Format| *format == format.for_side(&self.shape, side);
            Format::ALL.into_iter().filter(applies)
        };
        let mut operations = Vec::new();
        for placement in [Placement::InPlace, Placement::OutOfPlace] {
            for from in formats(Side::Input) {
                let transform = |to| Operation::Transform { from, to, placement };
                operations.extend(formats(Side::Output).map(transform));
            }
        }
        operations
    }
}
