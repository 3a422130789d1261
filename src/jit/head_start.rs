//! Compiles a kernel on a thread of its own, while the caller sees to others.
//!
//! The thread only compiles: the caller loads the code, so every call to the device is its own.
//! The caller waits only for a thread that has begun. One may never begin, since a program can
//! plan in a library's constructor, where it holds the loader's lock.

use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;

use super::{Compiled, Variant, kernel_file};
use crate::gpu::{BackendKind, Device, Result, libraries};

struct Job {
    device: &'static Device,
    variant: Variant,
    /// Locked while the thread compiles.
    progress: Mutex<Progress>,
}

enum Progress {
    Waiting,
    Done(Result<Compiled>),
    Over,
}

static JOBS: Mutex<Vec<Arc<Job>>> = Mutex::new(Vec::new());

/// No compiler is left running once this is dropped.
pub struct HeadStart(Arc<Job>);

impl Variant {
    /// Starts to compile this kernel for a [`Self::load`] that is soon to come, if that can help.
    pub fn head_start(&self, device: &'static Device) -> Option<HeadStart> {
        // AMD's compiler does one kernel at a time, and a linker needs the device.
        let can_help = device.backend().kind() != BackendKind::Hip
            && self.objects().is_empty()
            && !device.is_imaginary()
            && !kernel_file::is_named();
        let mut jobs = JOBS.lock();
        let is_under_way = jobs.iter().any(|job| job.is_for(device, self));
        if !can_help || is_under_way || self.is_loaded(device) {
            return None;
        }
        let progress = Mutex::new(Progress::Waiting);
        let job = Arc::new(Job { device, variant: self.clone(), progress });
        jobs.push(job.clone());
        drop(jobs);
        let head_start = HeadStart(job.clone());
        thread::Builder::new().spawn(move || job.run()).ok()?;
        Some(head_start)
    }
}

/// What came of a head start, if `variant` had one and its code was not in the cache.
pub(super) fn outcome(device: &'static Device, variant: &Variant) -> Option<Result<Compiled>> {
    let job = JOBS.lock().iter().find(|job| job.is_for(device, variant)).cloned();
    job?.end()
}

impl Job {
    fn is_for(&self, device: &'static Device, variant: &Variant) -> bool {
        self.device == device && self.variant == *variant
    }

    fn run(&self) {
        // This waits for the loader's lock, which a compiler would do too.
        libraries::own_file();
        let mut progress = self.progress.lock();
        if matches!(*progress, Progress::Waiting) {
            let outcome = self.variant.compile_unless_cached(self.device).transpose();
            *progress = outcome.map_or(Progress::Over, Progress::Done);
        }
    }

    fn end(&self) -> Option<Result<Compiled>> {
        match std::mem::replace(&mut *self.progress.lock(), Progress::Over) {
            Progress::Done(outcome) => Some(outcome),
            Progress::Waiting | Progress::Over => None,
        }
    }
}

impl Drop for HeadStart {
    fn drop(&mut self) {
        JOBS.lock().retain(|job| !Arc::ptr_eq(job, &self.0));
        self.0.end();
    }
}
