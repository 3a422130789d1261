//! The FFT's entries in a tuning file.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

pub use super::knobs::KNOBS;
use super::recorded::{KINDS, PRECISIONS, format_axes, parse_axes};
use super::{Access, Axis, Kind, Precision, Problem, Recipe, Tuning};
use crate::gpu::Description;
use crate::log::log;
use crate::recording::{BadLine, Line, name_of};
use crate::tuning::{self, Pick, Subject, Table};

/// A problem without callbacks, at any scale.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Transform {
    kind: Kind,
    precision: Precision,
    axes: Vec<Axis>,
    loops: Vec<Axis>,
    in_place: bool,
}

impl Transform {
    pub fn of(problem: &Problem) -> Option<Self> {
        let Problem { kind, precision, in_place, .. } = *problem;
        // Callers give any distance to a batch of one.
        let loops = problem.loops.iter().copied().filter(|each| each.length > 1).collect();
        (problem.load == Access::Direct && problem.store == Access::Direct).then(|| Self {
            kind,
            precision,
            axes: problem.axes.clone(),
            loops,
            in_place,
        })
    }

    pub fn problem(&self) -> Problem {
        let Self { kind, precision, axes, mut loops, in_place } = self.clone();
        // A plan call always makes a loop, and the recipe should be the one that it gets.
        if loops.is_empty() {
            let span = |stride: fn(&Axis) -> u64| {
                axes.iter().map(|axis| stride(axis).saturating_mul(axis.length)).fold(1, u64::max)
            };
            let (input_stride, output_stride) =
                (span(|axis| axis.input_stride), span(|axis| axis.output_stride));
            loops.push(Axis { length: 1, input_stride, output_stride });
        }
        let (load, store) = (Access::Direct, Access::Direct);
        Problem { axes, loops, precision, kind, in_place, scale: 1.0, load, store }
    }
}

impl Subject for Transform {
    const KEYWORD: &str = tuning::FFT;

    fn read(line: &mut Line) -> Result<Self, BadLine> {
        Ok(Self {
            kind: line.choice("kind", &KINDS)?,
            precision: line.choice("precision", &PRECISIONS)?,
            axes: line.field("axes", parse_axes)?,
            loops: line.field("loops", parse_axes)?,
            in_place: line.number("in_place")?,
        })
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "kind={} precision={} axes={} loops={} in_place={}",
            name_of(&self.kind, &KINDS),
            name_of(&self.precision, &PRECISIONS),
            format_axes(&self.axes),
            format_axes(&self.loops),
            self.in_place,
        )
    }
}

/// The recipe that the user's file picks, if it picks one.
pub(super) fn look_up(problem: &Problem, device: &Description) -> Option<Recipe> {
    static TABLE: LazyLock<Option<Table<Transform>>> = LazyLock::new(Table::in_use);
    TABLE.as_ref()?.find(&Transform::of(problem)?, device, |pick| {
        recipe(problem, device, pick).inspect(|_| log!(Kernels, "the tuning file picks {pick}"))
    })
}

/// `None` if this release does not offer `pick` for this problem and device.
pub fn recipe(problem: &Problem, device: &Description, pick: &Pick) -> Option<Recipe> {
    let tuning = Tuning::picked(device, problem.precision, pick)?;
    // No test can try every mix of knobs on every problem, and a file must never fail a plan.
    let plan = AssertUnwindSafe(|| Recipe::tuned(problem, device, &tuning));
    let recipe = catch_unwind(plan).ok()?.ok()?;
    let mut blocks = recipe.variants().into_iter().map(|variant| variant.shape());
    let fits = blocks.all(|block| {
        block.shared_bytes <= device.shared_memory_per_block
            && block.threads <= device.max_threads_per_block
    });
    fits.then_some(recipe)
}
