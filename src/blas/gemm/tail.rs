//! The host's side of `kernels/tail.hip`: a product's last tiles, each shared by several blocks.

use bytemuck::{Pod, Zeroable};

use super::arguments::Reciprocal;
use super::split::Split;
use crate::blas::prelude::*;
use crate::blas::scratch::Scratch;
use crate::gpu::Address;

#[derive(Clone, Copy, Debug)]
pub struct Tail {
    pub tiles: i64,
    pub pieces: Split,
}

/// `Tail` in `kernels/tail.hip`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Argument {
    first_tile: i64,
    depth: i64,
    tiles: u32,
    pieces: u32,
    per_piece: Reciprocal,
    partial_sums: Address,
    arrivals: Address,
}

impl Tail {
    pub const NONE: Self = Self { tiles: 0, pieces: Split { count: 1, depth: 0 } };

    /// Room for the pieces' sums, of `sums_bytes` each, and a counter for each tile.
    pub fn scratch<'a>(self, call: &'a Call, sums_bytes: i64) -> Result<Option<[Scratch<'a>; 2]>> {
        if self.tiles == 0 {
            return Ok(None);
        }
        let partial_sums = call.scratch(self.tiles * self.pieces.count * sums_bytes)?;
        Ok(Some([partial_sums, call.counters(self.tiles)?]))
    }

    pub fn argument(self, all_tiles: i64, scratch: Option<&[Scratch; 2]>) -> Argument {
        let [partial_sums, arrivals] =
            scratch.map_or([Address::NULL; 2], |both| both.each_ref().map(Scratch::address));
        Argument {
            first_tile: all_tiles - self.tiles,
            depth: self.pieces.depth,
            tiles: self.tiles as u32,
            pieces: self.pieces.count as u32,
            per_piece: Reciprocal::of(self.tiles),
            partial_sums,
            arrivals,
        }
    }
}
