//! The counters of one `rosehip run`, in a file that the tool and all the program's processes map.
//!
//! Every change is one atomic operation, so no process has anything to write out when it ends, and
//! one that is killed leaves no lock behind.

use std::fs::File;
use std::hash::BuildHasher;
use std::io;
use std::path::Path;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64};

use foldhash::quality::FixedState;
use memmap2::MmapRaw;

/// Names the file. It is the tool's to set.
pub const VARIABLE: &str = "ROSEHIP_RUN_TABLE";

/// Changes with the layout.
const MARK: u64 = u64::from_le_bytes(*b"rosehip1");
/// Later shapes share one row for each routine, which keeps the table bounded.
const MOST_SHAPES: u64 = 4096;
const OTHER_SHAPES: &str = "(other shapes)";
/// Room for the shapes, and for two more rows for every routine.
const ROWS: usize = 16384;
const LABEL_BYTES: usize = 184;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Only whether any call was made.
    AnyCall,
    Profile,
}

#[derive(Clone, Copy)]
pub enum Counter {
    Calls,
    FailedCalls,
    /// Those that went into a graph, whose replays we never see.
    CapturedLaunches,
    /// Those whose time has yet to be read, if it ever will be.
    UntimedLaunches,
    DeviceNanoseconds,
    Compiles,
    CompileNanoseconds,
}
pub const COUNTERS: usize = Counter::CompileNanoseconds as usize + 1;

#[repr(C)]
pub struct Table {
    mark: AtomicU64,
    detail: AtomicU64,
    was_reached: AtomicU64,
    shapes: AtomicU64,
    rows: [Row; ROWS],
}

#[repr(C)]
pub struct Row {
    /// The hash of its label, or zero while the row is free.
    key: AtomicU64,
    /// Zero until the label is whole.
    label_length: AtomicU64,
    /// The routine, a space, and the shape.
    label: [AtomicU8; LABEL_BYTES],
    counters: [AtomicU64; COUNTERS],
}

impl Table {
    pub fn create(path: &Path, detail: Detail) -> io::Result<&'static Self> {
        // Written in full: a page that found no room on the disk would kill whoever touched it.
        std::fs::write(path, vec![0; size_of::<Self>()])?;
        let table = Self::map(path)?;
        table.detail.store(detail as u64, Relaxed);
        table.mark.store(MARK, Release);
        Ok(table)
    }

    pub fn open(path: &Path) -> io::Result<&'static Self> {
        let table = Self::map(path)?;
        (table.mark.load(Acquire) == MARK).then_some(table).ok_or(io::ErrorKind::InvalidData.into())
    }

    fn map(path: &Path) -> io::Result<&'static Self> {
        let mapping = MmapRaw::map_raw(&File::options().read(true).write(true).open(path)?)?;
        if mapping.len() != size_of::<Self>() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mapping = Box::leak(Box::new(mapping));
        // SAFETY: it is page-aligned, large enough and never unmapped. A table is all atomic
        // integers, which take any bits and which other processes may change.
        Ok(unsafe { &*mapping.as_ptr().cast() })
    }

    pub fn is_profiling(&self) -> bool {
        self.detail.load(Relaxed) == Detail::Profile as u64
    }

    pub fn was_reached(&self) -> bool {
        self.was_reached.load(Relaxed) != 0
    }

    pub fn note_reached(&self) {
        self.was_reached.store(1, Relaxed);
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.label_length.load(Acquire) != 0)
    }

    pub fn routine_row(&self, routine: &str) -> Option<&Row> {
        self.row(&format!("{routine} "), || true)
    }

    pub fn shape_row(&self, routine: &str, shape: &str) -> Option<&Row> {
        let has_room = || self.shapes.fetch_add(1, Relaxed) < MOST_SHAPES;
        self.row(&format!("{routine} {shape}"), has_room)
            .or_else(|| self.row(&format!("{routine} {OTHER_SHAPES}"), || true))
    }

    fn row(&self, label: &str, may_add: impl FnOnce() -> bool) -> Option<&Row> {
        let key = FixedState::default().hash_one(label).max(1);
        let mut probes = (0..ROWS).map(|step| &self.rows[(key as usize % ROWS + step) % ROWS]);
        let first = probes.find(|row| [0, key].contains(&row.key.load(Relaxed)))?;
        if first.key.load(Relaxed) != key && !may_add() {
            return None;
        }
        let row = [first].into_iter().chain(probes).find(|row| row.claim(key))?;
        row.write_label(label);
        Some(row)
    }
}

impl Row {
    /// Whether this is, or has now become, the row of `key`.
    fn claim(&self, key: u64) -> bool {
        self.key.compare_exchange(0, key, Relaxed, Relaxed).err().is_none_or(|held| held == key)
    }

    /// All who find it missing write the same bytes, so it is no matter if one of them is killed.
    fn write_label(&self, label: &str) {
        if self.label_length.load(Acquire) == 0 {
            self.label.iter().zip(label.bytes()).for_each(|(to, byte)| to.store(byte, Relaxed));
            self.label_length.store(label.len() as u64, Release);
        }
    }

    pub fn routine_and_shape(&self) -> (String, String) {
        let bytes = self.label.iter().take(self.label_length.load(Acquire) as usize);
        let label: String = bytes.map(|byte| char::from(byte.load(Relaxed))).collect();
        let (routine, shape) = label.split_once(' ').unwrap_or((&label, ""));
        (routine.to_owned(), shape.to_owned())
    }

    pub fn add(&self, counter: Counter, amount: u64) {
        self.counters[counter as usize].fetch_add(amount, Relaxed);
    }

    pub fn subtract(&self, counter: Counter, amount: u64) {
        self.counters[counter as usize].fetch_sub(amount, Relaxed);
    }

    pub fn counts(&self) -> [u64; COUNTERS] {
        self.counters.each_ref().map(|counter| counter.load(Relaxed))
    }
}
