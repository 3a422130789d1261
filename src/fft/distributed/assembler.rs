//! Turns scheduled stages into this process's instructions, choosing a way for each transfer:
//! straight across, or packed into a staging buffer and, between processes, sent from there.

use super::blueprint::{Blueprint, Recipes};
use super::distribution::Distribution;
use super::exchange::{self, Transfer};
use super::network::Message;
use super::pointwise;
use super::route::Action;
use super::schedule::{Place, Stage};
use crate::fft::Plan;
use crate::gpu::{Device, Result};

pub enum Instruction {
    /// The task reads the first of the two ends, and writes the second.
    Work {
        member: usize,
        task: Task,
        ends: [Location; 2],
    },
    Barrier,
    /// Waits for all earlier work, and then trades parts of the staging buffer.
    Deliver {
        sends: Vec<Message>,
        receives: Vec<Message>,
    },
}

pub enum Task {
    Transform(Box<Plan>),
    Pointwise(pointwise::Launch),
    Copy { transfer: Transfer, lane: usize },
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
    recipes: Recipes,
    instructions: Vec<Instruction>,
    staged: Staged,
    staging_bytes: u64,
}

/// What the exchange under way has put in the staging buffer.
#[derive(Default)]
struct Staged {
    bytes: u64,
    sends: Vec<Message>,
    receives: Vec<Message>,
    unpacking: Vec<Instruction>,
}

impl<'a> Assembler<'a> {
    /// The instructions, and the size of the staging buffer that they need.
    pub fn assemble(
        blueprint: &'a Blueprint,
        stages: &[Stage],
        recipes: Recipes,
    ) -> Result<(Vec<Instruction>, u64)> {
        let devices = &blueprint.devices;
        let reached_by = |from: &&Device| devices.iter().map(|to| from.open_peer(to)).collect();
        let mut assembler = Self {
            blueprint,
            reaches: devices.iter().map(reached_by).collect::<Result<_>>()?,
            recipes,
            instructions: Vec::new(),
            staged: Staged::default(),
            staging_bytes: 0,
        };
        for (index, stage) in stages.iter().enumerate() {
            assembler.add(stage, stages.get(index + 1).filter(|next| next.overlaps))?;
        }
        Ok((assembler.instructions, assembler.staging_bytes))
    }

    /// `overlapping` is the exchange after `stage`, if it sends each brick as soon as it is made.
    fn add(&mut self, stage: &Stage, overlapping: Option<&Stage>) -> Result<()> {
        let bricks = 0..stage.step.from.bricks.len();
        if stage.step.action == Action::Exchange {
            if !stage.overlaps {
                self.instructions.push(Instruction::Barrier);
                bricks.for_each(|brick| self.send(stage, brick));
            }
            self.finish_exchange();
            return Ok(());
        }
        for brick in bricks {
            self.compute(stage, brick)?;
            if let Some(exchange) = overlapping {
                self.send(exchange, brick);
            }
        }
        Ok(())
    }

    fn compute(&mut self, stage: &Stage, brick: usize) -> Result<()> {
        let (step, shape) = (&stage.step, &self.blueprint.shape);
        let Some(member) = self.blueprint.member_of(step.from.bricks[brick].part) else {
            return Ok(());
        };
        let device = self.blueprint.devices[member];
        let locate = |place, data: &Distribution| Location::Member {
            member,
            place,
            offset: data.bricks[brick].offset * data.element_bytes,
        };
        let ends = [locate(stage.source, &step.from), locate(stage.target, &step.to)];
        let task = match &step.action {
            Action::Transform { axes, kind } => {
                let problem = stage.problem(brick, axes, *kind, shape.precision);
                let recipe = self.recipes.choose(device, problem)?;
                Task::Transform(Box::new(Plan::build(device, recipe)?))
            }
            Action::Pointwise(operation) => {
                let columns = step.from.fold.expect("only a folded array has pointwise steps");
                let brick = &step.from.bricks[brick];
                Task::Pointwise(operation.prepare(device, shape, brick, columns)?)
            }
            Action::Exchange => unreachable!("an exchange computes nothing"),
        };
        self.instructions.push(Instruction::Work { member, task, ends });
        Ok(())
    }

    fn send(&mut self, exchange: &Stage, brick: usize) {
        let from = exchange.step.from.only(brick);
        let sender = from.bricks[0].part;
        let is_ours = |part| self.blueprint.member_of(part).is_some();
        let concerns_us = |receiver| is_ours(sender) || is_ours(receiver);
        let mut transfers = exchange::transfers(&from, &exchange.step.to, concerns_us);
        // Each part begins with its own successors, so that they do not all write to one at once.
        transfers.sort_by_key(|transfer| transfer.to.part <= sender);
        for transfer in transfers {
            self.transfer(exchange, transfer);
        }
    }

    fn transfer(&mut self, exchange: &Stage, transfer: Transfer) {
        use Location::Staging;
        let (from, to, parts) = (transfer.from.part, transfer.to.part, self.blueprint.parts());
        let lane = (to + parts - from) % parts;
        let copy = |member, transfer, ends| Instruction::Work {
            member,
            task: Task::Copy { transfer, lane },
            ends,
        };
        let source = |member| Location::Member { member, place: exchange.source, offset: 0 };
        let target = |member| Location::Member { member, place: exchange.target, offset: 0 };
        let (sender, receiver) = (self.blueprint.member_of(from), self.blueprint.member_of(to));
        if let Some((sender, receiver)) = sender.zip(receiver)
            && self.reaches[sender][receiver]
        {
            self.instructions.push(copy(sender, transfer, [source(sender), target(receiver)]));
            return;
        }
        let (instructions, staged) = (&mut self.instructions, &mut self.staged);
        let (offset, bytes) = (staged.bytes, transfer.bytes());
        let (packing, unpacking) = transfer.by_way_of(offset);
        staged.bytes += bytes;
        match sender {
            Some(ours) => instructions.push(copy(ours, packing, [source(ours), Staging])),
            None => staged.receives.push(Message { peer: from, offset, bytes }),
        }
        match receiver {
            Some(ours) => staged.unpacking.push(copy(ours, unpacking, [Staging, target(ours)])),
            None => staged.sends.push(Message { peer: to, offset, bytes }),
        }
    }

    fn finish_exchange(&mut self) {
        let Staged { bytes, sends, receives, unpacking } = std::mem::take(&mut self.staged);
        self.staging_bytes = self.staging_bytes.max(bytes);
        if self.blueprint.network.is_some() {
            self.instructions.push(Instruction::Deliver { sends, receives });
        }
        if !unpacking.is_empty() {
            self.instructions.push(Instruction::Barrier);
            self.instructions.extend(unpacking);
        }
        self.instructions.push(Instruction::Barrier);
    }
}
