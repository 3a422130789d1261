//! The host's side of `kernels/hopper.hip`: wgmma, fed by the copy engine.

use bytemuck::{Pod, Zeroable};

use super::arguments::{Destination, Schedule};
use super::arithmetic::{Arithmetic, Family, Input};
use super::split::Split;
use super::{Product, Shape, repack};
use crate::blas::prelude::*;
use crate::gpu::{Description, MatrixUnits, Tensor, TensorElement, TensorMap};
use crate::jit::{Program, Variant};
use crate::program;

static HOPPER: Program = program!(
    "gemm_hopper",
    [
        "../operands.hip",
        "kernels/narrow.hip",
        "kernels/memory.hip",
        "kernels/writer.hip",
        "kernels/schedule.hip",
        "kernels/hopper_instructions.hip",
        "kernels/hopper.hip",
    ]
);
const LINE_BYTES: i64 = 128;
const BOX_LINES: i64 = 64;
const WARP_COLUMNS: i64 = 16;
/// The kernel counts in 32 bits, with room to step past the end.
const LONGEST_SIDE: i64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    pub m: i64,
    pub n: i64,
    pub stages: i64,
    /// Buffers of each warp for results on their way out.
    pub outboxes: i64,
    pub cluster: i64,
    pub resident: i64,
}

const TILINGS: [Tiling; 6] = [
    Tiling { m: 256, n: 128, stages: 4, outboxes: 2, cluster: 2, resident: 1 },
    Tiling { m: 256, n: 128, stages: 4, outboxes: 2, cluster: 1, resident: 1 },
    Tiling { m: 128, n: 128, stages: 6, outboxes: 2, cluster: 1, resident: 1 },
    Tiling { m: 128, n: 64, stages: 8, outboxes: 2, cluster: 2, resident: 1 },
    Tiling { m: 128, n: 64, stages: 8, outboxes: 2, cluster: 1, resident: 1 },
    Tiling { m: 64, n: 64, stages: 6, outboxes: 1, cluster: 1, resident: 2 },
];

/// The values of k in a tile.
pub fn tile_k(arithmetic: Arithmetic) -> i64 {
    LINE_BYTES / arithmetic.input[0].bytes()
}

impl Tiling {
    pub fn candidates(
        shape: &Shape,
        arithmetic: Arithmetic,
        device: &Description,
    ) -> impl Iterator<Item = Self> {
        let has_instruction = device.matrix_units == MatrixUnits::Wgmma
            && arithmetic.family == Family::Mma
            && arithmetic.sum_bytes() == 4;
        let is_plain = shape.is_plain();
        let jobs = (shape.m / BOX_LINES + 1)
            .saturating_mul(shape.n / BOX_LINES + 1)
            .saturating_mul(shape.members);
        let is_countable =
            [shape.m, shape.n, shape.k, jobs].iter().all(|it| (1..LONGEST_SIDE).contains(it));
        let applies =
            has_instruction && is_plain && is_countable && repack::is_possible(shape, arithmetic);
        // With so few steps it is the results that take the time, so a stage makes room for them.
        let is_shallow = shape.k <= 2 * tile_k(arithmetic);
        TILINGS.into_iter().filter(move |_| applies).map(move |tiling| match is_shallow {
            true => Self { stages: tiling.stages - 1, outboxes: 2 * tiling.outboxes, ..tiling },
            false => tiling,
        })
    }

    /// What reaches a block of A and of B in a step.
    pub(super) fn loaded_bytes(self, shape: &Shape) -> [i64; 2] {
        let lines = [(shape.m, self.m, shape.k_major[0]), (shape.n, self.n, shape.k_major[1])];
        lines.map(|(rows, tile, k_major)| tile / BOX_LINES * box_lines(rows, k_major) * LINE_BYTES)
    }

    /// For operands that need no repacking.
    pub fn kernel(self, shape: &Shape, device: &Description) -> Variant {
        const BARRIER_BYTES: i64 = 8;
        let warps = self.n / WARP_COLUMNS;
        // With these sums, only a whole group of loading warps can give up enough registers.
        let loading_warps = if self.m * self.n > 128 * 128 { 4 } else { 1 };
        let stage_bytes = (self.m + self.n) * LINE_BYTES + 2 * BARRIER_BYTES;
        let outbox_bytes = self.outboxes * self.n * LINE_BYTES;
        shape
            .types
            .declare(HOPPER.variant((warps + loading_warps) as u32 * device.wave_size))
            .shared_bytes((self.stages * stage_bytes + outbox_bytes) as u32)
            .resident_blocks(self.resident as u32)
            .cluster(self.cluster as u32)
            .define("Staged", Arithmetic::of(shape.types, device).input[0].name())
            .int("TILE_M", self.m)
            .int("TILE_N", self.n)
            .int("STAGES", self.stages)
            .int("OUTBOXES", self.outboxes)
            .flag("A_K_MAJOR", shape.k_major[0])
            .flag("B_K_MAJOR", shape.k_major[1])
            .flag("BULK_STORE", stores_in_bulk(shape))
    }

