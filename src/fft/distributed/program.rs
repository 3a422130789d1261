//! One operation of a distributed plan as a list of things to put on streams.

use super::blueprint::{Blueprint, Operation, Recipes, ScratchLayout};
use super::distribution::Distribution;
use super::exchange::{self, Transfer};
use super::network::{self, Message};
use super::pointwise;
use super::route::Action;
use super::schedule::{Place, Stage};
use super::team::Team;
use crate::fft::{Callbacks, Direction, Plan};
use crate::gpu::{Address, Buffer, Device, HostBuffer, Result};

pub struct Program {
    instructions: Vec<Instruction>,
    /// For each member.
    pub scratch: Vec<ScratchLayout>,
    staging: Staging,
}

/// What one member works on in one run.
pub struct Buffers {
    pub input: Address,
    pub output: Address,
    pub work_area: Address,
}

enum Instruction {
    Transform {
        member: usize,
        plan: Box<Plan>,
        from: Location,
        to: Location,
    },
    Pointwise {
        member: usize,
        launch: pointwise::Launch,
        from: Location,
        to: Location,
    },
    /// The member's copies from here on wait for its computations up to here.
    HandOver {
        member: usize,
    },
    Copy {
        member: usize,
        transfer: Transfer,
        from: Location,
        to: Location,
    },
    Barrier,
    Deliver {
        sends: Vec<Message>,
        receives: Vec<Message>,
    },
}

#[derive(Clone, Copy)]
enum Location {
    Member { member: usize, place: Place, offset: u64 },
    Staging,
}

/// Where transfers are packed that cannot go straight from one device to another.
enum Staging {
    Host(HostBuffer),
    Device(Buffer),
}

impl Program {
    pub fn build(blueprint: &Blueprint, operation: Operation) -> Result<Self> {
        let stages = blueprint.stages(operation);
        let mut builder = Builder::new(blueprint)?;
        for (index, stage) in stages.iter().enumerate() {
            builder.add(stage, stages.get(index + 1).filter(|next| next.overlaps))?;
        }
        let layout = |member| blueprint.scratch_layout(&stages, member, &mut builder.recipes);
        let scratch = (0..blueprint.devices.len()).map(layout).collect::<Result<_>>()?;
        let (device, bytes) = (blueprint.devices[0], builder.staging_bytes as usize);
        let staging = match &blueprint.network {
            Some(network) if network.takes_device_memory() => {
                Staging::Device(Buffer::new(device, bytes)?)
            }
            _ => Staging::Host(HostBuffer::new(device, bytes)?),
        };
        Ok(Self { instructions: builder.instructions, scratch, staging })
    }

    pub fn run(
        &self,
        blueprint: &Blueprint,
        team: &Team,
        buffers: &[Buffers],
        direction: Direction,
    ) -> network::Result<()> {
        let address = |location: &Location| self.address(buffers, *location);
        for instruction in &self.instructions {
            match instruction {
                Instruction::Transform { member, plan, from, to } => {
                    let scratch =
                        buffers[*member].work_area.offset(self.scratch[*member].local as i64);
                    let (stream, none) = (team.members[*member].computing(), &Callbacks::default());
                    plan.execute(stream, address(from), address(to), scratch, direction, none)?;
                }
                Instruction::Pointwise { member, launch, from, to } => {
                    launch.run(
                        team.members[*member].computing(),
                        address(from),
                        address(to),
                        direction,
                    )?;
                }
                Instruction::HandOver { member } => team.members[*member].hand_over()?,
                Instruction::Copy { member, transfer, from, to } => {
                    let member = &team.members[*member];
                    transfer.copy(member.device, member.copying(), address(from), address(to))?;
                }
                Instruction::Barrier => team.barrier()?,
                Instruction::Deliver { sends, receives } => {
                    let network = blueprint.network.as_ref().expect("only a network has messages");
                    team.wait()?;
                    network.deliver(self.staging.address(), sends, receives)?;
                }
            }
        }
        Ok(())
    }

