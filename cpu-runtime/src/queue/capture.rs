//! Stream capture: recording work as a graph, and refusing the calls that a capture forbids.

use std::cell::Cell;
use std::sync::Arc;

use super::backlog::{Backlog, Frontier};
use super::{Queues, StreamKey, Work, this_thread};
use crate::error::{Error, Result, require};
use crate::handles::Handle;

/// Numbered as `hipStreamCaptureMode`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CaptureMode {
    Global = 0,
    ThreadLocal = 1,
    Relaxed = 2,
}

impl CaptureMode {
    pub fn numbered(number: i32) -> Result<Self> {
        let modes = [Self::Global, Self::ThreadLocal, Self::Relaxed];
        modes.into_iter().find(|&mode| mode as i32 == number).ok_or(Error::InvalidValue)
    }
}

/// Numbered as `hipStreamCaptureStatus`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CaptureStatus {
    None = 0,
    Active = 1,
    Invalidated = 2,
}

thread_local! {
    static THREAD_MODE: Cell<CaptureMode> = const { Cell::new(CaptureMode::Global) };
}

pub fn exchange_capture_mode(mode: CaptureMode) -> CaptureMode {
    THREAD_MODE.replace(mode)
}

pub struct Capture {
    origin: StreamKey,
    thread: Handle,
    mode: CaptureMode,
    status: CaptureStatus,
    graph: Backlog<Work>,
}

/// Where a stream or an event stands in a capture.
#[derive(Clone)]
pub struct Position {
    pub capture: Handle,
    frontier: Frontier,
}

impl Queues {
    pub fn begin_capture(&mut self, stream: Handle, mode: CaptureMode) -> Result {
        let origin = self.find(stream)?;
        require(!matches!(origin, StreamKey::Default(_)), Error::StreamCaptureUnsupported)?;
        require(self.streams[&origin].capture.is_none(), Error::IllegalState)?;
        let (thread, status, graph) = (this_thread(), CaptureStatus::Active, Backlog::new());
        let capture = self.captures.insert(Capture { origin, thread, mode, status, graph });
        self.stream(origin).capture = Some(Position { capture, frontier: Frontier::default() });
        Ok(())
    }

    pub fn end_capture(&mut self, stream: Handle) -> Result<Arc<[Work]>> {
        let key = self.find(stream)?;
        let position = self.streams[&key].capture.clone().ok_or(Error::IllegalState)?;
        let capture = self.captures.get(position.capture)?;
        require(capture.origin == key, Error::StreamCaptureUnmatched)?;
        let may_end = capture.mode == CaptureMode::Relaxed || capture.thread == this_thread();
        require(may_end, Error::StreamCaptureWrongThread)?;

        let steps = capture.graph.take_up_to(&position.frontier);
        let (status, joined) = (capture.status, capture.graph.is_empty());
        self.abandon_capture_begun_on(key);
        require(status == CaptureStatus::Active, Error::StreamCaptureInvalidated)?;
        require(joined, Error::StreamCaptureUnjoined)?;
        Ok(steps.into())
    }

    pub(super) fn abandon_capture_begun_on(&mut self, origin: StreamKey) {
        self.captures.retain(|capture| capture.origin != origin);
        for stream in self.streams.values_mut() {
            stream.capture.take_if(|position| self.captures.get(position.capture).is_err());
        }
    }

    /// A stream's status, and a number that is unique to its capture.
    pub fn capture_status(&mut self, stream: Handle) -> Result<(CaptureStatus, Handle)> {
        let key = self.find(stream)?;
        require(self.implicit_capture(key).is_none(), Error::StreamCaptureImplicit)?;
        match &self.streams[&key].capture {
            Some(position) => Ok((self.captures.get(position.capture)?.status, position.capture)),
            None => Ok((CaptureStatus::None, Handle::NULL)),
        }
    }

    pub(super) fn capture(&mut self, key: StreamKey, work: Work) -> Result {
        let position = self.streams.get_mut(&key).and_then(|stream| stream.capture.as_mut());
        let position = position.ok_or(Error::IllegalState)?;
        let capture = self.captures.get(position.capture)?;
        require(capture.status == CaptureStatus::Active, Error::StreamCaptureInvalidated)?;
        capture.graph.push(work, &mut position.frontier);
        Ok(())
    }

    /// Makes a stream wait for a captured event, which draws it into that capture.
    pub(super) fn join_capture(&mut self, key: StreamKey, event: Position) -> Result {
        if matches!(key, StreamKey::Default(_)) {
            return self.invalidate(event.capture, Error::StreamCaptureImplicit);
        }
        let position = self.stream(key).capture.get_or_insert_with(|| event.clone());
        if position.capture != event.capture {
            return self.invalidate(event.capture, Error::StreamCaptureMerge);
        }
        position.frontier.merge(&event.frontier);
        Ok(())
    }

    pub(super) fn invalidate(&mut self, capture: Handle, error: Error) -> Result {
        self.captures.get(capture)?.status = CaptureStatus::Invalidated;
        Err(error)
    }

    /// A capture that using this stream would wait for, as the default stream waits for others.
    fn implicit_capture(&self, key: StreamKey) -> Option<Handle> {
        let StreamKey::Default(device) = key else { return None };
        let mut blocking = self.streams.values().filter(|it| it.blocking && it.device == device);
        blocking.find_map(|stream| Some(stream.capture.as_ref()?.capture))
    }

    /// For what cannot be captured: fails if it would touch a capture through this stream.
    pub(super) fn forbid_if_captured(&mut self, key: StreamKey) -> Result {
        if let Some(position) = &self.streams[&key].capture {
            return self.invalidate(position.capture, Error::StreamCaptureUnsupported);
        }
        let implicit = self.implicit_capture(key);
        implicit.map_or(Ok(()), |capture| self.invalidate(capture, Error::StreamCaptureImplicit))
    }

    /// For allocations and waits, which the modes of the thread and of the captures govern.
    pub fn check_unsafe_call(&mut self) -> Result {
        let (thread, thread_mode) = (this_thread(), THREAD_MODE.get());
        self.forbid_during(Error::StreamCaptureUnsupported, |capture| {
            match (thread_mode, capture.mode) {
                (CaptureMode::Relaxed, _) | (_, CaptureMode::Relaxed) => false,
                (CaptureMode::Global, CaptureMode::Global) => true,
                _ => capture.thread == thread,
            }
        })
    }

    /// That release heeds no thread's mode in a wait for a stream, but leaves the captures whole.
    pub fn check_wait_as_rocm_6_0(&mut self, stream: Handle) -> Result {
        let forbids = |capture: &mut Capture| match capture.mode {
            CaptureMode::Global => true,
            CaptureMode::ThreadLocal => capture.thread == this_thread(),
            CaptureMode::Relaxed => false,
        };
        let is_allowed = stream == Handle::NULL || !self.captures.values().any(forbids);
        require(is_allowed, Error::StreamCaptureUnsupported)
    }

    /// For the calls that AMD's runtime refuses while any thread captures, in any mode.
    pub fn forbid_during_any_capture(&mut self, error: Error) -> Result {
        self.forbid_during(error, |_| true)
    }

    fn forbid_during(&mut self, error: Error, forbids: impl Fn(&Capture) -> bool) -> Result {
        let mut outcome = Ok(());
        for capture in self.captures.values().filter(|capture| forbids(capture)) {
            capture.status = CaptureStatus::Invalidated;
            outcome = Err(error);
        }
        outcome
    }
}
