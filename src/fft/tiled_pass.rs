//! A pass cut into tiles, with its loops in the order that the kernel walks them in.
//!
//! The kernel must be the same at every batch, as batch.rs explains. So all that it is compiled
//! with comes from the nominal loops, and the true ones are then fitted to that choice.

use std::fmt;

use super::group::Group;
use super::pass::{Form, Loop, Pass, Position, SIDES};
use super::planner::Planner;
use super::tables::Table;
use super::task::Dimension;
use super::tile::{Room, Span, Tile};
use super::{Access, Problem, Side};

/// A table of all the roots of a greater order would be a burden on the cache.
const MOST_ROOTS: u64 = 1 << 16;

#[derive(Clone, Debug)]
pub struct TiledPass {
    /// Its loops are those across tiles, fastest first. A group's shared ones come last and are
    /// never merged, so an item's tiles have successive numbers and a ring can find its loops.
    pub pass: Pass,
    /// The loop that is cut into tiles.
    pub lines: Loop,
    /// A loop too short to fill a tile, all of which goes with each index of `lines`. Its length is
    /// compiled in, so it is never a batch. Most passes have none, and the length is then 1.
    pub bundle: Loop,
    pub tile: Tile,
    /// How many indices of `lines` a tile is given.
    pub tile_lines: u64,
    /// How many tiles an item, or else the whole pass, has at the nominal batch.
    pub nominal_tiles: u64,
    /// Whether its strides are the same at every batch, so that a kernel may know them.
    pub has_fixed_strides: bool,
    /// On each side that is a ring in scratch, the distance between the ring's items.
    pub ring_strides: Position,
    /// Whether it has loops besides that of its lines, or may have at another batch. A kernel that
    /// is compiled without them ignores `pass.loops`.
    pub has_outer_loops: bool,
    /// At the nominal batch, since it picks a table and so the kernel.
    lines_share_twiddles: bool,
}

/// How a pass is cut at its nominal batch.
struct NominalCut {
    tile: Tile,
    bundle: Option<Loop>,
    lines: Loop,
    tile_lines: u64,
    tiles: u64,
}

impl NominalCut {
    fn of(pass: &Pass, may_bundle: bool, room: Room, planner: &Planner) -> Self {
        let mut nominal = pass.nominal();
        nominal.loops = merged(nominal.loops);
        let closest = nominal.line_loop().map_or(ONE_LINE, |at| nominal.loops[at]);
        let can_bundle = may_bundle && without_whole_loop(&pass.loops, &closest).is_some();
        let next = nominal.loops.iter().find(|each| each.dimension != closest.dimension).copied();
        let span = Span { closest, next: next.filter(|_| can_bundle) };
        let tile = Tile::new(&nominal, span, room, planner.problem.precision, planner.tuning);

        let (bundle, lines) = match span.next {
            Some(next) if tile.shape.lines > closest.dimension.length => (Some(closest), next),
            _ => (None, closest),
        };
        let bundled = bundle.map_or(1, |bundle| bundle.dimension.length);
        assert!(tile.shape.lines.is_multiple_of(bundled), "a bundle is cut");
        let (tile_lines, line_count) = (tile.shape.lines / bundled, lines.dimension.length);
        let tiles = nominal.line_count() / bundled / line_count * line_count.div_ceil(tile_lines);
        Self { tile, bundle, lines, tile_lines, tiles }
    }
}

impl TiledPass {
    /// `group` is the one that `pass` is in, if any.
    pub fn new(pass: &Pass, group: Option<&Group>, room: Room, planner: &Planner) -> Self {
        let mut pass = pass.clone();
        SIDES.into_iter().for_each(|side| join_real_pairs(&mut pass, side, planner.problem));
        let item_loops = take_loops(&mut pass.loops, group.map_or(&[], |group| &group.shared));
        let nominal_loops = pass.loops.iter().filter(|each| each.dimension.steps()).count();
        // The last band of a group may be narrower than the others, which a bundle cannot be.
        let may_bundle = group.is_none_or(|group| group.bands.is_none());
        let cut = NominalCut::of(&pass, may_bundle, room, planner);

        let beside_bundle = cut.bundle.and_then(|bundle| without_whole_loop(&pass.loops, &bundle));
        pass.loops = merged(beside_bundle.unwrap_or(pass.loops));
        let lines = take_line_loop(&mut pass, cut.lines.step, planner.is_interleaved);
        pass.loops.extend(item_loops);
        let bundle = cut.bundle.unwrap_or(ONE_LINE);
        Self {
            has_outer_loops: nominal_loops > 1 || !pass.loops.is_empty(),
            lines_share_twiddles: cut.lines.step.twiddle == 0 && bundle.step.twiddle == 0,
            has_fixed_strides: !planner.is_interleaved,
            ring_strides: Position::default(),
            nominal_tiles: cut.tiles,
            tile_lines: cut.tile_lines,
            tile: cut.tile,
            pass,
            lines,
            bundle,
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
        let fewest_lines = self.tile_lines.div_ceil(MOST_SPREAD);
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
        write!(formatter, "{}, {} ", self.pass, self.tile_lines)?;
        if self.bundle.dimension.length > 1 {
            write!(formatter, "bundles of {} ", self.bundle.dimension.length)?;
        }
        write!(formatter, "lines a tile")?;
        let mut tables = SIDES.into_iter().filter_map(|side| self.twiddle_table(side));
        tables.try_for_each(|table| write!(formatter, ", joined by {table:?}"))
    }
}

const ONE_LINE: Loop = Loop {
    dimension: Dimension { name: 0, length: 1, nominal_length: 1, is_batch: true },
    step: Position { input: 0, output: 0, twiddle: 0, place: 0, fold: 0 },
};

/// Takes out the loops along `dimensions`, in their order.
fn take_loops(loops: &mut Vec<Loop>, dimensions: &[Dimension]) -> Vec<Loop> {
    let take = |dimension: &Dimension| {
        let at = loops.iter().position(|each| each.dimension == *dimension);
        loops.remove(at.expect("every pass of a group loops over its shared dimensions"))
    };
    dimensions.iter().map(take).collect()
}

/// Takes out the true loop that the nominal lines, of this `step`, stand for. Merging keeps a
/// loop's step whatever its length, but drops a batch of one. Another loop may then take its place,
/// if the kernel has no step compiled in.
fn take_line_loop(pass: &mut Pass, step: Position, is_interleaved: bool) -> Loop {
    let found = pass.loops.iter().position(|each| each.step == step);
    match found.or_else(|| pass.line_loop().filter(|_| is_interleaved)) {
        Some(at) => pass.loops.remove(at),
        None => Loop { step, ..ONE_LINE },
    }
}

/// The other loops, if `wanted` is made of loops that are the same at every batch.
fn without_whole_loop(loops: &[Loop], wanted: &Loop) -> Option<Vec<Loop>> {
    let (batches, fixed): (Vec<_>, _) = loops.iter().partition(|each| each.dimension.is_batch);
    let mut fixed = merged(fixed);
    fixed.remove(fixed.iter().position(|each| each.dimension == wanted.dimension)?);
    Some([fixed, batches].concat())
}

/// The same loops, fastest first, with each joined to the next where that simply continues it.
/// A joined loop has the name and the step of its fastest part. Loops of length 1 are dropped.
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
