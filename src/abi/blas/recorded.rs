//! A routine's line in a recording, and its rehearsal.
//!
//! The line is the symbol, the handle's settings, and then the C arguments by position. It keeps of
//! each only what can decide a kernel, so that a loop's calls make one line:
//!
//! | Argument | Kept |
//! |---|---|
//! | an integer or an enum | its value |
//! | a scalar on the host | `zero`, `one` or `other` |
//! | another pointer | `null`, or `@2+8`: the call's second address, 8 bytes past a boundary |

use std::fmt::Write;

use super::arguments::Arguments;
use super::generated::SYMBOLS;
use super::symbol::Symbol;
use crate::blas::call::{Call, Context, PointerMode, Settings};
use crate::blas::scalar::Scalar;
use crate::gpu::{Address, Device};
use crate::recording::{self, BadLine, Line, name_of};

const POINTER_MODES: [(&str, PointerMode); 2] =
    [("host", PointerMode::Host), ("device", PointerMode::Device)];

const SPECIAL_SCALARS: [(&str, f64); 2] = [("zero", 0.0), ("one", 1.0)];
const OTHER_SCALAR: (&str, f64) = ("other", 2.0);

/// No choice of kernel depends on a larger alignment.
const BOUNDARY: i64 = 128;
/// How far apart a rehearsal's arrays lie.
const ARRAY_SPACING: i64 = 1 << 48;

/// `scalars` are those that the call was given on the host, with their addresses. A call that needs
/// no kernel has no line: it may have been given scalars that cannot be read.
pub fn format(
    symbol: &Symbol,
    call: &Call,
    words: &[i64],
    scalars: &[(Address, Scalar)],
) -> Option<String> {
    recording::take_launched().then_some(())?;
    let Settings { pointer_mode, allows_tf32, alpha_stride, beta_stride, .. } = call.settings;
    let mut line = format!(
        "{} pointer_mode={} tf32={allows_tf32} alpha_stride={alpha_stride} beta_stride={beta_stride}",
        symbol.name,
        name_of(&pointer_mode, &POINTER_MODES),
    );
    let mut addresses = Vec::new();
    for (name, &word) in symbol.parameters.split(',').zip(words) {
        let scalar = scalars.iter().find(|(address, _)| *address == address_of(word));
        let _ = match (name.strip_prefix('*'), scalar) {
            (None, _) => write!(line, " {name}={word}"),
            (Some(name), _) if word == 0 => write!(line, " {name}=null"),
            (Some(name), Some(&(_, scalar))) => write!(line, " {name}={}", class_of(scalar)),
            (Some(name), None) => {
                let number = 1 + place_in(&mut addresses, word);
                write!(line, " {name}=@{number}+{}", word.rem_euclid(BOUNDARY))
            }
        };
    }
    Some(line)
}

fn class_of(scalar: Scalar) -> &'static str {
    SPECIAL_SCALARS.into_iter().find(|&(_, value)| scalar.is(value)).unwrap_or(OTHER_SCALAR).0
}

fn place_in(list: &mut Vec<i64>, word: i64) -> usize {
    list.iter().position(|&known| known == word).unwrap_or_else(|| {
        list.push(word);
        list.len() - 1
    })
}

fn address_of(word: i64) -> Address {
    Address::NULL.offset(word)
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
    let mut scalars = Vec::new();
    let words = symbol.parameters.split(',').map(|name| match name.strip_prefix('*') {
        None => line.next_field(name, |value| value.parse().ok()),
        Some(name) => line.next_field(name, |value| parse_pointer(value, &mut scalars)),
    });
    let words: Vec<i64> = words.collect::<Result<_, _>>()?;
    line.end()?;
    let call = context.call();
    let mut arguments = Arguments::rehearsed(symbol, &call, &words, scalars);
    (symbol.routine)(&mut arguments).map_err(|error| line.bad(error))
}

/// Makes up an address. A scalar's goes into `scalars`, with its value.
fn parse_pointer(text: &str, scalars: &mut Vec<(Address, f64)>) -> Option<i64> {
    let mut classes = SPECIAL_SCALARS.into_iter().chain([OTHER_SCALAR]);
    if let Some((_, value)) = classes.find(|&(class, _)| class == text) {
        let word = BOUNDARY * (1 + scalars.len() as i64);
        scalars.push((address_of(word), value));
        return Some(word);
    }
    if text == "null" {
        return Some(0);
    }
    let (number, offset) = text.strip_prefix('@')?.split_once('+')?;
    let (number, offset) = (number.parse::<u8>().ok()?, offset.parse::<u8>().ok()?);
    (number > 0).then(|| i64::from(number) * ARRAY_SPACING + i64::from(offset))
}
