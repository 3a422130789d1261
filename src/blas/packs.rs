//! A pack is the neighbouring elements that a thread moves in one access. `packs.hip` is the
//! kernels' side.

use super::data_type::DataType;

/// The widest access that a thread can make.
pub const PACK_BYTES: i64 = 16;

pub fn pack_length(data_type: DataType) -> i64 {
    PACK_BYTES / data_type.bytes()
}
