//! Tensors as Hopper's copy engine takes them.

use bytemuck::{Pod, Zeroable};

use super::{Address, Device, Result};

#[derive(Clone, Copy, Debug)]
pub enum TensorElement {
    /// Any type of 1, 2 or 4 bytes, copied as it is.
    Bytes(i64),
    /// A float, which the engine rounds to TF32.
    Tf32,
}

/// Three axes, the first contiguous. Boxes lie in shared memory in the 128-byte swizzle.
#[derive(Clone, Copy, Debug)]
pub struct Tensor {
    pub address: Address,
    pub element: TensorElement,
    pub sides: [u64; 3],
    pub byte_strides: [u64; 2],
    pub box_sides: [u32; 3],
    /// Whether a miss in the cache fetches 256 bytes rather than 128.
    pub fetches_pairs_of_lines: bool,
}

/// A tensor's description, which a kernel takes by value.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct TensorMap([u64; 16]);

impl Device {
    pub fn tensor_map(&self, tensor: &Tensor) -> Result<TensorMap> {
        self.while_current(|| self.driver().tensor_map(tensor))
    }
}