    pub(super) fn run(self, call: &Call, product: &Product, split: Split) -> Result<()> {
        repack::run(call, product, &|product| self.launch(call, product, split))
    }

    fn launch(self, call: &Call, product: &Product, split: Split) -> Result<()> {
        let (shape, device) = (product.shape(), call.description());
        let element = match Arithmetic::of(shape.types, device).input[0] {
            Input::Tf32 => TensorElement::Tf32,
            Input::Of(data_type) => TensorElement::Bytes(data_type.bytes()),
        };
        let operand_map = |matrix: Matrix, rows: i64, k_major: bool| {
            let sides = if k_major { [shape.k, rows] } else { [rows, shape.k] };
            tensor_map(call, matrix, element, sides, product.members, box_lines(rows, k_major))
        };
        let d = if stores_in_bulk(&shape) {
            // Each split of each member is a matrix of its own.
            let mut d = product.d();
            if split.count > 1 {
                d.data.addressing = Addressing::Strided(d.leading_dimension * shape.n);
            }
            let element = TensorElement::Bytes(d.data_type().bytes());
            let matrices = product.members * split.count;
            tensor_map(call, d, element, [shape.m, shape.n], matrices, WARP_COLUMNS)?
        } else {
            TensorMap::zeroed()
        };

        let schedule = Schedule::of(product, self.m, self.n * self.cluster, split);
        let jobs = schedule.jobs_per_member() * product.members;
        let clusters = jobs.min(i64::from(device.multiprocessors) * self.resident / self.cluster);
        let arguments = Arguments {
            a: operand_map(product.a.matrix, shape.m, shape.k_major[0])?,
            b: operand_map(product.b.matrix, shape.n, shape.k_major[1])?,
            d,
            to: Destination::of(product),
            schedule,
            jobs: jobs as u32,
            clusters: clusters as u32,
            a_is_batched: repack::is_batched(product.a.matrix).into(),
            b_is_batched: repack::is_batched(product.b.matrix).into(),
            loaded_bytes: self.loaded_bytes(&shape).iter().sum::<i64>() as i32,
            padding: Zeroable::zeroed(),
        };
        call.launch(&self.kernel(&shape, device), clusters * self.cluster, |_| arguments)
    }
}

/// The copy engine takes as long over a line outside the matrix as over one inside.
fn box_lines(rows: i64, k_major: bool) -> i64 {
    if k_major { rows.min(BOX_LINES) } else { BOX_LINES }
}

/// The copy engine writes whole chunks of 16 bytes.
fn stores_in_bulk(shape: &Shape) -> bool {
    shape.output_alignment == 16 && shape.m * shape.types.output.bytes() % 16 == 0
}

fn tensor_map(
    call: &Call,
    matrix: Matrix,
    element: TensorElement,
    [rows, columns]: [i64; 2],
    members: i64,
    box_lines: i64,
) -> Result<TensorMap> {
    let bytes = matrix.data_type().bytes();
    let (members, stride) = match matrix.data.addressing {
        Addressing::Strided(stride) if stride > 0 && members > 1 => (members, stride),
        _ => (1, matrix.leading_dimension),
    };
    Ok(call.device.tensor_map(&Tensor {
        address: matrix.address().offset(matrix.data.offset * bytes),
        element,
        sides: [rows, columns, members].map(|side| side as u64),
        byte_strides: [matrix.leading_dimension, stride].map(|stride| (stride * bytes) as u64),
        box_sides: [LINE_BYTES / bytes, box_lines, 1].map(|side| side as u32),
    })?)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    a: TensorMap,
    b: TensorMap,
    d: TensorMap,
    to: Destination,
    schedule: Schedule,
    jobs: u32,
    clusters: u32,
    a_is_batched: i32,
    b_is_batched: i32,
    loaded_bytes: i32,
    /// To a multiple of the maps' alignment.
    padding: [u32; 9],
}
