//! Finds the passes that gain from sharing a launch: those that can be cut into items, along loops
//! that they all have, each of which the last-level cache holds from one pass to the next.

use super::pass::{Loop, Pass};
use super::planner::{Planner, is_tangled};
use super::task::{Dimension, Home};

pub const MOST_PASSES: usize = 3;
/// Bands of columns are scattered, and suit the cache less well. These are the shares of the
/// largest item that they aim at and that they may reach.
const USUAL_BAND_SHARE: u64 = 4;
const LARGEST_BAND_SHARE: u64 = 3;

pub struct Group {
    pub passes: Vec<Pass>,
    /// The dimensions that every pass loops over and no tile spans, fastest first. They number the
    /// items.
    pub shared: Vec<Dimension>,
    pub bands: Option<Bands>,
}

/// The bands of columns that are the first of a group's shared dimensions.
#[derive(Clone, Copy, Debug)]
pub struct Bands {
    pub count: u64,
    /// How many columns the last one has, if it is narrower than the others.
    pub last_width: Option<u64>,
}

impl Bands {
    pub const NONE: Self = Self { count: 1, last_width: None };
}

impl Group {
    /// The longest group that `passes` start with, if any. It is the same at every batch.
    pub fn find(passes: &[Pass], planner: &mut Planner) -> Option<Self> {
        if is_tangled(planner.problem) {
            return None;
        }
        let counts = 2..=MOST_PASSES.min(passes.len());
        let first = |count| Self::of(passes[..count].to_vec());
        counts
            .rev()
            .find_map(|count| first(count).in_items(planner))
            .or_else(|| (passes.len() == 2).then(|| first(2))?.in_large_items(planner))
    }

    /// The same passes, if the cache holds their items as they are or cut into bands.
    fn in_items(self, planner: &mut Planner) -> Option<Self> {
        let largest = planner.tuning.largest_item_bytes;
        if self.has_items_within(largest, planner) {
            // No tile spans items, so tiny ones would leave most of each block idle.
            return (self.item_bytes(planner) >= planner.tuning.small_tile_bytes).then_some(self);
        }
        let largest_band = largest / LARGEST_BAND_SHARE;
        self.in_bands(planner).filter(|group| group.has_items_within(largest_band, planner))
    }

    /// As [`Self::in_items`], for the last two passes if it found their items too large. Handing
    /// over in the output, they overwrite an item as they read it, and gain even from a part of it.
    fn in_large_items(self, planner: &mut Planner) -> Option<Self> {
        let largest = planner.tuning.largest_item_bytes;
        if self.has_items_within(largest, planner) {
            return None;
        }
        if !self.uses_scratch() && self.has_items_within(2 * largest, planner) {
            return Some(self);
        }
        self.in_bands(planner).filter(|group| group.has_items_within(largest / 2, planner))
    }

    fn of(passes: Vec<Pass>) -> Self {
        let is_shared = |dimension: &Dimension| {
            let is_across_tiles = |pass: &Pass| {
                loop_along(pass, *dimension).is_some_and(|at| Some(at) != pass.line_loop())
            };
            dimension.steps() && passes.iter().all(is_across_tiles)
        };
        let shared =
            passes[0].loops.iter().rev().map(|each| each.dimension).filter(is_shared).collect();
        Self { passes, shared, bands: None }
    }

    pub fn items(&self) -> u64 {
        self.shared.iter().map(|dimension| dimension.length).product()
    }

    /// The most that any of the passes writes.
    pub fn bytes(&self, planner: &Planner) -> u64 {
        self.passes.iter().map(|pass| pass.bytes(planner.problem.precision)).fold(0, u64::max)
    }

    /// The most that any of the passes writes for one item, at the nominal batch.
    pub fn item_bytes(&self, planner: &Planner) -> u64 {
        let of_pass = |pass: &Pass| {
            let mut item = pass.clone();
            item.loops.retain(|each| !self.shared.contains(&each.dimension));
            item.nominal().bytes(planner.problem.precision)
        };
        self.passes.iter().map(of_pass).fold(0, u64::max)
    }

    pub fn uses_scratch(&self) -> bool {
        self.passes.iter().any(|pass| matches!(pass.output.home, Home::Scratch(_)))
    }

    fn has_items_within(&self, bytes: u64, planner: &Planner) -> bool {
        !self.shared.is_empty() && self.item_bytes(planner) <= bytes
    }

    /// Where the passes have in common the columns that their tiles span, cuts those into bands.
    fn in_bands(mut self, planner: &mut Planner) -> Option<Self> {
        let is_common = |dimension: &Dimension| {
            self.passes.iter().all(|pass| loop_along(pass, *dimension).is_some())
        };
        let columns = self.passes.iter().filter_map(spanned_columns).find(is_common)?;
        let width = self.band_width(columns, planner)?;

        let mut cut =
            |length, nominal_length| Dimension { length, ..planner.dimension(nominal_length) };
        let within = cut(width.min(columns.length), width);
        let across = cut(columns.length.div_ceil(width), columns.nominal_length.div_ceil(width));
        for pass in &mut self.passes {
            let at = loop_along(pass, columns)?;
            let step = pass.loops[at].step;
            pass.loops[at] = Loop { dimension: within, step };
            pass.loops.insert(at, Loop { dimension: across, step: step.times(width) });
        }
        self.shared.insert(0, across);
        let last_width = Some(columns.length % within.length).filter(|&width| width > 0);
        Some(Self { bands: Some(Bands { count: across.length, last_width }), ..self })
    }

    /// A power of two. The last band can be narrower only if every pass's tiles span the columns.
    fn band_width(&self, columns: Dimension, planner: &Planner) -> Option<u64> {
        let column_bytes = self.item_bytes(planner) / columns.nominal_length;
        let narrowest = planner.tuning.run_bytes / planner.problem.precision.complex_bytes();
        let usual = planner.tuning.largest_item_bytes / USUAL_BAND_SHARE / column_bytes.max(1);
        let may_end_short = self.passes.iter().all(|pass| spanned_columns(pass) == Some(columns));
        let divides = |width| !columns.is_batch && columns.length.is_multiple_of(width);
        let widths = (narrowest.ilog2()..=usual.max(narrowest).ilog2()).map(|bits| 1 << bits);
        let mut widths = widths.rev().filter(|&width| width < columns.nominal_length);
        widths.find(|&width| may_end_short || divides(width))
    }
}

/// The dimension whose lines share the tiles of `pass`.
fn spanned_columns(pass: &Pass) -> Option<Dimension> {
    Some(pass.loops[pass.line_loop()?].dimension)
}

fn loop_along(pass: &Pass, dimension: Dimension) -> Option<usize> {
    pass.loops.iter().position(|each| each.dimension == dimension)
}
