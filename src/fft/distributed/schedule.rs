//! Gives a route's steps their buffers, and cuts them into chunks so that sending one overlaps
//! with computing the next.

use std::ops::Range;

use super::distribution::{Brick, Distribution, length};
use super::step::{Action, Step};
use crate::fft::{Access, Axis, Placement, Precision, Problem};

/// More chunks hide more of the arithmetic, but each costs a launch and a copy to every part.
const MOST_CHUNKS: u64 = 4;
const SMALLEST_CHUNK_BYTES: u64 = 1 << 20;

/// Two for the array, and three for the blocks of a convolution.
pub const SCRATCH_BUFFERS: usize = 5;

/// One of the buffers that every part has. In place, the input is in `Output`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Input,
    Output,
    Scratch(usize),
}

pub struct Stage {
    pub step: Step,
    pub source: Place,
    pub target: Place,
    /// Whether this is an exchange that may send each brick as soon as the stage before has made
    /// it. It may not if it writes to a buffer that another part could still be using.
    pub overlaps: bool,
    /// For an exchange, the runs of its bricks that are sent together.
    pub chunks: Vec<Range<usize>>,
    pub precision: Precision,
    /// Multiplies the result.
    pub scale: f64,
}

pub fn schedule(
    steps: &[Step],
    placement: Placement,
    precision: Precision,
    scale: f64,
) -> Vec<Stage> {
    let (places, scales) = (assign_places(steps, placement), share_scale(steps, scale));
    let mut stages = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let ends = [places[index], places[index + 1]];
        let stage = Stage::new(step.clone(), ends, precision, scales[index]);
        match &step.action {
            Action::Convolve(convolution) => stages.extend(convolution.expand(&stage)),
            _ => stages.push(stage),
        }
    }
    for index in 1..stages.len() {
        if let [earlier @ .., exchange] = &mut stages[..=index]
            && exchange.step.action == Action::Exchange
            && let Action::Transform { .. } = earlier[index - 1].step.action
        {
            // Even with no overlap: another process, with another placement, expects the chunks.
            exchange.chunks = cut_into_chunks(&mut earlier[index - 1].step, &mut exchange.step);
            let busy = earlier.iter().rev().take_while(|it| it.step.action != Action::Exchange);
            let mut busy = busy.flat_map(|stage| [stage.source, stage.target]);
            exchange.overlaps = busy.all(|place| place != exchange.target);
        }
    }
    stages
}

impl Stage {
    pub fn new(step: Step, [source, target]: [Place; 2], precision: Precision, scale: f64) -> Self {
        let chunks = Vec::from_iter(std::iter::once(0..step.from.bricks.len()));
        Self { step, source, target, overlaps: false, chunks, precision, scale }
    }

    /// Whether one line's result may land on another line's input, as in place with real rows.
    pub fn overwrites_other_lines(&self) -> bool {
        self.source == self.target && self.step.from != self.step.to
    }

    /// This stage's transform of a pair of bricks, whose offsets are not part of it.
    pub fn problem(&self, [from, to]: &[Brick; 2]) -> Problem {
        let Action::Transform { axes, kind } = &self.step.action else {
            unreachable!("only a transform has a problem");
        };
        let axis = |index: usize| Axis {
            // The real side's, where they differ.
            length: length(&from.region[index]).max(length(&to.region[index])),
            input_stride: from.strides[index],
            output_stride: to.strides[index],
        };
        // An inner loop of one step would get scratch for all the lines that fit its stride.
        let is_loop = |&index: &usize| {
            index == 0 || !axes.contains(&index) && length(&from.region[index]) > 1
        };
        Problem {
            axes: axes.iter().copied().map(axis).collect(),
            loops: (0..from.region.len()).filter(is_loop).map(axis).collect(),
            precision: self.precision,
            kind: *kind,
            in_place: self.source == self.target,
            scale: self.scale,
            load: Access::Direct,
            store: Access::Direct,
        }
    }
}

