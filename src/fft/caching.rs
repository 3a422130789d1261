//! What a launch does for the sake of the caches. None of it changes a result.

use super::block::Block;
use super::group::Group;
use super::launch::Launch;
use super::pass::Form;
use super::planner::Planner;
use super::task::Home;
use super::tile::Route;
use super::tiled_pass::TiledPass;
use super::{Access, Side};
use crate::gpu::Description;

/// Items of up to this share of the largest leave the cache room for the whole lag.
const SMALL_ITEM_SHARE: f64 = 0.25;

/// Whether this side's accesses tell the cache how to treat them. What enters or leaves a pipeline
/// should not push its items out, and columns are read with their neighbours.
pub fn is_hinted(launch: &Launch, place: usize, side: Side) -> bool {
    match (side, &launch.passes[..]) {
        (Side::Input, [only]) => {
            only.tile.shape.input.lines_first && launch.prefetch_distance.is_none()
        }
        (Side::Input, _) => place == 0,
        (Side::Output, passes) => place > 0 && place + 1 == passes.len(),
    }
}

/// Prefetching pays for a very large tile of rows, or of columns in runs of half the usual length.
/// Longer runs keep memory busy as they are, and shorter ones would need too many requests.
pub fn prefetch_distance(
    tiled: &TiledPass,
    planner: &Planner,
    device: &Description,
) -> Option<u32> {
    let Planner { problem, tuning, .. } = planner;
    let (shape, input) = (&tiled.tile.shape, &tiled.pass.input);
    let is_direct = input.home != Home::Caller(Side::Input) || problem.load == Access::Direct;
    let is_padded = input.is_chirped && tiled.pass.whole.place_stride.is_some();
    let is_whole = (input.form == Form::Complex && !is_padded) || shape.input.route == Route::Split;
    let has_suitable_runs = match shape.input.lines_first {
        true => 2 * shape.lines * input.element_bytes(problem.precision) == tuning.run_bytes,
        false => input.stride == 1,
    };
    let is_large = shape.bytes() > tuning.prefetched_tile_bytes && shape.blocks == 1;
    let pays = is_large && has_suitable_runs;
    // Blocks start evenly over time, so this tile is needed about half a block's life later.
    (pays && is_direct && is_whole).then_some(device.multiprocessors / 2)
}

/// How many tickets lie between the end of an item in one pass and its start in the next. A large
/// item leaves less room for them, and so does one in scratch, whose dead part stays cached too.
pub fn lag_tickets(group: &Group, block: &Block, planner: &Planner, device: &Description) -> u64 {
    let tuning = planner.tuning;
    let whole_lag = u64::from(block.resident * device.multiprocessors) * tuning.lag_percent / 100;
    let held = group.item_bytes(planner) * if group.uses_scratch() { 2 } else { 1 };
    let small = tuning.largest_item_bytes as f64 * SMALL_ITEM_SHARE;
    (whole_lag as f64 * (small / held as f64).sqrt().min(1.0)) as u64
}
