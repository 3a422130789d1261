//! What a plan call asks for. Placement is known only at execution, so one request stands for two
//! problems.

use std::fmt;

use super::{Access, Axis, Kind, Precision, Problem, Side};

/// Every axis is shorter than this.
pub const LENGTH_LIMIT: u64 = 1 << 36;

/// Neither a side's extent nor the number of points reaches this. It is far past any device's
/// memory, and leaves room to multiply by element sizes and padding without overflow.
pub const ELEMENT_LIMIT: u64 = 1 << 52;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("every length must be at least 1 and below 2^36")]
    Length,
    #[error("the data would span 2^52 elements or more")]
    Extent,
    #[error("an output stride of 0 would put several results in one place")]
    OutputStride,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Placement {
    InPlace,
    OutOfPlace,
}

/// Where one side's elements lie, in the terms of the `Many` plan calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Embedding {
    /// The lengths of the enclosing array. The first one has no effect.
    pub lengths: Vec<u64>,
    pub stride: u64,
    /// From one transform to the next. With 0, each follows the last.
    pub distance: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// No gaps, except that in place a real row is padded to the size of a complex one.
    Packed,
    Embedded {
        input: Embedding,
        output: Embedding,
    },
}

/// The transforms of one plan call, and where their data lies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// Slowest first.
    pub lengths: Vec<u64>,
    pub batch: u64,
    pub kind: Kind,
    pub precision: Precision,
    pub layout: Layout,
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let lengths: Vec<_> = self.lengths.iter().map(u64::to_string).collect();
        let kind = match self.kind {
            Kind::Complex => "C2C",
            Kind::RealToComplex => "R2C",
            Kind::ComplexToReal => "C2R",
        };
        let precision = format!("{:?}", self.precision).to_lowercase();
        write!(formatter, "{kind} {precision} {} batch={}", lengths.join("x"), self.batch)?;
        match &self.layout {
            Layout::Packed => Ok(()),
            Layout::Embedded { input, output } => {
                write!(formatter, " istride={} ostride={}", input.stride, output.stride)
            }
        }
    }
}

/// A factor that can be part of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scale(u64);

impl Scale {
    pub fn new(factor: f64) -> Option<Self> {
        factor.is_finite().then(|| Self(factor.to_bits()))
    }

    pub fn factor(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl Default for Scale {
    fn default() -> Self {
        Self(1_f64.to_bits())
    }
}

/// What is set on a handle by calls other than the plan call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub scale: Scale,
    pub load: Access,
    pub store: Access,
}

impl Options {
    pub fn access_mut(&mut self, side: Side) -> &mut Access {
        match side {
            Side::Input => &mut self.load,
            Side::Output => &mut self.store,
        }
    }
}

impl Shape {
    /// Refuses what no plan could serve. The other methods rely on it against overflow.
    pub fn check(&self) -> Result<(), Refusal> {
        if !self.lengths.iter().all(|length| (1..LENGTH_LIMIT).contains(length)) {
            return Err(Refusal::Length);
        }
        let points = self.lengths.iter().copied().fold(self.batch.max(1), u64::saturating_mul);
        if points.max(self.extent(Side::Input)).max(self.extent(Side::Output)) >= ELEMENT_LIMIT {
            return Err(Refusal::Extent);
        }
        let strides = self.strides(Side::Output, Placement::OutOfPlace);
        let mut axes = self.dimensions(Side::Output).into_iter().zip(strides);
        if axes.any(|(length, stride)| length > 1 && stride == 0) {
            return Err(Refusal::OutputStride);
        }
        Ok(())
    }

    /// The batch count, then how many elements `side` holds along each axis.
    pub fn dimensions(&self, side: Side) -> Vec<u64> {
        let mut dimensions = [&[self.batch], &self.lengths[..]].concat();
        let last = self.lengths.len();
        dimensions[last] = self.kind.row_length(side, dimensions[last]);
        dimensions
    }

    /// The stride of each of the [`dimensions`](Self::dimensions). One that is too large saturates.
    pub fn strides(&self, side: Side, placement: Placement) -> Vec<u64> {
        let embedding = self.embedding(side, placement);
        let mut strides = vec![embedding.stride; self.lengths.len() + 1];
        for axis in (1..self.lengths.len()).rev() {
            strides[axis] = strides[axis + 1].saturating_mul(embedding.lengths[axis]);
        }
        strides[0] = match embedding.distance {
            0 => strides[1].saturating_mul(self.dimensions(side)[1]),
            distance => distance,
        };
        strides
    }

    pub fn problem(&self, placement: Placement, options: &Options) -> Problem {
        let input_strides = self.strides(Side::Input, placement);
        let output_strides = self.strides(Side::Output, placement);
        // Only an axis of length 1, which never steps, can have a stride past the limit.
        let axis = |index: usize, length| Axis {
            length,
            input_stride: input_strides[index].min(ELEMENT_LIMIT),
            output_stride: output_strides[index].min(ELEMENT_LIMIT),
        };
        Problem {
            axes: (1..).zip(&self.lengths).map(|(index, &length)| axis(index, length)).collect(),
            loops: vec![axis(0, self.batch)],
            precision: self.precision,
            kind: self.kind,
            in_place: placement == Placement::InPlace,
            scale: options.scale.factor(),
            load: options.load.clone(),
            store: options.store.clone(),
        }
    }

    /// Whether, in place, each row of the output would lie over the same row of the input. Other
    /// layouts can run in place too, but are seldom meant to.
    pub fn suits_in_place(&self) -> bool {
        let problem = self.problem(Placement::InPlace, &Options::default());
        let bytes = |axis: &Axis, side| axis.stride(side) * self.element_bytes(side);
        let (row, outer) = problem.axes.split_last().expect("a shape has an axis");
        let mut stepping = outer.iter().chain(&problem.loops).filter(|axis| axis.length > 1);
        (row.length == 1 || row.input_stride == row.output_stride)
            && stepping.all(|axis| bytes(axis, Side::Input) == bytes(axis, Side::Output))
    }

    pub fn element_bytes(&self, side: Side) -> u64 {
        self.kind.element_bytes(side, self.precision)
    }

    fn embedding(&self, side: Side, placement: Placement) -> Embedding {
        match (&self.layout, side) {
            (Layout::Embedded { input, .. }, Side::Input) => input.clone(),
            (Layout::Embedded { output, .. }, Side::Output) => output.clone(),
            (Layout::Packed, _) => {
                let mut lengths = self.dimensions(side).split_off(1);
                if placement == Placement::InPlace && self.kind.is_real(side) {
                    let row = lengths.last_mut().expect("a shape has an axis");
                    *row = 2 * (*row / 2 + 1);
                }
                let distance = lengths.iter().copied().fold(1, u64::saturating_mul);
                Embedding { lengths, stride: 1, distance }
            }
        }
    }

    /// The offset of the last element, in place, where padding makes it largest.
    fn extent(&self, side: Side) -> u64 {
        let axes = self.dimensions(side).into_iter().zip(self.strides(side, Placement::InPlace));
        axes.map(|(length, stride)| length.saturating_sub(1).saturating_mul(stride))
            .fold(0, u64::saturating_add)
    }
}
