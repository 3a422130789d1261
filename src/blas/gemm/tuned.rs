//! The entries for products in a tuning file. Each names one of [`choice::candidates`].

use std::fmt;
use std::sync::LazyLock;

use super::arithmetic::{Precision, Types};
use super::choice::{self, Choice, Method};
use super::{Alignment, Shape};
use crate::blas::data_type::DataType::{self, *};
use crate::gpu::{Description, Device};
use crate::log::log;
use crate::recording::{BadLine, Line, name_of};
use crate::tuning::{self, Pick, Subject, Table};

const TYPES: [(&str, DataType); 12] = [
    ("f16", F16),
    ("bf16", BF16),
    ("f32", F32),
    ("f64", F64),
    ("c32", C32),
    ("c64", C64),
    ("i8", I8),
    ("i32", I32),
    ("i64", I64),
    ("f8", F8Fnuz),
    ("bf8", BF8Fnuz),
    ("other", Other),
];
const PRECISIONS: [(&str, Precision); 3] =
    [("full", Precision::Full), ("exact", Precision::Exact), ("tf32", Precision::Tf32)];
/// The ops of A and B, and whether each then lies along k.
const OPS: [(&str, [bool; 2]); 4] =
    [("nn", [false, true]), ("nt", [false, false]), ("tn", [true, true]), ("tt", [true, false])];
const ADDRESSINGS: [(&str, bool); 2] = [("strides", false), ("tables", true)];

/// A product of general matrices, with any scalars and leading dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Multiplication {
    pub types: Types,
    pub k_major: [bool; 2],
    pub m: i64,
    pub n: i64,
    pub k: i64,
    pub members: i64,
    pub has_pointer_tables: bool,
    /// That of the columns of A, B and C, in bytes up to 16.
    pub alignment: [i64; 3],
}

impl Multiplication {
    pub fn of(shape: &Shape) -> Option<Self> {
        let Shape { m, n, k, members, types, k_major, .. } = *shape;
        let has_pointer_tables =
            shape.alignment.iter().any(|it| matches!(it, Alignment::Likely(_)));
        let [a, b] = shape.alignment.map(Alignment::likely);
        let alignment = [a, b, shape.output_alignment];
        (k > 0 && shape.is_plain()).then_some(Self {
            types,
            k_major,
            m,
            n,
            k,
            members,
            has_pointer_tables,
            alignment,
        })
    }
}

impl Subject for Multiplication {
    const KEYWORD: &str = tuning::GEMM;

    fn read(line: &mut Line) -> Result<Self, BadLine> {
        Ok(Self {
            types: Types {
                stored: [line.choice("a", &TYPES)?, line.choice("b", &TYPES)?],
                output: line.choice("c", &TYPES)?,
                factor: line.choice("scalars", &TYPES)?,
                precision: line.field("inputs", parse_precision)?,
            },
            k_major: line.choice("ops", &OPS)?,
            m: line.number("m")?,
            n: line.number("n")?,
            k: line.number("k")?,
            members: line.number("batch")?,
            has_pointer_tables: line.choice("by", &ADDRESSINGS)?,
            alignment: line.field("alignment", |text| {
                let bytes: Option<Vec<_>> = text.split(',').map(|it| it.parse().ok()).collect();
                bytes?.try_into().ok()
            })?,
        })
    }
}

impl fmt::Display for Multiplication {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { types, m, n, k, members, alignment, .. } = *self;
        let name = |data_type| name_of(&data_type, &TYPES);
        let ([a, b], c, scalars) = (types.stored.map(name), name(types.output), name(types.factor));
        let inputs = match types.precision {
            Precision::Rounded(rounded) => rounded.map(name).join(","),
            precision => name_of(&precision, &PRECISIONS).to_owned(),
        };
        let alignment = alignment.map(|bytes| bytes.to_string()).join(",");
        let ops = name_of(&self.k_major, &OPS);
        let addressing = name_of(&self.has_pointer_tables, &ADDRESSINGS);
        write!(
            formatter,
            "a={a} b={b} c={c} scalars={scalars} inputs={inputs} ops={ops} m={m} n={n} k={k} \
             batch={members} by={addressing} alignment={alignment}"
        )
    }
}

