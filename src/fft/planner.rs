//! Reduces a problem to passes: its axes in turn, each by the first strategy that takes it.

use std::ops::Range;

use super::batch::{self, ENDLESS};
use super::pass::{Pass, SIDES, working_precision};
use super::strategies::{self, partial};
use super::task::{Dimension, Home, Task, View};
use super::{Access, Kind, Problem, Side, Tuning};

/// The passes so far, and the scratch that they use.
pub struct Planner<'a> {
    pub problem: &'a Problem,
    pub tuning: &'a Tuning,
    pub passes: Vec<Pass>,
    /// The number of elements in each region of scratch.
    pub regions: Vec<u64>,
    pub is_interleaved: bool,
    names: usize,
}

/// The caller's data, and where it rests between one axis and the next.
#[derive(Clone)]
pub struct Array {
    pub whole: Task,
    pub resting: View,
}

impl<'a> Planner<'a> {
    pub fn plan(problem: &'a Problem, tuning: &'a Tuning) -> Self {
        let is_interleaved = batch::is_interleaved(problem);
        let mut planner =
            Self { problem, tuning, passes: vec![], regions: vec![], is_interleaved, names: 0 };
        let whole = planner.whole_task();
        let resting = planner.resting_place(&whole);
        let array = Array { whole, resting };
        let groups = planner.axis_groups(&array);
        if !partial::plan(&mut planner, &array, groups.len()) {
            planner.plan_groups(&array, &groups);
        }
        if planner.passes.len() == 1 && is_tangled(problem) {
            planner.passes.clear();
            planner.plan_groups(&array, &groups_through_scratch(&array.whole));
        }
        planner
    }

    /// A planner of the same problem that has no passes yet.
    pub fn retuned<'b>(&self, tuning: &'b Tuning) -> Planner<'b>
    where
        'a: 'b,
    {
        let Self { problem, is_interleaved, names, .. } = *self;
        Planner { problem, tuning, passes: vec![], regions: vec![], is_interleaved, names }
    }

    pub fn dimension(&mut self, length: u64) -> Dimension {
        self.names += 1;
        Dimension { name: self.names, length, nominal_length: length, is_batch: false }
    }

    pub fn value_bytes(&self) -> u64 {
        working_precision(self.problem.precision).complex_bytes()
    }

    /// A new array in scratch whose dimensions lie in the order that the strides `like` have them
    /// in. Rows start at multiples of `row_alignment` elements, where that wastes little.
    pub fn scratch(&mut self, dimensions: &[Dimension], like: &[u64], row_alignment: u64) -> View {
        let mut order: Vec<_> = (0..dimensions.len()).collect();
        order.sort_by_key(|&index| {
            let dimension = &dimensions[index];
            (dimension.is_batch && !self.is_interleaved, !dimension.steps(), like[index])
        });
        let outermost = order.iter().copied().rfind(|&index| dimensions[index].steps());
        let (mut strides, mut size) = (vec![0; dimensions.len()], 1_u64);
        for index in order {
            // However small a batch is, the strides outside it must compare as for a large one.
            let least = match dimensions[index].nominal_length {
                _ if Some(index) == outermost => 1,
                ENDLESS => 2,
                nominal_length => nominal_length,
            };
            strides[index] = size;
            size = size.saturating_mul(dimensions[index].length.max(least));
            if strides[index] == 1 && size.next_multiple_of(row_alignment) - size <= size / 8 {
                size = size.next_multiple_of(row_alignment);
            }
        }
        self.regions.push(size);
        View { home: Home::Scratch(self.regions.len() - 1), strides }
    }

    pub fn values_per_run(&self) -> u64 {
        self.tuning.run_bytes / self.value_bytes()
    }

    /// Whether unfinished results may rest in the caller's output. In half precision they might
    /// overflow there before the scale brings them back.
    pub fn may_borrow_output(&self) -> bool {
        let problem = self.problem;
        let is_narrow = working_precision(problem.precision) != problem.precision;
        problem.store == Access::Direct
            && problem.kind != Kind::ComplexToReal
            && !(is_narrow && problem.scale != 1.0)
            && !is_tangled(problem)
    }

    /// The dimensions are the unit one, the loops, and the axes that have anything to do.
    fn whole_task(&mut self) -> Task {
        let Problem { loops, axes, kind, .. } = self.problem;
        let is_real_axis = |index| *kind != Kind::Complex && index + 1 == axes.len();
        let axes = (axes.iter().enumerate())
            .filter(|(index, axis)| axis.length > 1 || is_real_axis(*index))
            .map(|(_, axis)| axis);
        let all: Vec<_> = loops.iter().chain(axes).collect();

        let mut dimensions = vec![self.dimension(1)];
        for axis in loops {
            let nominal_length = batch::nominal_length(self.problem, axis);
            let own = self.dimension(axis.length);
            dimensions.push(Dimension { nominal_length, is_batch: true, ..own });
        }
        dimensions.extend(all[loops.len()..].iter().map(|axis| self.dimension(axis.length)));
        let [source, target] = SIDES.map(|side| View {
            home: Home::Caller(side),
            strides: [1].into_iter().chain(all.iter().map(|axis| axis.stride(side))).collect(),
        });
        Task { axes: 1 + loops.len()..dimensions.len(), dimensions, kind: *kind, source, target }
    }

    fn resting_place(&mut self, whole: &Task) -> View {
        if self.may_borrow_output() {
            return whole.target.clone();
        }
        let complex = if whole.kind.is_real(Side::Output) { &whole.source } else { &whole.target };
        // Padding would keep a complex transform's rows from sharing a tile with its columns.
        let row_alignment = if whole.kind == Kind::Complex { 1 } else { self.values_per_run() };
        self.scratch(&task_along(whole, UNIT).dimensions, &complex.strides, row_alignment)
    }

    /// The axes that go together, in the order that they are transformed in.
    fn axis_groups(&self, array: &Array) -> Vec<Range<usize>> {
        let whole = &array.whole;
        let can_share_a_tile = |axes| strategies::can_share_a_tile(self, &array.task(axes));
        let mut groups: Vec<Range<usize>> = Vec::new();
        for axis in whole.axes.clone().rev() {
            match groups.last_mut() {
                Some(group) if can_share_a_tile(axis..group.end) => group.start = axis,
                _ => groups.push(axis..axis + 1),
            }
        }
        if groups.is_empty() {
            groups.push(UNIT);
        }
        if whole.kind == Kind::ComplexToReal {
            groups.reverse();
        }
        groups
    }

    fn plan_groups(&mut self, array: &Array, groups: &[Range<usize>]) {
        for (index, axes) in groups.iter().enumerate() {
            let mut task = array.resting_task(axes.clone());
            if index == 0 {
                task.source = array.whole.source.clone();
            }
            if index + 1 == groups.len() {
                task.target = array.whole.target.clone();
            }
            strategies::plan(self, &task);
        }
    }
}

