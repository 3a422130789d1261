//! Turns scheduled stages into this process's instructions, choosing a way for each transfer:
//! straight across, or packed into a staging buffer and, between processes, sent from there.

use std::ops::Range;

use super::blueprint::{Arrangement, Blueprint};
use super::copier::Copier;
use super::distribution::Brick;
use super::exchange::{self, Transfer};
use super::network::Message;
use super::pointwise;
use super::schedule::{Place, Stage};
use super::scratch::{Recipes, ScratchLayout};
use super::step::Action;
use crate::fft::Plan;
use crate::gpu::{Device, Result};

/// A shorter copy takes about as long to start as to make, whatever makes it.
const SMALLEST_KERNEL_COPY: u64 = 64 << 10;

pub enum Instruction {
    /// The task reads the first of the two ends, and writes the second.
    Work {
        member: usize,
        task: Task,
        ends: [Location; 2],
    },
    Barrier,
    /// Makes the host wait for the copies so far.
    AwaitCopies,
    /// Trades parts of the staging buffer with other processes.
    Deliver {
        sends: Vec<Message>,
        receives: Vec<Message>,
    },
}

pub enum Task {
    Transform(Box<Plan>),
    Pointwise(pointwise::Launch),
    /// With no copier, the runtime makes it.
    Copy {
        transfer: Transfer,
        lane: usize,
        copier: Option<Copier>,
    },
}

#[derive(Clone, Copy)]
pub enum Location {
    Member { member: usize, place: Place, offset: u64 },
    Staging,
}

pub struct Assembler<'a> {
    blueprint: &'a Blueprint,
    /// Whether one member can write to another's memory.
    reaches: Vec<Vec<bool>>,
    scratch: &'a [ScratchLayout],
    recipes: Recipes,
    instructions: Vec<Instruction>,
    staged: Staged,
    /// How much of the staging buffer the exchange under way has taken, and the most that any has.
    staged_bytes: u64,
    staging_bytes: u64,
}

/// What is left to do for the transfers that go through the staging buffer.
#[derive(Default)]
struct Staged {
    sends: Vec<Message>,
    receives: Vec<Message>,
    unpacking: Vec<Instruction>,
}

impl<'a> Assembler<'a> {
    /// The instructions, and the size of the staging buffer that they need.
    pub fn assemble(
        blueprint: &'a Blueprint,
        Arrangement { stages, scratch }: &'a Arrangement,
        recipes: Recipes,
    ) -> Result<(Vec<Instruction>, u64)> {
        let devices = &blueprint.devices;
        let reached_by = |from: &&Device| devices.iter().map(|to| from.open_peer(to)).collect();
        let mut assembler = Self {
            blueprint,
            reaches: devices.iter().map(reached_by).collect::<Result<_>>()?,
            scratch,
            recipes,
            instructions: Vec::new(),
            staged: Staged::default(),
            staged_bytes: 0,
            staging_bytes: 0,
        };
        let mut stages = stages.iter().peekable();
        while let Some(stage) = stages.next() {
            match stages.next_if(|next| next.overlaps) {
                Some(exchange) => assembler.exchange(exchange, Some(stage))?,
                None if stage.step.action == Action::Exchange => assembler.exchange(stage, None)?,
                None => assembler.compute_all(stage, 0..stage.step.from.bricks.len())?,
            }
        }
        Ok((assembler.instructions, assembler.staging_bytes))
    }

    /// `making` is the stage before, if each of its chunks is sent as soon as it is made.
    fn exchange(&mut self, exchange: &Stage, making: Option<&Stage>) -> Result<()> {
        if making.is_none() {
            self.instructions.push(Instruction::Barrier);
        }
        for (number, chunk) in exchange.chunks.iter().enumerate() {
            if let Some(stage) = making {
                self.compute_all(stage, chunk.clone())?;
            }
            // The host delivers the chunk before, while the device makes and packs this one.
            let is_behind = number > 0 && self.blueprint.network.is_some();
            let earlier = is_behind.then(|| self.await_packing());
            chunk.clone().try_for_each(|brick| self.send(exchange, brick))?;
            if let Some(packed) = earlier {
                self.deliver(packed);
            }
        }
        if self.blueprint.network.is_some() {
            let packed = self.await_packing();
            self.deliver(packed);
        } else if !self.staged.unpacking.is_empty() {
            self.instructions.push(Instruction::Barrier);
            self.instructions.append(&mut self.staged.unpacking);
        }
        self.instructions.push(Instruction::Barrier);
        self.staging_bytes = self.staging_bytes.max(std::mem::take(&mut self.staged_bytes));
        Ok(())
    }

    fn await_packing(&mut self) -> Staged {
        self.instructions.push(Instruction::AwaitCopies);
        std::mem::take(&mut self.staged)
    }

