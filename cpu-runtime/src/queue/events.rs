//! Events: places in a stream that hosts and other streams can wait for.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::backlog::Frontier;
use super::capture::Position;
use super::{Queues, StreamKey, Work, catch_up, poll, queues};
use crate::counters::Counter;
use crate::devices::Device;
use crate::error::{Error, Result, require};
use crate::handles::Handle;
use crate::settings::settings;

pub struct Event {
    device: Device,
    timed: bool,
    record: Record,
}

#[derive(Clone)]
enum Record {
    Never,
    Queued { stream: StreamKey, frontier: Frontier, time: Arc<OnceLock<Instant>> },
    Captured(Position),
}

impl Queues {
    pub fn create_event(&mut self, timed: bool) -> Handle {
        Counter::LiveEvents.add(1);
        self.events.insert(Event { device: Device::current(), timed, record: Record::Never })
    }

    pub fn destroy_event(&mut self, event: Handle) -> Result {
        self.events.remove(event).map(|_| Counter::LiveEvents.add(-1))
    }

    pub fn wait_for_event(&mut self, stream: Handle, event: Handle) -> Result {
        let key = self.find(stream)?;
        match self.record_of(event)? {
            Record::Never => {}
            Record::Captured(position) => self.join_capture(key, position)?,
            record if self.capture_of(&record).is_some() => {
                return Err(Error::StreamCaptureIsolation);
            }
            Record::Queued { .. } if self.streams[&key].capture.is_some() => {}
            Record::Queued { frontier, .. } => self.stream(key).deferred.merge(&frontier),
        }
        Ok(())
    }

    /// An event's last record. One made in a capture ends with it.
    fn record_of(&mut self, event: Handle) -> Result<Record> {
        Ok(match &self.events.get(event)?.record {
            Record::Captured(at) if self.captures.get(at.capture).is_err() => Record::Never,
            record => record.clone(),
        })
    }

    /// AMD's runtime ties an event to a capture even if it was recorded before that began.
    fn capture_of(&self, record: &Record) -> Option<Handle> {
        match record {
            Record::Never => None,
            Record::Queued { stream, .. } => {
                Some(self.streams.get(stream)?.capture.as_ref()?.capture)
            }
            Record::Captured(position) => Some(position.capture),
        }
    }

    /// What a wait for an event has to run, if a wait is allowed now.
    fn awaited_by_event(&mut self, event: Handle) -> Result<Frontier> {
        let record = self.record_of(event)?;
        if let Some(capture) = self.capture_of(&record) {
            self.invalidate(capture, Error::CapturedEvent)?;
        }
        self.check_unsafe_call()?;
        Ok(if let Record::Queued { frontier, .. } = record {
            frontier
        } else {
            Frontier::default()
        })
    }

    fn time_of(&mut self, event: Handle) -> Result<Instant> {
        match self.events.get(event)? {
            Event { timed: true, record: Record::Queued { time, .. }, .. } => {
                time.get().copied().ok_or(Error::NotReady)
            }
            _ => Err(Error::InvalidHandle),
        }
    }
}

pub fn record_event(event: Handle, stream: Handle) -> Result {
    let mut queues = queues();
    let key = queues.find(stream)?;
    let device = queues.streams[&key].device;
    require(queues.events.get(event)?.device == device, Error::InvalidHandle)?;
    let record = if let Some(position) = &queues.streams[&key].capture {
        Record::Captured(position.clone())
    } else {
        queues.forbid_if_captured(key)?;
        let time = Arc::new(OnceLock::new());
        let stamp = Work::Stamp(time.clone());
        if settings().harsh.defer {
            queues.defer(key, stamp);
        } else {
            stamp.run()?;
        }
        Record::Queued { stream: key, frontier: queues.frontier(key), time }
    };
    queues.events.get(event)?.record = record;
    Ok(())
}

pub fn query_event(event: Handle) -> Result {
    let frontier = queues().awaited_by_event(event)?;
    poll(&frontier)
}

pub fn synchronize_event(event: Handle) -> Result {
    let frontier = queues().awaited_by_event(event)?;
    Counter::Waits.add(1);
    catch_up(&frontier)
}

pub fn elapsed_milliseconds(start: Handle, stop: Handle) -> Result<f32> {
    let mut queues = queues();
    let (start, stop) = (queues.time_of(start)?, queues.time_of(stop)?);
    // One of the two differences is zero.
    let seconds =
        stop.duration_since(start).as_secs_f32() - start.duration_since(stop).as_secs_f32();
    Ok(seconds * 1e3)
}
