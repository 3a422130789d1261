//! A recorded run: the devices that a program used, and the calls that it made.
//!
//! It names no kernel, so a later release can work out its own from it. Users keep these files:
//! what version 1 holds must always be read as it is now. docs/warming.md has the format.

#![forbid(unsafe_code)]

mod device;
mod format;
mod line;
pub mod trace;
mod writer;

pub use format::Format;
pub use line::{BadLine, Line, name_of};
pub use writer::{VARIABLE, Writer, is_on, note_call};

use crate::gpu::{BackendKind, Description, Device};

const FORMAT: Format = Format { kind: "recording", title: "a recording", version: 1 };

/// Every call counts for every device. Repeated lines count once, so files can be concatenated.
#[derive(Debug, Default)]
pub struct Recording {
    pub devices: Vec<(BackendKind, Description)>,
    pub calls: Vec<Line>,
}

impl Recording {
    /// The calls are only split into fields here. Those who rehearse them check the rest.
    pub fn parse(text: &str) -> Result<Self, BadLine> {
        check_start(text)?;
        let mut recording = Self::default();
        let mut seen = foldhash::HashSet::default();
        for mut line in Line::all_in(text) {
            if !seen.insert(line.to_string()) {
                continue;
            }
            match line.keyword() {
                Format::KEYWORD => FORMAT.check_title(line)?,
                "device" => recording.devices.push(device::parse(&mut line)?),
                _ => recording.calls.push(line),
            }
        }
        match (&*recording.devices, &*recording.calls) {
            ([], [first, ..]) => Err(first.bad("there is a call, but no device line")),
            _ => Ok(recording),
        }
    }
}

/// The lines with which a recording of `device` starts.
pub fn without_calls(device: &Device) -> String {
    let line = device::format(device.backend().kind(), device.description());
    format!("{FORMAT}\n{line}\n")
}

/// A file with no lines is the recording of a program that made no call.
fn check_start(text: &str) -> Result<(), BadLine> {
    Line::all_in(text).next().map_or(Ok(()), |line| FORMAT.check_title(line))
}
