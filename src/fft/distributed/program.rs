//! One operation of a distributed plan, built and ready to put on the streams of a team.

use super::assembler::{Assembler, Instruction, Location, Task};
use super::blueprint::{Blueprint, Operation, Recipes, ScratchLayout};
use super::network;
use super::schedule::Place;
use super::team::{Member, Team};
use crate::fft::{Callbacks, Direction};
use crate::gpu::{Address, Buffer, HostBuffer, Result};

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

/// Where transfers are packed that cannot go straight from one device to another.
enum Staging {
    Host(HostBuffer),
    Device(Buffer),
}

impl Program {
    pub fn build(blueprint: &Blueprint, operation: Operation) -> Result<Self> {
        let (stages, mut recipes) = (blueprint.stages(operation), Recipes::default());
        let layout = |member| blueprint.scratch_layout(&stages, member, &mut recipes);
        let scratch = (0..blueprint.devices.len()).map(layout).collect::<Result<_>>()?;
        let (instructions, bytes) = Assembler::assemble(blueprint, &stages, recipes)?;
        let (device, bytes) = (blueprint.devices[0], bytes as usize);
        let staging = match blueprint.network.as_ref().is_some_and(|it| it.takes_device_memory()) {
            true => Staging::Device(Buffer::new(device, bytes)?),
            false => Staging::Host(HostBuffer::new(device, bytes)?),
        };
        Ok(Self { instructions, scratch, staging })
    }

    pub fn run(
        &self,
        blueprint: &Blueprint,
        team: &mut Team,
        buffers: &[Buffers],
        direction: Direction,
    ) -> network::Result<()> {
        for instruction in &self.instructions {
            match instruction {
                Instruction::Work { member, task, ends } => {
                    let [from, to] = ends.map(|location| self.address(buffers, location));
                    let scratch =
                        buffers[*member].work_area.offset(self.scratch[*member].local as i64);
                    perform(task, &mut team.members[*member], [from, to, scratch], direction)?;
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

fn perform(
    task: &Task,
    member: &mut Member,
    [from, to, scratch]: [Address; 3],
    direction: Direction,
) -> Result<()> {
    let stream = member.computing();
    match task {
        Task::Transform(plan) => {
            plan.execute(stream, from, to, scratch, direction, &Callbacks::default())
        }
        Task::Pointwise(launch) => launch.run(stream, from, to, direction),
        Task::Copy { transfer, lane } => {
            transfer.copy(member.device, member.lane(*lane)?, from, to)
        }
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
