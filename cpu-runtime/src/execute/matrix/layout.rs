//! Which element of a matrix each lane holds in each of its items, after AMD's Matrix Instruction
//! Calculator. Items count from the low bits of a lane's first register.

use super::instructions::Instruction;
use super::numbers::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Mfma,
    Wmma11,
    Wmma12,
}

impl Instruction {
    fn lanes(&self) -> usize {
        if self.family == Family::Mfma { 64 } else { 32 }
    }

    /// Lanes come in groups, with one lane of a group for each row of A or column of B and D.
    fn group_and_line(&self, lane: usize) -> (usize, usize) {
        (lane >> self.side.trailing_zeros(), lane & (self.side - 1))
    }

    pub fn factors_per_lane(&self) -> usize {
        match self.family {
            Family::Wmma11 => self.depth,
            Family::Mfma | Family::Wmma12 => self.side * self.depth / self.lanes(),
        }
    }

    pub fn sums_per_lane(&self) -> usize {
        self.side * self.side / self.lanes()
    }

    /// Whether this lane must hold the same factors as an earlier one.
    pub fn is_copy(&self, lane: usize) -> bool {
        self.family == Family::Wmma11 && lane >= self.side
    }

    /// The row of A or the column of B, and the index of the sum.
    pub fn factor_at(&self, lane: usize, item: usize) -> (usize, usize) {
        let (group, line) = self.group_and_line(lane);
        let step = match self.family {
            Family::Wmma11 => item,
            Family::Wmma12 if self.a.bytes() == 2 => item / 4 * 8 + group * 4 + item % 4,
            Family::Mfma | Family::Wmma12 => group * self.factors_per_lane() + item,
        };
        (line, step)
    }

    /// The row and the column of C and D.
    pub fn sum_at(&self, lane: usize, item: usize) -> (usize, usize) {
        let (group, column) = self.group_and_line(lane);
        let (groups, _) = self.group_and_line(self.lanes());
        // Runs of neighbouring rows are dealt to the groups in turn.
        let run = match self.family {
            Family::Mfma if self.sums == Number::F64 => 1,
            Family::Mfma => 4,
            Family::Wmma11 => 1,
            Family::Wmma12 => 8,
        };
        ((item / run * groups + group) * run + item % run, column)
    }
}
