//! The host's side of `kernels/tiled.hip`, the kernel for any product on any device.

use bytemuck::{Pod, Zeroable};

use super::arguments::{Destination, Schedule, side};
use super::arithmetic::{Arithmetic, Family};
use super::split::Split;
use super::{Operand, Product, Shape};
use crate::blas::prelude::*;
use crate::gpu::{Description, MatrixUnits, Vendor};
use crate::jit::{Program, Variant};
use crate::program;

static TILED: Program = program!(
    "gemm_tiled",
    [
        "../operands.hip",
        "kernels/narrow.hip",
        "kernels/memory.hip",
        "kernels/units.hip",
        "kernels/units_amd.hip",
        "kernels/units_nvidia.hip",
        "kernels/writer.hip",
        "kernels/schedule.hip",
        "kernels/panel.hip",
        "kernels/tiled.hip",
    ]
);
const CHUNK_BYTES: i64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    pub m: i64,
    pub n: i64,
    pub k: i64,
    pub waves_m: i64,
    pub waves_n: i64,
    pub stages: i64,
    /// Blocks that are meant to share a multiprocessor.
    pub resident: i64,
}

/// A tile's rows and columns, and its waves down and across.
type Outline = [i64; 4];

/// For products with a short side. Those that suit the device are used.
const SMALL_OUTLINES: [Outline; 4] =
    [[32, 32, 2, 2], [64, 16, 4, 1], [16, 64, 1, 4], [16, 16, 1, 1]];

/// The largest tiles whose sums leave registers for the operands, and those a size below.
fn large_outlines(arithmetic: Arithmetic, wave_size: i64) -> &'static [Outline] {
    match (arithmetic.family, wave_size, arithmetic.sum_bytes()) {
        (Family::Mma, _, 4) | (_, 64, 4) => &[[128, 128, 2, 2], [64, 64, 2, 2]],
        (Family::Mma, _, 8) | (_, 64, 8) => &[[128, 64, 2, 2], [64, 64, 2, 2]],
        (Family::Mma, ..) | (_, 64, _) => &[[64, 64, 2, 2]],
        (_, _, 4) => &[[128, 128, 2, 4], [64, 64, 2, 2]],
        (_, _, 8) => &[[128, 64, 4, 2], [64, 64, 2, 4]],
        _ => &[[64, 64, 2, 4]],
    }
}

