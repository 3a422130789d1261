//! The steps that take a distributed array from its input to its transform: transform the axes
//! that every part holds whole, exchange so that others are, and repeat. An axis whose lines
//! are too few to share out stays cut, and goes by `four_step` or `convolution`.

use super::distribution::{Distribution, Fold};
use super::format::matrix;
use super::pointwise::Whole;
use super::shares::Shares;
use super::step::{Action, Step};
use crate::fft::{Kind, Shape, Side};

pub struct Route<'a> {
    pub(super) shape: &'a Shape,
    pub(super) shares: &'a Shares<'a>,
    /// The side whose element type and row length the data has.
    side: Side,
    pub(super) current: Distribution,
    steps: Vec<Step>,
}

impl<'a> Route<'a> {
    /// Begins with the array of one side, distributed as `current`.
    pub fn new(
        shape: &'a Shape,
        shares: &'a Shares<'a>,
        side: Side,
        current: Distribution,
    ) -> Self {
        Self { shape, shares, side, current, steps: Vec::new() }
    }

    pub fn copy_into(mut self, target: Distribution) -> Vec<Step> {
        self.exchange(target);
        self.steps
    }

    pub fn transform_into(mut self, output: &Distribution) -> Vec<Step> {
        // A real transform does its last axis while the data is real: first, or last.
        let mut remaining: Vec<usize> = (1..=self.last_axis()).collect();
        if self.shape.kind != Kind::ComplexToReal {
            remaining.reverse();
        }
        while !remaining.is_empty() {
            self.advance(&mut remaining, output);
            self.side = self.side_before(&remaining);
        }
        if self.current != *output {
            self.exchange(output.clone());
        }
        self.steps
    }

    /// Transforms at least one of the `remaining` axes, after an exchange if it needs one.
    fn advance(&mut self, remaining: &mut Vec<usize>, output: &Distribution) {
        let is_stuck = self.current.fold.is_some()
            || self.shares.is_lopsided(&self.current)
            || self.ready_axes(&self.current, remaining).is_empty();
        let wants_shuffle = output.fold.is_some() && !self.shares.is_lopsided(output);
        if is_stuck || wants_shuffle {
            let next = self.next_distribution(remaining, output);
            let is_uneven = !next.has_regions_of(output)
                && self.shares.is_uneven(&next)
                && !self.shares.is_gathered();
            if is_uneven || self.shares.is_too_long(remaining[0]) || matrix(self.shape).is_some() {
                return self.transform_cut_axis(remaining.remove(0), output);
            }
            self.exchange(next);
        }
        let mut ready = self.ready_axes(&self.current, remaining);
        if self.shares.is_too_large(&ready) {
            ready.truncate(1);
        }
        remaining.retain(|axis| !ready.contains(axis));
        self.transform_axes(ready, remaining, output);
    }

    fn transform_cut_axis(&mut self, axis: usize, output: &Distribution) {
        let whole = Whole::new(self.shape.lengths[axis - 1], self.kind_along(&[axis]));
        match self.shares.usable_factors(whole) {
            Some(factors) => self.four_step(axis, whole, factors, output),
            None => self.convolve(axis, whole),
        }
    }

    /// Those of the `remaining` axes that could be transformed now in `distribution`.
    fn ready_axes(&self, distribution: &Distribution, remaining: &[usize]) -> Vec<usize> {
        let dimensions = self.shape.dimensions(self.side);
        let is_ready = |&axis: &usize| {
            distribution.keeps_whole(axis, dimensions[axis]) && !self.shares.is_too_long(axis)
        };
        let mut ready: Vec<usize> = remaining.iter().copied().filter(is_ready).collect();
        let last = self.last_axis();
        match self.shape.kind {
            Kind::RealToComplex if remaining[0] == last && !is_ready(&last) => ready.clear(),
            Kind::ComplexToReal if ready != remaining => ready.retain(|&axis| axis != last),
            _ => {}
        }
        ready
    }

    /// The output's own regions if they let the transform finish. Otherwise, the cut that leaves
    /// whole as many of the next axes as it can while every part still has about its share.
    fn next_distribution(&self, remaining: &[usize], output: &Distribution) -> Distribution {
        let like_output = self.resized(output, Side::Output, self.side);
        let finishes = |it: &Distribution| {
            it.fold.is_none()
                && self.ready_axes(it, remaining) == remaining
                && !self.shares.is_lopsided(it)
        };
        if let Some(fitting) = like_output.filter(finishes) {
            return fitting;
        }
        let (dimensions, parts) = (self.shape.dimensions(self.side), self.shares.parts());
        let bytes = self.shape.element_bytes(self.side);
        let keeping = |count| self.shares.spread(&dimensions, &remaining[..count], bytes);
        let is_even = |it: &Distribution| it.bricks.len() == parts && !self.shares.is_uneven(it);
        (2..=remaining.len()).rev().map(keeping).find(is_even).unwrap_or_else(|| keeping(1))
    }

    fn transform_axes(&mut self, mut axes: Vec<usize>, remaining: &[usize], output: &Distribution) {
        let result = self.resized(&self.current, self.side, self.side_before(remaining));
        let result = result.expect("the last axis is whole when it is transformed");
        let finishes = remaining.is_empty() && result.has_regions_of(output);
        let kind = self.kind_along(&axes);
        axes.sort_unstable();
        self.push(Action::Transform { axes, kind }, if finishes { output.clone() } else { result });
    }

