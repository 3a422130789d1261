//! All that decides a distributed plan. Choosing from it compiles and allocates nothing.

use std::hash::Hash;
use std::sync::Arc;

use super::distribution::Distribution;
use super::format::Format;
use super::network::{self, Network};
use super::route::{self, Action};
use super::schedule::{Place, Stage, schedule};
use crate::fft::{Placement, Problem, Recipe, Scale, Shape, Side};
use crate::gpu::{Device, Result};

const SCRATCH_ALIGNMENT: u64 = 256;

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

/// How one member's work area is divided, as offsets. The first scratch buffer is at 0.
#[derive(Clone, Copy)]
pub struct ScratchLayout {
    pub second: u64,
    /// The scratch of the local transforms.
    pub local: u64,
    pub end: u64,
}

/// Most bricks of a stage are alike, so their recipe is chosen once.
#[derive(Default)]
pub struct Recipes(Vec<(&'static Device, Problem, Recipe)>);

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

    pub fn stages(&self, operation: Operation) -> Vec<Stage> {
        let (shape, parts) = (&self.shape, self.parts());
        match operation {
            Operation::Transform { from, to, placement } => {
                let (from, to) =
                    (self.distribution(from, Side::Input), self.distribution(to, Side::Output));
                schedule(route::transform(shape, parts, &from, &to), placement, self.scale.factor())
            }
            Operation::Copy { from, to, side } => {
                let (from, to) = (self.distribution(from, side), self.distribution(to, side));
                schedule(route::copy(shape, parts, &from, &to), Placement::OutOfPlace, 1.0)
            }
        }
    }

    /// For each member, the most that any transform needs.
    pub fn work_bytes(&self) -> Result<Vec<u64>> {
        let (mut recipes, mut most) = (Recipes::default(), vec![0; self.devices.len()]);
        for operation in self.distinct_transforms() {
            let stages = self.stages(operation);
            for (member, most) in most.iter_mut().enumerate() {
                *most = self.scratch_layout(&stages, member, &mut recipes)?.end.max(*most);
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

    pub fn scratch_layout(
        &self,
        stages: &[Stage],
        member: usize,
        recipes: &mut Recipes,
    ) -> Result<ScratchLayout> {
        let part = self.part_of(member);
        let buffer_bytes = |place| {
            let writers = stages.iter().filter(|stage| stage.target == place);
            let bytes = writers.map(|stage| stage.step.to.bytes(part)).max().unwrap_or(0);
            bytes.next_multiple_of(SCRATCH_ALIGNMENT)
        };
        let mut local_bytes = 0;
        for stage in stages {
            let Action::Transform { axes, kind } = &stage.step.action else { continue };
            let bricks = stage.step.from.bricks.iter().enumerate();
            for (brick, _) in bricks.filter(|(_, brick)| brick.part == part) {
                let problem = stage.problem(brick, axes, *kind, self.shape.precision);
                local_bytes =
                    recipes.choose(self.devices[member], problem)?.scratch_bytes().max(local_bytes);
            }
        }
        let second = buffer_bytes(Place::FirstScratch);
        let local = second + buffer_bytes(Place::SecondScratch);
        Ok(ScratchLayout { second, local, end: local + local_bytes })
    }
}

impl Recipes {
    pub fn choose(&mut self, device: &'static Device, problem: Problem) -> Result<&Recipe> {
        let known = self.0.iter().position(|entry| entry.0 == device && entry.1 == problem);
        if known.is_none() {
            let recipe = Recipe::choose(&problem, device.description())?;
            self.0.push((device, problem, recipe));
        }
        Ok(&self.0[known.unwrap_or(self.0.len() - 1)].2)
    }
}