fn parse_precision(text: &str) -> Option<Precision> {
    fn named<T: Copy>(name: &str, choices: &[(&str, T)]) -> Option<T> {
        Some(choices.iter().find(|(word, _)| *word == name)?.1)
    }
    match text.split_once(',') {
        Some((a, b)) => Some(Precision::Rounded([named(a, &TYPES)?, named(b, &TYPES)?])),
        None => named(text, &PRECISIONS),
    }
}

/// The candidate that the user's file picks, if it picks one.
pub(super) fn look_up(shape: &Shape, device: &Device) -> Option<Choice> {
    static TABLE: LazyLock<Option<Table<Multiplication>>> = LazyLock::new(Table::in_use);
    if TABLE.is_none() && !device.is_imaginary() {
        return None;
    }
    let (key, description) = (Multiplication::of(shape)?, device.description());
    key.note_sought(device);
    TABLE.as_ref()?.find(&key, description, |pick| {
        let choice = candidate(shape, description, pick);
        choice.inspect(|_| log!(Calls, "the tuning file picks {pick}"))
    })
}

/// The models' favourite among the candidates that fit all that `pick` says. So a file still
/// serves a release whose candidates have more to tell them apart.
pub fn candidate(shape: &Shape, device: &Description, pick: &Pick) -> Option<Choice> {
    let fits = |choice: &Choice| {
        let (kernel, figures) = describe(choice);
        pick.0.iter().all(|(name, value)| match &**name {
            "kernel" => value == kernel,
            name => value.parse().is_ok_and(|value| figures.contains(&(name, value))),
        })
    };
    let favourite = |choices: Vec<Choice>| {
        choices.into_iter().filter(fits).min_by(|a, b| a.clocks.total_cmp(&b.clocks))
    };
    favourite(choice::candidates(shape, device))
        .or_else(|| favourite(choice::reserves(shape, device)))
}

pub fn pick_of(choice: &Choice) -> Pick {
    let (kernel, figures) = describe(choice);
    let named = Pick::default().with("kernel", kernel);
    figures.into_iter().fold(named, |pick, (name, figure)| pick.with(name, figure))
}

/// Just enough to tell a product's candidates apart. Users' files hold these names, so never give
/// one another meaning.
fn describe(choice: &Choice) -> (&'static str, Vec<(&'static str, i64)>) {
    let splits = ("splits", choice.split.count);
    match choice.method {
        Method::Tiny(_) => ("tiny", Vec::new()),
        Method::Shallow => ("shallow", Vec::new()),
        Method::Compact(design) => {
            let [m, n] = design.patch;
            ("compact", vec![("tile_m", m), ("tile_n", n), ("teams", design.teams)])
        }
        Method::Tiled(design) => {
            ("tiled", vec![("tile_m", design.m), ("tile_n", design.n), splits])
        }
        Method::Hopper(tiling) => {
            let [m, n] = tiling.tile();
            let figures = vec![
                ("tile_m", m),
                ("tile_n", n),
                ("cluster", tiling.cluster()),
                ("shares_a", tiling.shares[0].into()),
                ("left", tiling.left as i64),
                ("resident", tiling.block.resident()),
                ("gathers", tiling.gathered as i64),
                ("realigns", tiling.realigned.is_some().into()),
                splits,
            ];
            ("hopper", figures)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pick_that_the_models_no_longer_offer_is_still_found() {
        let device = Description::typical("sm_90").unwrap();
        let (stored, precision) = ([F16; 2], Precision::Full);
        let shape = Shape::plain(Types { stored, output: F16, factor: F32, precision }, [4096; 3]);
        let offered: Vec<_> = choice::candidates(&shape, &device).iter().map(pick_of).collect();
        for (kernel, tile_n) in [("hopper", 48), ("tiled", 128)] {
            let pick = Pick::default().with("kernel", kernel).with("tile_n", tile_n);
            let found = candidate(&shape, &device, &pick).unwrap();
            assert!(!offered.contains(&pick_of(&found)), "{pick}");
        }
        let batch = Shape { m: 32, n: 32, k: 32, members: 5000, ..shape };
        assert!(matches!(choice::best(&batch, &device).method, Method::Compact(_)));
        assert!(candidate(&batch, &device, &Pick::default().with("kernel", "tiny")).is_some());
    }
}
