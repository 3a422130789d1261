//! The constants that `gemm.hip` is compiled with for a tiling.

use super::Block::*;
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
        "chunks.hip",
        "instructions.hip",
        "ring.hip",
        "sums.hip",
        "wgmma.hip",
        "loading.hip",
        "gathering.hip",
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
    /// That it has registers for.
    widest: i64,
    stride: i64,
}

/// What the host knows of beta. A kernel that need not read C is the quicker to compile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Beta {
    Zero,
    Any,
}

/// Those of each thread, once the warps that load have given some to those that multiply. A block
/// of one group has enough without that.
struct Registers {
    multiplying: i64,
    loading: i64,
}

impl Tiling {
    /// Those of the kernel that serves this tiling.
    fn widths(self, shape: &Shape, arithmetic: Arithmetic) -> Widths {
        let is_narrow = !self.is_wide() && self.block != Triple;
        let widest = if is_narrow { WIDEST_NARROW } else { self.block.widest() };
        let widths = |list, narrowest, stride| Widths { list, narrowest, widest, stride };
        let first_wide = WIDEST_NARROW + WIDTH_UNIT;
        match self.block {
            Triple => widths("WIDTHS_TO_192", WIDTH_UNIT, WIDTH_UNIT),
            _ if is_narrow => widths("NARROW_WIDTHS", WIDTH_UNIT, WIDTH_UNIT),
            Double if !self.has_left_in_registers(shape, arithmetic) => {
                widths("WIDE_WIDTHS", first_wide, WIDTH_UNIT)
            }
            // Gathering has more code, and with an operand in registers a step cannot be a loop.
            _ if self.width / WIDTH_UNIT % 2 == 1 => {
                widths("ODD_WIDE_WIDTHS", first_wide, 2 * WIDTH_UNIT)
            }
            _ => widths("EVEN_WIDE_WIDTHS", first_wide + WIDTH_UNIT, 2 * WIDTH_UNIT),
        }
    }

    /// Only whole groups can give up registers. Gathering is bound by its warps' instructions, but
    /// more of them leave too few registers for a wide tile.
    fn loading_warps(self) -> i64 {
        match self.block {
            Half | Single => 2,
            Gathering if !self.is_wide() => 2 * GROUP_WARPS,
            _ => GROUP_WARPS,
        }
    }

    /// Each pair uses up the registers that the block starts with.
    fn registers(self, shape: &Shape, arithmetic: Arithmetic) -> Registers {
        let shifts_boxes =
            !shape.k_major[self.left] && !self.has_left_in_registers(shape, arithmetic);
        match self.block {
            Half | Single | Double => Registers { multiplying: 240, loading: 24 },
            Triple => Registers { multiplying: 160, loading: 32 },
            Gathering if !self.is_wide() => Registers { multiplying: 184, loading: 72 },
            Gathering if shifts_boxes => Registers { multiplying: 216, loading: 72 },
            Gathering => Registers { multiplying: 224, loading: 56 },
        }
    }

    /// The parcels of results that can wait in the registers which the sums leave free.
    fn held_parcels(self, shape: &Shape, arithmetic: Arithmetic, beta: Beta) -> i64 {
        let reads_elements = beta == Beta::Any && !stores_in_bulk(shape);
        let is_crowded = reads_elements || self.has_left_in_registers(shape, arithmetic);
        match self.block {
            Double if self.is_wide() && !is_crowded => 4,
            Double if !self.is_wide() => WIDEST_NARROW * shape.types.output.bytes() / LINE_BYTES,
            Gathering if self.is_wide() && reads_elements && self.left == 0 => 1,
            Triple => 1,
            _ => 2,
        }
    }

    pub fn kernel(self, shape: &Shape, device: &Description) -> Variant {
        self.kernel_for_beta(shape, device, Beta::Any)
    }

    pub(super) fn kernel_for_beta(
        self,
        shape: &Shape,
        device: &Description,
        beta: Beta,
    ) -> Variant {
        let (block, arithmetic) = (self.block, Arithmetic::of(shape.types, device));
        let shape = &Repacking::of(self, shape, arithmetic).result();
        let warps = block.groups() * GROUP_WARPS + self.loading_warps();
        let widths = self.widths(shape, arithmetic);
        let registers = self.registers(shape, arithmetic);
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
            .int("HELD_PARCELS", self.held_parcels(shape, arithmetic, beta))
            .int("MULTIPLYING_REGISTERS", registers.multiplying)
            .int("LOADING_REGISTERS", registers.loading)
            .flag("GATHERS", block == Gathering)
            .flag("A_IS_LEFT", self.left == 0)
            .flag("LEFT_K_MAJOR", shape.k_major[self.left])
            .flag("RIGHT_K_MAJOR", shape.k_major[self.right()])
            .flag("READS_C", beta == Beta::Any)
            .flag("BULK_STORE", stores_in_bulk(shape))
    }
}
