//! Device memory: host memory, with a record of each allocation.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use parking_lot::Mutex;

use crate::counters::Counter;
use crate::devices::Device;
use crate::error::{Error, Result, require};
use crate::mapping::{Mapping, page_size};
use crate::settings::{USUAL_ALIGNMENT, settings};

/// Repeated, this is a NaN in every floating-point format of 16 bits or more.
pub const NAN_BYTE: u8 = 0xff;

/// Numbered as `hipMemoryType`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Host = 1,
    Device = 2,
    Managed = 3,
}

#[derive(Clone, Copy)]
pub struct Allocation {
    pub start: usize,
    pub bytes: usize,
    pub kind: Kind,
    pub device: Device,
    /// No other allocation of the process has had it.
    pub serial_number: u32,
}

/// What keeps an allocation's bytes, and gives them back when dropped.
enum Storage {
    Heap { _bytes: Vec<u8> },
    Guarded { _pages: Mapping },
}

static ALLOCATIONS: Mutex<BTreeMap<usize, (Allocation, Storage)>> = Mutex::new(BTreeMap::new());

/// The host's physical memory, which all devices share.
pub fn total_bytes() -> usize {
    // SAFETY: sysconf has no preconditions.
    static PAGES: LazyLock<usize> =
        LazyLock::new(|| unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) as usize });
    *PAGES * page_size()
}

pub fn free_bytes() -> usize {
    total_bytes().saturating_sub(Counter::LiveBytes.get() as usize)
}

/// Gives the address of new memory, or 0 for no bytes.
pub fn allocate(bytes: usize, kind: Kind, device: Device) -> Result<usize> {
    if bytes == 0 {
        return Ok(0);
    }
    require(bytes <= free_bytes(), Error::OutOfMemory)?;
    let (start, storage) = reserve(bytes)?;
    if settings().harsh.nan {
        // SAFETY: these bytes were just reserved.
        unsafe { (start as *mut u8).write_bytes(NAN_BYTE, bytes) };
    }
    let mut allocations = ALLOCATIONS.lock();
    let serial_number = Counter::Allocations.get() as u32;
    allocations.insert(start, (Allocation { start, bytes, kind, device, serial_number }, storage));
    Counter::Allocations.add(1);
    Counter::LiveAllocations.add(1);
    Counter::LiveBytes.add(bytes as i64);
    Ok(start)
}

fn reserve(bytes: usize) -> Result<(usize, Storage)> {
    if let Some(alignment) = settings().harsh.guard_alignment {
        let pages = Mapping::guarded(bytes)?;
        return Ok((pages.last(bytes, alignment), Storage::Guarded { _pages: pages }));
    }
    let mut heap = Vec::<u8>::new();
    heap.try_reserve_exact(bytes + USUAL_ALIGNMENT).map_err(|_| Error::OutOfMemory)?;
    let start = (heap.as_mut_ptr() as usize).next_multiple_of(USUAL_ALIGNMENT);
    Ok((start, Storage::Heap { _bytes: heap }))
}

pub fn free(start: usize) -> Result {
    let (allocation, _storage) = ALLOCATIONS.lock().remove(&start).ok_or(Error::InvalidValue)?;
    Counter::LiveAllocations.add(-1);
    Counter::LiveBytes.add(-(allocation.bytes as i64));
    Ok(())
}

pub fn free_all_on(device: Device) -> Result {
    let all: Vec<_> = ALLOCATIONS.lock().values().map(|(allocation, _)| *allocation).collect();
    all.iter().filter(|it| it.device == device).try_for_each(|it| free(it.start))
}

/// An allocation that goes with the last graph that has it.
pub struct GraphAllocation(pub usize);

impl Drop for GraphAllocation {
    fn drop(&mut self) {
        // A reset may have freed it.
        let _ = free(self.0);
    }
}

/// The allocation that holds an address. Ordinary host memory is in none.
pub fn find(address: usize) -> Option<Allocation> {
    let allocations = ALLOCATIONS.lock();
    let (_, (nearest, _)) = allocations.range(..=address).next_back()?;
    (address - nearest.start < nearest.bytes).then_some(*nearest)
}

/// Refuses a range that is null, or that starts in an allocation and runs past its end.
pub fn check_range(address: usize, bytes: usize) -> Result {
    let limit = find(address).map_or(usize::MAX, |found| found.start + found.bytes);
    require(address != 0 && bytes <= limit - address, Error::InvalidValue)
}
