//! The host's side of `leaf.hip`: small triangles, in place and in one launch.

use bytemuck::{Pod, Zeroable};

use super::sweep::Sweep;
use crate::blas::prelude::*;
use crate::blas::view::{View, ViewArgument};
use crate::gpu::Description;
use crate::jit::{Program, Variant};
use crate::program;

static LEAF: Program = program!(
    "triangular_leaf",
    ["../../operands.hip", "../../packs.hip", "../../view.hip", "../../division.hip", "leaf.hip"]
);
const FEWEST_THREADS: i64 = 128;
/// Up to this many right-hand sides, a member gets one team of lanes.
const FEW_VECTORS: i64 = 2;
/// With this many vectors for each multiprocessor, what counts is throughput and not latency.
const BUSY_VECTORS: i64 = 32;
/// With this many, teams can take more of them and still fill the device.
const CROWDED_VECTORS: i64 = 128;
const MOST_VECTORS_PER_TEAM: i64 = 4;
/// The registers that a lane gives to its vectors.
const MOST_LANE_BYTES: i64 = 256;
const LONGEST_RUN: i64 = 4;
const UNROLLED_SLOTS: i64 = 16;

/// The kernel's order, lanes and group.
type Layout = (i64, i64, i64);
const FOR_IDLE_DEVICE: &[Layout] = &[(32, 8, 128), (64, 8, 128)];
const FOR_FEW_VECTORS: &[Layout] =
    &[(4, 4, 4), (8, 8, 8), (16, 16, 16), (32, 32, 32), (64, 8, 128)];
const FOR_MANY_VECTORS: &[Layout] =
    &[(4, 2, 4), (8, 4, 16), (16, 4, 16), (32, 8, 64), (64, 8, 128)];
const LARGEST: Layout = (128, 16, 256);
const LARGEST_FOR_BUSY_FLOATS: Layout = (128, 8, 256);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Solve,
    Multiply,
}

/// A shape of the kernel, which explains these.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub order: i64,
    lanes: i64,
    vectors_per_team: i64,
    group: i64,
    data_type: DataType,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    first_block: i64,
    vectors: i64,
    members: i64,
    alpha: ScalarArgument,
    triangle: ViewArgument,
    from: ViewArgument,
    to: ViewArgument,
    first_row: i32,
    conjugates: i32,
    has_unit_diagonal: i32,
    is_stored_by_rows: i32,
}

impl Leaf {
    /// The smallest that holds the triangle, or else the largest that fits the device.
    pub fn choose(
        data_type: DataType,
        order: i64,
        vectors: i64,
        members: i64,
        device: &Description,
    ) -> Self {
        let per_multiprocessor = vectors * members / i64::from(device.multiprocessors);
        let is_busy = per_multiprocessor >= BUSY_VECTORS;
        let is_crowded = per_multiprocessor >= CROWDED_VECTORS;
        let smaller = match is_busy {
            false => FOR_IDLE_DEVICE,
            true if vectors <= FEW_VECTORS => FOR_FEW_VECTORS,
            true => FOR_MANY_VECTORS,
        };
        // With a crowd of wider elements, the GEMM engine gains more than its launches cost.
        let largest = match data_type {
            DataType::F32 if is_busy => Some(LARGEST_FOR_BUSY_FLOATS),
            _ => (!is_crowded).then_some(LARGEST),
        };
        let leaves = smaller.iter().copied().chain(largest).map(|(order, lanes, group)| {
            let fitting = MOST_LANE_BYTES / (order / lanes * data_type.bytes());
            let most = fitting.min(MOST_VECTORS_PER_TEAM / if is_crowded { 1 } else { 2 });
            // A member's groups get equal shares, so that the last is not mostly idle.
            let needed = divide_up(vectors, group / lanes);
            let vectors_per_team = match is_busy {
                true => even_piece(needed, most),
                false => most.min(order / FOR_IDLE_DEVICE[0].0),
            };
            Self { order, lanes, vectors_per_team, group, data_type }
        });
        // On a busy device, one block must be able to load its triangle while another computes.
        let blocks = if is_busy { 2 } else { 1 };
        let room =
            device.shared_memory_per_block.min(device.shared_memory_per_multiprocessor / blocks);
        let mut fitting = leaves.filter(|leaf| leaf.shared_bytes() <= room);
        let largest = fitting.clone().next_back().expect("the smallest leaf fits every device");
        fitting.find(|leaf| leaf.order >= order).unwrap_or(largest)
    }

