//! A handle is a key into a table, so that a stale or foreign one gets a status, not a crash.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::RwLock;

/// Keys fit a positive `int`, which is what an FFT handle is on HIP's NVIDIA platform. They start
/// high so that a small number is none, and are odd so that no pointer to a struct is one.
fn next_key() -> usize {
    const LOWEST: usize = 1 << 30;
    // Shared by all tables, so that one kind of handle is never taken for another.
    static DRAWN: AtomicUsize = AtomicUsize::new(0);
    LOWEST + DRAWN.fetch_add(2, Ordering::Relaxed) % LOWEST + 1
}

pub struct Table<T> {
    entries: RwLock<BTreeMap<usize, Arc<T>>>,
}

impl<T> Table<T> {
    pub const fn new() -> Self {
        Self { entries: RwLock::new(BTreeMap::new()) }
    }

    pub fn insert(&self, value: T) -> usize {
        let mut entries = self.entries.write();
        // Keys come round again after 2^29 handles, when an old one may still be live.
        let mut key = next_key();
        while entries.contains_key(&key) {
            key = next_key();
        }
        entries.insert(key, Arc::new(value));
        key
    }

    /// Uses the address of something that lives as long as the entry, which no other key can be.
    pub fn insert_at(&self, address: usize, value: T) -> usize {
        self.entries.write().insert(address, Arc::new(value));
        address
    }

    /// The value stays alive for the caller even if another thread removes it.
    pub fn get(&self, key: usize) -> Option<Arc<T>> {
        self.entries.read().get(&key).cloned()
    }

    pub fn remove(&self, key: usize) -> Option<Arc<T>> {
        self.entries.write().remove(&key)
    }
}
