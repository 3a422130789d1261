//! The engine that solves a triangular system in one launch.

use bytemuck::{Pod, Zeroable};

use super::in_groups;
use super::stored::{Stored, StoredArgument};
use crate::blas::prelude::*;
use crate::blas::teams::{PACK_BYTES, THREADS, Teams};
use crate::gpu::{Address, Description};
use crate::jit::{Program, Variant};
use crate::program;

static SUBSTITUTION: Program = program!(
    "substitution",
    [
        "../operands.hip",
        "../division.hip",
        "../teams.hip",
        "stored.hip",
        "triangular_system.hip",
        "substitution.hip"
    ]
);
static SMALL_SUBSTITUTION: Program = program!(
    "small_substitution",
    [
        "../operands.hip",
        "../division.hip",
        "../teams.hip",
        "stored.hip",
        "triangular_system.hip",
        "small_substitution.hip"
    ]
);
const THREADS_PER_ROW: i64 = 4;
/// Each strip costs a hand-over between blocks, so they are as high as registers allow.
const HIGHEST_STRIP: i64 = 128;
const WIDEST_PANEL: i64 = 32;
/// Of a tile or a panel, held in registers.
const MOST_BYTES_PER_THREAD: i64 = 256;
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
struct Arguments {
    first_block: i64,
    members: i64,
    strips: i64,
    counters: Address,
    systems: Systems,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SmallArguments {
    teams: Teams,
    systems: Systems,
}

impl Triangular {
    pub fn solve(self, call: &Call, x: Vector, members: i64) -> Result<()> {
        let (data_type, order) = (self.a.data_type(), self.a.shape.rows);
        if order <= call.description().wave_size.into() {
            let (teams, systems) = (Teams::new(members, order), self.systems(x, 0));
            let kernel = small_variant(data_type);
            return teams.launch(call, &kernel, |teams| SmallArguments { teams, systems });
        }
        let height = strip_height(call.description(), data_type, members);
        let (kernel, strips) = (variant(data_type, height), divide_up(order, height));
        in_groups(members, COUNTER_BYTES, |first, members| {
            // The tickets, and how many strips of each member are solved.
            let lent = (strips > 1).then(|| call.counters(1 + members)).transpose()?;
            let counters = lent.as_ref().map_or(Address::NULL, |lent| lent.address());
            let systems = self.systems(x, first);
            call.launch(&kernel, members * strips, |first_block| Arguments {
                first_block,
                members,
                strips,
                counters,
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

pub fn small_variant(data_type: DataType) -> Variant {
    SMALL_SUBSTITUTION.variant(THREADS as u32).alias("T", data_type.name())
}

pub fn variant(data_type: DataType, height: i64) -> Variant {
    SUBSTITUTION
        .variant((height * THREADS_PER_ROW) as u32)
        .shared_bytes(shared_bytes(data_type, height))
        .alias("T", data_type.name())
        .int("HEIGHT", height)
        .int("PANEL", panel_width(data_type))
}

/// A batch that fills the device hides its hand-overs, and gains from smaller blocks.
pub fn strip_height(device: &Description, data_type: DataType, members: i64) -> i64 {
    let fits = shared_bytes(data_type, HIGHEST_STRIP) <= device.shared_memory_per_block
        && HIGHEST_STRIP / THREADS_PER_ROW * data_type.bytes() <= MOST_BYTES_PER_THREAD;
    if fits && members < device.multiprocessors.into() { HIGHEST_STRIP } else { HIGHEST_STRIP / 2 }
}

/// How many columns of a strip's triangle are solved between barriers.
fn panel_width(data_type: DataType) -> i64 {
    WIDEST_PANEL.min(MOST_BYTES_PER_THREAD / data_type.bytes())
}

/// The size of the kernel's `Shared`.
fn shared_bytes(data_type: DataType, height: i64) -> u32 {
    let panel = panel_width(data_type);
    let panel_rows = height * (height / panel + 1) / 2;
    let elements = panel_rows * panel + (THREADS_PER_ROW + 2) * height;
    (elements * data_type.bytes() + (panel_rows + THREADS_PER_ROW) * PACK_BYTES) as u32
}
