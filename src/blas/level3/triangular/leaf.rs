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
    ["../../operands.hip", "../../view.hip", "../../division.hip", "leaf.hip"]
);
const FEWEST_THREADS: i64 = 128;
/// Up to this many right-hand sides, a member gets one team of lanes.
const FEW_VECTORS: i64 = 2;
/// With fewer vectors than this for each multiprocessor, every order takes the largest leaf.
const BUSY_VECTORS: i64 = 32;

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
    order: i32,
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
        let shape = |(order, lanes, vectors_per_team, group)| Self {
            order,
            lanes,
            vectors_per_team,
            group,
            data_type,
        };
        let most_vectors = if data_type == DataType::C64 { 2 } else { 4 };
        let small = match vectors <= FEW_VECTORS {
            true => [(8, 8, 1, 8), (16, 16, 1, 16), (32, 32, 1, 32)],
            false => [(8, 4, 2, 16), (16, 4, most_vectors, 16), (32, 8, most_vectors, 64)],
        };
        let large = [(64, 8, 2, 128), (128, 16, 2, 256)];
        let is_busy = vectors * members >= BUSY_VECTORS * i64::from(device.multiprocessors);
        let shapes = small.into_iter().chain(large).map(shape);
        let mut fitting =
            shapes.filter(|leaf| leaf.shared_bytes() <= device.shared_memory_per_block);
        let largest = fitting.clone().next_back().expect("the smallest leaf fits every device");
        fitting.find(|leaf| is_busy && leaf.order >= order).unwrap_or(largest)
    }

    fn threads(self) -> i64 {
        self.group.max(FEWEST_THREADS)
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
            order: order as i32,
            conjugates: triangle.op.conjugates().into(),
            has_unit_diagonal: (triangle.diag == Diag::Unit).into(),
            is_stored_by_rows: is_stored_by_rows.into(),
        })
    }
}
