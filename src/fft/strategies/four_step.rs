//! Long smooth transforms: the index is cut into digits, and each digit gets a pass. No pass only
//! transposes, and a real transform takes no more passes than a complex one.

use std::cmp::Reverse;

use super::one_block;
use crate::fft::factors::{factorize, falling_weights, rising_weights};
use crate::fft::pass::{Form, Pass, Position};
use crate::fft::planner::Planner;
use crate::fft::task::{Dimension, Home, Task, View};
use crate::fft::{Kind, Side, Tuning};

pub fn plan(planner: &mut Planner, task: &Task) {
    let factors = ordered_factors(planner, task);
    let last = factors.len() - 1;
    let real_digit = match task.kind {
        Kind::Complex => None,
        Kind::RealToComplex => Some(0),
        Kind::ComplexToReal => Some(last),
    };
    let digits = Digits::new(planner, task, &factors, real_digit);
    let source = digits.view(&task.source, &digits.input_weights);
    let target = digits.view(&task.target, &digits.output_weights);
    // A pass can turn rows into columns, but not one kind of columns into another. So where only
    // one side has columns, the data rests as the other has it.
    let [from_rows, to_rows] = [&task.source, &task.target].map(|view| task.columns_in(view) == 1);
    let is_like_source =
        if from_rows == to_rows { task.kind == Kind::ComplexToReal } else { from_rows };
    let between = match task.kind {
        _ if is_like_source => digits.scratch(planner, &source),
        Kind::Complex if may_rest_in_target(planner, task) => target.clone(),
        _ => digits.scratch(planner, &target),
    };

    for digit in 0..=last {
        let from = if digit == 0 { &source } else { &between };
        let to = if digit == last { &target } else { &between };
        let mut pass = one_block::plain(planner.tuning, &digits.task(digit, from, to));
        match task.kind {
            Kind::RealToComplex if digit > 0 => digits.join_to_earlier(&mut pass, digit),
            Kind::Complex | Kind::ComplexToReal if digit < last => {
                digits.join_to_later(&mut pass, digit, Side::Output);
            }
            _ => {}
        }
        match task.kind {
            Kind::RealToComplex if digit == last => digits.fold(&mut pass, digit, Side::Output),
            Kind::ComplexToReal if digit == 0 => digits.fold(&mut pass, digit, Side::Input),
            _ => {}
        }
        planner.passes.push(pass);
    }
}

/// The factors in the order of their passes.
fn ordered_factors(planner: &Planner, task: &Task) -> Vec<u64> {
    let mut factors = factors(planner.tuning, task.dimensions[task.axis()].length, 2);
    if task.kind == Kind::Complex {
        // Of two, the first is the stride of all but one access, so it should be the rounder.
        if factors.len() == 2 {
            let run = planner.values_per_run();
            factors.sort_by_key(|factor| Reverse((factor | run).trailing_zeros()));
        }
        return factors;
    }
    // A short middle digit lets the two passes on the real side share a launch.
    factors[1..].reverse();
    // An even digit makes the better real one. It goes next to the real side.
    factors.sort_by_key(|factor| factor % 2);
    if task.kind == Kind::ComplexToReal {
        factors.reverse();
    }
    factors
}

/// The first pass transposes, so it cannot work in place.
fn may_rest_in_target(planner: &Planner, task: &Task) -> bool {
    let is_in_place = task.source.home == task.target.home
        || (planner.problem.in_place && matches!(task.source.home, Home::Caller(_)));
    !is_in_place && planner.may_borrow_output()
}

/// As few factors as fit a tile of columns, and at least `fewest`.
pub fn factors(tuning: &Tuning, length: u64, fewest: usize) -> Vec<u64> {
    let factors = even_factors(tuning, length, fewest);
    if factors.len() != 3 {
        return factors;
    }
    // The last two passes can share a launch, which does best on small items.
    let longest = tuning.large_tile_bytes / tuning.run_bytes;
    let first = (factors[0]..=longest).rfind(|first| length.is_multiple_of(*first));
    let uneven = first.map(|first| [vec![first], even_factors(tuning, length / first, 2)].concat());
    uneven.filter(|uneven| uneven.len() == 3).unwrap_or(factors)
}

/// Factors of one size are the best, and then those with few stages, and whole memory sectors.
fn even_factors(tuning: &Tuning, length: u64, fewest: usize) -> Vec<u64> {
    const POINTS_PER_SECTOR: u64 = 4;
    const MISALIGNMENT_COST: f64 = 5.0;
    const COST_PER_LENGTH: f64 = 0.25;
    factorize(length, fewest, tuning.longest_factor, |factor| {
        let is_aligned = factor.is_multiple_of(POINTS_PER_SECTOR);
        one_block::cost_per_point(&one_block::radices(tuning, factor))
            + if is_aligned { 0.0 } else { MISALIGNMENT_COST }
            + factor as f64 * COST_PER_LENGTH
    })
}

