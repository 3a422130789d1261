//! Reads the text files that users name: recordings, cases and results.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

/// Anything larger is a job's data, named by mistake.
const MOST_BYTES: u64 = 1 << 30;

pub fn read(path: &Path) -> Result<String> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let complaint = "it is larger than 1 GiB";
    ensure!(file.metadata()?.len() <= MOST_BYTES, complaint);
    // A pipe has no length.
    ensure!(file.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MOST_BYTES, complaint);
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
