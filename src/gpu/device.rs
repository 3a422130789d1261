//! One device, in the context that the caller uses it in.

use std::sync::atomic::{AtomicBool, Ordering};

use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::backend::process_is_exiting;
use super::driver::{
    CAPTURE_MODE_RELAXED, CAPTURE_UNSUPPORTED, Context, Driver, SharedCalls, call,
};
use super::imaginary::{self, Imaginary};
use super::{
    Backend, BackendKind, Buffer, Description, Error, OwnedStream, Result, Stream, backend,
};
use crate::settings;

/// After a reset the same GPU is another `Device`, so no cache gives out what the old one held.
pub struct Device {
    backend: &'static Backend,
    pub(super) context: Context,
    description: Description,
    set_up: OnceCell<SetUp>,
    is_gone: AtomicBool,
}

/// Made with the first thing that outlives its plan or handle.
struct SetUp {
    stream: OwnedStream,
    /// HIP tells nobody of a reset, but frees this with all else.
    witness: Buffer,
    witness_number: Option<u64>,
}

impl Device {
    pub fn count() -> Result<i32> {
        backend()?.driver().device_count()
    }

    /// The calling thread's device. On CUDA: its current context, else device 0's primary one.
    pub fn current() -> Result<&'static Self> {
        let backend = backend()?;
        Self::in_context(backend, backend.driver().current_context()?)
    }

    pub fn numbered(number: i32) -> Result<&'static Self> {
        if !(0..Self::count()?).contains(&number) {
            return Err(Error::NoSuchDevice(number));
        }
        let backend = backend()?;
        Self::in_context(backend, backend.driver().default_context(number)?)
    }

    fn in_context(backend: &'static Backend, context: Context) -> Result<&'static Self> {
        static DEVICES: Mutex<Vec<&'static Device>> = Mutex::new(Vec::new());
        let mut devices = DEVICES.lock();
        if let Some(at) = devices.iter().position(|it| it.context.selector == context.selector) {
            if devices[at].context == context && !devices[at].was_reset()? {
                return Ok(devices[at]);
            }
            devices.swap_remove(at).is_gone.store(true, Ordering::Relaxed);
        }
        let mut description = backend.driver().describe(context.number)?;
        if settings::choice_or_first("ROSEHIP_FEATURES", &[("all", false), ("portable", true)]) {
            description = description.with_portable_features();
        }
        let device = Self::new(backend, context, description);
        devices.push(device);
        Ok(device)
    }

    fn new(backend: &'static Backend, context: Context, description: Description) -> &'static Self {
        let (set_up, is_gone) = Default::default();
        Box::leak(Box::new(Self { backend, context, description, set_up, is_gone }))
    }

    fn was_reset(&self) -> Result<bool> {
        let Some(set_up) = self.set_up.get() else { return Ok(false) };
        Ok(set_up.witness.serial_number()? != set_up.witness_number)
    }

    /// A device that need not be here. It runs nothing, and has only a compiler.
    pub fn imaginary(kind: BackendKind, description: Description) -> &'static Self {
        let driver = Box::new(Imaginary::new(description.clone()));
        let backend = Box::leak(Box::new(Backend::without_runtime(kind, driver)));
        Self::new(backend, imaginary::CONTEXT, description)
    }

    pub fn is_imaginary(&self) -> bool {
        self.context == imaginary::CONTEXT
    }

    pub fn number(&self) -> i32 {
        self.context.number
    }

    pub fn description(&self) -> &Description {
        &self.description
    }

    pub fn backend(&self) -> &'static Backend {
        self.backend
    }

    /// Runs `work` with this device current, and leaves the caller's as it was.
    pub fn while_current<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let driver = self.driver();
        let callers = driver.selected()?;
        if callers == self.context.selector {
            return work();
        }
        driver.select(self.context.selector)?;
        let outcome = work();
        driver.select(callers).and(outcome)
    }

    /// Runs `work` on a stream of our own and waits for it. This is legal while the caller captures
    /// a graph, and adds nothing to that graph.
    pub fn set_up<T>(&'static self, work: impl FnOnce(Stream) -> Result<T>) -> Result<T> {
        let set_up = self.set_up.get_or_try_init(|| {
            let (stream, witness) = (OwnedStream::new(self)?, Buffer::new(self, 1)?);
            Ok::<_, Error>(SetUp { stream, witness_number: witness.serial_number()?, witness })
        })?;
        let stream = set_up.stream.stream();
        self.outside_capture(|| {
            let outcome = work(stream);
            let waited = match self.synchronize(stream) {
                // ROCm 6.0 refuses during any capture, whatever the thread's mode.
                Err(Error::Runtime { status: CAPTURE_UNSUPPORTED, .. }) => self.wait_until_idle(),
                waited => waited,
            };
            waited.and(outcome)
        })
    }

    /// Waits for the work of every stream.
    pub fn synchronize_all(&self) -> Result<()> {
        // SAFETY: it takes no pointers.
        self.while_current(|| unsafe { call!(self.driver(), self.calls().synchronize_device) })
    }

    /// Runs `work` with this device current and this thread in relaxed capture mode, where
    /// allocating and waiting do not break a capture that is under way.
    pub(super) fn outside_capture<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let exchange = |mode: &mut _| {
            // SAFETY: it reads and writes one integer.
            unsafe { call!(self.driver(), self.calls().exchange_capture_mode, mode) }
        };
        self.while_current(|| {
            let mut mode = CAPTURE_MODE_RELAXED;
            exchange(&mut mode)?;
            let outcome = work();
            exchange(&mut mode).and(outcome)
        })
    }

    /// Gives something back to the runtime, for a destructor, which has nobody to tell if it fails.
    pub(super) fn release(&self, give_back: impl FnOnce() -> Result<()>) {
        if !process_is_exiting() && !self.is_gone.load(Ordering::Relaxed) {
            let _ = self.outside_capture(give_back);
        }
    }

    pub(super) fn driver(&self) -> &'static dyn Driver {
        self.backend.driver()
    }

    pub(super) fn calls(&self) -> &'static SharedCalls {
        self.driver().calls()
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Device {}

impl std::hash::Hash for Device {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "device {} ({})", self.number(), self.description.name)
    }
}
