//! The host's side of `tiny.hip`.

use bytemuck::{Pod, Zeroable};

use super::reflectors::{Columns, Reflectors};
use crate::blas::prelude::*;
use crate::blas::view::ViewArgument;
use crate::jit::{Program, Variant};
use crate::program;

static TINY: Program = program!(
    "qr_tiny",
    [
        "../../operands.hip",
        "../../packs.hip",
        "../../view.hip",
        "../../division.hip",
        "reflect.hip",
        "householder.hip",
        "tiny.hip"
    ]
);
const THREADS: i64 = 64;
const FEWEST_LANES: i64 = 2;
const MOST_LANES: i64 = 32;
/// A team grows until it has no more of its matrix than this for each lane.
const LANE_BYTES: i64 = 256;
/// With more than this, too few waves share a multiprocessor.
const MOST_SHARED_BYTES: i64 = 40 << 10;
/// Each amount of shared memory is a variant of its own, though of the same code.
const SHARED_GRAIN: i64 = 2 << 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    first_block: i64,
    members: i64,
    a: ViewArgument,
    others: ViewArgument,
    tau: ArrayArgument,
    height: i32,
    width: i32,
    other_columns: i32,
    step: i32,
}

/// A shape of the kernel.
#[derive(Clone, Copy)]
pub struct Tiny {
    data_type: DataType,
    lanes: i64,
    columns_at_once: i64,
    step: i64,
    shared_bytes: i64,
}

impl Tiny {
    /// `None` if the matrix does not fit.
    pub fn holding(data_type: DataType, height: i64, columns: i64) -> Option<Self> {
        // An odd step puts neighbouring columns in different banks.
        let step = height | 1;
        let team_bytes = step.checked_mul(columns)?.checked_mul(data_type.bytes())?;
        if team_bytes > MOST_SHARED_BYTES * MOST_LANES / THREADS {
            return None;
        }
        let lanes_for = |count| next_power_of_two(count).clamp(FEWEST_LANES, MOST_LANES);
        let columns_at_once = lanes_for(columns - 1);
        let lanes = columns_at_once.max(lanes_for(divide_up(team_bytes, LANE_BYTES)));
        let shared_bytes = divide_up(THREADS / lanes * team_bytes, SHARED_GRAIN) * SHARED_GRAIN;
        Some(Self { data_type, lanes, columns_at_once, step, shared_bytes })
    }

    pub fn variant(self) -> Variant {
        let kernel = TINY.variant(THREADS as u32).shared_bytes(self.shared_bytes as u32);
        kernel
            .alias("T", self.data_type.name())
            .int("LANES", self.lanes)
            .int("COLUMNS", self.columns_at_once)
    }

    /// Makes the reflectors, and applies the adjoint of Q to `others`, which have the same `op`.
    pub(super) fn run(self, call: &Call, reflectors: Reflectors, others: Columns) -> Result<()> {
        let Reflectors { columns, tau, members } = reflectors;
        let blocks = divide_up(members * self.lanes, THREADS);
        call.launch(&self.variant(), blocks, |first_block| Arguments {
            first_block,
            members,
            a: columns.view(),
            others: others.view(),
            tau: tau.argument(),
            height: columns.length as i32,
            width: columns.count as i32,
            other_columns: others.count as i32,
            step: self.step as i32,
        })
    }
}
