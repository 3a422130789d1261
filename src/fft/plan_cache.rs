//! Recipes and plans, shared by all handles that ask for the same thing on the same device. They
//! outlive their handles, since some programs plan anew for every transform.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use lru::LruCache;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::{Options, Placement, Plan, Recipe, Shape, work_area};
use crate::gpu::{Device, Error, Result};
use crate::jit::HeadStart;
use crate::log::log;

const MOST_ENTRIES: NonZeroUsize = NonZeroUsize::new(4096).unwrap();
/// The tables of a device's cached plans take about this share of its memory at most.
const TABLE_MEMORY_DIVISOR: u64 = 64;

static CACHE: LazyLock<Mutex<LruCache<Request, Arc<Entry>>>> =
    LazyLock::new(|| Mutex::new(LruCache::new(MOST_ENTRIES)));

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Request {
    pub device: &'static Device,
    pub shape: Shape,
    pub options: Options,
}

pub struct Entry {
    request: Request,
    /// The placements that planning prepares, and that the work area's size covers.
    expected: &'static [Placement],
    recipes: [OnceCell<Recipe>; 2],
    plans: [OnceCell<Plan>; 2],
}

impl Entry {
    pub fn find_or_add(request: Request) -> Arc<Self> {
        let mut cache = CACHE.lock();
        if let Some(entry) = cache.get(&request) {
            return entry.clone();
        }
        let entry = Arc::new(Self::new(request.clone()));
        let displaced = cache.push(request, entry.clone());
        // Freeing tables waits for the device, which must not hold up other threads.
        drop(cache);
        drop(displaced);
        entry
    }

    fn new(request: Request) -> Self {
        let expected: &[_] = match &request.shape {
            shape if shape.batch == 0 => &[],
            shape if shape.suits_in_place() => &[Placement::OutOfPlace, Placement::InPlace],
            _ => &[Placement::OutOfPlace],
        };
        Self { request, expected, recipes: Default::default(), plans: Default::default() }
    }

    pub fn request(&self) -> &Request {
        &self.request
    }

    pub fn work_bytes(&self) -> Result<u64> {
        let mut recipes = self.expected.iter().map(|&placement| self.recipe(placement));
        recipes.try_fold(0, |most, recipe| Ok(recipe?.scratch_bytes().max(most)))
    }

    pub fn prepare(&self) -> Result<()> {
        let _head_starts = self.start_kernels_for_in_place()?;
        self.expected.iter().try_for_each(|&placement| self.plan(placement).map(drop))
    }

    /// Those that it alone needs compile while the plan for out of place is built.
    fn start_kernels_for_in_place(&self) -> Result<Vec<HeadStart>> {
        let is_built = self.plans.iter().any(|plan| plan.get().is_some());
        if is_built || !self.expected.contains(&Placement::InPlace) {
            return Ok(Vec::new());
        }
        let shared = self.recipe(Placement::OutOfPlace)?.variants();
        let mut own = self.recipe(Placement::InPlace)?.variants();
        own.retain(|variant| !shared.contains(variant));
        Ok(own.iter().filter_map(|variant| variant.head_start(self.request.device)).collect())
    }

    pub fn recipe(&self, placement: Placement) -> Result<&Recipe> {
        let Request { device, shape, options } = &self.request;
        self.recipes[placement as usize].get_or_try_init(|| {
            Recipe::choose(&shape.problem(placement, options), device.description())
        })
    }

    pub fn plan(&self, placement: Placement) -> Result<&Plan> {
        let slot = &self.plans[placement as usize];
        if let Some(plan) = slot.get() {
            return Ok(plan);
        }
        let (device, recipe) = (self.request.device, self.recipe(placement)?);
        log!(Kernels, "planned {:?} {placement:?} as {recipe}", self.request.shape.lengths);
        let plan =
            slot.get_or_try_init(|| freeing_idle_memory_if_short(|| Plan::build(device, recipe)))?;
        make_room_for(device, plan.table_bytes());
        Ok(plan)
    }

    /// The placements share their tables.
    fn table_bytes(&self) -> u64 {
        self.plans.iter().filter_map(OnceCell::get).map(Plan::table_bytes).max().unwrap_or(0)
    }
}

/// Forgets the plans with tables that are least recently used, until the rest are within budget.
fn make_room_for(device: &'static Device, added_bytes: u64) {
    // Going through every entry is slow, so it waits until enough has been added to matter.
    static UNCOUNTED_BYTES: AtomicU64 = AtomicU64::new(0);
    let mut room = device.description().total_memory / TABLE_MEMORY_DIVISOR;
    if UNCOUNTED_BYTES.fetch_add(added_bytes, Relaxed) + added_bytes < room / 8 {
        return;
    }
    UNCOUNTED_BYTES.store(0, Relaxed);
    evict(|entry| {
        let bytes = if entry.request.device == device { entry.table_bytes() } else { 0 };
        room.checked_sub(bytes).inspect(|&rest| room = rest).is_none()
    });
}

/// `is_unwanted` sees the most recently used entry first.
fn evict(mut is_unwanted: impl FnMut(&Entry) -> bool) {
    let mut cache = CACHE.lock();
    let entries = cache.iter().map(|(_, entry)| entry);
    let evicted: Vec<_> = entries.filter(|entry| is_unwanted(entry)).cloned().collect();
    for entry in &evicted {
        cache.pop(&entry.request);
    }
    drop(cache);
    drop(evicted);
}

/// Runs `work`. If device memory runs out, it frees all that no handle holds and tries once more.
/// So `work` must be safe to repeat, which a transform in place is not.
pub fn freeing_idle_memory_if_short<T>(mut work: impl FnMut() -> Result<T>) -> Result<T> {
    match work() {
        Err(Error::OutOfMemory) => {
            work_area::free_idle_slabs();
            evict(|_| true);
            work()
        }
        outcome => outcome,
    }
}
