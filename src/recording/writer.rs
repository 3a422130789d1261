//! Adds this process's calls to the recording that `ROSEHIP_RECORD` names.
//!
//! Each new call is appended at once, in one write, so many processes can share a file and none
//! has anything left to do when it ends.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf, absolute};
use std::sync::LazyLock;

use foldhash::HashSet;
use parking_lot::Mutex;

use super::{BadLine, check_start, trace, without_calls};
use crate::gpu::Device;
use crate::log::log;
use crate::settings;

pub const VARIABLE: &str = "ROSEHIP_RECORD";

/// Past this many, a call is recorded only if it needed a kernel that no earlier one did.
const MOST_LINES: usize = 4096;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot record to {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("{} is left as it is, so name another file to record to: {cause}", path.display())]
    Foreign { path: PathBuf, cause: BadLine },
}

pub struct Writer {
    path: PathBuf,
    lines: HashSet<String>,
    devices: Vec<&'static Device>,
    /// Whether the file's last line lacks its end.
    is_mid_line: bool,
}

/// `None` within, once a write has failed.
static WRITER: LazyLock<Option<Mutex<Option<Writer>>>> = LazyLock::new(|| {
    let writer = Writer::open(&settings::path(VARIABLE)?);
    Some(Mutex::new(Some(writer.inspect_err(|error| log!(Errors, "{VARIABLE}: {error}")).ok()?)))
});

pub fn is_on() -> bool {
    WRITER.is_some()
}

/// Records a call that has succeeded, if `line` gives one.
pub fn note_call(device: &'static Device, line: impl FnOnce() -> Option<String>) {
    let Some(writer) = WRITER.as_ref().filter(|_| !device.is_imaginary()) else { return };
    let Some(line) = line() else { return };
    let mut writer = writer.lock();
    if let Some(Err(error)) = writer.as_mut().map(|writer| writer.add(device, line)) {
        log!(Errors, "{VARIABLE}: {error}");
        *writer = None;
    }
}

impl Writer {
    /// Makes the file if there is none.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        let mut read = || {
            let file = File::options().read(true).append(true).create(true).open(path)?;
            // A device such as a terminal has no length, and may have no end.
            (&file).take(file.metadata()?.len()).read_to_end(&mut bytes)?;
            // The program may change its working folder.
            absolute(path)
        };
        let full_path = read().map_err(|cause| Error::Unwritable { path: path.into(), cause })?;
        let text = String::from_utf8_lossy(&bytes);
        check_start(&text).map_err(|cause| Error::Foreign { path: path.into(), cause })?;
        Ok(Self {
            path: full_path,
            lines: text.lines().take(MOST_LINES).map(String::from).collect(),
            devices: Vec::new(),
            is_mid_line: !text.is_empty() && !text.ends_with('\n'),
        })
    }

    fn add(&mut self, device: &'static Device, call: String) -> Result<(), Error> {
        let mut lines = Vec::new();
        if !self.devices.contains(&device) {
            self.devices.push(device);
            lines.extend(without_calls(device).lines().map(String::from));
        }
        if trace::take_has_new_kernel() || self.lines.len() < MOST_LINES {
            lines.push(call);
        }
        lines.retain(|line| !self.lines.contains(line));
        if lines.is_empty() {
            return Ok(());
        }
        let opening = if std::mem::take(&mut self.is_mid_line) { "\n" } else { "" };
        let text = format!("{opening}{}\n", lines.join("\n"));
        let room = MOST_LINES.saturating_sub(self.lines.len());
        self.lines.extend(lines.into_iter().take(room));
        // Opened each time, since a program may close descriptors that it does not know of.
        let file = File::options().append(true).open(&self.path);
        let written = file.and_then(|mut file| file.write_all(text.as_bytes()));
        written.map_err(|cause| Error::Unwritable { path: self.path.clone(), cause })
    }
}
