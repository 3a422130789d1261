//! Finds the passes that gain from sharing a launch: those that can be cut into items, along loops
//! that they all have, each of which the last-level cache holds from one pass to the next.

use super::pass::{Dimension, Loop, Pass};
use super::planner::{Planner, is_tangled};

pub const MOST_PASSES: usize = 3;
/// Bands of columns are scattered, and suit the cache less well. These are the shares of the
/// largest item that they aim at and that they may reach.
const USUAL_BAND_SHARE: u64 = 8;
const LARGEST_BAND_SHARE: u64 = 3;

pub struct Group {
    pub passes: Vec<Pass>,
    /// The dimensions that every pass loops over and no tile spans. They number the items.
    pub shared: Vec<Dimension>,
    /// The most that any of the passes writes.
    bytes: u64,
}

impl Group {
    /// The longest group that `passes` start with, if any.
    pub fn find(passes: &[Pass], planner: &mut Planner) -> Option<Self> {
        if is_tangled(planner.problem) {
            return None;
        }
        let (tuning, counts) = (planner.tuning, 2..=MOST_PASSES.min(passes.len()));
        counts.rev().find_map(|count| {
            let group = Self::of(passes[..count].to_vec(), planner);
            if group.bytes <= tuning.cached_bytes {
                None
            } else if group.has_items_within(tuning.largest_item_bytes) {
                Some(group)
            } else {
                let largest_band = tuning.largest_item_bytes / LARGEST_BAND_SHARE;
                group.in_bands(planner).filter(|group| group.has_items_within(largest_band))
            }
        })
    }

    fn of(passes: Vec<Pass>, planner: &Planner) -> Self {
        let is_shared = |dimension: &Dimension| {
            let is_across_tiles = |pass: &Pass| {
                loop_along(pass, *dimension).is_some_and(|at| Some(at) != pass.line_loop())
            };
            dimension.length > 1 && passes.iter().all(is_across_tiles)
        };
        let shared =
            passes[0].loops.iter().rev().map(|each| each.dimension).filter(is_shared).collect();
        let bytes =
            passes.iter().map(|pass| pass.bytes(planner.problem.precision)).fold(0, u64::max);
        Self { passes, shared, bytes }
    }

    pub fn items(&self) -> u64 {
        self.shared.iter().map(|dimension| dimension.length).product()
    }

    fn has_items_within(&self, bytes: u64) -> bool {
        self.bytes / self.items() <= bytes && (2..=u32::MAX.into()).contains(&self.items())
    }

    /// Where the passes have in common the columns that their tiles span, cuts those into bands.
    fn in_bands(&self, planner: &mut Planner) -> Option<Self> {
        let is_common = |dimension: &Dimension| {
            self.passes.iter().all(|pass| loop_along(pass, *dimension).is_some())
        };
        let spanned = |pass: &Pass| Some(pass.loops[pass.line_loop()?].dimension);
        let columns = self.passes.iter().filter_map(spanned).find(is_common)?;

        let column_bytes = self.bytes / self.items() / columns.length;
        let narrowest = planner.tuning.run_bytes / planner.problem.precision.complex_bytes();
        let usual = planner.tuning.largest_item_bytes / USUAL_BAND_SHARE / column_bytes.max(1);
        let widths = (narrowest.ilog2()..=usual.max(narrowest).ilog2()).map(|bits| 1 << bits);
        let width = widths.rev().find(|&width| columns.length.is_multiple_of(width))?;

        let (within, across) =
            (planner.dimension(width), planner.dimension(columns.length / width));
        let mut passes = self.passes.clone();
        for pass in &mut passes {
            let at = loop_along(pass, columns)?;
            let step = pass.loops[at].step;
            pass.loops[at] = Loop { dimension: within, step };
            pass.loops.insert(at, Loop { dimension: across, step: step.times(width) });
        }
        Some(Self::of(passes, planner))
    }
}

fn loop_along(pass: &Pass, dimension: Dimension) -> Option<usize> {
    pass.loops.iter().position(|each| each.dimension == dimension)
}
