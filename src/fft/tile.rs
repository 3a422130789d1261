//! How a block holds the lines of a pass: how many, by which routes they come and go, and in which
//! order the stages take their digits. kernels/stages.hip has the idea.

use super::banks::{self, BankLayout};
use super::factors::{falling_weights, rising_weights};
use super::pass::{Core, Form, Loop, Method, Pass, SIDES, working_precision};
use super::{Precision, Side, Tuning};

/// Where fewer tiles than this fit a multiprocessor, each one counts.
const FEW_TILES: u64 = 4;
/// However narrow the points, a run of this many is not worth a copy.
pub const LONG_RUN_POINTS: u64 = 16;
/// How many butterflies the stage with the fewest should have, and how many will do.
const TWO_WAVES: u64 = 64;
const NEARLY_TWO_WAVES: u64 = 56;

/// How points get between device memory and the butterflies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    Direct,
    /// Through shared memory, in their own order.
    Copied,
    /// Through shared memory, and the butterflies that join a real line's two half spectra.
    Split,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gate {
    pub route: Route,
    /// Whether neighbouring threads take neighbouring lines, and not neighbouring points.
    pub lines_first: bool,
}

/// One digit of a point's index, and so one stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digit {
    pub radix: u64,
    pub input_weight: u64,
    pub output_weight: u64,
    /// The product of the later radices of its axis.
    pub span: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TileShape {
    pub method: Method,
    /// In the order of the stages.
    pub digits: Vec<Digit>,
    pub lines: u64,
    /// How many blocks share it, each with as many values of the first digit.
    pub blocks: u64,
    pub input: Gate,
    pub output: Gate,
    pub value_bytes: u64,
    /// What a point takes of shared memory: half its size, if the line stays in registers.
    pub slot_bytes: u64,
}

/// How many bytes a tile should take.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// Lines are added until they fill this.
    pub to_fill: u64,
    /// Columns get runs of twice the usual length within this.
    pub for_long_runs: u64,
    /// Columns get runs of the usual length within this, and else of half that or less.
    pub for_usual_runs: u64,
    /// No tile has more columns than this.
    pub most_columns: u64,
}

/// The loops that a tile may take its lines from, at their nominal lengths.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub closest: Loop,
    /// If the closest is short, a tile takes all of it for each of several indices of this one.
    pub next: Option<Loop>,
}

#[derive(Clone, Debug)]
pub struct Tile {
    pub shape: TileShape,
    pub layout: BankLayout,
}

impl Tile {
    pub fn new(pass: &Pass, span: Span, room: Room, precision: Precision, tuning: &Tuning) -> Self {
        let digits = digits(&pass.core);
        let [input, output] = SIDES.map(|side| {
            let lines_first = pass.is_across(&span.closest, side);
            let route = if pass.core.is_halved && pass.end(side).form == Form::Hermitian {
                Route::Split
            } else if pass.core.method != Method::Rader
                && (lines_first
                    || pass.core.holders.is_some()
                    || has_long_runs(pass, &digits, side, precision, tuning))
            {
                Route::Direct
            } else {
                Route::Copied
            };
            Gate { route, lines_first }
        });
        // A tile that is copied in and out spends the longest away from memory, so more and smaller
        // ones do better, unless its points are narrow there already and its butterflies small.
        let value_bytes = working_precision(precision).complex_bytes();
        let is_full_width =
            SIDES.iter().all(|&side| pass.end(side).point_bytes(precision) == value_bytes);
        let is_one_large_butterfly = matches!(digits[..], [only] if only.radix > LONG_RUN_POINTS);
        let is_copied = [input.route, output.route] == [Route::Copied; 2];
        let is_smaller = is_copied
            && (is_full_width || is_one_large_butterfly)
            && pass.core.method == Method::Plain
            && room.to_fill <= tuning.small_tile_bytes;
        let room =
            Room { to_fill: if is_smaller { room.to_fill / 2 } else { room.to_fill }, ..room };
        let shape = TileShape {
            method: pass.core.method,
            digits,
            lines: line_count(pass, span, room, precision, tuning),
            blocks: pass.core.blocks,
            input,
            output,
            value_bytes,
            slot_bytes: if pass.core.holders.is_some() { value_bytes / 2 } else { value_bytes },
        };
        // Padding must not crowd out one of a few large tiles.
        let tiles_that_fit = (tuning.largest_tile_bytes / shape.bytes()).max(1);
        let tiles_to_keep = if tiles_that_fit < FEW_TILES { tiles_that_fit } else { 1 };
        let most_bytes = tuning.largest_tile_bytes / tiles_to_keep;
        Self { layout: banks::lay_out(&shape.of_one_block(), most_bytes), shape }
    }

    pub fn shared_bytes(&self) -> u64 {
        let TileShape { digits, input, output, lines, slot_bytes, .. } = &self.shape;
        let stays_in_registers =
            digits.len() == 1 && input.route == Route::Direct && output.route == Route::Direct;
        if stays_in_registers { 0 } else { lines * self.layout.pitch * slot_bytes }
    }
}

