//! The file of code objects that `rosehip warm` writes, and that `ROSEHIP_KERNELS` names.
//!
//! Users keep these files, so version 1 must always open. Its integers are little-endian.
//!
//! ```text
//! "rosehip kernels\n"   version: u32   count: u32
//! count times           key: 32 bytes  checksum of the code: 32 bytes  length: u64
//! checksum of all that: 32 bytes
//! count times           code
//! ```
//!
//! A key is a hash of the kernel's whole source and its target, so no release can mistake another's
//! kernel for its own. A process reads only the index and the code that it uses.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf, absolute};
use std::sync::{LazyLock, Once};

use super::{Variant, disk_cache};
use crate::gpu::{self, BackendKind, Device};
use crate::log::log;
use crate::settings;

pub const VARIABLE: &str = "ROSEHIP_KERNELS";

const TITLE: [u8; 16] = *b"rosehip kernels\n";
const VERSION: u32 = 1;
const HEADER_BYTES: u64 = 24;
const ENTRY_BYTES: u64 = 72;
const CHECKSUM_BYTES: u64 = blake3::OUT_LEN as u64;

pub type Key = [u8; blake3::KEY_LEN];

#[derive(Debug, thiserror::Error)]
#[error("{} {fault}", path.display())]
pub struct Error {
    path: PathBuf,
    fault: Fault,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("is not a file of kernels; `rosehip warm` makes one from a recording")]
    Foreign,
    #[error("has version {0}, which is that of a later rosehip; make it again with `rosehip warm`")]
    Later(u32),
    #[error("is damaged; make it again with `rosehip warm`")]
    Damaged,
}

struct Entry {
    checksum: [u8; blake3::OUT_LEN],
    start: u64,
    length: u64,
}

pub struct KernelFile {
    path: PathBuf,
    entries: BTreeMap<Key, Entry>,
}

/// A GPU's code does not depend on which release of the compiler made it, so a job needs none. The
/// CPU runtime's code holds that runtime's own interface, which its compiler's identity covers.
pub fn key(device: &Device, source: &str) -> gpu::Result<Key> {
    let (backend, architecture) = (device.backend(), &device.description().architecture);
    let compiler = match backend.kind() {
        BackendKind::Cpu => backend.compiler()?.identity(),
        BackendKind::Hip | BackendKind::Cuda => backend.kind().name(),
    };
    Ok(disk_cache::hash_of(&[compiler, architecture, source]).into())
}

/// Whether `path` was written as a file of kernels, of any version and in any state.
pub fn is_one(path: &Path) -> bool {
    let mut start = [0; TITLE.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == TITLE
}

impl KernelFile {
    pub fn open(path: &Path) -> Result<Self, Error> {
        // The program may change its working folder.
        let open = || Ok(Self { path: absolute(path)?, entries: read_index(File::open(path)?)? });
        open().map_err(|fault| Error { path: path.to_owned(), fault })
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.entries.keys()
    }

    pub fn code(&self, key: &Key) -> Result<Option<Vec<u8>>, Error> {
        let read = |entry: &Entry| {
            let mut code = vec![0; entry.length as usize];
            // Opened each time, since a program may close descriptors that it does not know of.
            File::open(&self.path)?.read_exact_at(&mut code, entry.start)?;
            (blake3::keyed_hash(key, &code) == entry.checksum).then_some(code).ok_or(Fault::Damaged)
        };
        let code = self.entries.get(key).map(read).transpose();
        code.map_err(|fault| Error { path: self.path.clone(), fault })
    }

    pub fn write(kernels: &BTreeMap<Key, Vec<u8>>, output: &mut impl Write) -> io::Result<()> {
        let count = kernels.len() as u32;
        let mut index = [&TITLE[..], &VERSION.to_le_bytes(), &count.to_le_bytes()].concat();
        for (key, code) in kernels {
            index.extend(key);
            index.extend(blake3::keyed_hash(key, code).as_bytes());
            index.extend((code.len() as u64).to_le_bytes());
        }
        output.write_all(&index)?;
        output.write_all(blake3::hash(&index).as_bytes())?;
        kernels.values().try_for_each(|code| output.write_all(code))
    }
}

fn read_index(file: File) -> Result<BTreeMap<Key, Entry>, Fault> {
    let mut index = Vec::new();
    (&file).take(HEADER_BYTES).read_to_end(&mut index)?;
    let mut header = index.strip_prefix(&TITLE).ok_or(Fault::Foreign)?;
    let version = u32::from_le_bytes(take(&mut header)?);
    let count = u64::from(u32::from_le_bytes(take(&mut header)?));
    if version > VERSION {
        return Err(Fault::Later(version));
    }
    (&file).take(count * ENTRY_BYTES + CHECKSUM_BYTES).read_to_end(&mut index)?;
    let (checked, checksum) = index.split_last_chunk().ok_or(Fault::Damaged)?;
    if blake3::hash(checked) != *checksum {
        return Err(Fault::Damaged);
    }
    let mut listed = checked.get(HEADER_BYTES as usize..).ok_or(Fault::Damaged)?;
    let (mut entries, mut start) = (BTreeMap::new(), index.len() as u64);
    for _ in 0..count {
        let (key, checksum) = (take(&mut listed)?, take(&mut listed)?);
        let length = u64::from_le_bytes(take(&mut listed)?);
        entries.insert(key, Entry { checksum, start, length });
        start = start.saturating_add(length);
    }
    (start == file.metadata()?.len()).then_some(entries).ok_or(Fault::Damaged)
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Fault> {
    let (taken, rest) = bytes.split_first_chunk().ok_or(Fault::Damaged)?;
    *bytes = rest;
    Ok(*taken)
}

static NAMED: LazyLock<Option<KernelFile>> = LazyLock::new(|| {
    let file = KernelFile::open(&settings::path(VARIABLE)?);
    file.inspect_err(|error| log!(Errors, "{VARIABLE}: {error}")).ok()
});

/// The kernel from the file that the user has named. If that lets them down, they are told once.
pub(super) fn find<K>(
    device: &Device,
    variant: &Variant,
    source: &str,
    load: impl FnOnce(&[u8]) -> gpu::Result<K>,
) -> Option<K> {
    static TOLD: Once = Once::new();
    let file = NAMED.as_ref().filter(|_| variant.objects().is_empty())?;
    let path = file.path.display();
    let complaint = match file.code(&key(device, source).ok()?) {
        Ok(Some(code)) => match load(&code) {
            Ok(kernel) => return Some(kernel),
            Err(error) => format!(
                "the runtime refused the code in {path} ({error}); \
                 run `rosehip warm` with the compiler that goes with this runtime"
            ),
        },
        Ok(None) => format!(
            "{path} lacks a {} kernel that this run needs; \
             record this run too, and run this release's `rosehip warm`",
            variant.entry()
        ),
        Err(error) => error.to_string(),
    };
    TOLD.call_once(|| log!(Errors, "{VARIABLE}: {complaint}"));
    None
}

pub(super) fn is_named() -> bool {
    NAMED.is_some()
}
