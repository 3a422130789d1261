//! The host's side of `tiles.hip`.

use bytemuck::{Pod, Zeroable};

use crate::blas::counting::next_power_of_two;
use crate::blas::data_type::DataType;
use crate::jit::{Program, Variant};

const THREADS: u32 = 256;
const ELEMENTS_PER_THREAD: u32 = 8;
pub const ELEMENTS_PER_BLOCK: u32 = THREADS * ELEMENTS_PER_THREAD;

pub fn variant(program: &'static Program, data_type: DataType) -> Variant {
    program.variant(THREADS).alias("T", data_type.name()).int("ELEMENTS", ELEMENTS_PER_THREAD)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct TileGrid {
    rows: i64,
    columns: i64,
    members: i64,
    height_bits: u32,
    width_bits: u32,
}

impl TileGrid {
    /// For operands that are all read down their columns. A taller tile would waste more at the
    /// bottom edge, and gain nothing.
    pub fn tall(rows: i64, columns: i64, members: i64) -> Self {
        Self::of_height(128, rows, columns, members)
    }

    /// For operands that are read both ways.
    pub fn square(rows: i64, columns: i64, members: i64) -> Self {
        Self::of_height(32, rows, columns, members)
    }

    fn of_height(preferred: i64, rows: i64, columns: i64, members: i64) -> Self {
        let bits = |length: i64| next_power_of_two(length).ilog2();
        let (fewest, most) = (ELEMENTS_PER_THREAD.ilog2(), ELEMENTS_PER_BLOCK.ilog2());
        let width_bits = bits(columns).min(most - bits(rows.min(preferred)));
        let height_bits = bits(rows).clamp(fewest.saturating_sub(width_bits), most - width_bits);
        Self { rows, columns, members, height_bits, width_bits }
    }

    pub fn blocks(self) -> i64 {
        let padded = |length: i64, bits: u32| (length as u64).next_multiple_of(1 << bits);
        let member = padded(self.rows, self.height_bits) * padded(self.columns, self.width_bits);
        (member * self.members as u64).div_ceil(ELEMENTS_PER_BLOCK.into()) as i64
    }
}
