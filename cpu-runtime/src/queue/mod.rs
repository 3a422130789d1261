//! Streams and events: when work runs. That is at once, unless its stream is being captured or
//! the runtime defers work until a wait depends on it.

mod backlog;
mod capture;
mod events;
mod work;

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use crate::counters::Counter;
use crate::devices::Device;
use crate::error::{Error, Result, require};
use crate::handles::{Handle, Table};
use crate::settings::settings;
use backlog::{Backlog, Frontier};
use capture::{Capture, Position};
pub use capture::{CaptureMode, CaptureStatus, exchange_capture_mode};
use events::Event;
pub use events::{elapsed_milliseconds, query_event, record_event, synchronize_event};
pub use work::{Rows, Work};

/// `hipStreamLegacy` and `hipStreamPerThread`.
pub const LEGACY_STREAM: Handle = Handle(1);
const PER_THREAD_STREAM: Handle = Handle(2);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum StreamKey {
    Default(Device),
    PerThread(Device, Handle),
    Created(Handle),
}

struct Stream {
    device: Device,
    /// Whether it and its device's default stream wait for each other.
    blocking: bool,
    deferred: Frontier,
    capture: Option<Position>,
    /// Held while its work runs, as several threads may feed one stream.
    running: Arc<Mutex<()>>,
}

impl Stream {
    fn new(device: Device, blocking: bool) -> Self {
        let (deferred, running) = Default::default();
        Self { device, blocking, deferred, capture: None, running }
    }
}

pub struct Queues {
    streams: BTreeMap<StreamKey, Stream>,
    events: Table<Event>,
    captures: Table<Capture>,
    deferred: Backlog<(Device, Work)>,
}

pub fn queues() -> MutexGuard<'static, Queues> {
    static QUEUES: Mutex<Queues> = Mutex::new(Queues {
        streams: BTreeMap::new(),
        events: Table::new(),
        captures: Table::new(),
        deferred: Backlog::new(),
    });
    QUEUES.lock()
}

/// Names the calling thread, even while it or the process is exiting.
fn this_thread() -> Handle {
    thread_local!(static NAME: Handle = Handle::unique());
    NAME.with(|name| *name)
}

impl Queues {
    pub fn create_stream(&mut self, blocking: bool) -> Handle {
        let handle = Handle::unique();
        self.streams.insert(StreamKey::Created(handle), Stream::new(Device::current(), blocking));
        Counter::LiveStreams.add(1);
        handle
    }

    pub fn destroy_stream(&mut self, handle: Handle) -> Result {
        let key = StreamKey::Created(handle);
        self.streams.remove(&key).ok_or(Error::InvalidHandle)?;
        self.abandon_capture_begun_on(key);
        Counter::LiveStreams.add(-1);
        Ok(())
    }

    pub fn device_of(&mut self, stream: Handle) -> Result<Device> {
        let key = self.find(stream)?;
        Ok(self.streams[&key].device)
    }

    pub fn is_blocking(&mut self, stream: Handle) -> Result<bool> {
        let key = self.find(stream)?;
        Ok(self.streams[&key].blocking)
    }

    /// The key of a stream that exists. The special streams come to exist on first use.
    fn find(&mut self, handle: Handle) -> Result<StreamKey> {
        let device = Device::current();
        let key = match handle {
            Handle::NULL | LEGACY_STREAM => StreamKey::Default(device),
            PER_THREAD_STREAM => StreamKey::PerThread(device, this_thread()),
            _ => {
                let key = StreamKey::Created(handle);
                return require(self.streams.contains_key(&key), Error::InvalidHandle)
                    .map(|()| key);
            }
        };
        self.streams.entry(key).or_insert_with(|| Stream::new(device, true));
        Ok(key)
    }

    fn stream(&mut self, key: StreamKey) -> &mut Stream {
        self.streams.get_mut(&key).expect("`find` gives only the keys of streams that exist")
    }

    /// The deferred work that a stream's next piece must follow.
    fn frontier(&self, key: StreamKey) -> Frontier {
        let stream = &self.streams[&key];
        let default = StreamKey::Default(stream.device);
        let mut frontier = stream.deferred.clone();
        if stream.blocking && !self.deferred.is_empty() {
            for (other_key, other) in &self.streams {
                let either_is_default = key == default || *other_key == default;
                if either_is_default && other.blocking && other.device == stream.device {
                    frontier.merge(&other.deferred);
                }
            }
        }
        frontier
    }

    fn defer(&mut self, key: StreamKey, work: Work) {
        let mut frontier = self.frontier(key);
        self.deferred.push((self.streams[&key].device, work), &mut frontier);
        self.stream(key).deferred = frontier;
    }

    /// What a wait for a stream has to run, if a wait is allowed now.
    fn awaited(&mut self, stream: Handle) -> Result<Frontier> {
        let key = self.find(stream)?;
        self.forbid_if_captured(key)?;
        self.check_unsafe_call()?;
        Ok(self.frontier(key))
    }
}

pub fn submit(stream: Handle, work: Work) -> Result {
    let mut queues = queues();
    let key = queues.find(stream)?;
    if queues.streams[&key].capture.is_some() {
        return queues.capture(key, work);
    }
    queues.forbid_if_captured(key)?;
    if settings().harsh.defer {
        queues.defer(key, work);
        return Ok(());
    }
    let running = queues.streams[&key].running.clone();
    drop(queues);
    let _running = running.lock();
    work.run()
}

/// Runs the deferred work that a frontier depends on, and gives its first error.
fn catch_up(frontier: &Frontier) -> Result {
    // Work that another thread has taken is not done until that thread lets go of this.
    static CATCHING_UP: Mutex<()> = Mutex::new(());
    let _catching_up = CATCHING_UP.lock();
    let pieces = queues().deferred.take_up_to(frontier);
    pieces.iter().map(|(_, work)| work.run()).fold(Ok(()), Result::and)
}

/// Deferred work is not ready when first asked about, and then runs, so that polling ends.
fn poll(frontier: &Frontier) -> Result {
    let pending = queues().deferred.holds_any(frontier);
    catch_up(frontier)?;
    require(!pending, Error::NotReady)
}

pub fn query_stream(stream: Handle) -> Result {
    let frontier = queues().awaited(stream)?;
    poll(&frontier)
}

pub fn synchronize_stream(stream: Handle) -> Result {
    let frontier = queues().awaited(stream)?;
    Counter::Waits.add(1);
    catch_up(&frontier)
}

/// Runs a stream's deferred work, for a call that blocks without being a wait to its caller.
pub fn drain_stream(stream: Handle) -> Result {
    let mut queues = queues();
    let key = queues.find(stream)?;
    if queues.streams[&key].capture.is_some() {
        return Ok(());
    }
    let frontier = queues.frontier(key);
    drop(queues);
    catch_up(&frontier)
}

pub fn drain_device(device: Device) -> Result {
    let frontier = queues().deferred.select(|(owner, _)| *owner == device);
    catch_up(&frontier)
}