/// Each step's factor. The data rests between steps in its own precision, where it would overflow
/// if all the scaling came last. So each transform takes its share, as an exact power of two.
fn share_scale(steps: &[Step], scale: f64) -> Vec<f64> {
    let log_points = |step: &Step| match (&step.action, step.from.bricks.first()) {
        (Action::Transform { axes, .. }, Some(brick)) => {
            Some(axes.iter().map(|&axis| (length(&brick.region[axis]) as f64).log2()).sum::<f64>())
        }
        (Action::Convolve(convolution), _) => Some((convolution.whole.length as f64).log2()),
        _ => None,
    };
    let weights: Vec<Option<f64>> = steps.iter().map(log_points).collect();
    let bits = scale.abs().max(f32::MIN_POSITIVE.into()).log2();
    let bits_per_weight = bits / weights.iter().flatten().sum::<f64>();
    let share = |weight: f64| (bits_per_weight * weight).round().exp2();
    let usable_share = |weight: &Option<f64>| weight.map(share).filter(|it| it.is_normal());
    let mut scales: Vec<f64> = weights.iter().map(|it| usable_share(it).unwrap_or(1.0)).collect();
    if let Some(last) = weights.iter().rposition(Option::is_some) {
        scales[last] = scale / scales[..last].iter().product::<f64>();
    }
    scales
}

/// Where the data is before each step, and after the last. The output serves as scratch where it
/// can, so that most routes need only one buffer of their own.
fn assign_places(steps: &[Step], placement: Placement) -> Vec<Place> {
    let (last, earlier) = steps.split_last().expect("a route has a step");
    let fits_output = |result: &Distribution| {
        let fits = |brick: &Brick| result.bytes(brick.part) <= last.to.bytes(brick.part);
        !last.to.has_gaps() && result.bricks.iter().all(fits)
    };
    let mut places = match placement {
        Placement::InPlace => vec![Place::Output],
        Placement::OutOfPlace => vec![Place::Input],
    };
    for (index, step) in earlier.iter().enumerate() {
        let (source, is_exchange) = (places[index], step.action == Action::Exchange);
        let may_hold = |&place: &Place| match place {
            _ if place == source && !step.works_in_place() => false,
            Place::Input => false,
            // The last step writes the output, so it cannot read from there.
            Place::Output => index + 1 < earlier.len() && fits_output(&step.to),
            Place::Scratch(_) => true,
        };
        let busy = busy_places(steps, &places, index);
        let stops_overlap = |place: &Place| is_exchange && busy.contains(place);
        let candidates = [source, Place::Output, Place::Scratch(0), Place::Scratch(1)];
        let target = candidates.into_iter().filter(may_hold).min_by_key(stops_overlap);
        places.push(target.expect("one of two scratch buffers is not the source"));
    }
    places.push(Place::Output);
    places
}

/// Every place that the data has been in from the last exchange up to step `index`.
fn busy_places<'a>(steps: &[Step], places: &'a [Place], index: usize) -> &'a [Place] {
    let last_exchange = steps[..index].iter().rposition(|step| step.action == Action::Exchange);
    &places[last_exchange.map_or(0, |exchange| exchange + 1)..=index]
}

/// Cuts the bricks of a transform, and of the exchange after it, first chunks first.
fn cut_into_chunks(step: &mut Step, exchange: &mut Step) -> Vec<Range<usize>> {
    let mut chunks = Vec::new();
    for bricks in step.pairs() {
        let count = bricks[1].end() * step.to.element_bytes / SMALLEST_CHUNK_BYTES;
        chunks.extend(step.cut(bricks, count.min(MOST_CHUNKS)).into_iter().enumerate());
    }
    chunks.sort_by_key(|(number, _)| *number);
    let start = |number| chunks.partition_point(|(other, _)| *other < number);
    let runs = (0..MOST_CHUNKS as usize).map(|number| start(number)..start(number + 1));
    let runs = runs.filter(|run| !run.is_empty()).collect();
    let is_read_transposed = exchange.from != step.to;
    (step.from.bricks, step.to.bricks) = chunks.into_iter().map(|(_, pair)| pair.into()).unzip();
    exchange.from = match exchange.from.fold {
        Some(fold) if is_read_transposed => step.to.transposed(fold.columns),
        _ => step.to.clone(),
    };
    runs
}
