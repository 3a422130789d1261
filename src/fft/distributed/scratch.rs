//! How a member's work area is divided, and how its local transforms are kept within their part.

use super::distribution::Brick;
use super::schedule::{Place, SCRATCH_BUFFERS, Stage};
use super::shares::SMALL_BYTES;
use super::step::Action;
use crate::fft::{Problem, Recipe};
use crate::gpu::{Description, Result};

const ALIGNMENT: u64 = 256;
/// What a work area should stay within, and what the local transforms get in any case, in
/// hundredths of the member's share of the array.
const BUDGET_PERCENT: u64 = 250;
const LEAST_LOCAL_PERCENT: u64 = 12;

/// Offsets in a work area.
#[derive(Clone, Copy)]
pub struct ScratchLayout {
    pub buffers: [u64; SCRATCH_BUFFERS],
    /// The scratch of the local transforms.
    pub local: u64,
    pub end: u64,
    /// A local transform that needs more than this is done in slices, if it can be.
    allowance: u64,
}

/// Some lines of a brick, and how to transform them.
pub struct Slice {
    pub bricks: [Brick; 2],
    /// Its place in [`Recipes`].
    recipe: usize,
}

/// Most bricks of a stage are alike, so their recipe is chosen once.
#[derive(Default)]
pub struct Recipes(Vec<(&'static Description, Problem, Recipe)>);

impl ScratchLayout {
    pub fn new(
        stages: &[Stage],
        (part, share): (usize, u64),
        device: &'static Description,
        recipes: &mut Recipes,
    ) -> Result<Self> {
        let (mut buffers, mut local) = ([0; SCRATCH_BUFFERS], 0);
        for (index, start) in buffers.iter_mut().enumerate() {
            let writers = stages.iter().filter(|stage| stage.target == Place::Scratch(index));
            let bytes = writers.map(|stage| stage.step.to.bytes(part)).max().unwrap_or(0);
            *start = local;
            local += bytes.next_multiple_of(ALIGNMENT);
        }
        let allowance = (share / 100 * BUDGET_PERCENT)
            .saturating_sub(local)
            .max(share / 100 * LEAST_LOCAL_PERCENT)
            .max(SMALL_BYTES);
        let mut layout = Self { buffers, local, end: local, allowance };
        let is_transform = |stage: &&Stage| matches!(stage.step.action, Action::Transform { .. });
        for stage in stages.iter().filter(is_transform) {
            for bricks in stage.step.pairs().filter(|[from, _]| from.part == part) {
                for slice in layout.slices(stage, bricks.map(Brick::clone), device, recipes)? {
                    layout.end = layout.end.max(local + recipes.of(&slice).scratch_bytes());
                }
            }
        }
        Ok(layout)
    }

    pub fn is_over_budget(&self) -> bool {
        self.end - self.local > self.allowance
    }

    /// Halves a brick of a transform until each slice's scratch is within the allowance.
    pub fn slices(
        &self,
        stage: &Stage,
        bricks: [Brick; 2],
        device: &'static Description,
        recipes: &mut Recipes,
    ) -> Result<Vec<Slice>> {
        let slice = Slice { recipe: recipes.choose(device, stage.problem(&bricks))?, bricks };
        let halves = stage.step.cut(slice.bricks.each_ref(), 2);
        let is_small = recipes.of(&slice).scratch_bytes() <= self.allowance;
        if is_small || halves.len() == 1 || stage.overwrites_other_lines() {
            return Ok(vec![slice]);
        }
        let mut slices = Vec::new();
        for half in halves {
            slices.extend(self.slices(stage, half, device, recipes)?);
        }
        Ok(slices)
    }
}

impl Recipes {
    pub fn of(&self, slice: &Slice) -> &Recipe {
        &self.0[slice.recipe].2
    }

    fn choose(&mut self, device: &'static Description, problem: Problem) -> Result<usize> {
        if let Some(known) = self.0.iter().position(|it| it.1 == problem && it.0 == device) {
            return Ok(known);
        }
        let recipe = Recipe::choose(&problem, device)?;
        self.0.push((device, problem, recipe));
        Ok(self.0.len() - 1)
    }
}
