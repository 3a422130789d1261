//! The steps that take a distributed array from its input to its transform: transform the axes
//! that every part holds whole, exchange so that others are, and repeat.

use super::distribution::Distribution;
use super::format::matrix;
use super::pointwise::Pointwise;
use crate::fft::{Kind, Shape, Side};

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Each part transforms these axes of its own brick, given in increasing order.
    Transform {
        axes: Vec<usize>,
        kind: Kind,
    },
    Pointwise(Pointwise),
    Exchange,
}

/// Except in an exchange, the bricks of `from` and `to` correspond one to one.
#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    pub from: Distribution,
    pub to: Distribution,
}

/// The steps of the transform of `from` into `to`.
pub fn transform(shape: &Shape, parts: usize, from: &Distribution, to: &Distribution) -> Vec<Step> {
    let mut route = Route { shape, parts, current: from.clone(), steps: Vec::new() };
    let is_cut = || !from.keeps_whole(1, shape.dimensions(Side::Input)[1]);
    match matrix(shape) {
        Some(matrix) if from.fold.or(to.fold).is_some() || is_cut() => route.four_step(matrix, to),
        _ => route.axis_by_axis(to),
    }
    route.move_to(to);
    route.steps
}

/// The steps that copy `from` into `to`.
pub fn copy(shape: &Shape, parts: usize, from: &Distribution, to: &Distribution) -> Vec<Step> {
    let mut route = Route { shape, parts, current: from.clone(), steps: Vec::new() };
    route.exchange(to.clone());
    route.steps
}

struct Route<'a> {
    shape: &'a Shape,
    parts: usize,
    current: Distribution,
    steps: Vec<Step>,
}

impl Route<'_> {
    fn axis_by_axis(&mut self, output: &Distribution) {
        // A real transform does its last axis while the data is real: first, or last.
        let mut remaining: Vec<usize> = (1..=self.last_axis()).collect();
        if self.shape.kind != Kind::ComplexToReal {
            remaining.reverse();
        }
        while !remaining.is_empty() {
            let ready = self.ready_axes(&self.current, &remaining);
            if ready.is_empty() {
                self.exchange(self.next_distribution(&remaining, output));
            } else {
                remaining.retain(|axis| !ready.contains(axis));
                self.transform_axes(ready, &remaining, output);
            }
        }
    }

    /// Those of the `remaining` axes that could be transformed now in `distribution`.
    fn ready_axes(&self, distribution: &Distribution, remaining: &[usize]) -> Vec<usize> {
        let dimensions = self.shape.dimensions(self.side_before(remaining));
        let is_whole = |&axis: &usize| distribution.keeps_whole(axis, dimensions[axis]);
        let mut ready: Vec<usize> = remaining.iter().copied().filter(is_whole).collect();
        let last = self.last_axis();
        match self.shape.kind {
            Kind::RealToComplex if remaining[0] == last && !is_whole(&last) => ready.clear(),
            Kind::ComplexToReal if ready != remaining => ready.retain(|&axis| axis != last),
            _ => {}
        }
        ready
    }

    /// The output's own regions if they let the transform finish. Otherwise, the cut that leaves
    /// whole as many of the next axes as it can while every part still has a share.
    fn next_distribution(&self, remaining: &[usize], output: &Distribution) -> Distribution {
        let side = self.side_before(remaining);
        let like_output = self.resized(output, Side::Output, side);
        if let Some(fitting) = like_output.filter(|it| self.ready_axes(it, remaining) == remaining)
        {
            return fitting;
        }
        let (dimensions, bytes) = (self.shape.dimensions(side), self.shape.element_bytes(side));
        let keeping =
            |count| Distribution::spread(&dimensions, &remaining[..count], self.parts, bytes);
        let mut candidates = (2..=remaining.len()).rev().map(keeping);
        candidates.find(|it| it.bricks.len() == self.parts).unwrap_or_else(|| keeping(1))
    }

    fn transform_axes(&mut self, mut axes: Vec<usize>, remaining: &[usize], output: &Distribution) {
        let before = self.side_before(&[&axes, remaining].concat());
        let result = self.resized(&self.current, before, self.side_before(remaining));
        let result = result.expect("the last axis is whole when it is transformed");
        let finishes = remaining.is_empty() && result.has_regions_of(output);
        let kind = if axes.contains(&self.last_axis()) { self.shape.kind } else { Kind::Complex };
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

    fn last_axis(&self) -> usize {
        self.shape.lengths.len()
    }

    /// One long transform as a matrix: transform its columns, twiddle, transform its rows, and
    /// read it transposed. Real data goes through as complex, so that no part needs its mirror.
    fn four_step(&mut self, (short, long): (u64, u64), output: &Distribution) {
        let length = short * long;
        let columns = self.current.fold.or(output.fold.map(|rows| length / rows)).unwrap_or(long);
        let rows = length / columns;
        let precision = self.shape.precision;
        let (parts, complex_bytes) = (self.parts, precision.complex_bytes());
        let with_whole = |axis, bytes| Distribution {
            fold: Some(columns),
            ..Distribution::spread(&[1, rows, columns], &[axis], parts, bytes)
        };
        let along = |axis| Action::Transform { axes: vec![axis], kind: Kind::Complex };

        if self.current.fold.is_none() {
            self.exchange(with_whole(1, self.current.element_bytes));
        }
        match self.shape.kind {
            Kind::RealToComplex => self.pointwise(Pointwise::Widen, complex_bytes),
            Kind::ComplexToReal => self.pointwise(Pointwise::Weigh, complex_bytes),
            Kind::Complex => {}
        }
        self.push(along(1), self.current.clone());

        let ends_in_output = output.fold == Some(rows);
        let by_rows = match ends_in_output {
            true => output.transposed(columns).repacked(complex_bytes, |_| {}),
            false => with_whole(2, complex_bytes),
        };
        let result = by_rows.transposed(rows).repacked(complex_bytes, |_| {});
        self.exchange(by_rows);
        self.pointwise(Pointwise::Twiddle, complex_bytes);
        self.push(along(2), result.transposed(columns));
        self.current = result;
        if self.shape.kind == Kind::ComplexToReal {
            self.pointwise(Pointwise::RealPart, precision.real_bytes());
        }
    }

    fn pointwise(&mut self, operation: Pointwise, result_bytes: u64) {
        self.push(Action::Pointwise(operation), self.current.repacked(result_bytes, |_| {}));
    }

    fn move_to(&mut self, target: &Distribution) {
        if self.current != *target {
            self.exchange(target.clone());
        }
    }

    fn exchange(&mut self, target: Distribution) {
        // The boxes of one matrix are not boxes of another, but plain runs are boxes of both.
        if matches!((self.current.fold, target.fold), (Some(old), Some(new)) if old != new) {
            let dimensions = self.shape.dimensions(Side::Output);
            let runs = Distribution::spread(&dimensions, &[], self.parts, target.element_bytes);
            self.push(Action::Exchange, runs);
        }
        self.push(Action::Exchange, target);
    }

    fn push(&mut self, action: Action, to: Distribution) {
        let from = std::mem::replace(&mut self.current, to.clone());
        self.steps.push(Step { action, from, to });
    }
}