    fn threads(self) -> i64 {
        self.group.max(FEWEST_THREADS)
    }

    /// How many columns are unrolled. The code, and its time to compile, grow with slots squared.
    fn run_of_columns(self) -> i64 {
        let slots = self.order / self.lanes;
        (UNROLLED_SLOTS / slots).clamp(1, self.lanes.min(LONGEST_RUN))
    }

    /// The elements of the triangle that a thread loads together, beside its vectors.
    fn most_in_flight(self) -> i64 {
        match self.data_type {
            DataType::C64 => 4,
            _ if self.order / self.lanes >= UNROLLED_SLOTS => 8,
            _ => 16,
        }
    }

    /// With a gap that puts the triangles of one wave in different banks.
    fn triangle_elements(self) -> i64 {
        self.order * (self.order + self.lanes + 2) / 2 + self.lanes
    }

    fn shared_bytes(self) -> u32 {
        (self.threads() / self.group * self.triangle_elements() * self.data_type.bytes()) as u32
    }

    pub fn variant(self, task: Task, device: &Description) -> Variant {
        // While one block loads its triangle another can compute, so as many share a
        // multiprocessor as do not spill.
        let resident_threads = if self.data_type == DataType::C64 { 384 } else { 512 };
        let fitting = device.shared_memory_per_multiprocessor / self.shared_bytes();
        LEAF.variant(self.threads() as u32)
            .shared_bytes(self.shared_bytes())
            .resident_blocks(fitting.min((resident_threads / self.threads()) as u32))
            .alias("T", self.data_type.name())
            .flag("SOLVES", task == Task::Solve)
            .int("ORDER", self.order)
            .int("LANES", self.lanes)
            .int("VECTORS", self.vectors_per_team)
            .int("RUN", self.run_of_columns())
            .int("MOST_IN_FLIGHT", self.most_in_flight())
            .int("GROUP", self.group)
            .int("TRIANGLE_ELEMENTS", self.triangle_elements())
    }

    pub(super) fn run(self, call: &Call, task: Task, sweep: Sweep, alpha: Scalar) -> Result<()> {
        let Sweep { side, triangle, vectors, members, .. } = sweep;
        let (order, is_right) = (triangle.order, side == Side::Right);
        let is_stored_by_rows = triangle.op.transposes() != is_right;
        let mut lower = View::of(triangle.matrix).transposed_if(is_stored_by_rows);
        let mut columns = [sweep.from, sweep.to].map(|it| View::of(it).transposed_if(is_right));
        if !sweep.runs_forwards() {
            lower = lower.upside_down(order).mirrored(order);
            columns = columns.map(|view| view.upside_down(order));
        }
        let first_row = self.order - order;
        let lower = lower.at(-first_row, -first_row);
        let columns = columns.map(|view| view.at(-first_row, 0));
        let vectors_per_group = self.group / self.lanes * self.vectors_per_team;
        let groups = members * divide_up(vectors, vectors_per_group);
        let blocks = divide_up(groups, self.threads() / self.group);
        call.launch(&self.variant(task, call.description()), blocks, |first_block| Arguments {
            first_block,
            vectors,
            members,
            alpha: alpha.argument(),
            triangle: lower.argument(),
            from: columns[0].argument(),
            to: columns[1].argument(),
            first_row: first_row as i32,
            conjugates: triangle.op.conjugates().into(),
            has_unit_diagonal: (triangle.diag == Diag::Unit).into(),
            is_stored_by_rows: is_stored_by_rows.into(),
        })
    }
}