impl Array {
    /// The work along `axes`, when all axes go in their usual order.
    pub fn task(&self, axes: Range<usize>) -> Task {
        let Task { axes: all, kind, source, target, .. } = &self.whole;
        let (is_fastest, is_slowest) = (axes.end == all.end, axes.start == all.start);
        let (is_first, is_last) = match kind {
            Kind::ComplexToReal => (is_slowest, is_fastest),
            _ => (is_fastest, is_slowest),
        };
        let mut task = self.resting_task(axes);
        if is_first {
            task.source = source.clone();
        }
        if is_last {
            task.target = target.clone();
        }
        task
    }

    fn resting_task(&self, axes: Range<usize>) -> Task {
        let (source, target) = (self.resting.clone(), self.resting.clone());
        Task { source, target, ..task_along(&self.whole, axes) }
    }
}

/// The dimension of length 1 that every array has. A transform along it is a copy.
const UNIT: Range<usize> = 0..1;

/// At least two groups: each axis by itself, and a copy if there is only one. Axes that share a
/// tile in the caller's layout may be unable to in that of scratch.
fn groups_through_scratch(whole: &Task) -> Vec<Range<usize>> {
    let mut groups: Vec<_> = whole.axes.clone().rev().map(|axis| axis..axis + 1).collect();
    groups.resize(groups.len().max(2), UNIT);
    if whole.kind == Kind::ComplexToReal {
        groups.reverse();
    }
    groups
}

/// The part of the work that is along `axes`. All but the real axis see the half spectrum.
fn task_along(whole: &Task, axes: Range<usize>) -> Task {
    let mut task = Task { axes, ..whole.clone() };
    if whole.kind != Kind::Complex && task.axis() != whole.axis() {
        let row = &mut task.dimensions[whole.axis()];
        row.length = row.length / 2 + 1;
        row.nominal_length = row.length;
        task.kind = Kind::Complex;
    }
    task
}

/// Whether a row's output may land on another row's input. Then all is read before any is written.
pub fn is_tangled(problem: &Problem) -> bool {
    let Problem { kind, precision, .. } = problem;
    let (row, outer_axes) = problem.axes.split_last().expect("a problem has an axis");
    let rows_coincide = (problem.loops.iter().chain(outer_axes)).all(|axis| {
        let [input, output] =
            SIDES.map(|side| axis.stride(side) * kind.element_bytes(side, *precision));
        axis.length == 1 || input == output
    });
    let row_stays_put =
        row.input_stride == row.output_stride && (*kind == Kind::Complex || row.input_stride == 1);
    let rows_stay_put = rows_coincide && (row.length == 1 || row_stays_put);
    problem.in_place
        && (!rows_stay_put || (*kind == Kind::ComplexToReal && input_may_overlap(problem)))
}

/// Half spectra are longer than their real rows, so they can overlap where the outputs do not.
fn input_may_overlap(problem: &Problem) -> bool {
    let mut dimensions: Vec<_> = problem.loops.iter().chain(&problem.axes).copied().collect();
    let row = dimensions.last_mut().expect("a problem has an axis");
    row.length = problem.kind.row_length(Side::Input, row.length);
    dimensions.retain(|axis| axis.length > 1);
    dimensions.sort_by_key(|axis| axis.input_stride);
    let extent = dimensions.iter().try_fold(1, |extent, axis| {
        (axis.input_stride >= extent).then(|| extent + (axis.length - 1) * axis.input_stride)
    });
    extent.is_none()
}
