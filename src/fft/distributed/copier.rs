//! The host's side of transfer.hip.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::exchange::Transfer;
use crate::fft::{Axis, recorded};
use crate::gpu::{Address, Device, Kernel, Result, Stream};
use crate::jit::{Program, Variant};
use crate::program;

const THREADS: u32 = 256;
const WORDS_IN_FLIGHT: u64 = 4;
const WIDEST_WORD: u64 = 16;
/// The words of a row, the batch and three axes, of which one may be folded into two.
const MOST_AXES: usize = 6;
/// For all of a device's lanes together: enough to keep its memory busy.
const BLOCKS_PER_MULTIPROCESSOR: u64 = 2;

static TRANSFER: Program = program!("transfer", ["transfer.hip"]);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Arguments {
    from: Address,
    to: Address,
    word_bytes: u64,
    words: u64,
    blocks: u64,
    axis_count: u64,
    axes: [[u64; 3]; MOST_AXES],
}

/// Makes transfers with a kernel, between any buffers that its device can address.
pub struct Copier {
    kernel: Arc<Kernel>,
    multiprocessors: u64,
}

impl Copier {
    pub fn variant() -> Variant {
        TRANSFER
            .variant(THREADS)
            .int("WORDS_IN_FLIGHT", WORDS_IN_FLIGHT)
            .int("MOST_AXES", MOST_AXES)
    }

    pub fn new(device: &'static Device) -> Result<Self> {
        let kernel = Self::variant().load(device)?;
        recorded::note_transfer(device);
        Ok(Self { kernel, multiprocessors: device.description().multiprocessors.into() })
    }

    /// `lanes` is the number of transfers that may be under way on the device at once.
    pub fn copy(
        &self,
        stream: Stream,
        transfer: &Transfer,
        [from, to]: [Address; 2],
        lanes: usize,
    ) -> Result<()> {
        let from = from.offset(transfer.from.offset as i64);
        let to = to.offset(transfer.to.offset as i64);
        let word_bytes = widest_word(transfer, [from, to]);
        let row = [transfer.row_bytes / word_bytes, word_bytes, word_bytes];
        let mut axes = [row; MOST_AXES];
        for (slot, axis) in axes[1..].iter_mut().zip(transfer.axes.iter().rev()) {
            *slot = [axis.length, axis.input_stride, axis.output_stride];
        }
        let (words, axis_count) = (transfer.bytes() / word_bytes, 1 + transfer.axes.len() as u64);
        let blocks = (BLOCKS_PER_MULTIPROCESSOR * self.multiprocessors)
            .div_ceil(lanes as u64)
            .min(words.div_ceil(u64::from(THREADS) * WORDS_IN_FLIGHT))
            .min(self.kernel.grid_limit().into());
        let arguments = Arguments { from, to, word_bytes, words, blocks, axis_count, axes };
        self.kernel.launch(stream, blocks as u32, &arguments)
    }
}

/// The largest power of two that every row's length and both of its addresses are multiples of.
fn widest_word(transfer: &Transfer, starts: [Address; 2]) -> u64 {
    let strides = |axis: &Axis| axis.input_stride | axis.output_stride;
    let bits = transfer.axes.iter().map(strides).fold(transfer.row_bytes, |all, it| all | it);
    let mut word = WIDEST_WORD;
    while !(bits.is_multiple_of(word) && starts.iter().all(|start| start.is_aligned_to(word))) {
        word /= 2;
    }
    word
}
