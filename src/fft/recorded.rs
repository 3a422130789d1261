//! The FFT's lines in a recording, and their rehearsal. A plan on several devices makes a line for
//! each of its local problems, pointwise steps and transfers.

use super::distributed::{Copier, Pointwise};
use super::kernel::Alignment;
use super::request::{ELEMENT_LIMIT, LENGTH_LIMIT};
use super::tuned::Transform;
use super::{Access, Axis, Callbacks, Direction, Kind, Plan, Precision, Problem, Recipe, Side};
use crate::gpu::{self, Address, Buffer, Device, Stream};
use crate::recording::{self, BadLine, Line, name_of};
use crate::tuning::Subject;

pub const PROBLEM: &str = "fft";
pub const POINTWISE: &str = "pointwise";
pub const TRANSFER: &str = "transfer";

pub(super) const KINDS: [(&str, Kind); 3] =
    [("c2c", Kind::Complex), ("r2c", Kind::RealToComplex), ("c2r", Kind::ComplexToReal)];
pub(super) const PRECISIONS: [(&str, Precision); 3] =
    [("half", Precision::Half), ("single", Precision::Single), ("double", Precision::Double)];
const ACCESSES: [(&str, Access); 2] = [("direct", Access::Direct), ("callback", Access::Pointer)];
const ALIGNMENTS: [(&str, Alignment); 2] =
    [("complex", Alignment::Complex), ("real", Alignment::Real)];
const OPERATIONS: [(&str, Pointwise); 10] = [
    ("twiddle", Pointwise::Twiddle),
    ("mirror", Pointwise::Mirror),
    ("unmirror", Pointwise::Unmirror),
    ("filter", Pointwise::Filter),
    ("wrap", Pointwise::Wrap),
    ("multiply", Pointwise::Multiply),
    ("unwrap", Pointwise::Unwrap),
    // Earlier releases wrote these for the steps of real transforms.
    ("widen", Pointwise::Mirror),
    ("weigh", Pointwise::Unmirror),
    ("real-part", Pointwise::Unmirror),
];

/// Stands for every scale but 1.
const SOME_SCALE: f64 = 0.5;
const MOST_AXES: usize = 3;
const NO_AXES: &str = "none";

/// A kernel that is linked with the program's own code cannot be compiled without that program.
pub(super) fn note_problem(device: &'static Device, problem: &Problem, alignment: Alignment) {
    let Problem { axes, loops, precision, kind, in_place, scale, load, store } = problem;
    recording::note_call(device, || {
        if [load, store].iter().any(|access| matches!(access, Access::Linked(_))) {
            return None;
        }
        Some(format!(
            "{PROBLEM} kind={} precision={} axes={} loops={} in_place={in_place} scaled={} \
             load={} store={} alignment={}",
            name_of(kind, &KINDS),
            name_of(precision, &PRECISIONS),
            format_axes(axes),
            format_axes(loops),
            *scale != 1.0,
            name_of(load, &ACCESSES),
            name_of(store, &ACCESSES),
            name_of(&alignment, &ALIGNMENTS),
        ))
    });
}

pub(super) fn note_pointwise(device: &'static Device, operation: Pointwise, precision: Precision) {
    recording::note_call(device, || {
        let (operation, precision) =
            (name_of(&operation, &OPERATIONS), name_of(&precision, &PRECISIONS));
        Some(format!("{POINTWISE} operation={operation} precision={precision}"))
    });
}

pub(super) fn note_transfer(device: &'static Device) {
    recording::note_call(device, || Some(TRANSFER.into()));
}

pub fn rehearse_transfer(line: Line, device: &'static Device) -> Result<(), BadLine> {
    line.end()?;
    Copier::variant().load(device).map(drop).map_err(|error| line.bad(error))
}

pub fn rehearse_pointwise(mut line: Line, device: &'static Device) -> Result<(), BadLine> {
    let operation = line.choice("operation", &OPERATIONS)?;
    let precision = line.choice("precision", &PRECISIONS)?;
    line.end()?;
    operation.variant(precision).load(device).map(drop).map_err(|error| line.bad(error))
}

/// Plans and runs the problem of `line` on an imaginary device.
pub fn rehearse_problem(mut line: Line, device: &'static Device) -> Result<(), BadLine> {
    let problem = Problem {
        kind: line.choice("kind", &KINDS)?,
        precision: line.choice("precision", &PRECISIONS)?,
        axes: line.field("axes", |text| parse_axes(text).filter(|axes| !axes.is_empty()))?,
        loops: line.field("loops", parse_axes)?,
        in_place: line.number("in_place")?,
        scale: line.choice("scaled", &[("false", 1.0), ("true", SOME_SCALE)])?,
        load: line.choice("load", &ACCESSES)?,
        store: line.choice("store", &ACCESSES)?,
    };
    let alignment = line.choice("alignment", &ALIGNMENTS)?;
    line.end()?;
    if problem.axes.len() > MOST_AXES || !is_addressable(&problem) {
        return Err(line.bad("no plan can be so large"));
    }
    Transform::of(&problem).inspect(|transform| transform.note_sought(device));
    run(device, &problem, alignment).map_err(|error| line.bad(error))
}

fn run(device: &'static Device, problem: &Problem, alignment: Alignment) -> gpu::Result<()> {
    let plan = Plan::build(device, &Recipe::choose(problem, device.description())?)?;
    let place = |offset: u64| -> gpu::Result<Address> {
        Ok(Buffer::new(device, 1)?.address().offset(offset as i64))
    };
    let offset = if alignment == Alignment::Real { problem.precision.real_bytes() } else { 0 };
    let input = place(offset)?;
    let output = if problem.in_place { input } else { place(offset)? };
    plan.execute(
        Stream::DEFAULT,
        input,
        output,
        place(0)?,
        Direction::Forward,
        &Callbacks::default(),
    )
}

/// Each is its length and its two strides, as in `64:32:32,32:1:1`.
pub(super) fn format_axes(axes: &[Axis]) -> String {
    let format =
        |axis: &Axis| format!("{}:{}:{}", axis.length, axis.input_stride, axis.output_stride);
    if axes.is_empty() { NO_AXES.into() } else { Vec::from_iter(axes.iter().map(format)).join(",") }
}

pub(super) fn parse_axes(text: &str) -> Option<Vec<Axis>> {
    let parse = |text: &str| {
        let numbers: Option<Vec<u64>> = text.split(':').map(|number| number.parse().ok()).collect();
        let [length, input_stride, output_stride] = numbers?.try_into().ok()?;
        let is_sound = length > 0 && input_stride.max(output_stride) <= ELEMENT_LIMIT;
        is_sound.then_some(Axis { length, input_stride, output_stride })
    };
    if text == NO_AXES { Some(Vec::new()) } else { text.split(',').map(parse).collect() }
}

/// The limits that a plan call checks, and that the planner relies on against overflow.
fn is_addressable(problem: &Problem) -> bool {
    let all = || problem.axes.iter().chain(&problem.loops);
    let points = all().map(|axis| axis.length).fold(1, u64::saturating_mul);
    let extent = |side| {
        let span = |axis: &Axis| (axis.length - 1).saturating_mul(axis.stride(side));
        all().map(span).fold(0, u64::saturating_add)
    };
    problem.axes.iter().all(|axis| axis.length < LENGTH_LIMIT)
        && points.max(extent(Side::Input)).max(extent(Side::Output)) < ELEMENT_LIMIT
}
