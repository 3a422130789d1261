//! The host's side of `panel.hip`.

use bytemuck::{Pod, Zeroable};

use super::Factorisation;
use crate::blas::packs::PACK_BYTES;
use crate::blas::prelude::*;
use crate::gpu::{Address, Description, Vendor};
use crate::jit::{Program, Variant};
use crate::program;

static PANEL: Program = program!(
    "lu_panel",
    ["../../operands.hip", "../../packs.hip", "../../division.hip", "pivots.hip", "panel.hip"]
);
const FEWEST_THREADS: i64 = 64;
pub(super) const MOST_THREADS: i64 = 512;
const ROWS_PER_THREAD: [i64; 3] = [1, 4, 16];
/// The registers that a thread gives to one row of a strip, and to all its rows.
const ROW_BYTES: i64 = 128;
const THREAD_BYTES: i64 = 256;
const WIDEST_STRIP: i64 = 16;
const WIDEST_TALL_STRIP: i64 = 8;
/// How many other columns are brought up to date together.
const MOST_COLUMNS: i64 = 128;
/// What a thread loads of those before it stores any. More would be no faster, and slow to compile.
const IN_FLIGHT_BYTES: i64 = 64;
const MOST_IN_FLIGHT: i64 = 8;
/// Beyond this many strips, the GEMM engine updates a panel faster than its one block does.
const MOST_STRIPS: i64 = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    first_block: i64,
    a: MatrixArgument,
    pivots: ArrayArgument,
    info: Address,
    height: i32,
    width: i32,
    corner: i32,
    pivoting: i32,
}

/// A shape of the kernel, which explains these.
#[derive(Clone, Copy, Debug)]
pub struct Panel {
    data_type: DataType,
    threads: i64,
    rows: i64,
    strip: i64,
}

impl Panel {
    pub fn of_height(data_type: DataType, height: i64) -> Self {
        let threads = next_power_of_two(height).clamp(FEWEST_THREADS, MOST_THREADS);
        match ROWS_PER_THREAD.into_iter().find(|rows| rows * threads >= height) {
            Some(rows) => {
                let fitting = ROW_BYTES.min(THREAD_BYTES / rows) / data_type.bytes();
                let widest = if rows == 1 { WIDEST_STRIP } else { WIDEST_TALL_STRIP };
                Self { data_type, threads, rows, strip: fitting.min(widest) }
            }
            None => Self { data_type, threads, rows: 0, strip: 1 },
        }
    }

    /// The most columns that are worth giving to one launch.
    pub fn widest(self) -> i64 {
        MOST_STRIPS * self.strip
    }

    pub fn variant(self, device: &Description) -> Variant {
        // A claim takes a pack, and so does the gap after a row.
        let waves = self.threads / i64::from(device.wave_size);
        let row = (divide_up(self.strip * self.data_type.bytes(), PACK_BYTES) + 1) * PACK_BYTES;
        let columns = self.threads.min(MOST_COLUMNS);
        let rows = 2 * (waves + 1) + self.strip + columns;
        let shared_bytes = rows * row + (2 * waves + self.strip) * PACK_BYTES;
        // A block's steps wait on each other, so as many share a multiprocessor as do not spill.
        let resident_threads = match (device.vendor, self.data_type) {
            (Vendor::Nvidia, DataType::F32) => 640,
            _ => MOST_THREADS,
        };
        PANEL
            .variant(self.threads as u32)
            .shared_bytes(shared_bytes as u32)
            .resident_blocks((resident_threads / self.threads) as u32)
            .alias("T", self.data_type.name())
            .int("ROWS", self.rows)
            .int("STRIP", self.strip)
            .int("COLUMNS", columns)
            .int("IN_FLIGHT", (IN_FLIGHT_BYTES / self.data_type.bytes()).min(MOST_IN_FLIGHT))
            .int("SHARED_BYTES", shared_bytes)
    }

    /// Factors `width` columns from the diagonal down, and swaps rows in those columns only.
    pub(super) fn run(self, call: &Call, lu: Factorisation, corner: i64, width: i64) -> Result<()> {
        call.launch(&self.variant(call.description()), lu.members, |first_block| Arguments {
            first_block,
            a: lu.a.at(corner, corner).argument(),
            pivots: lu.pivots.map_or(Zeroable::zeroed(), Array::argument),
            info: lu.info,
            height: (lu.order - corner) as i32,
            width: width as i32,
            corner: corner as i32,
            pivoting: lu.pivots.is_some().into(),
        })
    }
}