impl TileShape {
    pub fn points(&self) -> u64 {
        self.digits.iter().map(|digit| digit.radix).product()
    }

    pub fn block_points(&self) -> u64 {
        self.lines * self.points() / self.blocks
    }

    pub fn bytes(&self) -> u64 {
        self.block_points() * self.value_bytes
    }

    /// The part that one block of a cluster holds, as a tile of its own.
    fn of_one_block(&self) -> Self {
        let mut digits = self.digits.clone();
        digits[0].radix /= self.blocks;
        digits[1..].iter_mut().for_each(|digit| digit.output_weight /= self.blocks);
        Self { digits, blocks: 1, ..*self }
    }

    pub fn largest_radix(&self) -> u64 {
        self.digits.iter().map(|digit| digit.radix).max().unwrap_or(1)
    }

    pub fn gate(&self, side: Side) -> Gate {
        match side {
            Side::Input => self.input,
            Side::Output => self.output,
        }
    }
}

/// The first and last stages reach device memory, in runs as long as their digit's weight. So the
/// fastest axis goes first and last if its runs are long, and else the slowest one.
fn digits(core: &Core) -> Vec<Digit> {
    let lengths: Vec<u64> = core.radices.iter().map(|radices| radices.iter().product()).collect();
    let axes = core.radices.iter().zip(falling_weights(&lengths)).map(|(radices, unit)| {
        let weights = falling_weights(radices).into_iter().zip(rising_weights(radices));
        let digits = radices.iter().zip(weights).map(|(&radix, (span, earlier))| Digit {
            radix,
            input_weight: unit * span,
            output_weight: unit * earlier,
            span,
        });
        digits.collect::<Vec<_>>()
    });
    let mut axes: Vec<_> = axes.collect();
    let fastest = axes.len() - 1;
    let has_long_runs = axes[fastest][0].span >= LONG_RUN_POINTS;
    let mut digits = axes.remove(if has_long_runs { fastest } else { 0 });
    digits.splice(1..1, axes.into_iter().rev().flatten());
    digits
}

/// Whether the threads of a direct stage would take enough neighbouring points together.
fn has_long_runs(
    pass: &Pass,
    digits: &[Digit],
    side: Side,
    precision: Precision,
    tuning: &Tuning,
) -> bool {
    let end = pass.end(side);
    let is_last = side == Side::Output && pass.core.method == Method::Plain;
    let run = if is_last { digits[digits.len() - 1].output_weight } else { digits[0].input_weight };
    // A copy would look up a large twiddle for every point, and a butterfly looks up only a few.
    let enough_bytes = tuning.run_bytes / if end.twiddle_order.is_some() { 2 } else { 1 };
    run >= LONG_RUN_POINTS || run * end.point_bytes(precision) >= enough_bytes
}

/// As many lines as are wanted, or as suit the loops that are there.
fn line_count(pass: &Pass, span: Span, room: Room, precision: Precision, tuning: &Tuning) -> u64 {
    let wanted = wanted_lines(pass, room, precision, tuning);
    let evenly = |length: u64, most: u64| length.div_ceil(length.div_ceil(most));
    let present = span.closest.dimension.length;
    let is_open_ended = span.closest.dimension.is_batch && pass.line_count() == present;
    let is_columns = pass.column_element_bytes(precision).is_some();
    match span.next {
        Some(next) if 2 * present <= wanted => {
            present * evenly(next.dimension.length, wanted / present)
        }
        _ if is_open_ended => wanted,
        _ if is_columns => wanted.min(present),
        _ => evenly(present, wanted),
    }
}

/// Enough to fill the tile and busy its block. Columns come in a power of two, and in long runs.
fn wanted_lines(pass: &Pass, room: Room, precision: Precision, tuning: &Tuning) -> u64 {
    let (core, value_bytes) = (&pass.core, working_precision(precision).complex_bytes());
    let line_bytes = core.points() * value_bytes;
    let most = (tuning.largest_tile_bytes / (core.slots() * value_bytes)).max(1);
    let largest_radix = core.radices.iter().flatten().copied().fold(1, u64::max);
    let column_element_bytes = pass.column_element_bytes(precision);
    let to_busy_a_block = match core.points() / largest_radix {
        1 if column_element_bytes.is_none() => TWO_WAVES,
        per_line => NEARLY_TWO_WAVES.div_ceil(per_line),
    };
    let to_fill = (room.to_fill / line_bytes).max(to_busy_a_block).min(most);
    let Some(element_bytes) = column_element_bytes else { return to_fill };

    let usual = tuning.run_bytes / element_bytes;
    let for_runs = match usual * line_bytes {
        bytes if 2 * bytes <= room.for_long_runs => 2 * usual,
        bytes if bytes <= room.for_usual_runs => usual,
        _ => usual / 2,
    };
    1 << for_runs.max(to_fill).min(most).min(room.most_columns).ilog2()
}
