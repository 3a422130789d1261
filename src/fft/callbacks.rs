//! What a kernel needs in order to call the caller's functions. See kernels/callbacks.hip.

use super::launch::Launch;
use super::pass::SIDES;
use super::task::Home;
use super::{Access, Problem, Side};
use crate::jit::Variant;

/// `variant`, made ready for the callbacks of those of the caller's sides that `launch` touches.
pub fn with_callbacks(variant: Variant, problem: &Problem, launch: &Launch) -> Variant {
    let is_touched = |&side: &Side| {
        launch
            .passes
            .iter()
            .any(|tiled| matches!(tiled.pass.end(side).home, Home::Caller(home) if home == side))
    };
    SIDES.into_iter().filter(is_touched).fold(variant, |variant, side| {
        let (access, name, parts) = match side {
            Side::Input => (&problem.load, "LINKED_LOAD", "LOAD_PARTS"),
            Side::Output => (&problem.store, "LINKED_STORE", "STORE_PARTS"),
        };
        match access {
            Access::Direct => variant,
            // The function needs registers, which a promise of more blocks would take away.
            Access::Pointer => variant.resident_blocks(1),
            Access::Linked(function) => variant
                .define(name, function.symbol.clone())
                .int(parts, if problem.kind.is_real(side) { 1 } else { 2 })
                .linked_with(function.code.clone()),
        }
    })
}
