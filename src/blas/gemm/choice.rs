//! Which kernel computes a product: the candidate with the lowest estimate of its time. They are
//! few, so a program with ever-changing sizes soon stops compiling.

use foldhash::HashMap;
use parking_lot::Mutex;

use super::arithmetic::Arithmetic;
use super::compact::CompactDesign;
use super::designs::{Setting, TiledDesign};
use super::model::{self, Model};
use super::split::Split;
use super::{Shape, hopper, shallow, tiny};
use crate::gpu::{Description, Vendor};
use crate::jit::Variant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Tiled(TiledDesign),
    Tiny(tiny::TinyDesign),
    Shallow,
    Compact(CompactDesign),
    Hopper(hopper::Tiling),
}

impl Method {
    pub fn kernel(self, shape: &Shape, device: &Description) -> Variant {
        match self {
            Self::Tiled(design) => design.kernel(shape, device),
            Self::Tiny(design) => design.kernel(shape, device),
            Self::Shallow => shallow::kernel(shape),
            Self::Compact(design) => design.kernel(shape, device),
            Self::Hopper(tiling) => tiling.kernel(shape, device),
        }
    }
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
    choices.extend(compact_choices(shape, arithmetic, device));
    if choices.is_empty() || tiny::beats_matrix_units(shape) {
        choices.extend(tiny_choice(shape, arithmetic, device));
    }
    if shallow::suits(shape) {
        let (split, clocks) = (Split::whole(shape.k), model::of_shallow(shape, device));
        choices.push(Choice { method: Method::Shallow, split, clocks });
    }
    let on_hopper = hopper::choices(shape, arithmetic, device);
    let needs_tiles = on_hopper.is_empty() || hopper::may_lose(shape, arithmetic);
    choices.extend(on_hopper);
    if needs_tiles {
        choices.extend(tiled_choices(shape, arithmetic, device));
    }
    choices
}

/// Those that the candidates are picked from, which another release's models may have preferred.
pub fn reserves(shape: &Shape, device: &Description) -> Vec<Choice> {
    let arithmetic = Arithmetic::of(shape.types, device);
    let mut choices = hopper::every_choice(shape, arithmetic, device);
    choices.extend(tiny_choice(shape, arithmetic, device));
    choices.extend(tiled_choices(shape, arithmetic, device));
    choices
}

fn tiny_choice(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> Option<Choice> {
    let design = tiny::TinyDesign::of(shape, arithmetic, device)?;
    // With short sides it is bound by memory, which none can beat.
    let clocks = if tiny::is_short(shape) { 0.0 } else { model::of_tiny(design, shape, device) };
    Some(Choice { method: Method::Tiny(design), split: Split::whole(shape.k), clocks })
}

/// The kernel needs many blocks on a multiprocessor, for which AMD's have too little shared memory.
fn compact_choices(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> Vec<Choice> {
    if device.vendor != Vendor::Nvidia {
        return Vec::new();
    }
    let choice = |design| Choice {
        method: Method::Compact(design),
        split: Split::whole(shape.k),
        clocks: model::of_compact(design, shape, device),
    };
    CompactDesign::all(shape, arithmetic, device).into_iter().map(choice).collect()
}

fn tiled_choices(shape: &Shape, arithmetic: Arithmetic, device: &Description) -> Vec<Choice> {
    let (setting, mut choices) = (Setting { shape, arithmetic, device }, Vec::new());
    for design in setting.designs() {
        let (method, model) = (Method::Tiled(design), Model::of(design, setting));
        let choice = |split| Choice { method, split, clocks: model.clocks(split) };
        choices.extend(model.splits().map(choice));
    }
    choices
}

/// The choices that a handle has made. Ranking the candidates takes longer than a launch.
#[derive(Default)]
pub struct Remembered(Mutex<HashMap<Shape, Choice>>);

impl Remembered {
    pub fn best(&self, shape: &Shape, device: &Description) -> Choice {
        const MOST_SHAPES: usize = 8192;
        let mut choices = self.0.lock();
        if choices.len() >= MOST_SHAPES {
            choices.clear();
        }
        *choices.entry(*shape).or_insert_with(|| best(shape, device))
    }
}

#[cfg(test)]
mod tests {
    use super::super::Alignment;
    use super::super::arithmetic::{Precision, Types};
    use super::*;
    use crate::blas::data_type::DataType::{self, *};

    const ARCHITECTURES: [&str; 8] =
        ["gfx906", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "sm_80", "sm_90"];

    fn devices() -> impl Iterator<Item = Description> {
        ARCHITECTURES.into_iter().map(|name| Description::typical(name).unwrap())
    }

    fn shape(element: DataType, sizes: [i64; 3]) -> Shape {
        let (stored, factor) = ([element; 2], element.widened());
        Shape::plain(Types { stored, output: element, factor, precision: Precision::Full }, sizes)
    }

    #[test]
    fn a_long_k_with_few_results_is_split_over_the_whole_device() {
        for device in devices() {
            for sizes in [[32, 32, 1_000_000], [1, 2, 8_000_000]] {
                let splits = best(&shape(F64, sizes), &device).split.count;
                assert!(splits >= i64::from(device.multiprocessors) / 2, "{}", device.name);
            }
        }
    }

    #[test]
    fn every_candidate_fits_its_device() {
        for device in devices() {
            for element in [F16, F32, F64, C32, C64] {
                for (sizes, members) in
                    [([32; 3], 4096), ([512, 512, 64], 256), ([4096; 3], 1), ([16, 16, 1 << 20], 1)]
                {
                    let alignment = [Alignment::Certain(16), Alignment::Likely(8)];
                    let shape = Shape { members, alignment, ..shape(element, sizes) };
                    for choice in candidates(&shape, &device) {
                        let block = choice.method.kernel(&shape, &device).shape();
                        assert!(block.shared_bytes <= device.shared_memory_per_block, "{choice:?}");
                        assert!(block.threads <= device.max_threads_per_block, "{choice:?}");
                    }
                }
            }
        }
    }
}
