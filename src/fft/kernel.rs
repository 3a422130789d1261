//! The constants that make the transform kernel do one launch. kernels/pass.hip declares them.

use std::fmt::Display;

use super::caching;
use super::callbacks::with_callbacks;
use super::launch::Launch;
use super::pass::working_precision;
use super::tables::radix_entries;
use super::task::Home;
use super::tile::{Route, Tile};
use super::tiled_pass::TiledPass;
use super::{Access, Precision, Recipe, Side};
use crate::jit::{Program, Variant};
use crate::program;

static TRANSFORM: Program = program!(
    "transform",
    [
        "kernels/roots.hip",
        "kernels/butterflies.hip",
        "kernels/pass.hip",
        "kernels/callbacks.hip",
        "kernels/cluster.hip",
        "kernels/deal.hip",
        "kernels/end.hip",
        "kernels/memory.hip",
        "kernels/stages.hip",
        "kernels/copy.hip",
        "kernels/split.hip",
        "kernels/transform.hip",
        "kernels/registers.hip",
        "kernels/schedule.hip",
    ]
);

/// What the caller's addresses are multiples of. C promises only one real.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    Complex,
    Real,
}

pub fn variant(recipe: &Recipe, launch: &Launch, alignment: Alignment) -> Variant {
    let passes = (0..launch.passes.len()).map(|place| pass_text(recipe, launch, place, alignment));
    let precision = recipe.problem.precision;
    let variant = TRANSFORM
        .variant(launch.block.threads)
        .shared_bytes(launch.block.shared_bytes)
        .cluster(launch.passes[0].tile.shape.blocks as u32)
        .shared_percent(launch.block.shared_percent)
        .resident_blocks(launch.block.resident)
        .alias("Real", type_name(working_precision(precision)))
        .alias("Storage", type_name(precision))
        .int("POINTS_IN_REGISTERS", launch.block.points_in_registers)
        .flag("PREFETCHES", launch.prefetch_distance.is_some())
        .flag("HAS_OUTER_LOOPS", launch.passes.len() > 1 || launch.passes[0].has_outer_loops)
        .define("PASS_LIST", list(passes));
    with_callbacks(variant, &recipe.problem, launch)
}

pub fn type_name(precision: Precision) -> &'static str {
    match precision {
        Precision::Half => "f16",
        Precision::Single => "float",
        Precision::Double => "double",
    }
}

/// A C++ initialiser of an array.
fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    format!("{{{}}}", items.join(", "))
}

/// A C++ struct with these fields, whose names the compiler checks.
fn record(name: &str, fields: &[(&str, &dyn Display)]) -> String {
    let fields: Vec<_> =
        fields.iter().map(|(field, value)| format!("it.{field} = {value}")).collect();
    format!("RECORD({name}, {})", fields.join(", "))
}

fn pass_text(recipe: &Recipe, launch: &Launch, place: usize, alignment: Alignment) -> String {
    let TiledPass { pass, tile, bundle, .. } = &launch.passes[place];
    let end = |side| end_text(recipe, launch, place, side, alignment);
    let stages = tile.shape.digits.len();
    record(
        "Pass",
        &[
            ("method", &format!("Method::{:?}", pass.core.method)),
            ("is_part", &pass.whole.place_stride.is_some()),
            ("is_in_registers", &pass.core.holders.is_some()),
            ("input", &end(Side::Input)),
            ("output", &end(Side::Output)),
            ("points", &pass.core.points()),
            ("row_points", &pass.core.row_points()),
            ("half_length", &pass.half_length()),
            ("plane_rows", &pass.core.plane_rows()),
            ("lines", &tile.shape.lines),
            ("bundle", &bundle.dimension.length),
            ("pitch", &tile.layout.pitch),
            ("swizzle_shift", &tile.layout.swizzle_shift),
            ("digit_count", &stages),
            ("digits", &list([list((0..stages).map(|stage| digit_text(tile, stage)))])),
        ],
    )
}

fn reach(recipe: &Recipe, home: Home, alignment: Alignment) -> &'static str {
    let way = match home {
        Home::Scratch(_) => (&Access::Direct, recipe.alignment),
        Home::Caller(Side::Input) => (&recipe.problem.load, alignment),
        Home::Caller(Side::Output) => (&recipe.problem.store, alignment),
    };
    match way {
        (Access::Direct, Alignment::Complex) => "Wide",
        (Access::Direct, Alignment::Real) => "Narrow",
        (Access::Pointer, _) => "Pointer",
        (Access::Linked(_), _) => "Linked",
    }
}

fn end_text(
    recipe: &Recipe,
    launch: &Launch,
    place: usize,
    side: Side,
    alignment: Alignment,
) -> String {
    let tiled = &launch.passes[place];
    let (end, gate) = (tiled.pass.end(side), tiled.tile.shape.gate(side));
    let [stride, line_stride] = constant_strides(launch, tiled, side);
    // Scratch otherwise looks like the caller's data, so both placements can share a kernel.
    let is_widened =
        matches!(end.home, Home::Scratch(_)) && recipe.problem.precision == Precision::Half;
    record(
        "EndTraits",
        &[
            ("form", &format!("Form::{:?}", end.form)),
            ("route", &format!("Route::{:?}", gate.route)),
            ("reach", &format!("Reach::{}", reach(recipe, end.home, alignment))),
            ("is_widened", &is_widened),
            ("is_hinted", &caching::is_hinted(launch, place, side)),
            ("stride", &stride),
            ("lines_first", &gate.lines_first),
            ("is_chirped", &end.is_chirped),
            ("has_row_stride", &end.row_stride.is_some()),
            ("twiddle_levels", &tiled.twiddle_table(side).map_or(0, |table| table.levels())),
            ("line_stride", &line_stride),
        ],
    )
}

/// The strides of points and lines that are worth a kernel of their own, or else 0: those of packed
/// data, and all those of a pipeline, which has much data and little time for arithmetic.
fn constant_strides(launch: &Launch, tiled: &TiledPass, side: Side) -> [u64; 2] {
    let (shape, stride) = (&tiled.tile.shape, tiled.pass.end(side).stride);
    let line_stride = tiled.lines.step.offset(side);
    if !tiled.has_fixed_strides {
        return [u64::from(stride == 1), 0];
    }
    if launch.passes.len() > 1 {
        return [stride, line_stride]
            .map(|each| if i32::try_from(each).is_ok() { each } else { 0 });
    }
    let packed_line = match shape.gate(side).route {
        Route::Direct => 0,
        Route::Copied => tiled.pass.core.slots(),
        Route::Split => {
            shape.points() / tiled.pass.core.row_points() * (tiled.pass.half_length() + 1)
        }
    };
    let is_packed = shape.lines > 1 && line_stride == packed_line;
    [u64::from(stride == 1), if is_packed { packed_line } else { 0 }]
}

fn digit_text(Tile { shape, layout }: &Tile, stage: usize) -> String {
    let (digit, order) = (shape.digits[stage], layout.orders[stage]);
    let earlier_twiddles =
        shape.digits[..stage].iter().map(|each| radix_entries(each.radix, each.span));
    record(
        "Digit",
        &[
            ("radix", &digit.radix),
            ("input_weight", &digit.input_weight),
            ("output_weight", &digit.output_weight),
            ("slot_weight", &layout.strides[stage]),
            ("span", &digit.span),
            ("first_twiddle", &earlier_twiddles.sum::<u64>()),
            ("order", &format!("Numbering::{:?}", order.along)),
            ("lines_first", &order.lines_first),
        ],
    )
}
