//! The text of a tuning file. Users keep these: what version 1 holds must always be read as it is
//! now. docs/tuning.md has the format.

use std::fmt;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{FFT, GEMM, Scope};
use crate::gpu::Description;
use crate::log::{self, Level, log};
use crate::recording::{BadLine, Format, Line};

pub(super) const FORMAT: Format = Format { kind: "tuning", title: "a tuning file", version: 1 };
/// Room for some 80,000 entries.
const MOST_BYTES: u64 = 16 << 20;
const BEFORE_PICK: &str = "use";
const NO_CHANGE: &str = "default";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", path.display())]
    Bad { path: PathBuf, cause: BadLine },
}

/// One of the ways to solve a problem, as names and values. With none it is the models' own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pick(pub Vec<(String, String)>);

impl Pick {
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.0.push((name.to_owned(), value.to_string()));
        self
    }

    fn parse(mut line: Line) -> Result<Self, BadLine> {
        if line.has_only(NO_CHANGE) {
            return Ok(Self::default());
        }
        let mut fields = vec![line.any_field()?];
        while line.end().is_err() {
            fields.push(line.any_field()?);
        }
        Ok(Self(fields))
    }
}

impl fmt::Display for Pick {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let fields = Vec::from_iter(self.0.iter().map(|(name, value)| format!("{name}={value}")));
        formatter.pad(&if fields.is_empty() { NO_CHANGE.to_owned() } else { fields.join(" ") })
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// A [`Scope::name`].
    pub devices: String,
    /// The keyword, and fields that only its core understands.
    pub problem: Line,
    pub pick: Pick,
}

impl Entry {
    /// An entry's line, without its end.
    pub fn format(keyword: &str, devices: &str, problem: impl fmt::Display, pick: &Pick) -> String {
        format!("{keyword} on={devices} {problem} {BEFORE_PICK} {pick}")
    }

    pub(super) fn parse(mut line: Line) -> Result<Self, BadLine> {
        let devices = line.field("on", |it| Scope::could_be_name(it).then(|| it.to_owned()))?;
        let pick = Pick::parse(line.split_off(BEFORE_PICK)?)?;
        Ok(Self { devices, problem: line, pick })
    }

    pub fn is_for(&self, device: &Description) -> bool {
        Scope::ALL.iter().any(|scope| scope.name(device) == self.devices)
    }
}

#[derive(Debug)]
pub struct TuningFile {
    pub path: PathBuf,
    pub entries: Vec<Entry>,
    has_complained: AtomicBool,
}

impl TuningFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(path, &read_bytes(path)?)
    }

    /// A blank file has no entries. The title may be repeated, so files can be concatenated.
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let entries = parse_entries(&String::from_utf8_lossy(bytes));
        let entries = entries.map_err(|cause| Error::Bad { path: path.into(), cause })?;
        Ok(Self { path: path.into(), entries, has_complained: AtomicBool::new(false) })
    }

    /// Complaints about the entries for what only another release tunes.
    pub fn unknown_entries(&self) -> impl Iterator<Item = BadLine> {
        let lines = self.entries.iter().map(|entry| &entry.problem);
        let unknown = lines.filter(|line| ![FFT, GEMM].contains(&line.keyword()));
        unknown.map(|line| line.bad(format!("this release does not tune {:?}", line.keyword())))
    }

    /// Tells of an entry that goes unused: of the first only, unless the log is set to say more.
    pub(super) fn pass_over(&self, reason: &BadLine) {
        if !self.has_complained.swap(true, Relaxed) || log::is_on(Level::Kernels) {
            let advice = "so that entry goes unused; `rosehip tune` makes new ones";
            log!(Errors, "{}: {reason}, {advice}", self.path.display());
        }
    }
}

pub(super) fn is_blank(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim().is_empty()
}

fn parse_entries(text: &str) -> Result<Vec<Entry>, BadLine> {
    let mut lines = Line::all_in(text);
    match lines.next() {
        Some(first) => FORMAT.check_title(first)?,
        None if is_blank(text) => {}
        None => return Err(FORMAT.lacks_title(1)),
    }
    let mut entries = Vec::new();
    for line in lines {
        match line.keyword() {
            Format::KEYWORD => FORMAT.check_title(line)?,
            _ => entries.push(Entry::parse(line)?),
        }
    }
    Ok(entries)
}

/// Opening a pipe would wait for ever, and a device may have no end.
pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let read = || match fs::metadata(path)? {
        it if !it.is_file() => Err(io::Error::other("it is not a plain file")),
        it if it.len() > MOST_BYTES => Err(io::Error::other("it is too large for a tuning file")),
        _ => fs::read(path),
    };
    read().map_err(|cause| Error::Unreadable { path: path.into(), cause })
}
