//! The user's tuning file: for some problems on some devices, the way that `rosehip tune` found
//! to be faster than the models' own.
//!
//! An entry only picks one of the ways that a core offers anyway, so no file can make a result
//! wrong. A process reads the file once, so its size queries and its plans agree.

#![forbid(unsafe_code)]

mod file;
mod scope;
mod store;
mod table;

use std::path::PathBuf;
use std::sync::LazyLock;

pub use file::{Entry, Error, Pick, TuningFile};
pub use scope::Scope;
pub use store::{check_writable, store};
pub use table::{Subject, Table, take_sought};

use crate::log::log;
use crate::settings;

pub const VARIABLE: &str = "ROSEHIP_TUNING";
pub const OFF: &str = "off";

/// The keywords of the entries that this release reads.
pub const FFT: &str = "fft";
pub const GEMM: &str = "gemm";

pub struct Location {
    pub path: PathBuf,
    /// Whether the user named it, and so expects it to be there.
    pub is_named: bool,
}

/// `ROSEHIP_TUNING`, else a file in the user's folder of settings. `None` if tuning is off.
pub fn location() -> Option<Location> {
    match settings::path(VARIABLE) {
        Some(word) if word.as_os_str().eq_ignore_ascii_case(OFF) => None,
        Some(path) => Some(Location { path, is_named: true }),
        None => {
            let path = dirs::config_dir()?.join("rosehip").join("tuning.txt");
            Some(Location { path, is_named: false })
        }
    }
}

impl Location {
    /// `None` if the default place holds no file.
    pub fn read(&self) -> Result<Option<TuningFile>, Error> {
        (self.is_named || self.path.exists()).then(|| TuningFile::read(&self.path)).transpose()
    }
}

/// This process's file, unless there is none that can be read.
pub fn in_use() -> Option<&'static TuningFile> {
    static FILE: LazyLock<Option<TuningFile>> = LazyLock::new(|| {
        let ignore = |error: &Error| log!(Errors, "the tuning file is ignored: {error}");
        let file = location()?.read().inspect_err(ignore).ok()??;
        file.unknown_entries().for_each(|reason| file.pass_over(&reason));
        Some(file)
    });
    FILE.as_ref()
}
