//! A pass cut into tiles, with its loops in the order that the kernel walks them in.

use std::fmt;

use super::pass::{Form, Loop, Pass, Position, SIDES};
use super::planner::Planner;
use super::tables::Table;
use super::task::Dimension;
use super::tile::{Room, Tile};
use super::{Access, Problem, Side};

/// A table of all the roots of a greater order would be a burden on the cache.
const MOST_ROOTS: u64 = 1 << 16;

#[derive(Clone, Debug)]
pub struct TiledPass {
    /// Its loops are those across tiles, fastest first.
    pub pass: Pass,
    /// The loop within a tile.
    pub lines: Loop,
    pub tile: Tile,
    /// How many of its lines a tile is given.
    pub tile_lines: u64,
    /// How many tiles an item, or else the whole pass, has at the nominal batch.
    pub nominal_tiles: u64,
    /// Whether its strides are the same at every batch, so that a kernel may know them.
    pub has_fixed_strides: bool,
    /// On each side that is a ring in scratch, the distance between the ring's items.
    pub ring_strides: Position,
    /// Whether it has loops besides that of its lines, or may have at another batch.
    pub has_outer_loops: bool,
    lines_share_twiddles: bool,
}

impl TiledPass {
    /// The `shared` loops go outermost, so that an item's tiles have successive numbers.
    pub fn new(pass: &Pass, shared: &[Dimension], room: Room, planner: &Planner) -> Self {
        let Planner { problem, tuning, is_interleaved, .. } = planner;
        let mut pass = pass.clone();
        SIDES.into_iter().for_each(|side| join_real_pairs(&mut pass, side, problem));
        let find = |dimension| pass.loops.iter().find(|each| each.dimension == dimension).copied();
        let item_loops: Vec<_> = shared.iter().filter_map(|&dimension| find(dimension)).collect();
        pass.loops.retain(|each| !shared.contains(&each.dimension));

        let mut nominal = pass.nominal();
        let nominal_loops = nominal.loops.iter().filter(|each| each.dimension.length > 1).count();
        nominal.loops = merged(nominal.loops);
        let nominal_lines = nominal.line_loop().map_or(ONE_LINE, |at| nominal.loops[at]);
        let tile = Tile::new(&nominal, &nominal_lines, room, problem.precision, tuning);
        let columns = nominal_lines.dimension.length;
        let nominal_tiles = nominal.line_count() / columns * columns.div_ceil(tile.shape.lines);

        pass.loops = merged(pass.loops);
        // A batch of one is no loop. Another can take its place, unless the kernel knows its steps.
        let line_loop = (pass.loops.iter().position(|each| each.step == nominal_lines.step))
            .or_else(|| pass.line_loop().filter(|_| *is_interleaved));
        let lines = match line_loop {
            Some(index) => pass.loops.remove(index),
            None => Loop { step: nominal_lines.step, ..ONE_LINE },
        };
        pass.loops.extend(item_loops);
        Self {
            has_outer_loops: nominal_loops > 1 || !pass.loops.is_empty(),
            pass,
            lines,
            tile_lines: tile.shape.lines,
            tile,
            nominal_tiles,
            has_fixed_strides: !is_interleaved,
            ring_strides: Position::default(),
            lines_share_twiddles: nominal_lines.step.twiddle == 0,
        }
    }

    pub fn line_tiles(&self) -> u64 {
        self.lines.dimension.length.div_ceil(self.tile_lines)
    }

    pub fn blocks(&self) -> u64 {
        self.tiles().saturating_mul(self.tile.shape.blocks)
    }

    pub fn tiles(&self) -> u64 {
        self.line_tiles().saturating_mul(self.pass.line_count())
    }

    /// Leaves tiles part empty, as long as that only gives work to multiprocessors that had none.
    pub fn spread_over(&mut self, multiprocessors: u64) {
        const MOST_SPREAD: u64 = 4;
        let fewest_lines = self.tile.shape.lines.div_ceil(MOST_SPREAD);
        while self.tile_lines > fewest_lines && 2 * self.tiles() <= multiprocessors {
            self.tile_lines = self.tile_lines.div_ceil(2);
        }
    }

    /// Where this side finds the twiddles that join it to another pass, if it has any.
    pub fn twiddle_table(&self, side: Side) -> Option<Table> {
        let order = self.pass.end(side).twiddle_order?;
        let near = self.pass.core.points() / self.pass.core.row_points();
        Some(if near > 1 {
            Table::Partial { near, far: order / near }
        } else if self.lines_share_twiddles && order <= MOST_ROOTS {
            // Neighbouring threads then read the same entry, so a larger table costs them nothing.
            Table::Roots(order)
        } else {
            Table::Large(order)
        })
    }
}

impl fmt::Display for TiledPass {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}, {} lines a tile", self.pass, self.tile_lines)?;
        let mut tables = SIDES.into_iter().filter_map(|side| self.twiddle_table(side));
        tables.try_for_each(|table| write!(formatter, ", joined by {table:?}"))
    }
}

const ONE_LINE: Loop = Loop {
    dimension: Dimension { name: 0, length: 1, nominal_length: 1, is_batch: true },
    step: Position { input: 0, output: 0, twiddle: 0, place: 0, fold: 0 },
};

/// The same loops, fastest first, with each joined to the next where that simply continues it.
fn merged(mut loops: Vec<Loop>) -> Vec<Loop> {
    loops.sort_by_key(|each| (each.dimension.length == 1, each.step.input));
    let mut merged: Vec<Loop> = Vec::new();
    for outer in loops {
        match merged.last_mut() {
            Some(inner) if inner.step.times(inner.dimension.length) == outer.step => {
                let (joined, outer) = (&mut inner.dimension, outer.dimension);
                joined.length = joined.length.saturating_mul(outer.length);
                joined.is_batch |= outer.is_batch;
            }
            _ if outer.dimension.length > 1 => merged.push(outer),
            _ => {}
        }
    }
    merged
}

/// Adjacent reals that start at even places can move as complex numbers, in half the accesses.
fn join_real_pairs(pass: &mut Pass, side: Side, problem: &Problem) {
    let access = if side == Side::Input { &problem.load } else { &problem.store };
    let starts_even = |Loop { dimension, step }: &Loop| {
        (dimension.length == 1 && !dimension.steps()) || step.offset(side).is_multiple_of(2)
    };
    let end = pass.end(side);
    if end.form == Form::RealPairs
        && end.stride == 2
        && *access == Access::Direct
        && end.row_stride.is_none_or(|stride| stride.is_multiple_of(2))
        && pass.loops.iter().all(starts_even)
    {
        let end = pass.end_mut(side);
        (end.form, end.stride, end.row_stride) =
            (Form::Complex, 1, end.row_stride.map(|stride| stride / 2));
        pass.loops.iter_mut().for_each(|each| *each.step.offset_mut(side) /= 2);
    }
}
