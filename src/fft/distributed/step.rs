//! What all parts do together, to take an array from one distribution to the next.

use super::convolution::Convolution;
use super::distribution::{Brick, Distribution, even_piece, length};
use super::pointwise::{Pointwise, Whole};
use crate::fft::Kind;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Each part transforms these axes of its own brick, given in increasing order.
    Transform {
        axes: Vec<usize>,
        kind: Kind,
    },
    Pointwise(Pointwise, Whole),
    /// Stands for many steps, with buffers of their own.
    Convolve(Box<Convolution>),
    /// Each part copies its own brick.
    Copy,
    Exchange,
}

/// Except in an exchange, the bricks of `from` and `to` correspond one to one.
#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    pub from: Distribution,
    pub to: Distribution,
}

impl Action {
    pub fn along(axis: usize, kind: Kind) -> Self {
        Self::Transform { axes: vec![axis], kind }
    }
}

impl Step {
    pub fn pairs(&self) -> impl Iterator<Item = [&Brick; 2]> {
        self.from.bricks.iter().zip(&self.to.bricks).map(Into::into)
    }

    /// Whether its source and its target may be one buffer.
    pub fn works_in_place(&self) -> bool {
        matches!(self.action, Action::Transform { .. } | Action::Pointwise(Pointwise::Twiddle, _))
            && self.from == self.to
    }

    /// Cuts a transform's pair of bricks into `count` at most, along their slowest loop.
    pub fn cut(&self, bricks: [&Brick; 2], count: u64) -> Vec<[Brick; 2]> {
        let Action::Transform { axes, .. } = &self.action else {
            unreachable!("only a transform has loops");
        };
        let region = &bricks[0].region;
        let is_loop = |&axis: &usize| !axes.contains(&axis) && length(&region[axis]) > 1;
        let axis = (0..region.len()).find(is_loop).unwrap_or(0);
        let count = count.clamp(1, length(&region[axis]));
        let narrow = |brick: &Brick, index| {
            let mut region = brick.region.clone();
            region[axis] = even_piece(&region[axis], count, index);
            brick.narrowed(region)
        };
        (0..count).map(|index| bricks.map(|brick| narrow(brick, index))).collect()
    }
}
