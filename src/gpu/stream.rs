//! Streams and events.

use std::ffi::c_uint;
use std::ptr::null_mut;
use std::time::Duration;

use super::driver::{self, Handle, call};
use super::{Device, Error, Result, Vendor};

/// A stream that someone else owns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Stream(usize);

/// Equal for two uses of a [`Stream`] only if the runtime runs them one after the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StreamIdentity {
    stream: Stream,
    thread: Option<rustix::thread::Pid>,
}

/// Tells one stream capture from every other in the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CaptureId(u64);

impl Stream {
    pub const DEFAULT: Self = Self(0);

    pub fn of<T>(pointer: *mut T) -> Self {
        Self(pointer as usize)
    }

    pub fn as_pointer<T>(self) -> *mut T {
        self.0 as *mut T
    }

    /// The per-thread stream is one value that means another stream in each thread.
    pub fn identity(self) -> StreamIdentity {
        let thread = (self.0 == driver::STREAM_PER_THREAD).then(rustix::thread::gettid);
        StreamIdentity { stream: self, thread }
    }

    /// The default stream has a second name, which ROCm 6.3's waits take for an address.
    fn plain(self) -> Self {
        if self.0 == driver::STREAM_LEGACY { Self::DEFAULT } else { self }
    }
}

impl Device {
    pub fn synchronize(&self, stream: Stream) -> Result<()> {
        // SAFETY: the runtime checks the stream.
        self.while_current(|| unsafe {
            call!(self.driver(), self.calls().synchronize_stream, stream.plain())
        })
    }

    /// The capture that `stream` is part of, if any.
    pub fn capture(&self, stream: Stream) -> Result<Option<CaptureId>> {
        // The default stream cannot capture, and asking it is an error while another does.
        if stream.plain() == Stream::DEFAULT {
            return Ok(None);
        }
        let (mut status, mut id) = (driver::CAPTURE_STATUS_NONE, 0);
        let info = self.calls().capture_info;
        // SAFETY: the runtime checks the stream, writes two integers and skips the null outputs.
        self.while_current(|| unsafe {
            call!(
                self.driver(),
                info,
                stream,
                &mut status,
                &mut id,
                null_mut(),
                null_mut(),
                null_mut()
            )
        })?;
        Ok((status != driver::CAPTURE_STATUS_NONE).then_some(CaptureId(id)))
    }

    /// Makes the later work of `stream` wait for `event`, which may be another device's.
    pub fn wait_for(&self, stream: Stream, event: &Event) -> Result<()> {
        // SAFETY: the event is alive, and the runtime checks the stream.
        self.while_current(|| unsafe {
            call!(self.driver(), self.calls().wait_for_event, stream.plain(), event.handle(), 0)
        })
    }

    /// As [`Self::wait_for`], for an event that was recorded on a caller's stream. AMD's runtime
    /// cannot wait for it while that stream captures, and then this gives `false`.
    pub fn try_to_wait_for(&self, stream: Stream, event: &Event) -> Result<bool> {
        match self.wait_for(stream, event) {
            Err(Error::Runtime { status: driver::CAPTURE_ISOLATION, .. }) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }
}

/// A stream of our own, which does not wait for the default one.
#[derive(Debug)]
pub struct OwnedStream {
    device: &'static Device,
    stream: Stream,
}

impl OwnedStream {
    pub fn new(device: &'static Device) -> Result<Self> {
        let (mut stream, flags) = (Stream::DEFAULT, driver::STREAM_NON_BLOCKING);
        // SAFETY: it writes one stream.
        device.outside_capture(|| unsafe {
            call!(device.driver(), device.calls().create_stream, &mut stream, flags)
        })?;
        Ok(Self { device, stream })
    }

    pub fn stream(&self) -> Stream {
        self.stream
    }
}

impl Drop for OwnedStream {
    fn drop(&mut self) {
        let Self { device, stream } = *self;
        // SAFETY: we created it, and this is the only place that destroys it.
        device.release(|| unsafe { call!(device.driver(), device.calls().destroy_stream, stream) });
    }
}

/// A mark in a stream's work.
#[derive(Debug)]
pub struct Event {
    device: &'static Device,
    handle: usize,
}

impl Event {
    /// An event that orders work.
    pub fn new(device: &'static Device) -> Result<Self> {
        Self::with_flags(device, driver::EVENT_DISABLE_TIMING)
    }

    /// An event that also takes the time.
    pub fn timed(device: &'static Device) -> Result<Self> {
        Self::with_flags(device, driver::EVENT_DEFAULT)
    }

    /// An event that orders work, and that can be asked [`Self::has_passed`].
    pub fn watched(device: &'static Device) -> Result<Self> {
        match device.description().vendor {
            Vendor::Amd => Self::timed(device),
            Vendor::Nvidia => Self::new(device),
        }
    }

    fn with_flags(device: &'static Device, flags: c_uint) -> Result<Self> {
        let mut handle = null_mut();
        // SAFETY: it writes one handle.
        device.outside_capture(|| unsafe {
            call!(device.driver(), device.calls().create_event, &mut handle, flags)
        })?;
        Ok(Self { device, handle: handle as usize })
    }

    pub fn record(&self, stream: Stream) -> Result<()> {
        let device = self.device;
        // SAFETY: the event is alive, and the runtime checks the stream.
        device.while_current(|| unsafe {
            call!(device.driver(), device.calls().record_event, self.handle(), stream.plain())
        })
    }

    pub fn wait(&self) -> Result<()> {
        let device = self.device;
        // SAFETY: the event is alive.
        device.outside_capture(|| unsafe {
            call!(device.driver(), device.calls().synchronize_event, self.handle())
        })
    }

    /// Waits for this event, and gives the device's time from `start` to it.
    pub fn time_since(&self, start: &Event) -> Result<Duration> {
        self.wait()?;
        self.elapsed_time(start)
    }

    /// As [`Self::time_since`], if there is no need to wait. This is safe even once the events'
    /// stream has begun a capture, which on ROCm a query or a wait would invalidate.
    pub fn time_since_if_passed(&self, start: &Event) -> Result<Option<Duration>> {
        match self.elapsed_time(start) {
            Err(Error::Runtime { status: driver::NOT_READY, .. }) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// Whether the work before its last record is done. It neither waits nor breaks a capture.
    pub fn has_passed(&self) -> Result<bool> {
        let device = self.device;
        let outcome = match device.description().vendor {
            Vendor::Amd => self.elapsed_time(self).map(drop),
            // SAFETY: the event is alive.
            Vendor::Nvidia => device.outside_capture(|| unsafe {
                call!(device.driver(), device.calls().query_event, self.handle())
            }),
        };
        match outcome {
            Err(Error::Runtime { status: driver::NOT_READY, .. }) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    fn elapsed_time(&self, start: &Event) -> Result<Duration> {
        let (device, mut milliseconds) = (self.device, 0.0);
        // SAFETY: both events are alive, and it writes one float.
        device.outside_capture(|| unsafe {
            let elapsed_time = device.calls().elapsed_time;
            call!(device.driver(), elapsed_time, &mut milliseconds, start.handle(), self.handle())
        })?;
        Ok(Duration::from_secs_f64(f64::from(milliseconds).max(0.0) / 1000.0))
    }

    fn handle(&self) -> Handle {
        self.handle as Handle
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        let (device, handle) = (self.device, self.handle());
        // SAFETY: we created it, and this is the only place that destroys it.
        device.release(|| unsafe { call!(device.driver(), device.calls().destroy_event, handle) });
    }
}