    /// Packed bricks for the same elements on another side. None if that would change the length
    /// of an axis that is cut.
    fn resized(&self, distribution: &Distribution, from: Side, to: Side) -> Option<Distribution> {
        let (last, bytes) = (self.last_axis(), self.shape.element_bytes(to));
        let [old, new] = [from, to].map(|side| self.shape.dimensions(side)[last]);
        if old == new {
            return Some(distribution.repacked(bytes, |_| {}));
        }
        let resized = || distribution.repacked(bytes, |region| region[last] = 0..new);
        distribution.keeps_whole(last, old).then(resized)
    }

    /// The side whose element type and row length the data has while these axes remain.
    fn side_before(&self, remaining: &[usize]) -> Side {
        if remaining.contains(&self.last_axis()) { Side::Input } else { Side::Output }
    }

    fn kind_along(&self, axes: &[usize]) -> Kind {
        if axes.contains(&self.last_axis()) { self.shape.kind } else { Kind::Complex }
    }

    fn last_axis(&self) -> usize {
        self.shape.lengths.len()
    }

    /// The array with one axis as a matrix of this many rows, shared out by columns.
    pub(super) fn whole_columns(&self, fold: Fold, rows: u64, element_bytes: u64) -> Distribution {
        self.spread_matrix(fold, rows, fold.axis, element_bytes)
    }

    /// The same, shared out by rows.
    pub(super) fn whole_rows(&self, fold: Fold, rows: u64, element_bytes: u64) -> Distribution {
        self.spread_matrix(fold, rows, fold.axis + 1, element_bytes)
    }

    fn spread_matrix(&self, fold: Fold, rows: u64, uncut: usize, bytes: u64) -> Distribution {
        let mut dimensions = self.shape.dimensions(self.side);
        dimensions.splice(fold.axis..=fold.axis, [rows, fold.columns]);
        let spread = self.shares.spread(&dimensions, &[uncut], bytes);
        Distribution { fold: Some(fold), ..spread }
    }

    pub(super) fn exchange(&mut self, target: Distribution) {
        // The boxes of one matrix are not boxes of another, but plain runs are boxes of both.
        if matches!((self.current.fold, target.fold), (Some(old), Some(new)) if old != new) {
            let dimensions = self.shape.dimensions(self.side);
            let runs = self.shares.spread(&dimensions, &[], target.element_bytes);
            self.push(Action::Exchange, runs);
        }
        self.push(Action::Exchange, target);
    }

    pub(super) fn push(&mut self, action: Action, to: Distribution) {
        let from = std::mem::replace(&mut self.current, to.clone());
        self.steps.push(Step { action, from, to });
    }
}

#[cfg(test)]
mod tests {
    use super::super::format::Format::{self, *};
    use super::super::limits::Limits;
    use super::super::schedule::schedule;
    use super::*;
    use crate::fft::{Layout, Placement, Precision};

    /// For each exchange on eight parts, how many chunks a part sends beside its arithmetic.
    fn overlapped_chunks(kind: Kind, lengths: &[u64], from: Format, to: Format) -> Vec<usize> {
        const PARTS: usize = 8;
        let (precision, layout) = (Precision::Single, Layout::Packed);
        let shape = Shape { lengths: lengths.to_vec(), batch: 1, kind, precision, layout };
        let natural =
            [Side::Input, Side::Output].map(|side| Natural.distribution(&shape, side, PARTS));
        let shares = Shares::new(&shape, PARTS, natural, Limits::QUICK);
        let input = from.distribution(&shape, Side::Input, PARTS);
        let output = to.distribution(&shape, Side::Output, PARTS);
        let steps = Route::new(&shape, &shares, Side::Input, input).transform_into(&output);
        let stages = schedule(&steps, Placement::OutOfPlace, precision, 1.0);
        let exchanges = stages.iter().filter(|stage| stage.step.action == Action::Exchange);
        exchanges.map(|it| usize::from(it.overlaps) * it.chunks.len()).collect()
    }

    #[test]
    fn shuffled_formats_skip_exchanges_and_exchanges_overlap() {
        let (cube, line) = (&[512; 3][..], &[1 << 26][..]);
        let routes: [(_, _, _, _, &[usize]); 9] = [
            (Kind::Complex, cube, Natural, Natural, &[4, 4]),
            (Kind::Complex, cube, Natural, Shuffled, &[4]),
            (Kind::Complex, cube, Shuffled, Natural, &[4]),
            (Kind::RealToComplex, cube, Natural, Shuffled, &[4]),
            (Kind::ComplexToReal, cube, Shuffled, Natural, &[4]),
            (Kind::Complex, line, Natural, Natural, &[0, 4, 4]),
            (Kind::Complex, line, InputShuffled, Natural, &[4, 4]),
            (Kind::Complex, line, Natural, Shuffled, &[0, 4]),
            (Kind::Complex, line, InputShuffled, Shuffled, &[4]),
        ];
        for (kind, lengths, from, to, expected) in routes {
            let chunks = overlapped_chunks(kind, lengths, from, to);
            assert_eq!(chunks, expected, "{kind:?} {lengths:?} from {from:?} to {to:?}");
        }
    }
}
