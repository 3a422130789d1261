//! The engine that solves a triangular system in one launch.

use bytemuck::{Pod, Zeroable};

use super::in_groups;
use super::stored::{Stored, StoredArgument};
use crate::blas::prelude::*;
use crate::blas::teams::{THREADS, Teams};
use crate::gpu::{Address, Description, Vendor};
use crate::jit::{Program, Variant};
use crate::program;

static STRIP_SUBSTITUTION: Program = program!(
    "strip_substitution",
    [
        "../operands.hip",
        "../division.hip",
        "../packs.hip",
        "../teams.hip",
        "stored.hip",
        "triangular_system.hip",
        "diagonal_block.hip",
        "strip_substitution.hip"
    ]
);
static TEAM_SUBSTITUTION: Program = program!(
    "team_substitution",
    [
        "../operands.hip",
        "../division.hip",
        "../packs.hip",
        "../teams.hip",
        "stored.hip",
        "triangular_system.hip",
        "team_substitution.hip"
    ]
);
/// With this many members for each multiprocessor, a wave for each keeps the device busy.
const BUSY_MEMBERS: i64 = 4;
const THREADS_PER_ROW: i64 = 4;
/// Each strip costs a hand-over between blocks, so they are as high as registers allow.
const HIGHEST_STRIP: i64 = 64;
const MOST_ROW_BYTES: i64 = 512;
/// How many tiles a strip loads at a time. AMD's compiler finds registers for half as many, and
/// with so many complex floats NVIDIA's takes over a second.
const TILES: i64 = 4;
/// How often a diagonal block's inverse is tried before substitution takes over.
const ATTEMPTS: i64 = 2;
const COUNTER_BYTES: i64 = 4;

/// The matrix op(A).
#[derive(Clone, Copy)]
pub struct Triangular {
    pub a: Stored,
    pub fill: Fill,
    pub op: Op,
    pub diag: Diag,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Systems {
    a: StoredArgument,
    x: VectorArgument,
    transposes: u32,
    conjugates: u32,
    is_backward: u32,
    has_unit_diagonal: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StripArguments {
    first_block: i64,
    members: i64,
    strips: i64,
    reach: i64,
    tickets: Address,
    boxes: Address,
    systems: Systems,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct TeamArguments {
    teams: Teams,
    systems: Systems,
}

impl Triangular {
    pub fn solve(self, call: &Call, x: Vector, members: i64) -> Result<()> {
        let (device, order) = (call.description(), self.a.shape.rows);
        let wave_size = i64::from(device.wave_size);
        if order > wave_size && members < BUSY_MEMBERS * i64::from(device.multiprocessors) {
            return self.solve_by_strips(call, x, members);
        }
        let (teams, systems) = (Teams::new(members, order.min(wave_size)), self.systems(x, 0));
        let kernel = team_variant(self.a.data_type());
        teams.launch(call, &kernel, |teams| TeamArguments { teams, systems })
    }

    fn solve_by_strips(self, call: &Call, x: Vector, members: i64) -> Result<()> {
        let data_type = self.a.data_type();
        let (kernel, height) =
            (strip_variant(call.description(), data_type), strip_height(data_type));
        let strips = divide_up(self.a.shape.rows, height);
        // How many earlier strips one waits for: at least one, which keeps them in order.
        let reach = divide_up(self.a.diagonals() - 1, height).max(1);
        // Each word has a tag as long as itself.
        let mailbox_bytes = 2 * reach * height * data_type.bytes();
        in_groups(members, mailbox_bytes, |first, members| {
            let counters = members * mailbox_bytes / COUNTER_BYTES + 1;
            let lent = (strips > 1).then(|| call.counters(counters)).transpose()?;
            let boxes = lent.as_ref().map_or(Address::NULL, |lent| lent.address());
            let (tickets, systems) =
                (boxes.offset(members * mailbox_bytes), self.systems(x, first));
            call.launch(&kernel, members * strips, |first_block| StripArguments {
                first_block,
                members,
                strips,
                reach,
                tickets,
                boxes,
                systems,
            })
        })
    }

    fn systems(self, x: Vector, first_member: i64) -> Systems {
        Systems {
            a: self.a.skip_members(first_member).argument(),
            x: x.skip_members(first_member).argument(self.a.shape.rows),
            transposes: self.op.transposes().into(),
            conjugates: self.op.conjugates().into(),
            is_backward: (self.fill.after(self.op) == Fill::Upper).into(),
            has_unit_diagonal: (self.diag == Diag::Unit).into(),
        }
    }
}

pub fn team_variant(data_type: DataType) -> Variant {
    TEAM_SUBSTITUTION.variant(THREADS as u32).alias("T", data_type.name())
}

pub fn strip_variant(device: &Description, data_type: DataType) -> Variant {
    /// Beside the diagonal block. This also covers their padding, and the kernel's counters.
    const SHARED_VECTORS: i64 = 10;
    let height = strip_height(data_type);
    let shared_bytes = (height + SHARED_VECTORS) * height * data_type.bytes();
    let takes_all = device.vendor == Vendor::Nvidia && data_type != DataType::C32;
    let tiles = if takes_all { TILES } else { TILES / 2 };
    STRIP_SUBSTITUTION
        .variant((height * THREADS_PER_ROW) as u32)
        .shared_bytes(shared_bytes as u32)
        .alias("T", data_type.name())
        .int("HEIGHT", height)
        .int("TILES", tiles)
        .int("ATTEMPTS", ATTEMPTS)
        .int("SHARED_BYTES", shared_bytes)
}

fn strip_height(data_type: DataType) -> i64 {
    HIGHEST_STRIP.min(MOST_ROW_BYTES / data_type.bytes())
}
