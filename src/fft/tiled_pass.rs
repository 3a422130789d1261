//! A pass cut into tiles, with its loops in the order that the kernel walks them in.

use super::pass::{Dimension, Form, Loop, Pass, Position, SIDES};
use super::planner::Planner;
use super::tile::{Room, Tile};
use super::{Access, Problem, Side};

#[derive(Clone, Debug)]
pub struct TiledPass {
    /// Its loops are those across tiles, fastest first.
    pub pass: Pass,
    /// The loop within a tile.
    pub lines: Loop,
    pub tile: Tile,
    /// On each side that is a ring in scratch, the distance between the ring's items.
    pub ring_strides: Position,
}

impl TiledPass {
    /// The `shared` loops go outermost, so that an item's tiles have successive numbers.
    pub fn new(pass: &Pass, shared: &[Dimension], room: Room, planner: &Planner) -> Self {
        let Planner { problem, tuning, .. } = planner;
        let mut pass = pass.clone();
        SIDES.into_iter().for_each(|side| join_real_pairs(&mut pass, side, problem));
        let find = |dimension| pass.loops.iter().find(|each| each.dimension == dimension).copied();
        let item_loops: Vec<_> = shared.iter().filter_map(|&dimension| find(dimension)).collect();
        pass.loops.retain(|each| !shared.contains(&each.dimension));
        pass.loops = merged(pass.loops);

        let line_loop = pass.line_loop();
        let single = Dimension { name: 0, length: 1, is_batch: true };
        let lines = line_loop
            .map_or(Loop { dimension: single, step: Position::default() }, |at| pass.loops[at]);
        let tile = Tile::new(&pass, &lines, room, problem.precision, tuning);
        if let Some(index) = line_loop {
            pass.loops.remove(index);
        }
        pass.loops.extend(item_loops);
        Self { pass, lines, tile, ring_strides: Position::default() }
    }

    pub fn line_tiles(&self) -> u64 {
        self.lines.dimension.length.div_ceil(self.tile.shape.lines)
    }

    pub fn tiles(&self) -> u64 {
        self.line_tiles().saturating_mul(self.pass.line_count())
    }
}

/// The same loops, fastest first, with each joined to the next where that simply continues it.
fn merged(mut loops: Vec<Loop>) -> Vec<Loop> {
    loops.sort_by_key(|each| (each.dimension.length == 1, each.step.input));
    let mut merged: Vec<Loop> = Vec::new();
    for outer in loops {
        match merged.last_mut() {
            Some(inner) if inner.step.times(inner.dimension.length) == outer.step => {
                inner.dimension.length *= outer.dimension.length;
                inner.dimension.is_batch |= outer.dimension.is_batch;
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
    let starts_even =
        |each: &Loop| each.dimension.length == 1 || each.step.offset(side).is_multiple_of(2);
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
