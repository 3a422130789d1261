//! Gives a route's steps their buffers, and cuts them into chunks so that sending one overlaps
//! with computing the next.

use super::distribution::{Brick, Distribution, even_piece, length};
use super::route::{Action, Step};
use crate::fft::{Access, Axis, Kind, Placement, Precision, Problem};

/// More chunks hide more of the arithmetic, but each costs a launch and a copy to every part.
const MOST_CHUNKS: u64 = 4;
const SMALLEST_CHUNK_BYTES: u64 = 1 << 20;

/// One of the buffers that every part has. In place, the input is in `Output`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Input,
    Output,
    FirstScratch,
    SecondScratch,
}

pub struct Stage {
    pub step: Step,
    pub source: Place,
    pub target: Place,
    /// Whether this is an exchange that may send each brick as soon as the stage before has made
    /// it. It may not if it writes to a buffer that another part could still be using.
    pub overlaps: bool,
    /// Multiplies the result of a transform.
    scale: f64,
}

pub fn schedule(mut steps: Vec<Step>, placement: Placement, scale: f64) -> Vec<Stage> {
    let places = assign_places(&steps, placement);
    for index in 1..steps.len() {
        if let [step, exchange, ..] = &mut steps[index - 1..]
            && exchange.action == Action::Exchange
        {
            cut_into_chunks(step, exchange);
        }
    }
    let scales = share_scale(&steps, scale);
    let stage = |(index, step): (usize, &Step)| {
        let (busy, target) = (busy_places(&steps, &places, index), places[index + 1]);
        Stage {
            step: step.clone(),
            source: places[index],
            target,
            overlaps: step.action == Action::Exchange && busy.len() > 1 && !busy.contains(&target),
            scale: scales[index],
        }
    };
    steps.iter().enumerate().map(stage).collect()
}

impl Stage {
    /// The transform of one of this stage's bricks, whose offsets are not part of it.
    pub fn problem(
        &self,
        brick: usize,
        axes: &[usize],
        kind: Kind,
        precision: Precision,
    ) -> Problem {
        let (from, to) = (&self.step.from.bricks[brick], &self.step.to.bricks[brick]);
        let axis = |index: usize| Axis {
            // The real side's, where they differ.
            length: length(&from.region[index]).max(length(&to.region[index])),
            input_stride: from.strides[index],
            output_stride: to.strides[index],
        };
        Problem {
            axes: axes.iter().copied().map(axis).collect(),
            loops: (0..from.region.len()).filter(|index| !axes.contains(index)).map(axis).collect(),
            precision,
            kind,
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
        let may_stay = !is_exchange && step.from == step.to;
        let may_hold = |&place: &Place| match place {
            _ if place == source && !may_stay => false,
            Place::Input => false,
            // The last step writes the output, so it cannot read from there.
            Place::Output => index + 1 < earlier.len() && fits_output(&step.to),
            Place::FirstScratch | Place::SecondScratch => true,
        };
        let busy = busy_places(steps, &places, index);
        let stops_overlap = |place: &Place| is_exchange && busy.contains(place);
        let candidates = [source, Place::Output, Place::FirstScratch, Place::SecondScratch];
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

/// If `step` is a transform, cuts its bricks along their slowest loop, first chunks first.
fn cut_into_chunks(step: &mut Step, exchange: &mut Step) {
    let Action::Transform { axes, .. } = &step.action else { return };
    let (mut from, mut to) = (Vec::new(), Vec::new());
    for chunk in 0..MOST_CHUNKS {
        for (source, target) in step.from.bricks.iter().zip(&step.to.bricks) {
            let loops = |&axis: &usize| !axes.contains(&axis) && length(&source.region[axis]) > 1;
            let axis = (0..source.region.len()).find(loops).unwrap_or(0);
            let most = length(&source.region[axis]).min(MOST_CHUNKS);
            let count = (step.to.bytes(target.part) / SMALLEST_CHUNK_BYTES).clamp(1, most);
            let narrow = |brick: &Brick| {
                let mut region = brick.region.clone();
                region[axis] = even_piece(&region[axis], count, chunk);
                brick.narrowed(region)
            };
            if chunk < count {
                from.push(narrow(source));
                to.push(narrow(target));
            }
        }
    }
    let is_read_transposed = exchange.from != step.to;
    (step.from.bricks, step.to.bricks) = (from, to);
    exchange.from = match exchange.from.fold {
        Some(columns) if is_read_transposed => step.to.transposed(columns),
        _ => step.to.clone(),
    };
}
