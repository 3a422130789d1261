//! What a strategy is asked to do: a transform along some dimensions of an array.

use std::fmt;
use std::ops::Range;

use super::pass::working_precision;
use super::{Kind, Precision, Side};

/// Where an array lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Caller(Side),
    /// The numbered region of the work area. It holds complex numbers in the working precision.
    Scratch(usize),
}

/// One dimension of an array. Passes that loop over the same name can be cut along it together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimension {
    pub name: usize,
    pub length: u64,
    /// The length that kernels are chosen for. Only a batch has another one than its own.
    pub nominal_length: u64,
    pub is_batch: bool,
}

/// An array in memory, with a stride for each dimension.
#[derive(Clone, Debug)]
pub struct View {
    pub home: Home,
    pub strides: Vec<u64>,
}

/// A transform along some neighbouring dimensions of an array. If they are several, they form one
/// line, whose rows lie along the last and are evenly spaced.
#[derive(Clone, Debug)]
pub struct Task {
    pub dimensions: Vec<Dimension>,
    pub axes: Range<usize>,
    pub kind: Kind,
    pub source: View,
    pub target: View,
}

impl Dimension {
    /// Whether kernels must expect more than one index along it.
    pub fn steps(&self) -> bool {
        self.nominal_length > 1
    }
}

impl Task {
    pub fn lengths(&self) -> Vec<u64> {
        self.dimensions[self.axes.clone()].iter().map(|axis| axis.length).collect()
    }

    /// The fastest of the axes.
    pub fn axis(&self) -> usize {
        self.axes.end - 1
    }

    /// How many lines lie between two points of one in `view`, at the nominal batch: 1 for rows.
    pub fn columns_in(&self, view: &View) -> u64 {
        let is_closer = |(_, stride): &(_, &u64)| (1..view.strides[self.axis()]).contains(stride);
        let closer = self.dimensions.iter().zip(&view.strides).filter(is_closer);
        closer.map(|(dimension, _)| dimension.nominal_length).fold(1, u64::saturating_mul)
    }
}

impl Home {
    pub fn precision(self, of_caller: Precision) -> Precision {
        if matches!(self, Self::Scratch(_)) { working_precision(of_caller) } else { of_caller }
    }
}

impl fmt::Display for Home {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Caller(Side::Input) => write!(formatter, "input"),
            Self::Caller(Side::Output) => write!(formatter, "output"),
            Self::Scratch(region) => write!(formatter, "scratch {region}"),
        }
    }
}