    fn deliver(&mut self, Staged { sends, receives, unpacking }: Staged) {
        self.instructions.push(Instruction::Deliver { sends, receives });
        self.instructions.extend(unpacking);
    }

    fn compute_all(&mut self, stage: &Stage, mut bricks: Range<usize>) -> Result<()> {
        bricks.try_for_each(|brick| self.compute(stage, brick))
    }

    fn compute(&mut self, stage: &Stage, brick: usize) -> Result<()> {
        let step = &stage.step;
        let bricks = [&step.from, &step.to].map(|side| side.bricks[brick].clone());
        let Some(member) = self.blueprint.member_of(bricks[0].part) else {
            return Ok(());
        };
        let device = self.blueprint.devices[member];
        let work = |task, [from, to]: &[Brick; 2]| {
            let at = |place, offset| Location::Member { member, place, offset };
            let source = at(stage.source, from.offset * step.from.element_bytes);
            let target = at(stage.target, to.offset * step.to.element_bytes);
            Instruction::Work { member, task, ends: [source, target] }
        };
        match &step.action {
            Action::Transform { .. } => {
                let (scratch, recipes) = (&self.scratch[member], &mut self.recipes);
                for slice in scratch.slices(stage, bricks, device.description(), recipes)? {
                    let plan = Plan::build(device, recipes.of(&slice))?;
                    self.instructions.push(work(Task::Transform(Box::new(plan)), &slice.bricks));
                }
            }
            Action::Pointwise(operation, whole) => {
                let launch = operation.prepare(device, whole, stage, brick)?;
                self.instructions.push(work(Task::Pointwise(launch), &bricks));
            }
            Action::Copy => {
                self.send(stage, brick)?;
                self.instructions.push(Instruction::Barrier);
            }
            Action::Convolve(_) | Action::Exchange => unreachable!("it is not one part's work"),
        }
        Ok(())
    }

    fn send(&mut self, exchange: &Stage, brick: usize) -> Result<()> {
        let from = exchange.step.from.only(brick);
        let sender = from.bricks[0].part;
        let is_ours = |part| self.blueprint.member_of(part).is_some();
        let concerns_us = |receiver| is_ours(sender) || is_ours(receiver);
        let mut transfers = exchange::transfers(&from, &exchange.step.to, concerns_us);
        // Each part begins with its own successors, so that they do not all write to one at once.
        transfers.sort_by_key(|transfer| transfer.to.part <= sender);
        transfers.into_iter().try_for_each(|transfer| self.transfer(exchange, transfer))
    }

    fn transfer(&mut self, exchange: &Stage, transfer: Transfer) -> Result<()> {
        use Location::Staging;
        let (from, to, blueprint) = (transfer.from.part, transfer.to.part, self.blueprint);
        let source = |member| Location::Member { member, place: exchange.source, offset: 0 };
        let target = |member| Location::Member { member, place: exchange.target, offset: 0 };
        let (sender, receiver) = (blueprint.member_of(from), blueprint.member_of(to));
        if let Some((sender, receiver)) = sender.zip(receiver)
            && self.reaches[sender][receiver]
        {
            let ends = [source(sender), target(receiver)];
            self.instructions.push(copy(blueprint, sender, transfer, ends)?);
            return Ok(());
        }
        let (instructions, staged) = (&mut self.instructions, &mut self.staged);
        let (offset, bytes) = (self.staged_bytes, transfer.bytes());
        let (packing, unpacking) = transfer.by_way_of(offset);
        self.staged_bytes += bytes;
        match sender {
            Some(ours) => {
                instructions.push(copy(blueprint, ours, packing, [source(ours), Staging])?)
            }
            None => staged.receives.push(Message { peer: from, offset, bytes }),
        }
        match receiver {
            Some(ours) => {
                staged.unpacking.push(copy(blueprint, ours, unpacking, [Staging, target(ours)])?);
            }
            None => staged.sends.push(Message { peer: to, offset, bytes }),
        }
        Ok(())
    }
}

/// The runtime's copies suit plain runs, and the way to and from the host. A kernel does the rest.
fn copy(
    blueprint: &Blueprint,
    member: usize,
    transfer: Transfer,
    ends: [Location; 2],
) -> Result<Instruction> {
    let is_staged = ends.iter().any(|end| matches!(end, Location::Staging));
    let suits_runtime = transfer.axes.is_empty()
        || transfer.bytes() < SMALLEST_KERNEL_COPY
        || is_staged && !blueprint.stages_on_device();
    let copier = match suits_runtime && transfer.is_one_copy() {
        true => None,
        false => Some(Copier::new(blueprint.devices[member])?),
    };
    let parts = blueprint.parts();
    let lane = (transfer.to.part + parts - transfer.from.part) % parts;
    Ok(Instruction::Work { member, task: Task::Copy { transfer, lane, copier }, ends })
}
