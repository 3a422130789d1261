//! A pass: one trip through memory, in which every line of an array gets a transform that fits a
//! block. The strategies reduce every problem to a list of these.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use super::task::{Dimension, Home, Task, View};
use super::{Kind, Precision, Side};

/// What a line's points are in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Complex,
    /// The real parts alone.
    Real,
    /// Each point is two successive reals.
    RealPairs,
    /// The lower half of a real line's spectrum.
    Hermitian,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    Plain,
    /// A prime length, as a convolution of one point fewer.
    Rader,
    /// Any length, as a convolution of about twice as many points.
    Bluestein,
}

/// What a block does to each line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Core {
    pub method: Method,
    /// The radices of each axis, slowest axis first.
    pub radices: Vec<Vec<u64>>,
    /// Whether the rows are real ones of twice as many points, taken in pairs.
    pub is_halved: bool,
    /// How many blocks share a line, as a cluster.
    pub blocks: u64,
    /// Only a line that is too long for shared memory has these.
    pub holders: Option<Holders>,
}

/// The threads that keep a line in their registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Holders {
    pub threads: u64,
    /// The most that one of them holds in any stage.
    pub points: u64,
}

/// The input or output of a pass.
#[derive(Clone, Debug)]
pub struct End {
    pub home: Home,
    pub form: Form,
    /// From one point to the next.
    pub stride: u64,
    /// From one row of a line to the next, unless they simply follow each other.
    pub row_stride: Option<u64>,
    /// From one element of a long Hermitian line to the next.
    pub mirror_stride: u64,
    /// Whether points are padded with zeros and multiplied by Bluestein's chirp.
    pub is_chirped: bool,
    /// Multiplies point `n` by the root of this order, to the power `n` times the line's `twiddle`.
    pub twiddle_order: Option<u64>,
}

/// Where a line lies, or how that changes along a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Position {
    pub input: u64,
    pub output: u64,
    /// See [`End::twiddle_order`].
    pub twiddle: u64,
    /// The index of its first point in the whole transform, or in the whole spectrum table.
    pub place: u64,
    /// The digit in which a long real transform keeps only the lower half.
    pub fold: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub dimension: Dimension,
    pub step: Position,
}

/// The transform, along one axis, that a pass does all or part of.
#[derive(Clone, Copy, Debug, Default)]
pub struct Whole {
    pub length: u64,
    /// The length of its convolution, if it is one.
    pub padded_length: u64,
    /// Whether only the lower half of that convolution's result is wanted.
    pub drops_upper_half: bool,
    /// How many of its indices lie between two points of a line. `None` if a line is all of it.
    pub place_stride: Option<u64>,
    /// The radix of the digit [`Position::fold`].
    pub fold_period: u64,
}

#[derive(Clone, Debug)]
pub struct Pass {
    pub core: Core,
    pub input: End,
    pub output: End,
    pub loops: Vec<Loop>,
    pub whole: Whole,
}

/// Half precision is only a way of storing numbers.
pub fn working_precision(stored: Precision) -> Precision {
    if stored == Precision::Half { Precision::Single } else { stored }
}

impl Core {
    pub fn plain(radices: Vec<Vec<u64>>) -> Self {
        Self { method: Method::Plain, radices, is_halved: false, blocks: 1, holders: None }
    }

    /// The points that the butterflies work on.
    pub fn points(&self) -> u64 {
        self.radices.iter().flatten().product()
    }

    pub fn row_points(&self) -> u64 {
        self.radices.last().into_iter().flatten().product()
    }

    /// The length of the axis before the rows' own, if there is one.
    pub fn plane_rows(&self) -> u64 {
        self.radices.iter().nth_back(1).into_iter().flatten().product()
    }

    /// The points that a line keeps in shared memory.
    pub fn slots(&self) -> u64 {
        self.points() + u64::from(self.method == Method::Rader)
    }
}

impl End {
    pub fn point_bytes(&self, precision: Precision) -> u64 {
        self.element_bytes(precision) * if self.form == Form::RealPairs { 2 } else { 1 }
    }

    pub fn element_bytes(&self, precision: Precision) -> u64 {
        let precision = self.home.precision(precision);
        match self.form {
            Form::Real | Form::RealPairs => precision.real_bytes(),
            Form::Complex | Form::Hermitian => precision.complex_bytes(),
        }
    }
}

impl Position {
    pub fn offset(&self, side: Side) -> u64 {
        match side {
            Side::Input => self.input,
            Side::Output => self.output,
        }
    }

    pub fn offset_mut(&mut self, side: Side) -> &mut u64 {
        match side {
            Side::Input => &mut self.input,
            Side::Output => &mut self.output,
        }
    }

    pub fn times(self, count: u64) -> Self {
        bytemuck::cast(bytemuck::cast::<_, [u64; 5]>(self).map(|step| step.wrapping_mul(count)))
    }
}

