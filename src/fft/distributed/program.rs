//! One operation of a distributed plan, built and ready to put on the streams of a team.

use super::assembler::{Assembler, Instruction, Location, Task};
use super::blueprint::{Blueprint, Operation};
use super::network;
use super::schedule::Place;
use super::scratch::{Recipes, ScratchLayout};
use super::team::Team;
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
    /// A caller's work area may come from a pool that other devices' kernels cannot reach.
    pub is_open_to_peers: bool,
}

/// Where transfers are packed that cannot go straight from one device to another.
enum Staging {
    Host(HostBuffer),
    Device(Buffer),
}

impl Program {
    pub fn build(blueprint: &Blueprint, operation: Operation) -> Result<Self> {
        let mut recipes = Recipes::default();
        let arrangement = blueprint.arrange(operation, &mut recipes)?;
        let (instructions, bytes) = Assembler::assemble(blueprint, &arrangement, recipes)?;
        let (device, bytes) = (blueprint.devices[0], bytes as usize);
        let staging = match blueprint.stages_on_device() {
            true => Staging::Device(Buffer::new(device, bytes)?),
            false => Staging::Host(HostBuffer::new(device, bytes)?),
        };
        Ok(Self { instructions, scratch: arrangement.scratch, staging })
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
                    self.perform(task, *member, *ends, team, buffers, direction)?;
                }
                Instruction::Barrier => team.barrier()?,
                Instruction::AwaitCopies => team.wait_for_copies()?,
                Instruction::Deliver { sends, receives } => {
                    let network = blueprint.network.as_ref().expect("only a network has messages");
                    network.deliver(self.staging.address(), sends, receives)?;
                }
            }
        }
        Ok(())
    }

    fn perform(
        &self,
        task: &Task,
        index: usize,
        ends: [Location; 2],
        team: &mut Team,
        buffers: &[Buffers],
        direction: Direction,
    ) -> Result<()> {
        let [from, to] = ends.map(|location| self.address(buffers, location));
        let member = &mut team.members[index];
        match task {
            Task::Transform(plan) => {
                let scratch = buffers[index].work_area.offset(self.scratch[index].local as i64);
                plan.execute(
                    member.computing(),
                    from,
                    to,
                    scratch,
                    direction,
                    &Callbacks::default(),
                )
            }
            Task::Pointwise(launch) => launch.run(member.computing(), from, to, direction),
            Task::Copy { transfer, lane, copier } => {
                let stream = member.lane(*lane)?;
                let is_out_of_reach = matches!(
                    ends[1],
                    Location::Member { member: owner, place: Place::Scratch(_), .. }
                        if owner != index && !buffers[owner].is_open_to_peers
                );
                match copier.as_ref().filter(|_| !is_out_of_reach) {
                    Some(copier) => copier.copy(stream, transfer, [from, to], member.lane_count()),
                    None => transfer.copy(member.device, stream, from, to),
                }
            }
        }
    }

    fn address(&self, buffers: &[Buffers], location: Location) -> Address {
        let Location::Member { member, place, offset } = location else {
            return self.staging.address();
        };
        let Buffers { input, output, work_area, .. } = buffers[member];
        let start = match place {
            Place::Input => input,
            Place::Output => output,
            Place::Scratch(index) => work_area.offset(self.scratch[member].buffers[index] as i64),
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
