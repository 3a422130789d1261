//! Counts over the whole process, for tests of leaks and of calls that must not be made.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

#[derive(Clone, Copy)]
pub enum Counter {
    Allocations,
    Compiles,
    Launches,
    Waits,
    LiveAllocations,
    LiveBytes,
    LiveEvents,
    LiveModules,
    LiveStreams,
}

const NAMES: [(&str, Counter); 9] = [
    ("allocations", Counter::Allocations),
    ("compiles", Counter::Compiles),
    ("launches", Counter::Launches),
    ("waits", Counter::Waits),
    ("live allocations", Counter::LiveAllocations),
    ("live bytes", Counter::LiveBytes),
    ("live events", Counter::LiveEvents),
    ("live modules", Counter::LiveModules),
    ("live streams", Counter::LiveStreams),
];

static COUNTS: [AtomicI64; NAMES.len()] = [const { AtomicI64::new(0) }; NAMES.len()];

impl Counter {
    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|(known, _)| *known == name).map(|(_, counter)| *counter)
    }

    pub fn add(self, amount: i64) {
        COUNTS[self as usize].fetch_add(amount, Relaxed);
    }

    pub fn get(self) -> i64 {
        COUNTS[self as usize].load(Relaxed)
    }
}
