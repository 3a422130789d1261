//! A handle's scratch memory. Work that can overlap never shares any.
//!
//! A buffer belongs to a lane: a stream, within one capture or outside all. The work of a lane runs
//! in order, so a buffer can be lent again as soon as the launches that use it have been made.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::Result;
use crate::gpu::{Address, Buffer, CaptureId, Device, GraphMemory, Stream, StreamIdentity};

/// Past either limit, the idle buffer that was used longest ago is freed.
const MOST_IDLE_BUFFERS: usize = 64;
const MOST_IDLE_BYTES: usize = 512 << 20;
/// Past this, a graph allocates its own scratch. That comes second because a runtime will not clone
/// such a graph or nest it in another, and may not update it in place.
const MOST_CAPTURED_BYTES: usize = 256 << 20;
const SMALLEST_BUFFER: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Contents {
    Any,
    Zeros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Lane {
    stream: StreamIdentity,
    capture: Option<CaptureId>,
    contents: Contents,
}

pub struct ScratchPool {
    device: &'static Device,
    /// The most recently used is last.
    idle: Mutex<VecDeque<(Lane, Buffer)>>,
    /// Graphs hold these addresses, so they stay until the handle goes.
    captured: Mutex<HashMap<Lane, Vec<Buffer>>>,
    captured_bytes: AtomicUsize,
}

impl ScratchPool {
    pub fn new(device: &'static Device) -> Self {
        Self {
            device,
            idle: Mutex::default(),
            captured: Mutex::default(),
            captured_bytes: 0.into(),
        }
    }

    pub fn lend(&self, stream: Stream, contents: Contents, bytes: usize) -> Result<Scratch<'_>> {
        let capture = self.device.capture(stream)?;
        let lane = Lane { stream: stream.identity(), capture, contents };
        let memory = match self.take(lane, bytes) {
            Some(buffer) => Memory::Pooled(buffer),
            None => self.allocate(stream, lane, bytes)?,
        };
        Ok(Scratch { pool: self, lane, memory: Some(memory) })
    }

    /// A loan of no memory, whose address is null.
    pub fn nothing(&self, stream: Stream) -> Scratch<'_> {
        let lane = Lane { stream: stream.identity(), capture: None, contents: Contents::Any };
        Scratch { pool: self, lane, memory: None }
    }

    fn allocate(&self, stream: Stream, lane: Lane, bytes: usize) -> Result<Memory> {
        // Powers of two keep a lane's buffers few, and their sum under twice the largest.
        let bytes = bytes.max(SMALLEST_BUFFER).next_power_of_two();
        if lane.capture.is_some() && !self.can_keep_for_graphs(bytes) {
            let memory = GraphMemory::new(self.device, stream, bytes)?;
            if lane.contents == Contents::Zeros {
                self.device.fill_zero(stream, memory.address(), bytes)?;
            }
            return Ok(Memory::OfGraph(memory));
        }
        Ok(Memory::Pooled(match lane.contents {
            Contents::Any => Buffer::new(self.device, bytes)?,
            Contents::Zeros => Buffer::zeroed(self.device, bytes)?,
        }))
    }

    /// Counts `bytes` against the limit, if they fit.
    fn can_keep_for_graphs(&self, bytes: usize) -> bool {
        let add = |kept| Some(kept + bytes).filter(|&total| total <= MOST_CAPTURED_BYTES);
        self.captured_bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).is_ok()
    }

    fn take(&self, lane: Lane, bytes: usize) -> Option<Buffer> {
        if lane.capture.is_some() {
            let mut captured = self.captured.lock();
            let buffers = captured.get_mut(&lane)?;
            return smallest_holding(bytes, buffers.iter().enumerate())
                .map(|at| buffers.remove(at));
        }
        let mut idle = self.idle.lock();
        let in_lane = idle.iter().enumerate().filter(|(_, (owner, _))| *owner == lane);
        let at = smallest_holding(bytes, in_lane.map(|(at, (_, buffer))| (at, buffer)))?;
        idle.remove(at).map(|(_, buffer)| buffer)
    }

    fn put_back(&self, lane: Lane, buffer: Buffer) {
        if lane.capture.is_some() {
            return self.captured.lock().entry(lane).or_default().push(buffer);
        }
        let mut idle = self.idle.lock();
        idle.push_back((lane, buffer));
        let bytes = |idle: &VecDeque<(_, Buffer)>| idle.iter().map(|(_, it)| it.bytes()).sum();
        while idle.len() > MOST_IDLE_BUFFERS || (idle.len() > 1 && MOST_IDLE_BYTES < bytes(&idle)) {
            idle.pop_front();
        }
    }
}

fn smallest_holding<'a>(
    bytes: usize,
    buffers: impl Iterator<Item = (usize, &'a Buffer)>,
) -> Option<usize> {
    let large_enough = buffers.filter(|(_, buffer)| buffer.bytes() >= bytes);
    large_enough.min_by_key(|(_, buffer)| buffer.bytes()).map(|(at, _)| at)
}

enum Memory {
    Pooled(Buffer),
    OfGraph(GraphMemory),
}

/// Lent memory. Hold it until the last launch that uses it has been made.
pub struct Scratch<'a> {
    pool: &'a ScratchPool,
    lane: Lane,
    memory: Option<Memory>,
}

impl Scratch<'_> {
    pub fn address(&self) -> Address {
        self.memory.as_ref().map_or(Address::NULL, |memory| match memory {
            Memory::Pooled(buffer) => buffer.address(),
            Memory::OfGraph(memory) => memory.address(),
        })
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        if let Some(Memory::Pooled(buffer)) = self.memory.take() {
            self.pool.put_back(self.lane, buffer);
        }
    }
}