    fn address(&self, buffers: &[Buffers], location: Location) -> Address {
        let Location::Member { member, place, offset } = location else {
            return self.staging.address();
        };
        let Buffers { input, output, work_area } = buffers[member];
        let start = match place {
            Place::Input => input,
            Place::Output => output,
            Place::FirstScratch => work_area,
            Place::SecondScratch => work_area.offset(self.scratch[member].second as i64),
        };
        start.offset(offset as i64)
    }
}

impl Staging {
    fn address(&self) -> Address {
        match self {
            Self::Host(buffer) => buffer.address(),
            Self::Device(buffer) => buffer.address(),
        }
    }
}

struct Builder<'a> {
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

impl<'a> Builder<'a> {
    fn new(blueprint: &'a Blueprint) -> Result<Self> {
        let devices = &blueprint.devices;
        let reached_by = |from: &&Device| devices.iter().map(|to| from.open_peer(to)).collect();
        Ok(Self {
            blueprint,
            reaches: devices.iter().map(reached_by).collect::<Result<_>>()?,
            recipes: Recipes::default(),
            instructions: Vec::new(),
            staged: Staged::default(),
            staging_bytes: 0,
        })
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
        let (from, to) = (locate(stage.source, &step.from), locate(stage.target, &step.to));
        self.instructions.push(match &step.action {
            Action::Transform { axes, kind } => {
                let problem = stage.problem(brick, axes, *kind, shape.precision);
                let plan = Box::new(Plan::build(device, self.recipes.choose(device, problem)?)?);
                Instruction::Transform { member, plan, from, to }
            }
            Action::Pointwise(operation) => {
                let columns = step.from.fold.expect("only a folded array has pointwise steps");
                let launch = operation.prepare(device, shape, &step.from.bricks[brick], columns)?;
                Instruction::Pointwise { member, launch, from, to }
            }
            Action::Exchange => unreachable!("an exchange computes nothing"),
        });
        Ok(())
    }

    fn send(&mut self, exchange: &Stage, brick: usize) {
        let (blueprint, from) = (self.blueprint, exchange.step.from.only(brick));
        let sender = from.bricks[0].part;
        if let Some(member) = blueprint.member_of(sender) {
            self.instructions.push(Instruction::HandOver { member });
        }
        let is_ours =
            |receiver| blueprint.member_of(sender).or(blueprint.member_of(receiver)).is_some();
        let mut transfers = exchange::transfers(&from, &exchange.step.to, is_ours);
        // Each part begins with its own successors, so that they do not all write to one at once.
        transfers.sort_by_key(|transfer| transfer.to.part <= sender);
        for transfer in transfers {
            self.transfer(exchange, transfer);
        }
    }

    fn transfer(&mut self, exchange: &Stage, transfer: Transfer) {
        let source = |member| Location::Member { member, place: exchange.source, offset: 0 };
        let target = |member| Location::Member { member, place: exchange.target, offset: 0 };
        let copy = |member, transfer, from, to| Instruction::Copy { member, transfer, from, to };
        let [sender, receiver] =
            [transfer.from, transfer.to].map(|end| self.blueprint.member_of(end.part));
        if let (Some(sender), Some(receiver)) = (sender, receiver)
            && self.reaches[sender][receiver]
        {
            self.instructions.push(copy(sender, transfer, source(sender), target(receiver)));
            return;
        }
        let (offset, bytes) = (self.staged.bytes, transfer.bytes());
        let (packing, unpacking) = transfer.by_way_of(offset);
        self.staged.bytes += bytes;
        match sender {
            Some(sender) => {
                self.instructions.push(copy(sender, packing, source(sender), Location::Staging))
            }
            None => self.staged.receives.push(Message { peer: transfer.from.part, offset, bytes }),
        }
        match receiver {
            Some(receiver) => self.staged.unpacking.push(copy(
                receiver,
                unpacking,
                Location::Staging,
                target(receiver),
            )),
            None => self.staged.sends.push(Message { peer: transfer.to.part, offset, bytes }),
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
