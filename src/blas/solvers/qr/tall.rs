//! The host's side of `tall.hip`.

use bytemuck::{Pod, Zeroable};

use super::reflectors::Reflectors;
use crate::blas::prelude::*;
use crate::blas::teams::{THREADS, Teams, shared_bytes_for};
use crate::blas::view::ViewArgument;
use crate::gpu::{Address, Description};
use crate::jit::{Program, Variant};
use crate::program;

static TALL: Program = program!(
    "qr_tall",
    [
        "../../operands.hip",
        "../../packs.hip",
        "../../teams.hip",
        "../../view.hip",
        "../../division.hip",
        "householder.hip",
        "tall.hip"
    ]
);
/// From here on, one block takes longer over a column than the launches that share it out.
const SHORTEST_LENGTH: i64 = 8000;
/// With a block for each member more of the device works, so each member raises that length.
const LENGTH_PER_MEMBER: i64 = 128;
const RESIDENT_BLOCKS: i64 = 4;
/// The kernel's `Squares`, and its `Reflector`.
const SQUARES_BYTES: i64 = 16;
const REFLECTOR_BYTES: i64 = 72;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    teams: Teams,
    a: ViewArgument,
    tau: ArrayArgument,
    reflectors: Address,
    height: i32,
    scales: i32,
}

/// Whether a block for each member would be slow, and leave most of the device idle.
pub fn suits(length: i64, members: i64, device: &Description) -> bool {
    members < device.multiprocessors.into()
        && length >= SHORTEST_LENGTH + members * LENGTH_PER_MEMBER
}

pub fn variant(data_type: DataType) -> Variant {
    let kernel = TALL.variant(THREADS as u32).shared_bytes(shared_bytes_for(SQUARES_BYTES));
    kernel.alias("T", data_type.name()).int("REFLECTOR_BYTES", REFLECTOR_BYTES)
}

/// Makes the reflector of one column.
pub(super) fn run(call: &Call, reflectors: Reflectors) -> Result<()> {
    let Reflectors { columns, tau, members } = reflectors;
    let blocks = i64::from(call.description().multiprocessors) * RESIDENT_BLOCKS / members;
    let teams = Teams::new(members, columns.length.clamp(THREADS, blocks * THREADS));
    let kernel = variant(columns.matrix.data_type());
    let scratch = call.scratch(members * REFLECTOR_BYTES)?;
    let arguments = |teams| Arguments {
        teams,
        a: columns.view(),
        tau: tau.argument(),
        reflectors: scratch.address(),
        height: columns.length as i32,
        scales: 0,
    };
    teams.launch_adding_up(call, &kernel, SQUARES_BYTES, arguments)?;
    teams.launch(call, &kernel, |teams| Arguments { scales: 1, ..arguments(teams) })
}
