//! Each part's share of the array, and what would take too much memory beside it.
//!
//! Every process must find the same route, so these are estimates that ask no device.

use super::distribution::{Distribution, grid};
use super::format::factors;
use super::limits::Limits;
use super::pointwise::Whole;
use crate::fft::factors::is_smooth;
use crate::fft::pass::working_precision;
use crate::fft::{Kind, Shape, Side};

/// Memory that is not worth any work to save.
pub const SMALL_BYTES: u64 = 64 << 10;
/// A work area is promised to be at most this many shares, and these bytes.
const MOST_SHARES: u64 = 3;
const EXTRA_BYTES: u64 = 256 << 10;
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
    pub limits: Limits,
}

impl<'a> Shares<'a> {
    /// `natural` has the distributions of the input and the output.
    pub fn new(shape: &'a Shape, parts: usize, natural: [Distribution; 2], limits: Limits) -> Self {
        let even = |side| {
            let elements: u64 = shape.dimensions(side).iter().product();
            elements.div_ceil(parts as u64) * shape.element_bytes(side)
        };
        let least = even(Side::Input).max(even(Side::Output));
        let share = |part| natural.iter().map(|side| side.bytes(part)).fold(least, u64::max);
        Self { shape, bytes: (0..parts).map(share).collect(), least, limits }
    }

    pub fn parts(&self) -> usize {
        self.bytes.len()
    }

    pub fn of(&self, part: usize) -> u64 {
        self.bytes[part]
    }

    /// Whether a work area breaks the promise. A batch and a gathered line are exempt.
    pub fn is_too_much(&self, part: usize, work_bytes: u64) -> bool {
        work_bytes > MOST_SHARES * self.of(part) + EXTRA_BYTES
            && self.has_exchanges()
            && !self.is_gathered()
    }

    pub fn is_uneven(&self, distribution: &Distribution) -> bool {
        self.exceeds(distribution, self.limits.piece_percent)
    }

    /// Whether the caller's format gives some part so much that the work had better be elsewhere.
    pub fn is_lopsided(&self, format: &Distribution) -> bool {
        self.exceeds(format, self.limits.format_percent)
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
            && self.scratch(&[length], length)
                > self.line_room().max(CONVOLUTION_GROWTH * SMALL_BYTES)
    }

    /// Whether these axes should go one at a time, so that each can be done in slices.
    pub fn is_too_large(&self, axes: &[usize]) -> bool {
        let spectrum =
            if self.shape.kind.is_real(Side::Output) { Side::Input } else { Side::Output };
        let dimensions = self.shape.dimensions(spectrum);
        let lengths: Vec<u64> = axes.iter().map(|&axis| self.shape.lengths[axis - 1]).collect();
        let scratch = self.scratch(&lengths, axes.iter().map(|&axis| dimensions[axis]).product());
        let percent = if self.has_exchanges() { self.limits.plane_percent } else { 100 };
        scratch > (self.least * percent / 100).max(SMALL_BYTES)
    }

    /// The [`factors`] of a length, unless a large prime makes the longer one too much for a part,
    /// or leaves the shorter one too short to mirror.
    pub fn usable_factors(&self, whole: Whole) -> Option<(u64, u64)> {
        let can_mirror = |short: u64| {
            whole.kind == Kind::Complex
                || 2 * (short / 2 + 1) * 100 <= short * self.limits.mirrored_percent
        };
        factors(whole.length).filter(|&(short, long)| {
            // No other way could do better than a matrix that is nearly square.
            long <= LARGEST_CHEAP_PRIME * short
                || can_mirror(short)
                    && self.scratch(&[long], long) <= self.line_room().max(SMALL_BYTES)
        })
    }

    /// Shares the array as evenly as the limits ask, without cutting the `uncut` axes.
    pub fn spread(&self, dimensions: &[u64], uncut: &[usize], element_bytes: u64) -> Distribution {
        let cuttable = |(axis, &length)| if uncut.contains(&axis) { 1 } else { length };
        let cuttable: Vec<u64> = dimensions.iter().enumerate().map(cuttable).collect();
        let counts = grid(&cuttable, self.parts() as u64, self.limits.slab_percent);
        Distribution::cells(dimensions, &counts, element_bytes)
    }

    fn line_room(&self) -> u64 {
        self.least * self.limits.line_percent / 100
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
