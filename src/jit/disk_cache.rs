//! Code objects on disk. The cache is disposable: whatever goes wrong with it costs time only.
//!
//! An entry is a file named by the hash of its key. It holds a checksum over the key and the code,
//! and then the code.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::log::log;
use crate::settings;

/// `ROSEHIP_CACHE_DIR`, else a folder in the user's cache folder, if there is one.
pub fn cache_folder() -> Option<&'static PathBuf> {
    static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        settings::path("ROSEHIP_CACHE_DIR").or_else(|| Some(dirs::cache_dir()?.join("rosehip")))
    });
    FOLDER.as_ref()
}

pub struct Entry {
    key: blake3::Hash,
}

impl Entry {
    pub fn keyed_on(parts: &[&str]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&part.len().to_le_bytes()).update(part.as_bytes());
        }
        Self { key: hasher.finalize() }
    }

    /// The code, if it is there and whole.
    pub fn read(&self) -> Option<Vec<u8>> {
        let contents = fs::read(cache_folder()?.join(self.key.to_string())).ok()?;
        let (checksum, code) = contents.split_first_chunk()?;
        (self.checksum(code) == *checksum).then(|| code.to_vec())
    }

    pub fn write(&self, code: &[u8]) {
        let Some(folder) = cache_folder() else { return };
        let publish = || -> io::Result<()> {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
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
