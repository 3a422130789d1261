//! A recorded run: the devices that a program used, and the calls that it made.
//!
//! It names no kernel, so a later release can work out its own from it. Users keep these files:
//! what version 1 holds must always be read as it is now. docs/tool.md has the format.

#![forbid(unsafe_code)]

mod device;
mod line;
pub mod trace;
mod writer;

pub use line::{BadLine, Line, name_of};
pub use writer::{VARIABLE, Writer, is_on, note_call};

use crate::gpu::{BackendKind, Description, Device};

const TITLE: &str = "rosehip";
const KIND: &str = "recording";
const VERSION: u32 = 1;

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
                TITLE => check_version(line)?,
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
    format!("{TITLE} {KIND} {VERSION}\n{line}\n")
}

/// A file with no lines is the recording of a program that made no call.
fn check_start(text: &str) -> Result<(), BadLine> {
    Line::all_in(text).next().map_or(Ok(()), check_version)
}

fn check_version(mut line: Line) -> Result<(), BadLine> {
    let version = line.number::<u32>(KIND).ok().filter(|_| line.keyword() == TITLE);
    match version {
        Some(VERSION) => line.end(),
        Some(later) if later > VERSION => {
            Err(line.bad(format!("version {later} is that of a later rosehip, so use that one")))
        }
        _ => Err(line.bad(format!("a recording starts with '{TITLE} {KIND} {VERSION}'"))),
    }
}
