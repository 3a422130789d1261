//! Adds to a tuning file, and keeps all else that it holds byte for byte.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, absolute};

use rustix::fs::{FlockOperation, flock};

use super::file::{FORMAT, is_blank, read_bytes};
use super::{Entry, Error, TuningFile};
use crate::recording::Line;

/// Puts `line`, which is from [`Entry::format`], in the place of any entry for the same problem and
/// devices. It makes the file if there is none, and leaves alone one that it cannot read whole.
pub fn store(path: &Path, line: &str) -> Result<(), Error> {
    let unwritable = |cause| Error::Unwritable { path: path.into(), cause };
    let added = Line::all_in(line).next().and_then(|line| Entry::parse(line).ok());
    let added = added.expect("the line is an entry");
    check_writable(path)?;
    let locked = lock(path).map_err(unwritable)?;
    let old = read_bytes(path)?;
    let is_replaced = |entry: &&Entry| {
        entry.devices == added.devices && entry.problem.to_string() == added.problem.to_string()
    };
    let entries = TuningFile::parse(path, &old)?.entries;
    let replaced = Vec::from_iter(entries.iter().filter(is_replaced).map(|it| it.problem.place()));
    replace(path, &locked, &rewritten(&old, &replaced, line)).map_err(unwritable)
}

/// Whether [`store`] can be expected to succeed. It changes nothing.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    if path.exists() {
        TuningFile::read(path)?;
    }
    let try_out = || {
        let path = path.canonicalize().or_else(|_| absolute(path))?;
        if path.exists() {
            File::options().append(true).open(&path)?;
        }
        let folder = path.ancestors().skip(1).find(|folder| folder.exists());
        tempfile::tempfile_in(folder.ok_or(io::ErrorKind::NotFound)?).map(drop)
    };
    try_out().map_err(|cause| Error::Unwritable { path: path.into(), cause })
}

fn rewritten(old: &[u8], dropped_lines: &[usize], added: &str) -> Vec<u8> {
    if is_blank(&String::from_utf8_lossy(old)) {
        return format!("{FORMAT}\n{added}\n").into();
    }
    let lines = (1..).zip(old.split_inclusive(|&byte| byte == b'\n'));
    let kept = lines.filter(|(number, _)| !dropped_lines.contains(number));
    let mut new: Vec<u8> = kept.flat_map(|(_, line)| line).copied().collect();
    if !new.ends_with(b"\n") {
        new.push(b'\n');
    }
    new.extend(added.bytes().chain([b'\n']));
    new
}

/// Waits for other writers, such as those that tune a machine's other cards.
fn lock(path: &Path) -> io::Result<File> {
    fs::create_dir_all(absolute(path)?.with_file_name(""))?;
    loop {
        let file = File::options().append(true).create(true).open(path)?;
        // Some clusters' file systems have no locks, and one writer needs none.
        _ = flock(&file, FlockOperation::LockExclusive);
        // The writer before may have put another file in this one's place.
        if file.metadata()?.ino() == fs::metadata(path)?.ino() {
            return Ok(file);
        }
    }
}

/// In one step, so that no reader sees half of it. A link to the file stays a link.
fn replace(path: &Path, old: &File, contents: &[u8]) -> io::Result<()> {
    let path = path.canonicalize()?;
    let mut draft = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    draft.write_all(contents)?;
    draft.as_file().set_permissions(old.metadata()?.permissions())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
