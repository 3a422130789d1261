//! A handle's scratch memory. Work that can overlap never shares any.
//!
//! A buffer belongs to a lane: a stream, within one capture or outside all. The work of a lane runs
//! in order, so a buffer can be lent again as soon as the launches that use it have been made.

use std::collections::VecDeque;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::Result;
use crate::gpu::{Address, Buffer, CaptureId, Device, Stream, StreamIdentity};

/// Past this many idle buffers the one that was used longest ago is freed.
const MOST_IDLE_BUFFERS: usize = 64;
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
}

impl ScratchPool {
    pub fn new(device: &'static Device) -> Self {
        Self { device, idle: Mutex::default(), captured: Mutex::default() }
    }

    pub fn lend(&self, stream: Stream, contents: Contents, bytes: usize) -> Result<Scratch<'_>> {
        let capture = self.device.capture(stream)?;
        let lane = Lane { stream: stream.identity(), capture, contents };
        let buffer = match self.take(lane, bytes) {
            Some(buffer) => buffer,
            None => {
                // Powers of two keep a lane's buffers few, and their sum under twice the largest.
                let bytes = bytes.max(SMALLEST_BUFFER).next_power_of_two();
                match contents {
                    Contents::Any => Buffer::new(self.device, bytes)?,
                    Contents::Zeros => Buffer::zeroed(self.device, bytes)?,
                }
            }
        };
        Ok(Scratch { pool: self, lane, buffer: Some(buffer) })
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
        if idle.len() > MOST_IDLE_BUFFERS {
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

/// A lent buffer. Hold it until the last launch that uses it has been made.
pub struct Scratch<'a> {
    pool: &'a ScratchPool,
    lane: Lane,
    buffer: Option<Buffer>,
}

impl Scratch<'_> {
    pub fn address(&self) -> Address {
        self.buffer.as_ref().map_or(Address::NULL, Buffer::address)
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        if let Some(buffer) = self.buffer.take() {
            self.pool.put_back(self.lane, buffer);
        }
    }
}
