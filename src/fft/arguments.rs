//! What the transform kernel is told at run time. kernels/pass.hip has the same structs.

use bytemuck::{Pod, Zeroable};

use super::launch::Launch;
use super::pass::{Loop, Method, Position};
use super::tables::Table;
use super::tiled_pass::TiledPass;
use super::{Precision, Side};
use crate::gpu::{Address, Result};

const MAX_LOOPS: usize = 8;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct LoopArguments {
    length: u64,
    step: Position,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SideArguments {
    pub data: Address,
    stride: u64,
    row_stride: u64,
    ring_stride: u64,
    mirror_stride: u64,
    twiddles: Address,
    pub callback: Address,
    pub callback_data: Address,
    /// Those of the real and the imaginary parts, in the working precision.
    scales: [u64; 2],
}

/// What one start of a kernel of several passes does.
pub enum Mode {
    OnePass,
    /// Sets a pipeline's counters to zero.
    Clear,
    Pipelined,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Schedule {
    pub counters: Address,
    pub first_block: u32,
    /// A [`Mode`].
    pub mode: u32,
    pub only_pass: u32,
    prefetch_distance: u32,
    bands: u32,
    last_band_width: u32,
    padding: u32,
    items: u32,
    ring_items: u32,
    rounds_per_item: u32,
    lag_rounds: u32,
    tickets_per_round: u32,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct PassArguments {
    pub schedule: Schedule,
    tiles_per_item: u32,
    tickets_per_round: u32,
    line_tiles: u32,
    tile_lines: u32,
    /// Whether the cache should drop first what passes through its hinted sides.
    is_streamed: u64,
    pub input: SideArguments,
    pub output: SideArguments,
    stage_twiddles: Address,
    split_twiddles: Address,
    spectrum: Address,
    chirp: Address,
    logarithms: Address,
    whole_length: u64,
    place_stride: u64,
    fold_period: u64,
    lines: LoopArguments,
    bundle_step: Position,
    loops: [LoopArguments; MAX_LOOPS],
}

/// Gives a table's address, or null for none.
pub type TableSource<'a> = dyn FnMut(Option<Table>) -> Result<Address> + 'a;

impl PassArguments {
    /// All that is known of the pass at `place` before an execution.
    pub fn new(launch: &Launch, place: usize, table: &mut TableSource) -> Result<Self> {
        let tiled = &launch.passes[place];
        let TiledPass { pass, lines, tile, .. } = tiled;
        let (method, whole) = (pass.core.method, pass.whole);
        let length = pass.convolved_length();
        let stages = tile.shape.digits.iter().map(|digit| (digit.radix, digit.span));
        let spectrum = Table::Spectrum {
            method,
            length,
            outputs: if whole.drops_upper_half { length / 2 + 1 } else { length },
            padded_length: whole.padded_length,
            rows: whole.padded_length / pass.core.points(),
        };
        let is_chirped = pass.input.is_chirped || pass.output.is_chirped;
        let mut arguments = Self {
            schedule: Schedule::new(launch),
            tiles_per_item: (tiled.tiles() / launch.items) as u32,
            tickets_per_round: launch.pipeline.as_ref().map_or(0, |it| it.tickets[place] as u32),
            line_tiles: tiled.line_tiles() as u32,
            tile_lines: tiled.tile_lines as u32,
            is_streamed: launch.pipeline.is_some().into(),
            input: SideArguments::new(tiled, Side::Input, table)?,
            output: SideArguments::new(tiled, Side::Output, table)?,
            stage_twiddles: table(Some(Table::Radices(stages.collect())))?,
            split_twiddles: table(pass.core.is_halved.then_some(Table::Half(whole.length)))?,
            spectrum: table((method != Method::Plain).then_some(spectrum))?,
            chirp: table(
                is_chirped.then_some(Table::Chirp { length, padded_length: whole.padded_length }),
            )?,
            logarithms: table((method == Method::Rader).then_some(Table::Logarithms(length)))?,
            whole_length: length,
            place_stride: whole.place_stride.unwrap_or(1),
            fold_period: whole.fold_period,
            lines: lines.into(),
            bundle_step: tiled.bundle.step,
            ..Self::default()
        };
        for (index, each) in pass.loops.iter().enumerate() {
            arguments.loops[index] = each.into();
        }
        Ok(arguments)
    }
}

impl Schedule {
    fn new(launch: &Launch) -> Self {
        let in_turn = Self {
            mode: Mode::OnePass as u32,
            prefetch_distance: launch.prefetch_distance.unwrap_or(0),
            bands: launch.bands.count as u32,
            last_band_width: launch.bands.last_width.map_or(0, |width| width as u32),
            items: launch.items as u32,
            ring_items: launch.items as u32,
            ..Self::default()
        };
        launch.pipeline.as_ref().map_or(in_turn, |pipeline| Self {
            ring_items: pipeline.ring_items as u32,
            rounds_per_item: pipeline.rounds_per_item as u32,
            lag_rounds: pipeline.lag_rounds as u32,
            tickets_per_round: pipeline.tickets_per_round() as u32,
            ..in_turn
        })
    }
}

impl SideArguments {
    fn new(tiled: &TiledPass, side: Side, table: &mut TableSource) -> Result<Self> {
        let end = tiled.pass.end(side);
        Ok(Self {
            stride: end.stride,
            row_stride: end.row_stride.unwrap_or(0),
            ring_stride: tiled.ring_strides.offset(side),
            mirror_stride: end.mirror_stride,
            twiddles: table(tiled.twiddle_table(side))?,
            ..Self::default()
        })
    }

    pub fn set_scales(&mut self, scales: [f64; 2], precision: Precision) {
        self.scales = match precision {
            Precision::Double => scales.map(f64::to_bits),
            _ => [bytemuck::cast(scales.map(|scale| scale as f32)), 0],
        };
    }
}

impl From<&Loop> for LoopArguments {
    fn from(each: &Loop) -> Self {
        Self { length: each.dimension.length, step: each.step }
    }
}
