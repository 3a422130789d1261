//! The host's side of `kernels/tiled.hip`, the kernel for any product on any device.

use bytemuck::{Pod, Zeroable};

use super::arguments::{Destination, Schedule, sign};
use super::arithmetic::Arithmetic;
use super::designs::{Setting, TiledDesign};
use super::model::Model;
use super::split::Split;
use super::tail::{self, Tail};
use super::triangles::{self, Diagonal};
use super::{Operand, Product, Shape};
use crate::blas::prelude::*;
use crate::gpu::Description;
use crate::jit::{Program, Variant};
use crate::program;

static TILED: Program = program!(
    "gemm_tiled",
    [
        "../operands.hip",
        "../packs.hip",
        "../teams.hip",
        "kernels/narrow.hip",
        "kernels/memory.hip",
        "kernels/writer.hip",
        "kernels/units.hip",
        "kernels/units_amd.hip",
        "kernels/units_nvidia.hip",
        "kernels/schedule.hip",
        "kernels/layout.hip",
        "kernels/panel.hip",
        "kernels/fragments.hip",
        "kernels/sums.hip",
        "kernels/steps.hip",
        "kernels/tail.hip",
        "kernels/tiled.hip",
    ]
);

impl TiledDesign {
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
            .define("A_KIND", shape.kinds[0].name())
            .define("B_KIND", shape.kinds[1].name())
            .flag("WRITES_TRIANGLE", shape.writes_triangle)
            .flag("ASYNCHRONOUS", setting.is_asynchronous())
            .flag("READS_AHEAD", self.reads_ahead)
            .flag("A_BY_ELEMENTS", setting.copies_by_elements(0))
            .flag("B_BY_ELEMENTS", setting.copies_by_elements(1))
    }

    /// Those of C, or of the rectangle that `unfold` in `kernels/tiled.hip` makes its triangle of.
    pub(super) fn scheduled_sides(self, shape: &Shape) -> [i64; 2] {
        let side = self.m.max(self.n);
        let squares = divide_up(shape.n, side);
        match shape.writes_triangle {
            true => [(squares | 1) * side, divide_up(squares, 2) * side],
            false => [shape.m, shape.n],
        }
    }

    pub(super) fn run(self, call: &Call, product: &Product, split: Split) -> Result<()> {
        let shape = product.shape();
        let [m, n] = self.scheduled_sides(&shape);
        let schedule = Schedule::of(&Product { m, n, ..*product }, self.m, self.n, split);
        let (conjugates_a, conjugates_b) = (product.a.op.conjugates(), product.b.op.conjugates());
        let device = call.description();
        let setting =
            Setting { shape: &shape, arithmetic: Arithmetic::of(shape.types, device), device };
        let tail = if split.count == 1 { Model::of(self, setting).tail() } else { Tail::NONE };
        let jobs = schedule.jobs_per_member() * product.members;
        let blocks = jobs + tail.tiles * (tail.pieces.count - 1);
        let scratch = tail.scratch(call, setting.sums_bytes(self))?;
        call.launch(&self.kernel(&shape, device), blocks, |first_block| Arguments {
            a: Input::of(product.a, shape.k_major[0]),
            b: Input::of(product.b, shape.k_major[1]),
            to: Destination::of(product),
            schedule,
            tail: tail.argument(jobs, scratch.as_ref()),
            first_block,
            // conj(A) * B = conj(A * conj(B)), so only one operand ever changes on its way.
            b_sign: sign(conjugates_a != conjugates_b),
            sums_sign: sign(conjugates_a),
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
    tail: tail::Argument,
    first_block: i64,
    b_sign: u64,
    sums_sign: u64,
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
        let diagonal = Diagonal::of(operand.structure) as i32;
        Self { matrix: operand.matrix.argument(), side, diagonal }
    }
}
