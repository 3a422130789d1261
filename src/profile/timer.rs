//! Times launches with a pair of events each, and never waits for them.
//!
//! Times are read at the end of each call and, while any are outstanding, by a thread. At exit the
//! runtime may be gone, so what is unread by then stays counted as untimed.

use std::collections::VecDeque;
use std::sync::OnceLock;
use std::time::Duration;
use std::{process, thread};

use parking_lot::{Mutex, MutexGuard};

use super::table::{Counter, Row};
use crate::gpu::{Device, Event, Result, Stream, StreamIdentity};

/// A device that falls further behind than this has its later launches go untimed.
const MOST_OUTSTANDING: usize = 8192;
const READING_INTERVAL: Duration = Duration::from_micros(200);
/// A signal handler may call `exit` while its own thread holds the lock.
const LONGEST_WAIT_AT_EXIT: Duration = Duration::from_secs(1);

struct Stopwatch {
    device: &'static Device,
    start: Event,
    end: Event,
}

struct Launch {
    row: &'static Row,
    stream: StreamIdentity,
    stopwatch: Stopwatch,
}

struct Timer {
    outstanding: VecDeque<Launch>,
    spare: Vec<Stopwatch>,
    has_reader: bool,
    is_exiting: bool,
}

static TIMER: Mutex<Timer> = Mutex::new(Timer {
    outstanding: VecDeque::new(),
    spare: Vec::new(),
    has_reader: false,
    is_exiting: false,
});

/// The process that launched first. Its forks inherit neither the events nor the reading thread,
/// which may have held the lock.
static OWNER: OnceLock<u32> = OnceLock::new();

fn is_owner() -> bool {
    OWNER.get() == Some(&process::id())
}

/// The timer, unless it may not use the runtime.
fn timer() -> Option<MutexGuard<'static, Timer>> {
    is_owner().then(|| TIMER.lock()).filter(|timer| !timer.is_exiting)
}

fn become_owner() -> u32 {
    extern "C" fn stop() {
        if let Some(mut timer) =
            is_owner().then(|| TIMER.try_lock_for(LONGEST_WAIT_AT_EXIT)).flatten()
        {
            timer.is_exiting = true;
        }
    }
    // SAFETY: the handler only sets a flag, and this library is never unloaded. Handlers run last
    // to first, so it runs before those of the runtime.
    unsafe { libc::atexit(stop) };
    process::id()
}

pub fn launch(
    row: &'static Row,
    device: &'static Device,
    stream: Stream,
    launch: &mut dyn FnMut() -> Result<()>,
) -> Result<()> {
    if device.capture(stream)?.is_some() {
        return launch().inspect(|()| row.add(Counter::CapturedLaunches, 1));
    }
    OWNER.get_or_init(become_owner);
    let stopwatch = timer().and_then(|mut timer| timer.take_stopwatch(device));
    let stopwatch = stopwatch.filter(|stopwatch| stopwatch.start.record(stream).is_ok());
    launch()?;
    row.add(Counter::UntimedLaunches, 1);
    if let Some(stopwatch) = stopwatch.filter(|stopwatch| stopwatch.end.record(stream).is_ok()) {
        TIMER.lock().outstanding.push_back(Launch { row, stream: stream.identity(), stopwatch });
    }
    Ok(())
}

/// Reads the times that are ready, and leaves the rest to a thread.
pub fn collect() {
    let Some(mut timer) = timer() else { return };
    timer.read_finished();
    if !timer.outstanding.is_empty() && !timer.has_reader {
        let reader = thread::Builder::new().name("rosehip-profile".to_owned());
        timer.has_reader = reader.spawn(read_until_none_is_left).is_ok();
    }
}

fn read_until_none_is_left() {
    loop {
        thread::sleep(READING_INTERVAL);
        let Some(mut timer) = timer() else { return };
        timer.read_finished();
        if timer.outstanding.is_empty() {
            timer.has_reader = false;
            return;
        }
    }
}

impl Timer {
    fn take_stopwatch(&mut self, device: &'static Device) -> Option<Stopwatch> {
        if self.outstanding.len() >= MOST_OUTSTANDING {
            return None;
        }
        if let Some(place) = self.spare.iter().rposition(|spare| spare.device == device) {
            return Some(self.spare.swap_remove(place));
        }
        Some(Stopwatch {
            device,
            start: Event::timed(device).ok()?,
            end: Event::timed(device).ok()?,
        })
    }

    fn read_finished(&mut self) {
        // A stream finishes its launches in order, so one that is busy is asked only once.
        let mut busy = Vec::new();
        let mut place = 0;
        while let Some(Launch { row, stream, stopwatch }) = self.outstanding.get(place) {
            let queue = (stopwatch.device, *stream);
            if busy.contains(&queue) {
                place += 1;
                continue;
            }
            match stopwatch.end.time_since_if_passed(&stopwatch.start) {
                Ok(None) => busy.push(queue),
                Ok(Some(time)) => {
                    row.add(Counter::DeviceNanoseconds, time.as_nanos() as u64);
                    row.subtract(Counter::UntimedLaunches, 1);
                    self.spare.extend(self.outstanding.remove(place).map(|done| done.stopwatch));
                }
                Err(_) => drop(self.outstanding.remove(place)),
            }
        }
    }
}
