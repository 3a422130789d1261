//! One device, in the context that the caller uses it in.

use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::backend::process_is_exiting;
use super::driver::{CAPTURE_MODE_RELAXED, Context, Driver, SharedCalls, call};
use super::imaginary::{self, Imaginary};
use super::{Backend, BackendKind, Description, Error, OwnedStream, Result, Stream, backend};

pub struct Device {
    backend: &'static Backend,
    pub(super) context: Context,
    description: Description,
    set_up_stream: OnceCell<OwnedStream>,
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
        if let Some(known) = devices.iter().find(|device| device.context == context) {
            return Ok(known);
        }
        let description = backend.driver().describe(context.number)?;
        let device = Self { backend, context, description, set_up_stream: OnceCell::new() };
        let device = &*Box::leak(Box::new(device));
        devices.push(device);
        Ok(device)
    }

    /// A device that need not be here. It runs nothing, and has only a compiler.
    pub fn imaginary(kind: BackendKind, description: Description) -> &'static Self {
        let driver = Box::new(Imaginary::new(description.clone()));
        let backend = Box::leak(Box::new(Backend::without_runtime(kind, driver)));
        let (context, set_up_stream) = (imaginary::CONTEXT, OnceCell::new());
        Box::leak(Box::new(Self { backend, context, description, set_up_stream }))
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
        let stream = self.set_up_stream.get_or_try_init(|| OwnedStream::new(self))?.stream();
        self.outside_capture(|| {
            let outcome = work(stream);
            self.synchronize(stream).and(outcome)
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

    /// Gives something back to the runtime, for a destructor, which has nobody to tell of a failure.
    pub(super) fn release(&self, give_back: impl FnOnce() -> Result<()>) {
        if !process_is_exiting() {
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
