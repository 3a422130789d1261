//! The host's side of `kernels/tiled.hip`, the kernel for any product on any device.

use bytemuck::{Pod, Zeroable};

use super::arguments::{Destination, Schedule};
use super::arithmetic::Arithmetic;
use super::split::Split;
use super::tiling::{Setting, Tiling};
use super::{Operand, Product, Shape, triangles};
use crate::blas::prelude::*;
use crate::gpu::Description;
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
        "kernels/fragments.hip",
        "kernels/tiled.hip",
    ]
);

impl Tiling {
    pub fn kernel(self, shape: &Shape, device: &Description) -> Variant {
        let arithmetic = Arithmetic::of(shape.types, device);
        let setting = Setting { shape, arithmetic, device };
        let threads = (self.waves_m * self.waves_n) as u32 * device.wave_size;
        shape
            .types
            .declare(TILED.variant(threads))
            .shared_bytes(setting.shared_bytes(self) as u32)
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
            .int("RUN", setting.run())
            .int("TILE_M", self.m)
            .int("TILE_N", self.n)
            .int("TILE_K", self.k)
            .int("WAVES_M", self.waves_m)
            .int("WAVES_N", self.waves_n)
            .int("STAGES", self.stages)
            .flag("A_K_MAJOR", shape.k_major[0])
            .flag("B_K_MAJOR", shape.k_major[1])
            .flag("TRIANGULAR", shape.has_structured_operand)
            .flag("ASYNCHRONOUS", setting.is_asynchronous())
            .flag("READS_AHEAD", self.reads_ahead())
            .flag("BY_ELEMENTS", setting.copies_by_elements())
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
    side: i32,
    diagonal: i32,
}

impl Input {
    fn of(operand: Operand, k_major: bool) -> Self {
        // A k-major operand is stored with k as its rows.
        let side = triangles::side(operand.structure) * if k_major { -1 } else { 1 };
        Self { matrix: operand.matrix.argument(), side, diagonal: operand.diagonal() as i32 }
    }
}
