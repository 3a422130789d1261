//! A routine's line in a recording, and its rehearsal.
//!
//! The line is the symbol, the handle's settings, and then the C arguments by position. It keeps of
//! each only what can decide a kernel, so that a loop's calls make one line:
//!
//! | Argument | Kept |
//! |---|---|
//! | an integer or an enum | its value |
//! | a pointer that the host read through | `[1]`, or `[7,4:9]`: the values, by their offsets |
//! | another pointer | `null`, or `@2+8`: the call's second address, 8 bytes past a boundary |

use std::fmt::Write;

use super::arguments::Arguments;
use super::generated::SYMBOLS;
use super::symbol::Symbol;
use crate::blas::call::{Call, Context, PointerMode, Settings};
use crate::gpu::Device;
use crate::recording::{self, BadLine, Line, name_of, trace};

const POINTER_MODES: [(&str, PointerMode); 2] =
    [("host", PointerMode::Host), ("device", PointerMode::Device)];

/// No choice of kernel depends on a larger alignment.
const BOUNDARY: i64 = 128;
/// How far apart a rehearsal's arrays lie.
const ARRAY_SPACING: i64 = 1 << 48;
const HOST_SPACING: i64 = 1 << 32;
/// The widest element of a grouped product's arrays.
const LARGEST_ELEMENT: i64 = 16;

/// Records a call that has succeeded, if it used a kernel.
pub fn note(symbol: &Symbol, call: &Call, words: &[i64]) {
    recording::note_call(call.device, || {
        trace::has_used_kernel().then(|| format(symbol, &call.settings, words))
    });
}

fn format(symbol: &Symbol, settings: &Settings, words: &[i64]) -> String {
    let Settings { pointer_mode, allows_tf32, alpha_stride, beta_stride, .. } = settings;
    let mut line = format!(
        "{} pointer_mode={} tf32={allows_tf32} alpha_stride={alpha_stride} \
         beta_stride={beta_stride}",
        symbol.name,
        name_of(pointer_mode, &POINTER_MODES),
    );
    let arguments = || symbol.parameters.split(',').zip(words.iter().copied());
    // Only a grouped product has arrays on the host whose later elements decide anything.
    let groups =
        arguments().find(|&(name, _)| name == "batchCount" && symbol.name.contains("Grouped"));
    let host_bytes = groups.map_or(1, |(_, groups)| groups * LARGEST_ELEMENT);
    let mut addresses = Vec::new();
    for (name, word) in arguments() {
        let _ = match name.strip_prefix('*') {
            None => write!(line, " {name}={word}"),
            Some(name) => {
                write!(line, " {name}={}", format_pointer(word, host_bytes, &mut addresses))
            }
        };
    }
    line
}

fn format_pointer(word: i64, host_bytes: i64, addresses: &mut Vec<i64>) -> String {
    let value = |(offset, value)| match offset {
        0 => format!("{value}"),
        _ => format!("{offset}:{value}"),
    };
    let values: Vec<_> = trace::host_values(word, host_bytes).into_iter().map(value).collect();
    match &*values {
        _ if word == 0 => "null".to_owned(),
        [] => format!("@{}+{}", 1 + place_in(addresses, word), word.rem_euclid(BOUNDARY)),
        values => format!("[{}]", values.join(",")),
    }
}

fn place_in(list: &mut Vec<i64>, word: i64) -> usize {
    list.iter().position(|&known| known == word).unwrap_or_else(|| {
        list.push(word);
        list.len() - 1
    })
}

/// Makes the call of `line` on an imaginary device.
pub fn rehearse(mut line: Line, device: &'static Device) -> Result<(), BadLine> {
    let symbol = SYMBOLS.iter().find(|symbol| symbol.name.eq_ignore_ascii_case(line.keyword()));
    let symbol = symbol.ok_or_else(|| line.bad(format!("{:?} is no routine", line.keyword())))?;
    let context = Context::on(device);
    *context.settings.lock() = Settings {
        pointer_mode: line.choice("pointer_mode", &POINTER_MODES)?,
        allows_tf32: line.number("tf32")?,
        alpha_stride: line.number("alpha_stride")?,
        beta_stride: line.number("beta_stride")?,
        ..Settings::default()
    };
    trace::clear();
    let words = symbol.parameters.split(',').enumerate().map(|(place, name)| {
        match name.strip_prefix('*') {
            None => line.next_field(name, |value| value.parse().ok()),
            Some(name) => line.next_field(name, |value| parse_pointer(value, place)),
        }
    });
    let words: Vec<i64> = words.collect::<Result<_, _>>()?;
    line.end()?;
    let call = context.call();
    let mut arguments = Arguments::rehearsed(symbol, &call, &words);
    (symbol.routine)(&mut arguments).map_err(|error| line.bad(error))
}

/// Makes up an address. What the host read there goes into the trace, for it to read again.
fn parse_pointer(text: &str, place: usize) -> Option<i64> {
    if let Some(values) = text.strip_prefix('[') {
        let word = (1 + place as i64) * HOST_SPACING;
        for value in values.strip_suffix(']')?.split(',') {
            let (offset, value) = value.split_once(':').unwrap_or(("0", value));
            trace::set_host_value(
                word + i64::from(offset.parse::<u32>().ok()?),
                value.parse().ok()?,
            );
        }
        return Some(word);
    }
    if text == "null" {
        return Some(0);
    }
    let (number, offset) = text.strip_prefix('@')?.split_once('+')?;
    let (number, offset) = (number.parse::<u8>().ok()?, offset.parse::<u8>().ok()?);
    (number > 0).then(|| i64::from(number) * ARRAY_SPACING + i64::from(offset))
}
