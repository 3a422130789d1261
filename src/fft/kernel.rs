//! The constants that make the transform kernel do one launch. kernels/pass.hip declares them.

use super::callbacks::with_callbacks;
use super::launch::{Launch, TiledPass};
use super::pass::{Home, SIDES, working_precision};
use super::tables::{large_levels, radix_entries};
use super::tile::Route;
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
        "kernels/memory.hip",
        "kernels/stages.hip",
        "kernels/routes.hip",
        "kernels/transform.hip",
    ]
);

/// What the caller's addresses are multiples of. C promises only one real.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    Complex,
    Real,
}

pub fn variant(recipe: &Recipe, launch: &Launch, alignment: Alignment) -> Variant {
    let passes = (0..launch.passes.len()).map(|index| pass_text(recipe, launch, index, alignment));
    let precision = recipe.problem.precision;
    let variant = TRANSFORM
        .variant(launch.block.threads)
        .shared_bytes(launch.block.shared_bytes)
        .resident_blocks(launch.block.resident)
        .alias("Real", type_name(working_precision(precision)))
        .alias("Storage", type_name(precision))
        .int("POINTS_IN_FLIGHT", recipe.tuning.points_in_flight)
        .int("X_FLAGS", recipe.tuning.x_flags)
        .define("PASS_LIST", braced(passes));
    with_callbacks(variant, &recipe.problem, launch)
}

pub fn type_name(precision: Precision) -> &'static str {
    match precision {
        Precision::Half => "f16",
        Precision::Single => "float",
        Precision::Double => "double",
    }
}

fn braced(items: impl Iterator<Item = String>) -> String {
    format!("{{{}}}", items.collect::<Vec<_>>().join(", "))
}

fn pass_text(recipe: &Recipe, launch: &Launch, index: usize, alignment: Alignment) -> String {
    let tiled = &launch.passes[index];
    let (shape, layout) = (&tiled.tile.shape, &tiled.tile.layout);
    let [input, output] = SIDES.map(|side| {
        let is_outermost = index == if side == Side::Input { 0 } else { launch.passes.len() - 1 };
        let is_streamed = is_outermost && recipe.tuning.x_stream >> (side as u64) & 1 == 1;
        side_text(tiled, side, reach(recipe, tiled, side, alignment), is_streamed)
    });
    format!(
        "{{Method::{:?}, {}, {input}, {output}, {}, {}, {}, {}, {}, {}}}",
        shape.method,
        tiled.pass.whole.place_stride.is_some(),
        shape.points(),
        shape.lines,
        layout.pitch,
        layout.swizzle_shift,
        shape.digits.len(),
        digits_text(tiled),
    )
}

fn reach(recipe: &Recipe, tiled: &TiledPass, side: Side, alignment: Alignment) -> &'static str {
    let access = match tiled.pass.end(side).home {
        Home::Scratch(_) => return "Wide",
        Home::Caller(Side::Input) => &recipe.problem.load,
        Home::Caller(Side::Output) => &recipe.problem.store,
    };
    match (access, alignment) {
        (Access::Direct, Alignment::Complex) => "Wide",
        (Access::Direct, Alignment::Real) => "Narrow",
        (Access::Pointer, _) => "Pointer",
        (Access::Linked(_), _) => "Linked",
    }
}

fn side_text(tiled: &TiledPass, side: Side, reach: &str, is_streamed: bool) -> String {
    let (end, gate) = (tiled.pass.end(side), tiled.tile.shape.gate(side));
    format!(
        "{{Form::{:?}, Route::{:?}, Reach::{reach}, {}, {is_streamed}, {}, {}, {}, {}, {}}}",
        end.form,
        gate.route,
        matches!(end.home, Home::Scratch(_)),
        end.stride == 1,
        gate.lines_first,
        end.is_chirped,
        end.twiddle_order.map_or(0, large_levels),
        packed_line_stride(tiled, side).unwrap_or(0),
    )
}

/// Packed lines are common, and a thread that copies from many of them gains from knowing it.
fn packed_line_stride(tiled: &TiledPass, side: Side) -> Option<u64> {
    let shape = &tiled.tile.shape;
    let elements = match shape.gate(side).route {
        Route::Direct => return None,
        Route::Copied => tiled.pass.core.slots(),
        Route::Split => shape.points() + 1,
    };
    let is_packed = tiled.lines.dimension.length == 1 || tiled.lines.step.offset(side) == elements;
    (is_packed && shape.lines > 1).then_some(elements)
}

fn digits_text(tiled: &TiledPass) -> String {
    let (digits, layout) = (&tiled.tile.shape.digits, &tiled.tile.layout);
    braced(digits.iter().enumerate().map(|(index, digit)| {
        let first_twiddle: u64 =
            digits[..index].iter().map(|earlier| radix_entries(earlier.radix, earlier.span)).sum();
        format!(
            "{{{}, {{{}, {}, {}}}, {}, {first_twiddle}, Numbering::{:?}, {}}}",
            digit.radix,
            digit.input_weight,
            digit.output_weight,
            layout.strides[index],
            digit.span,
            layout.orders[index].along,
            layout.orders[index].lines_first,
        )
    }))
}
