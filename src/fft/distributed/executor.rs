//! One handle's plan on several devices or processes.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::blueprint::{Blueprint, Operation};
use super::distribution::{Brick, Distribution, whole};
use super::exchange::{self, Transfer};
use super::format::Format;
use super::network::Result;
use super::program::{Buffers, Program};
use super::team::{Member, Team};
use crate::fft::{Direction, Placement, Side, WorkArea, freeing_idle_memory_if_short};
use crate::gpu::{self, Address, Stream};

pub struct Executor {
    blueprint: Blueprint,
    team: Team,
    work_areas: Vec<WorkArea>,
    /// Each is built when it is first run, since a caller uses few of the pairs of formats.
    programs: HashMap<Operation, Program>,
}

/// An array on the members' devices.
#[derive(Clone, Debug)]
pub struct Pieces {
    pub addresses: Vec<Address>,
    pub format: Format,
}

impl Executor {
    pub fn new(blueprint: Blueprint) -> gpu::Result<Self> {
        let sizes = blueprint.devices.iter().zip(blueprint.work_bytes()?);
        let work_areas = sizes.map(|(device, bytes)| WorkArea::new(device, bytes)).collect();
        let team = Team::new(&blueprint.devices)?;
        Ok(Self { blueprint, team, work_areas, programs: HashMap::default() })
    }

    pub fn blueprint(&self) -> &Blueprint {
        &self.blueprint
    }

    pub fn work_areas(&mut self) -> &mut [WorkArea] {
        &mut self.work_areas
    }

    pub fn transform(
        &mut self,
        stream: Stream,
        input: &Pieces,
        output: &Pieces,
        direction: Direction,
    ) -> Result<()> {
        let shape = &self.blueprint.shape;
        let is_in_place = input.addresses == output.addresses;
        let operation = Operation::Transform {
            from: input.format.for_side(shape, Side::Input),
            to: output.format.for_side(shape, Side::Output),
            placement: if is_in_place { Placement::InPlace } else { Placement::OutOfPlace },
        };
        self.run(stream, operation, [input, output], direction)
    }

    /// Copies one side's array from one format into another, and waits.
    pub fn convert(
        &mut self,
        stream: Stream,
        side: Side,
        from: &Pieces,
        to: &Pieces,
    ) -> Result<()> {
        let operation = Operation::Copy { from: from.format, to: to.format, side };
        self.run(stream, operation, [from, to], Direction::Forward)?;
        Ok(self.team.wait()?)
    }

    /// Copies the first bytes of each piece as they are, and waits.
    pub fn duplicate(
        &mut self,
        stream: Stream,
        from: &Pieces,
        to: &Pieces,
        sizes: impl Iterator<Item = usize>,
    ) -> Result<()> {
        self.blueprint.agree_on("duplicate")?;
        self.team.start(stream)?;
        let ends = from.addresses.iter().zip(&to.addresses);
        let copies = self.team.members.iter().zip(ends).zip(sizes);
        let outcome = copies.filter(|((_, (from, to)), _)| from != to).try_for_each(
            |((member, (&from, &to)), bytes)| {
                member.device.copy(member.computing(), to, from, bytes)
            },
        );
        Ok(outcome.and(self.team.wait())?)
    }

    /// Copies from the host, and waits.
    pub fn upload(
        &mut self,
        stream: Stream,
        side: Side,
        host: Address,
        pieces: &Pieces,
    ) -> gpu::Result<()> {
        self.copy_with_host(stream, side, pieces, |transfer, member, piece| {
            transfer.copy(member.device, member.computing(), host, piece)
        })
    }

    /// Copies to the host, and waits.
    pub fn download(
        &mut self,
        stream: Stream,
        side: Side,
        pieces: &Pieces,
        host: Address,
    ) -> gpu::Result<()> {
        self.copy_with_host(stream, side, pieces, |transfer, member, piece| {
            transfer.reversed().copy(member.device, member.computing(), piece, host)
        })
    }

    fn run(
        &mut self,
        stream: Stream,
        operation: Operation,
        [input, output]: [&Pieces; 2],
        direction: Direction,
    ) -> Result<()> {
        let Self { blueprint, team, work_areas, programs } = self;
        let program = match programs.entry(operation) {
            Entry::Occupied(built) => built.into_mut(),
            Entry::Vacant(slot) => {
                slot.insert(freeing_idle_memory_if_short(|| Program::build(blueprint, operation))?)
            }
        };
        blueprint.agree_on((operation.in_any_placement(), direction))?;

        team.start(stream)?;
        let outcome =
            run_in_work_areas(program, blueprint, team, work_areas, [input, output], direction);
        // Even after a failure, what is under way must be ordered before the caller's next step.
        outcome.and(team.finish(stream).map_err(Into::into))
    }

    /// Gives `copy` each transfer from the host's array to a member, and that member's piece.
    fn copy_with_host(
        &mut self,
        stream: Stream,
        side: Side,
        pieces: &Pieces,
        copy: impl Fn(&Transfer, &Member, Address) -> gpu::Result<()>,
    ) -> gpu::Result<()> {
        let blueprint = &self.blueprint;
        let on_devices = blueprint.distribution(pieces.format, side);
        let is_ours = |part| blueprint.member_of(part).is_some();
        let transfers = exchange::transfers(&self.on_host(side, &on_devices), &on_devices, is_ours);
        self.team.start(stream)?;
        let outcome = transfers.iter().try_for_each(|transfer| {
            let member = blueprint.member_of(transfer.to.part).expect("the others are left out");
            copy(transfer, &self.team.members[member], pieces.addresses[member])
        });
        outcome.and(self.team.wait())
    }

    /// A process that is one of many has only its own piece; otherwise the whole array, laid out as
    /// the plan call said.
    fn on_host(&self, side: Side, on_devices: &Distribution) -> Distribution {
        if self.blueprint.network.is_some() {
            return on_devices.clone();
        }
        let shape = &self.blueprint.shape;
        let strides = shape.strides(side, Placement::OutOfPlace);
        let array = Brick { part: 0, region: whole(&shape.dimensions(side)), offset: 0, strides };
        Distribution::of_bricks([array], shape.element_bytes(side))
    }
}

fn run_in_work_areas(
    program: &Program,
    blueprint: &Blueprint,
    team: &mut Team,
    work_areas: &mut [WorkArea],
    [input, output]: [&Pieces; 2],
    direction: Direction,
) -> Result<()> {
    let mut buffers = Vec::new();
    for (index, (member, area)) in team.members.iter().zip(&mut *work_areas).enumerate() {
        buffers.push(Buffers {
            input: input.addresses[index],
            output: output.addresses[index],
            work_area: area.begin(member.computing(), program.scratch[index].end)?,
            is_open_to_peers: !area.is_callers(),
        });
    }
    team.barrier()?;
    let outcome = program.run(blueprint, team, &buffers, direction).and_then(|()| {
        let mut uses = team.members.iter().zip(work_areas).zip(&program.scratch);
        Ok(uses.try_for_each(|((member, area), layout)| area.end(member.computing(), layout.end))?)
    });
    // A work area knows nothing of this use, and may go to another plan next.
    outcome.inspect_err(|_| team.drain())
}
