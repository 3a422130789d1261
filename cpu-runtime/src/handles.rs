//! Opaque handles. None is ever given out twice, so a stale one is an error and not a crash.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Handle(pub usize);

impl Handle {
    pub const NULL: Self = Self(0);

    pub fn unique() -> Self {
        // Spaced like pointers, and clear of the small values that name special streams.
        const SPACING: usize = 16;
        static NEXT: AtomicUsize = AtomicUsize::new(0x10000);
        Self(NEXT.fetch_add(SPACING, Relaxed))
    }
}

pub struct Table<T>(BTreeMap<Handle, T>);

impl<T> Table<T> {
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn insert(&mut self, value: T) -> Handle {
        let handle = Handle::unique();
        self.0.insert(handle, value);
        handle
    }

    pub fn get(&mut self, handle: Handle) -> Result<&mut T> {
        self.0.get_mut(&handle).ok_or(Error::InvalidHandle)
    }

    pub fn remove(&mut self, handle: Handle) -> Result<T> {
        self.0.remove(&handle).ok_or(Error::InvalidHandle)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.0.retain(|_, value| keep(value));
    }

    pub fn values(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.values_mut()
    }
}
