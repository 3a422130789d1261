//! Which kernel computes a product: every candidate gets an estimate of its time, in clocks, and the
//! lowest wins. The candidates are few, so a program with ever-changing sizes soon stops compiling.

use super::arithmetic::Arithmetic;
use super::model::Model;
use super::split::Split;
use super::{Shape, hopper, tiled, tiny};
use crate::gpu::Description;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Tiled(tiled::Tiling),
    Tiny(tiny::Teams),
    Hopper(hopper::Tiling),
}

#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub method: Method,
    pub split: Split,
    pub clocks: f64,
}

pub fn best(shape: &Shape, device: &Description) -> Choice {
    let candidates = candidates(shape, device).into_iter();
    candidates.min_by(|a, b| a.clocks.total_cmp(&b.clocks)).expect("tiles serve every product")
}

/// The ways to compute a product that are worth timing.
pub fn candidates(shape: &Shape, device: &Description) -> Vec<Choice> {
    let arithmetic = Arithmetic::of(shape.types, device);
    let mut choices = Vec::with_capacity(32);
    if let Some(teams) = tiny::Teams::of(shape, arithmetic, device) {
        choices.push(Choice {
            method: Method::Tiny(teams),
            split: Split::whole(shape.k),
            clocks: 0.0,
        });
    }
    let tiled = tiled::Tiling::candidates(shape, arithmetic, device)
        .map(|tiling| (Method::Tiled(tiling), Model::of_tiled(tiling, shape, arithmetic, device)));
    let hopper = hopper::Tiling::candidates(shape, arithmetic, device).iter().map(|&tiling| {
        (Method::Hopper(tiling), Model::of_hopper(tiling, shape, arithmetic, device))
    });
    for (method, model) in tiled.chain(hopper) {
        let choice = |split| Choice { method, split, clocks: model.clocks(shape, split) };
        choices.extend(model.splits(shape).map(choice));
    }
    choices
}
