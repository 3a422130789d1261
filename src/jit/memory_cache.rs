//! The kernels that are loaded on each device.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use once_cell::sync::OnceCell;
use parking_lot::RwLock;

use super::Variant;
use crate::gpu::{Device, Kernel, Result};

/// A device keeps this many kernels that no plan or handle holds.
const MOST_IDLE_KERNELS: usize = 512;

/// A thread that compiles holds only its own slot, so calls that need other kernels go on.
#[derive(Default)]
struct Slot {
    kernel: OnceCell<Arc<Kernel>>,
    /// How many slots had been made when this one was last used.
    last_use: AtomicU64,
}

type Slots = HashMap<Variant, Arc<Slot>>;

static LOADED: LazyLock<RwLock<HashMap<&'static Device, Slots>>> = LazyLock::new(RwLock::default);
static SLOTS_MADE: AtomicU64 = AtomicU64::new(0);

/// The loaded kernel, from `build` if there is none. A failure is not remembered.
pub fn get_or_build(
    device: &'static Device,
    variant: &Variant,
    build: impl FnOnce() -> Result<Kernel>,
) -> Result<Arc<Kernel>> {
    let known = LOADED.read().get(device).and_then(|slots| slots.get(variant)).cloned();
    let slot = known.unwrap_or_else(|| new_slot(device, variant));
    slot.last_use.store(SLOTS_MADE.load(Ordering::Relaxed), Ordering::Relaxed);
    slot.kernel.get_or_try_init(|| build().map(Arc::new)).cloned()
}

pub fn holds(device: &'static Device, variant: &Variant) -> bool {
    let loaded = LOADED.read();
    let slot = loaded.get(device).and_then(|slots| slots.get(variant));
    slot.is_some_and(|slot| slot.kernel.get().is_some())
}

fn new_slot(device: &'static Device, variant: &Variant) -> Arc<Slot> {
    SLOTS_MADE.fetch_add(1, Ordering::Relaxed);
    let mut loaded = LOADED.write();
    let slots = loaded.entry(device).or_default();
    let evicted = make_room(slots);
    let slot = slots.entry(variant.clone()).or_default().clone();
    drop(loaded);
    if !evicted.is_empty() {
        // Their last launches may still be running, and neither runtime promises to wait for those.
        // If we cannot wait, unloading is still better than leaking.
        let _ = device.wait_until_idle();
    }
    slot
}

/// Takes out the stalest idle slots, until one more would be within the limit.
fn make_room(slots: &mut Slots) -> Vec<Arc<Slot>> {
    let mut idle: Vec<_> = slots.iter().filter(|(_, slot)| is_idle(slot)).collect();
    idle.sort_by_cached_key(|(_, slot)| Reverse(slot.last_use.load(Ordering::Relaxed)));
    let stalest = idle.into_iter().skip(MOST_IDLE_KERNELS - 1);
    let stalest: Vec<Variant> = stalest.map(|(variant, _)| variant.clone()).collect();
    stalest.iter().filter_map(|variant| slots.remove(variant)).collect()
}

fn is_idle(slot: &Arc<Slot>) -> bool {
    Arc::strong_count(slot) == 1
        && slot.kernel.get().is_none_or(|kernel| Arc::strong_count(kernel) == 1)
}
