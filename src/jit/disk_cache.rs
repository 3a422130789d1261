//! Code objects on disk. The cache is disposable: whatever goes wrong with it costs time only.
//!
//! An entry is a file named by the hash of its key. It holds a checksum over the key and the code,
//! and then the code.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf, absolute};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::log::log;
use crate::settings;

/// Past this many bytes, the entries that were read longest ago are deleted.
const SIZE_LIMIT: u64 = 512 << 20;
/// Starts the name of a file that is being written, or whose writer was killed.
const UNFINISHED: &str = "unfinished-kernel-";
const WRITABLE_BY_OTHERS: u32 = 0o022;

struct Folder {
    path: PathBuf,
    /// A folder that the user has named is trusted, whoever can write to it.
    is_named: bool,
}

static FOLDER: LazyLock<Option<Folder>> = LazyLock::new(|| {
    // The program may change its working folder.
    let named = settings::path("ROSEHIP_CACHE_DIR").and_then(|path| absolute(path).ok());
    let named = named.map(|path| Folder { path, is_named: true });
    named.or_else(|| Some(Folder { path: dirs::cache_dir()?.join("rosehip"), is_named: false }))
});

/// `ROSEHIP_CACHE_DIR`, else a folder in the user's cache folder, if there is one.
pub fn cache_folder() -> Option<&'static PathBuf> {
    FOLDER.as_ref().map(|folder| &folder.path)
}

/// Whether code may be loaded from the cache folder.
pub fn cache_is_trusted() -> bool {
    let is_ours = |path: &Path| path.metadata().is_ok_and(|folder| is_private(&folder));
    FOLDER.as_ref().is_some_and(|folder| folder.is_named || is_ours(&folder.path))
}

pub struct Entry {
    key: blake3::Hash,
}

impl Entry {
    pub fn keyed_on(parts: &[&str]) -> Self {
        Self { key: hash_of(parts) }
    }

    /// The code, if it is there and whole, and no other user could have put it there.
    pub fn read(&self) -> Option<Vec<u8>> {
        let Folder { path, is_named } = FOLDER.as_ref()?;
        let path = path.join(self.key.to_string());
        // What another user has put there is not even opened: a pipe would block.
        let file = cache_is_trusted().then(|| File::open(&path).ok()).flatten();
        let is_trusted = |file: &File| *is_named || file.metadata().is_ok_and(|it| is_private(&it));
        let Some(file) = file.filter(is_trusted) else {
            if path.exists() {
                log!(Kernels, "{} goes unused, as it is not this user's alone", path.display());
            }
            return None;
        };
        let mut contents = Vec::new();
        file.take(SIZE_LIMIT).read_to_end(&mut contents).ok()?;
        self.code_in(&contents).map(<[u8]>::to_vec)
    }

    fn code_in<'a>(&self, contents: &'a [u8]) -> Option<&'a [u8]> {
        let (checksum, code) = contents.split_first_chunk()?;
        (self.checksum(code) == *checksum).then_some(code)
    }

    pub fn write(&self, code: &[u8]) {
        let Some(folder) = cache_folder() else { return };
        let publish = || -> io::Result<()> {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            if is_time_to_trim(code.len() as u64) {
                trim(folder, SIZE_LIMIT)?;
            }
            let mut file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(folder)?;
            file.write_all(self.checksum(code).as_bytes())?;
            file.write_all(code)?;
            // A rename, so that other processes see all of the entry or none of it.
            file.persist(folder.join(self.key.to_string()))?;
            Ok(())
        };
        if let Err(cause) = publish() {
            log!(Kernels, "could not write to the kernel cache in {}: {cause}", folder.display());
        }
    }

    fn checksum(&self, code: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(self.key.as_bytes(), code)
    }
}

pub fn hash_of(parts: &[&str]) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&part.len().to_le_bytes()).update(part.as_bytes());
    }
    hasher.finalize()
}

fn is_private(file: &Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw() && file.mode() & WRITABLE_BY_OTHERS == 0
}

/// At a process's first write, and then each time it has written a small part of the limit.
fn is_time_to_trim(bytes: u64) -> bool {
    const STEP: u64 = SIZE_LIMIT / 32;
    static WRITTEN: AtomicU64 = AtomicU64::new(0);
    let before = WRITTEN.fetch_add(bytes, Ordering::Relaxed);
    before == 0 || before / STEP != (before + bytes) / STEP
}

/// Deletes our stalest files until the rest fit `limit`. The user may keep others in the folder.
fn trim(folder: &Path, limit: u64) -> io::Result<()> {
    let is_ours = |name: &str| name.starts_with(UNFINISHED) || blake3::Hash::from_hex(name).is_ok();
    let ours = folder
        .read_dir()?
        .flatten()
        .filter(|entry| entry.file_name().to_str().is_some_and(is_ours));
    let mut files: Vec<_> =
        ours.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
    files.sort_by_key(|(file, _)| std::cmp::Reverse(file.atime().max(file.mtime())));
    let mut kept = 0;
    for (file, path) in files {
        kept += file.len();
        if kept > limit {
            // Another process may have been quicker.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs::FileTimes;
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn no_mutation_of_an_entry_gives_other_code() {
        let mut random = fastrand::Rng::with_seed(1);
        let (entry, other) = (Entry::keyed_on(&["ab", "c"]), Entry::keyed_on(&["a", "bc"]));
        for _ in 0..20_000 {
            let code: Vec<_> = (0..random.usize(..100)).map(|_| random.u8(..)).collect();
            let whole = [entry.checksum(&code).as_bytes(), &code[..]].concat();
            assert_eq!((entry.code_in(&whole), other.code_in(&whole)), (Some(&code[..]), None));

            let start = random.usize(..=whole.len());
            let replaced = start..random.usize(start..=whole.len());
            let mut mutated = whole.clone();
            mutated.splice(replaced, (0..random.usize(..4)).map(|_| random.u8(..)));
            assert_eq!(entry.code_in(&mutated).is_some(), mutated == whole);
        }
    }

    #[test]
    fn trimming_deletes_the_stalest_entries_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let entry = |key: &str| Entry::keyed_on(&[key]).key.to_string();
        let oldest_first =
            ["notes.txt".to_owned(), format!("{UNFINISHED}x"), entry("a"), entry("b")];
        for (age, name) in oldest_first.iter().enumerate() {
            let file = File::create(folder.path().join(name)).unwrap();
            let time = SystemTime::UNIX_EPOCH + Duration::from_secs(age as u64);
            file.set_len(100).unwrap();
            file.set_times(FileTimes::new().set_accessed(time).set_modified(time)).unwrap();
        }
        trim(folder.path(), 150).unwrap();
        let is_left = oldest_first.map(|name| folder.path().join(name).exists());
        assert_eq!(is_left, [true, false, false, true]);
    }
}