impl Pass {
    /// The pass that does all of `task` by `core`.
    pub fn new(task: &Task, core: Core) -> Self {
        let end = |side, view: &View| {
            let form = match (task.kind, task.kind.is_real(side), core.is_halved) {
                (Kind::Complex, ..) => Form::Complex,
                (_, false, _) => Form::Hermitian,
                (_, true, false) => Form::Real,
                (_, true, true) => Form::RealPairs,
            };
            let elements_per_point = if form == Form::RealPairs { 2 } else { 1 };
            let stride = view.strides[task.axis()] * elements_per_point;
            let row_stride = (task.axes.len() > 1).then(|| view.strides[task.axis() - 1]);
            End {
                home: view.home,
                form,
                stride,
                row_stride: row_stride
                    .filter(|&rows| form == Form::Hermitian || rows != stride * core.row_points()),
                mirror_stride: 0,
                is_chirped: false,
                twiddle_order: None,
            }
        };
        let loops = (0..task.dimensions.len()).filter(|index| !task.axes.contains(index));
        let loops = loops.map(|index| {
            let (input, output) = (task.source.strides[index], task.target.strides[index]);
            let step = Position { input, output, ..Position::default() };
            Loop { dimension: task.dimensions[index], step }
        });
        Self {
            input: end(Side::Input, &task.source),
            output: end(Side::Output, &task.target),
            loops: loops.collect(),
            whole: Whole {
                length: task.dimensions[task.axis()].length,
                padded_length: core.points(),
                ..Whole::default()
            },
            core,
        }
    }

    /// The length of the complex transform that its convolution stands for, or else of the whole.
    pub fn convolved_length(&self) -> u64 {
        let is_halved = self.core.is_halved && self.core.method != Method::Plain;
        if is_halved { self.whole.length / 2 } else { self.whole.length }
    }

    /// Half the length of its real rows, or 0 if they are not halved.
    pub fn half_length(&self) -> u64 {
        match self.core.method {
            _ if !self.core.is_halved => 0,
            Method::Plain => self.core.row_points(),
            _ => self.convolved_length(),
        }
    }

    pub fn is_complex(&self) -> bool {
        [self.input.form, self.output.form] == [Form::Complex; 2]
    }

    pub fn end(&self, side: Side) -> &End {
        match side {
            Side::Input => &self.input,
            Side::Output => &self.output,
        }
    }

    pub fn end_mut(&mut self, side: Side) -> &mut End {
        match side {
            Side::Input => &mut self.input,
            Side::Output => &mut self.output,
        }
    }

    /// The loop whose lines share a tile: the one that has them closest together, on a side where
    /// they are closer than a line's own points if there is such a side.
    pub fn line_loop(&self) -> Option<usize> {
        let closest = |side| {
            (0..self.loops.len())
                .filter(|&index| self.loops[index].dimension.steps())
                .min_by_key(|&index| self.loops[index].step.offset(side))
        };
        let across_columns =
            |side| closest(side).filter(|&at| self.is_across(&self.loops[at], side));
        across_columns(Side::Input).or(across_columns(Side::Output)).or(closest(Side::Input))
    }

    /// Whether `lines` are columns on this side: closer together than their own points.
    pub fn is_across(&self, lines: &Loop, side: Side) -> bool {
        let end = self.end(side);
        let element_stride = if end.form == Form::RealPairs { end.stride / 2 } else { end.stride };
        lines.dimension.steps() && (1..element_stride).contains(&lines.step.offset(side))
    }

    /// The size of one element on the narrowest side where the lines are columns, if there is one.
    pub fn column_element_bytes(&self, precision: Precision) -> Option<u64> {
        let lines = &self.loops[self.line_loop()?];
        let across = SIDES.into_iter().filter(|&side| self.is_across(lines, side));
        across.map(|side| self.end(side).element_bytes(precision)).min()
    }

    /// The same pass, with every loop at its nominal length.
    pub fn nominal(&self) -> Self {
        let mut pass = self.clone();
        for Loop { dimension, .. } in &mut pass.loops {
            dimension.length = dimension.nominal_length;
        }
        pass
    }

    /// About how much it writes.
    pub fn bytes(&self, precision: Precision) -> u64 {
        let point_bytes = self.output.home.precision(precision).complex_bytes();
        self.line_count().saturating_mul(self.core.points() * point_bytes)
    }

    pub fn uses_region(&self, region: usize) -> bool {
        [self.input.home, self.output.home].contains(&Home::Scratch(region))
    }

    pub fn line_count(&self) -> u64 {
        self.loops.iter().map(|each| each.dimension.length).fold(1, u64::saturating_mul)
    }
}

pub const SIDES: [Side; 2] = [Side::Input, Side::Output];

impl fmt::Display for Pass {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { core, input, output, .. } = self;
        let halved = if core.is_halved { " halved" } else { "" };
        write!(formatter, "{:?}{halved} {:?}", core.method, core.radices)?;
        if core.blocks > 1 {
            write!(formatter, " by clusters of {}", core.blocks)?;
        }
        if core.holders.is_some() {
            write!(formatter, " in registers")?;
        }
        write!(formatter, " from {} to {}", input.home, output.home)
    }
}