/// A task whose axis is cut into digits. The first is the most significant one of the input's index
/// and the least significant one of the output's.
pub struct Digits {
    /// Has the digits as its last dimensions, and a length of 1 for the axis.
    cut: Task,
    factors: Vec<u64>,
    /// The digit that a real transform halves.
    real_digit: Option<usize>,
    pub input_weights: Vec<u64>,
    pub output_weights: Vec<u64>,
}

impl Digits {
    pub fn new(
        planner: &mut Planner,
        task: &Task,
        factors: &[u64],
        real_digit: Option<usize>,
    ) -> Self {
        let mut cut = task.clone();
        cut.dimensions[task.axis()] = planner.dimension(1);
        for (digit, &factor) in factors.iter().enumerate() {
            let length = if real_digit == Some(digit) { factor / 2 + 1 } else { factor };
            cut.dimensions.push(planner.dimension(length));
        }
        Self {
            cut,
            factors: factors.to_vec(),
            real_digit,
            input_weights: falling_weights(factors),
            output_weights: rising_weights(factors),
        }
    }

    /// A view of the uncut task, by digits of these weights.
    pub fn view(&self, uncut: &View, weights: &[u64]) -> View {
        let mut view = uncut.clone();
        view.strides.extend(weights.iter().map(|weight| weight * uncut.strides[self.cut.axis()]));
        view
    }

    pub fn scratch(&self, planner: &mut Planner, like: &View) -> View {
        planner.scratch(&self.cut.dimensions, &like.strides, planner.values_per_run())
    }

    /// The transform along one digit.
    pub fn task(&self, digit: usize, source: &View, target: &View) -> Task {
        let mut dimensions = self.cut.dimensions.clone();
        let axis = dimensions.len() - self.factors.len() + digit;
        let length = self.factors[digit];
        dimensions[axis] = Dimension { length, nominal_length: length, ..dimensions[axis] };
        let kind = if self.real_digit == Some(digit) { self.cut.kind } else { Kind::Complex };
        let (source, target) = (source.clone(), target.clone());
        Task { dimensions, axes: axis..axis + 1, kind, source, target }
    }

    /// The step of each loop of `pass` that is along a digit, with that digit.
    pub fn steps<'a>(
        &self,
        pass: &'a mut Pass,
        own: usize,
    ) -> impl Iterator<Item = (usize, &'a mut Position)> + use<'a> {
        let digits = (0..self.factors.len()).rev().filter(move |&digit| digit != own);
        digits.zip(pass.loops.iter_mut().rev().map(|each| &mut each.step))
    }

    /// The twiddles of decimation in frequency, between `digit` and those after it.
    pub fn join_to_later(&self, pass: &mut Pass, digit: usize, side: Side) {
        pass.end_mut(side).twiddle_order = Some(self.factors[digit..].iter().product());
        for (later, step) in self.steps(pass, digit).filter(|(other, _)| *other > digit) {
            step.twiddle = self.input_weights[later];
        }
    }

    /// The twiddles of decimation in time, between `digit` and those before it.
    fn join_to_earlier(&self, pass: &mut Pass, digit: usize) {
        pass.input.twiddle_order = Some(self.factors[..=digit].iter().product());
        for (earlier, step) in self.steps(pass, digit).filter(|(other, _)| *other < digit) {
            step.twiddle = self.output_weights[earlier];
        }
    }

    /// Tells `pass` where its points lie in the whole transform, whose index has these `weights`.
    pub fn place(&self, pass: &mut Pass, digit: usize, weights: &[u64]) {
        pass.whole.place_stride = Some(weights[digit]);
        for (other, step) in self.steps(pass, digit) {
            step.place = weights[other];
        }
    }

    /// Makes `side` the caller's half spectrum. The passes hold a different half: all indices whose
    /// real digit is in its lower half. Those past the middle stand for their mirror images.
    fn fold(&self, pass: &mut Pass, digit: usize, side: Side) {
        let (view, weights) = match side {
            Side::Input => (&self.cut.source, &self.input_weights),
            Side::Output => (&self.cut.target, &self.output_weights),
        };
        self.place(pass, digit, weights);
        pass.end_mut(side).form = Form::Hermitian;
        pass.end_mut(side).mirror_stride = view.strides[self.cut.axis()];
        pass.whole.length = self.factors.iter().product();
        pass.whole.fold_period = self.real_digit.map_or(0, |real| self.factors[real]);
        for (other, step) in self.steps(pass, digit) {
            step.fold = u64::from(self.real_digit == Some(other));
        }
    }
}