/// Whether tiles go to shared memory without passing through registers.
fn is_asynchronous(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> bool {
    matches!(device.matrix_units, MatrixUnits::Mma | MatrixUnits::Wgmma)
        && (0..2).all(|operand| arithmetic.is_verbatim(shape.types, operand))
}

impl Tiling {
    pub fn candidates(
        shape: &Shape,
        arithmetic: Arithmetic,
        device: &Description,
    ) -> impl Iterator<Item = Self> {
        let outlines = large_outlines(arithmetic, device.wave_size.into()).iter();
        let outlines = outlines.chain(&SMALL_OUTLINES);
        outlines.map(move |&outline| Self::filling(outline, shape, arithmetic, device))
    }

    /// The deepest tiles that let two blocks share a multiprocessor, so that one can multiply while
    /// the other waits.
    fn filling(
        [m, n, waves_m, waves_n]: Outline,
        shape: &Shape,
        arithmetic: Arithmetic,
        device: &Description,
    ) -> Self {
        const CACHE_LINE_BYTES: i64 = 128;
        const MOST_RESIDENT_WAVES: i64 = 16;
        let wave_size = i64::from(device.wave_size);
        let threads = waves_m * waves_n * wave_size;
        let asynchronous = is_asynchronous(shape, arithmetic, device);
        let stages = if asynchronous { 3 } else { 2 };
        let room = i64::from(device.shared_memory_per_multiprocessor);

        // Tiles that wait in registers must leave room for the sums.
        let (staged, stored) = (arithmetic.staged[0].bytes(), shape.types.stored[0].bytes());
        let most_held_bytes = if device.vendor == Vendor::Nvidia { 128 } else { 64 } * threads;
        let fits = |k: i64| {
            2 * stages * (m + n) * k * staged <= room
                && (asynchronous || (m + n) * k * stored <= most_held_bytes)
                && k <= threads
        };
        let round =
            (CHUNK_BYTES / staged).max(arithmetic.depth) * arithmetic.family.lanes(wave_size).1;
        let depths = [1, 2].map(|parts| CACHE_LINE_BYTES / parts / staged);
        let k = depths.into_iter().find(|&k| fits(k)).unwrap_or(depths[1].min(threads)).max(round);

        let mut tiling = Self { m, n, k, waves_m, waves_n, stages, resident: 1 };
        // Operands and addresses take about as many registers as large sums do.
        let registers = (m * n * arithmetic.sum_bytes() / 4 / threads + 128).min(256);
        let by_registers = i64::from(device.registers_per_multiprocessor) / registers / threads;
        let by_memory = room / tiling.shared_bytes(shape, arithmetic, device);
        let by_waves = MOST_RESIDENT_WAVES / (waves_m * waves_n);
        tiling.resident = by_registers.min(by_memory).min(by_waves).max(1);
        tiling
    }

    /// The stages' memory later holds the results on their way out.
    fn shared_bytes(self, shape: &Shape, arithmetic: Arithmetic, device: &Description) -> i64 {
        let stages = self.stages * (self.m + self.n) * self.k * arithmetic.staged[0].bytes();
        let column = self.m / self.waves_m * shape.types.total().bytes() + CHUNK_BYTES;
        let (columns, _) = arithmetic.family.lanes(device.wave_size.into());
        stages.max(self.waves_m * self.waves_n * columns * column)
    }

    pub fn kernel(self, shape: &Shape, device: &Description) -> Variant {
        let arithmetic = Arithmetic::of(shape.types, device);
        let threads = (self.waves_m * self.waves_n) as u32 * device.wave_size;
        shape
            .types
            .declare(TILED.variant(threads))
            .shared_bytes(self.shared_bytes(shape, arithmetic, device) as u32)
            .resident_blocks(self.resident as u32)
            .define("StoredA", shape.types.stored[0].name())
            .define("StoredB", shape.types.stored[1].name())
            .define("RoundedA", arithmetic.rounded[0].name())
            .define("RoundedB", arithmetic.rounded[1].name())
            .define("StagedA", arithmetic.staged[0].name())
            .define("StagedB", arithmetic.staged[1].name())
            .define("InputA", arithmetic.input[0].name())
            .define("InputB", arithmetic.input[1].name())
            .define("UnitFamily", arithmetic.family.name())
            .int("UNIT_DEPTH", arithmetic.depth)
            .int("TILE_M", self.m)
            .int("TILE_N", self.n)
            .int("TILE_K", self.k)
            .int("WAVES_M", self.waves_m)
            .int("WAVES_N", self.waves_n)
            .int("STAGES", self.stages)
            .flag("A_K_MAJOR", shape.k_major[0])
            .flag("B_K_MAJOR", shape.k_major[1])
            .flag("STRUCTURED", shape.has_structured_operand)
            .flag("ASYNCHRONOUS", is_asynchronous(shape, arithmetic, device))
    }

    pub(super) fn run(self, call: &Call, product: &Product, split: Split) -> Result<()> {
        let shape = product.shape();
        let schedule = Schedule::of(product, self.m, self.n, split);
        let (conjugates_a, conjugates_b) = (product.a.op.conjugates(), product.b.op.conjugates());
        let blocks = schedule.jobs_per_member() * product.members;
        call.launch(&self.kernel(&shape, call.description()), blocks, |first_block| Arguments {
            a: Input::of(product.a, shape.k_major[0]),
            b: Input::of(product.b, shape.k_major[1]),
            to: Destination::of(product),
            schedule,
            first_block,
            // conj(A) * B = conj(A * conj(B)), so only one operand ever changes on its way.
            conjugate_b: (conjugates_a != conjugates_b).into(),
            conjugate_sums: conjugates_a.into(),
        })
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    a: Input,
    b: Input,
    to: Destination,
    schedule: Schedule,
    first_block: i64,
    conjugate_b: i32,
    conjugate_sums: i32,
}

/// `Input` in `kernels/panel.hip`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Input {
    matrix: MatrixArgument,
    form: i32,
    side: i32,
}

impl Input {
    fn of(operand: Operand, k_major: bool) -> Self {
        let form = match operand.structure {
            Structure::General => 0,
            Structure::Symmetric(_) => 1,
            Structure::Hermitian(_) => 2,
            Structure::Triangular(_, Diag::NonUnit) => 3,
            Structure::Triangular(_, Diag::Unit) => 4,
        };
        // A k-major operand is stored with k as its rows.
        let side = side(operand.structure) * if k_major { -1 } else { 1 };
        Self { matrix: operand.matrix.argument(), form, side }
    }
}
