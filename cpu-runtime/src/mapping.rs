//! Pages straight from the kernel, for stacks and for memory between guard pages.

use std::ptr::null_mut;

use crate::error::{Error, Result, require};

pub struct Mapping {
    /// The first usable byte.
    start: usize,
    length: usize,
    /// The bytes on each side that fault when touched.
    guard: usize,
}

pub fn page_size() -> usize {
    // SAFETY: sysconf has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

impl Mapping {
    /// Neighbouring stacks merge into one of the process's limited number of mappings.
    pub fn stack(bytes: usize) -> Result<Self> {
        Self::new(bytes, 0, libc::MAP_STACK | libc::MAP_NORESERVE)
    }

    pub fn guarded(bytes: usize) -> Result<Self> {
        // Wide enough that an access one row past a matrix still lands in it.
        const GUARD_PAGES: usize = 64;
        Self::new(bytes, GUARD_PAGES * page_size(), 0)
    }

    fn new(bytes: usize, guard: usize, flags: i32) -> Result<Self> {
        let length = bytes.next_multiple_of(page_size());
        let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping disturbs nothing.
        let all =
            unsafe { libc::mmap(null_mut(), length + 2 * guard, libc::PROT_NONE, flags, -1, 0) };
        require(all != libc::MAP_FAILED, Error::OutOfMemory)?;
        let mapping = Self { start: all as usize + guard, length, guard };
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the range lies within the mapping just made.
        let status = unsafe { libc::mprotect(mapping.start as *mut _, length, access) };
        require(status == 0, Error::OutOfMemory)?;
        Ok(mapping)
    }

    pub fn start(&self) -> usize {
        self.start
    }

    pub fn end(&self) -> usize {
        self.start + self.length
    }

    /// The last aligned address at which this many bytes fit.
    pub fn last(&self, bytes: usize, alignment: usize) -> usize {
        self.end() - bytes.next_multiple_of(alignment)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the whole of a mapping that we own.
        unsafe { libc::munmap((self.start - self.guard) as *mut _, self.length + 2 * self.guard) };
    }
}
