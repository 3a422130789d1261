//! Each part's share of the array, and what would take too much memory beside it.
//!
//! Every process must find the same route, so these are estimates that ask no device.

use super::distribution::Distribution;
use super::format::factors;
use crate::fft::factors::is_smooth;
use crate::fft::pass::working_precision;
use crate::fft::{Shape, Side};

/// Memory that is not worth any work to save.
pub const SMALL_BYTES: u64 = 64 << 10;
/// A part should hold less than this, in hundredths of its share. In the caller's own format it
/// may hold more, since leaving that takes another exchange.
const MOST_PERCENT: u64 = 150;
const MOST_PERCENT_IN_FORMAT: u64 = 180;
/// A prime up to this size is many times quicker on one device, whose memory it hardly dents.
const LARGEST_GATHERED_BYTES: u64 = 64 << 20;
/// Every device has butterflies for the primes up to this.
const LARGEST_CHEAP_PRIME: u64 = 31;
/// A larger prime takes a convolution of twice the length, in complex numbers even for real data.
const CONVOLUTION_GROWTH: u64 = 4;

pub struct Shares<'a> {
    shape: &'a Shape,
    /// For each part, the bytes of an even share, or of its natural piece if that is larger.
    bytes: Vec<u64>,
    least: u64,
}

impl<'a> Shares<'a> {
    /// `natural` has the distributions of the input and the output.
    pub fn new(shape: &'a Shape, parts: usize, natural: [Distribution; 2]) -> Self {
        let even = |side| {
            let elements: u64 = shape.dimensions(side).iter().product();
            elements.div_ceil(parts as u64) * shape.element_bytes(side)
        };
        let least = even(Side::Input).max(even(Side::Output));
        let share = |part| natural.iter().map(|side| side.bytes(part)).fold(least, u64::max);
        Self { shape, bytes: (0..parts).map(share).collect(), least }
    }

    pub fn parts(&self) -> usize {
        self.bytes.len()
    }

    pub fn of(&self, part: usize) -> u64 {
        self.bytes[part]
    }

    pub fn is_uneven(&self, distribution: &Distribution) -> bool {
        self.exceeds(distribution, MOST_PERCENT)
    }

    /// Whether the caller's format gives some part so much that the work had better be elsewhere.
    pub fn is_lopsided(&self, format: &Distribution) -> bool {
        self.exceeds(format, MOST_PERCENT_IN_FORMAT)
    }

    /// Whether the array is one line that cannot be split, and that one part should transform.
    pub fn is_gathered(&self) -> bool {
        let Shape { lengths, batch, precision, .. } = self.shape;
        let (&[length], 1) = (&lengths[..], batch) else { return false };
        length * precision.complex_bytes() <= LARGEST_GATHERED_BYTES && factors(length).is_none()
    }

    /// Whether one line of a single plane or volume would need more scratch than a share.
    pub fn is_too_long(&self, axis: usize) -> bool {
        let length = self.shape.lengths[axis - 1];
        self.has_exchanges()
            && self.shape.lengths.len() > 1
            && self.scratch(&[length], length) > self.least.max(CONVOLUTION_GROWTH * SMALL_BYTES)
    }

    /// Whether these axes should go one at a time, so that each can be done in slices.
    pub fn is_too_large(&self, axes: &[usize]) -> bool {
        let spectrum =
            if self.shape.kind.is_real(Side::Output) { Side::Input } else { Side::Output };
        let dimensions = self.shape.dimensions(spectrum);
        let lengths: Vec<u64> = axes.iter().map(|&axis| self.shape.lengths[axis - 1]).collect();
        let scratch = self.scratch(&lengths, axes.iter().map(|&axis| dimensions[axis]).product());
        let room = if self.has_exchanges() { self.least / 2 } else { self.least };
        scratch > room.max(SMALL_BYTES)
    }

    /// The [`factors`] of a length, unless a large prime makes the longer one too much for a part.
    pub fn usable_factors(&self, length: u64) -> Option<(u64, u64)> {
        factors(length).filter(|&(short, long)| {
            // No other way could do better than a matrix that is nearly square.
            long <= LARGEST_CHEAP_PRIME * short
                || self.scratch(&[long], long) <= self.least.max(SMALL_BYTES)
        })
    }

    fn has_exchanges(&self) -> bool {
        self.parts() > 1 && self.shape.batch == 1
    }

    /// What a device may need to transform these lengths, over this many complex numbers.
    fn scratch(&self, lengths: &[u64], points: u64) -> u64 {
        let is_cheap = lengths.iter().all(|&length| is_smooth(length, LARGEST_CHEAP_PRIME));
        let growth = if is_cheap { 1 } else { CONVOLUTION_GROWTH };
        growth * points * working_precision(self.shape.precision).complex_bytes()
    }

    fn exceeds(&self, distribution: &Distribution, percent: u64) -> bool {
        distribution.bricks.iter().any(|brick| {
            let bytes = brick.end() * distribution.element_bytes;
            bytes > SMALL_BYTES && bytes >= self.bytes[brick.part] / 100 * percent
        })
    }
}
