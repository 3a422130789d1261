//! What a benchmark case is, and the text files that list cases.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::arrays::{Arrays, Operand};
use super::blas::{BlasProblem, Extras};
use super::check::Check;
use super::fft::FftProblem;
use crate::library::{Interface, Library};
use crate::text_file;

/// One call of an FFT or BLAS routine, in plain data.
pub trait Problem: Sync {
    fn operands(&self) -> Vec<Operand>;

    /// Makes the plan or handle with which `library` solves this problem on `arrays`.
    fn prepare<'a>(&'a self, library: &'a Library, arrays: &'a Arrays) -> Result<Prepared<'a>>;

    /// Computes the double-precision reference.
    fn check(&self) -> Check;
}

pub struct Prepared<'a> {
    /// Queues the call on the default stream.
    pub call: Box<dyn Fn() -> Result<()> + 'a>,
    /// The scratch memory that the library says it needs, where the interface tells.
    pub scratch_bytes: Option<usize>,
}

pub struct Case {
    pub group: String,
    /// The other fields of its line, as in `c2c 1024 32768 packed`.
    pub name: String,
    pub interface: Interface,
    extras: Extras,
    pub problem: Box<dyn Problem>,
}

const FFT_COLUMNS: [&str; 5] = ["group", "type", "dims", "batch", "layout"];
const BLAS_COLUMNS: [&str; 6] = ["group", "routine", "type", "flags", "dims", "batch"];

/// Far beyond any device's memory, yet small enough that byte counts cannot overflow.
const MOST_ELEMENTS: f64 = (1u64 << 48) as f64;

/// Large cases, which fill a GPU.
pub const STANDARD: [&str; 2] = [
    include_str!("../../../../benchmarks/fft.tsv"),
    include_str!("../../../../benchmarks/blas.tsv"),
];

/// Cases so small that the host's work is most of their cost.
pub const SMALL: [&str; 2] = [
    include_str!("../../../../benchmarks/fft-small.tsv"),
    include_str!("../../../../benchmarks/blas-small.tsv"),
];

pub fn read(path: &Path) -> Result<Vec<Case>> {
    let text = text_file::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    parse(&text).with_context(|| path.display().to_string())
}

/// A line of column names says which kind of case follows it. Unknown later columns are ignored.
pub fn parse(text: &str) -> Result<Vec<Case>> {
    let text = text.trim_start_matches('\u{feff}').to_lowercase();
    let mut columns = Vec::new();
    let mut cases = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let fields: Vec<_> =
            line.split_whitespace().take_while(|field| !field.starts_with('#')).collect();
        if interface_of(&fields).is_some() {
            columns = fields;
        } else if !fields.is_empty() {
            cases.push(parse_case(&columns, &fields).with_context(|| format!("line {number}"))?);
        }
    }
    Ok(cases)
}

/// A case without its group, whose batch and layout may be left out too.
pub fn parse_short(text: &str) -> Result<Case> {
    let text = text.to_lowercase();
    let mut fields = Vec::from_iter(["shape"].into_iter().chain(text.split_whitespace()));
    // An FFT's lengths are its second field, where a routine has its type.
    let is_fft = fields.get(2).is_some_and(|field| field.starts_with(char::is_numeric));
    let (columns, defaults): (&[_], &[_]) =
        if is_fft { (&FFT_COLUMNS, &["1", "packed"]) } else { (&BLAS_COLUMNS, &["1"]) };
    let lacking = columns.len().checked_sub(fields.len()).filter(|&it| it <= defaults.len());
    let usage = "expected 'TYPE DIMS [BATCH [LAYOUT]]' or 'gemm TYPE OPS MxNxK [BATCH]'";
    fields.extend(&defaults[defaults.len() - lacking.context(usage)?..]);
    parse_case(columns, &fields)
}

fn interface_of(columns: &[&str]) -> Option<Interface> {
    let fft = columns.starts_with(&FFT_COLUMNS).then_some(Interface::Fft);
    fft.or(columns.starts_with(&BLAS_COLUMNS).then_some(Interface::Blas))
}

fn parse_case(columns: &[&str], fields: &[&str]) -> Result<Case> {
    let (fft_columns, blas_columns) = (FFT_COLUMNS.join(" "), BLAS_COLUMNS.join(" "));
    let Some(interface) = interface_of(columns) else {
        bail!("expected the column names '{fft_columns}' or '{blas_columns}'");
    };
    let extras = match interface {
        Interface::Fft => Extras::default(),
        Interface::Blas => Extras::parse(columns.iter().copied().zip(fields.iter().copied()))?,
    };
    let (problem, name): (Box<dyn Problem>, _) = match (interface, fields) {
        (Interface::Fft, &[_, kind, dims, batch, layout, ..]) => (
            Box::new(FftProblem::parse(kind, dims, batch, layout)?),
            format!("{kind} {dims} {batch} {layout}"),
        ),
        (Interface::Blas, &[_, routine, kind, flags, dims, batch, ..]) => (
            Box::new(BlasProblem::parse(routine, kind, flags, dims, batch, extras)?),
            format!("{routine} {kind} {} {dims} {batch}{}", flags.to_uppercase(), extras.suffix()),
        ),
        (Interface::Fft, _) => bail!("expected the fields '{fft_columns}'"),
        (Interface::Blas, _) => bail!("expected the fields '{blas_columns}'"),
    };
    Ok(Case { group: fields[0].to_owned(), name, interface, extras, problem })
}

/// The text from which [`parse`] makes these cases.
pub fn format(cases: &[Case]) -> String {
    let mut text = String::new();
    for run in cases.chunk_by(|one, other| one.interface == other.interface) {
        let required: &[_] = match run[0].interface {
            Interface::Fft => &FFT_COLUMNS,
            Interface::Blas => &BLAS_COLUMNS,
        };
        let has_extras = run.iter().any(|case| case.extras != Extras::default());
        let optional: &[_] = if has_extras { &Extras::COLUMNS } else { &[] };
        text += &([required, optional].concat().join("\t") + "\n");
        for case in run {
            let fields = [&*case.group].into_iter().chain(case.name.split(' '));
            let mut fields: Vec<_> = fields.take(required.len()).map(str::to_owned).collect();
            fields.extend(case.extras.values().iter().take(optional.len()).map(f64::to_string));
            text += &(fields.join("\t") + "\n");
        }
    }
    text
}

/// A size that a C `int` holds.
pub fn parse_size(text: &str) -> Result<usize> {
    match text.parse::<i32>() {
        Ok(size @ 1..) => Ok(size as usize),
        _ => bail!("'{text}' is not a size from 1 to {}", i32::MAX),
    }
}

/// Sizes joined by `x`, as in `1080x1920`.
pub fn parse_sizes(text: &str) -> Result<Vec<usize>> {
    text.split('x').map(parse_size).collect()
}

pub fn ensure_addressable(sizes: impl IntoIterator<Item = usize>) -> Result<()> {
    let elements: f64 = sizes.into_iter().map(|size| size as f64).product();
    ensure!(elements <= MOST_ELEMENTS, "an array of {elements:.1e} elements fits no device");
    Ok(())
}

/// The value that `choices` gives to `name`, or an error that lists the names.
pub fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(choice, _)| choice.eq_ignore_ascii_case(name));
    found.map(|&(_, value)| value).with_context(|| {
        let names: Vec<_> = choices.iter().map(|&(choice, _)| choice).collect();
        format!("the {what} '{name}' is not one of {}", names.join(", "))
    })
}
