//! The constants that `gemm.hip` is compiled with for a tiling.

use super::Block::*;
use super::Gathered::*;
use super::repack::Repacking;
use super::{GROUP_WARPS, LINE_BYTES, Tiling, WIDEST_NARROW, WIDTH_UNIT, layout, stores_in_bulk};
use crate::blas::gemm::Shape;
use crate::blas::gemm::arithmetic::Arithmetic;
use crate::gpu::Description;
use crate::jit::{Program, Variant};
use crate::program;

static HOPPER: Program = program!(
    "gemm_hopper",
    [
        "../../operands.hip",
        "../kernels/narrow.hip",
        "../kernels/memory.hip",
        "../kernels/writer.hip",
        "../kernels/schedule.hip",
        "../kernels/chunks.hip",
        "instructions.hip",
        "ring.hip",
        "sums.hip",
        "wgmma.hip",
        "loading.hip",
        "gathering.hip",
        "shifting.hip",
        "tiles.hip",
        "outbox.hip",
        "columns.hip",
        "outlet.hip",
        "gemm.hip",
    ]
);

/// The widths that one kernel has code for. With more, it would take over a second to compile.
struct Widths {
    /// Its name in `wgmma.hip`.
    list: &'static str,
    narrowest: i64,
    /// That it has registers for, which are those of whole parcels.
    widest: i64,
    stride: i64,
}

/// Those of each thread, once the warps that load have given some to those that multiply. They are
/// zero if it has enough without that.
#[derive(Default)]
struct Registers {
    multiplying: i64,
    loading: i64,
}

impl Tiling {
    /// Those of the kernel that serves this tiling.
    fn widths(self, shape: &Shape, arithmetic: Arithmetic) -> Widths {
        let is_narrow = !self.is_wide() && self.block != Triple;
        let widest = if is_narrow { WIDEST_NARROW } else { self.block.widest(self.gathered) };
        let widths = |list, narrowest, stride| Widths { list, narrowest, widest, stride };
        let first_wide = WIDEST_NARROW + WIDTH_UNIT;
        match (self.block, self.gathered) {
            (Triple, _) => widths("WIDTHS_TO_192", WIDTH_UNIT, WIDTH_UNIT),
            (Half, Both) => widths("WIDTHS_TO_96", WIDTH_UNIT, WIDTH_UNIT),
            _ if is_narrow => widths("NARROW_WIDTHS", WIDTH_UNIT, WIDTH_UNIT),
            (_, Neither) if !self.has_left_in_registers(shape, arithmetic) => {
                widths("WIDE_WIDTHS", first_wide, WIDTH_UNIT)
            }
            // Gathering has more code, and with an operand in registers a step cannot be a loop.
            _ if self.width / WIDTH_UNIT % 2 == 1 => {
                widths("ODD_WIDE_WIDTHS", first_wide, 2 * WIDTH_UNIT)
            }
            _ => widths("EVEN_WIDE_WIDTHS", first_wide + WIDTH_UNIT, 2 * WIDTH_UNIT),
        }
    }

    /// Only whole groups can give up registers. One gathers and another shifts, but a wide tile
    /// leaves room for just one, which does both. What is read into registers needs no shifting.
    fn loading_warps(self, shape: &Shape, arithmetic: Arithmetic) -> i64 {
        match self.gathered {
            Neither if self.block.groups() == 1 => 2,
            Neither => GROUP_WARPS,
            Left if self.is_wide() || self.has_left_in_registers(shape, arithmetic) => GROUP_WARPS,
            Left | Both => 2 * GROUP_WARPS,
        }
    }

    /// Each pair uses up the registers that the block starts with.
    fn registers(self, loading_warps: i64) -> Option<Registers> {
        let (multiplying, loading) = match (self.block, self.gathered) {
            (Single, _) | (Half, Neither) => return None,
            (Half, _) => (128, 56),
            (Double, Neither) => (240, 24),
            (Double, _) if loading_warps == GROUP_WARPS => (216, 72),
            (Double, _) => (184, 72),
            (Triple, _) => (160, 32),
        };
        Some(Registers { multiplying, loading })
    }

    /// The parcels of results that can wait in the registers which the sums leave free.
    fn held_parcels(self, shape: &Shape, arithmetic: Arithmetic) -> i64 {
        let reads_elements = shape.reads_c && !stores_in_bulk(shape);
        let is_crowded = reads_elements || self.has_left_in_registers(shape, arithmetic);
        match (self.block, self.gathered, self.is_wide()) {
            (Double, Neither, true) if !is_crowded => 4,
            (Double, Neither, false) => WIDEST_NARROW * shape.types.output.bytes() / LINE_BYTES,
            (Double, Left, true) if reads_elements && self.left == 0 => 1,
            (Half, Both, _) if is_crowded => 1,
            (Triple, ..) => 1,
            _ => 2,
        }
    }

    pub fn kernel(self, shape: &Shape, device: &Description) -> Variant {
        let (block, arithmetic) = (self.block, Arithmetic::of(shape.types, device));
        let shape = &Repacking::of(self, shape, arithmetic).result();
        let loading_warps = self.loading_warps(shape, arithmetic);
        let warps = block.groups() * GROUP_WARPS + loading_warps;
        let widths = self.widths(shape, arithmetic);
        let registers = self.registers(loading_warps).unwrap_or_default();
        shape
            .types
            .declare(HOPPER.variant(warps as u32 * device.wave_size))
            .shared_bytes(layout::shared_bytes(block, device) as u32)
            .resident_blocks(block.resident() as u32)
            .cluster(self.cluster() as u32)
            .define("Staged", arithmetic.input[0].name())
            .int("GROUPS", block.groups())
            .define("EACH_WIDTH", widths.list)
            .int("NARROWEST", widths.narrowest)
            .int("WIDEST", widths.widest)
            .int("WIDTH_STRIDE", widths.stride)
            .int("HELD_PARCELS", self.held_parcels(shape, arithmetic))
            .int("MULTIPLYING_REGISTERS", registers.multiplying)
            .int("LOADING_REGISTERS", registers.loading)
            .flag("GATHERS", self.gathers(self.left))
            .flag("GATHERS_RIGHT", self.gathers(self.right()))
            .flag("A_IS_LEFT", self.left == 0)
            .flag("LEFT_K_MAJOR", shape.k_major[self.left])
            .flag("RIGHT_K_MAJOR", shape.k_major[self.right()])
            .flag("READS_C", shape.reads_c)
            .flag("BULK_STORE", stores_in_bulk(shape))
    }
}
