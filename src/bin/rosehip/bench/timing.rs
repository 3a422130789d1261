//! Times calls, on the device and on the host. Times are in seconds.

use std::time::Instant;

use anyhow::Result;
use rosehip::gpu::{Buffer, Device, Event, Stream};

use super::arrays::Arrays;

/// A sample holds about this many seconds of work, in at most `MOST_CALLS` calls.
#[derive(Clone, Copy)]
struct Effort {
    samples: usize,
    seconds: f64,
}

const THOROUGH: Effort = Effort { samples: 5, seconds: 3e-3 };
const BRIEF: Effort = Effort { samples: 3, seconds: 1e-3 };
const MOST_CALLS: usize = 200;

/// A copy of this many times the last-level cache runs at the speed of memory.
const CACHES_PER_COPY: usize = 8;
const COPY_TRIES: usize = 3;
const COPY_BYTES: std::ops::Range<usize> = 16 << 20..512 << 20;

type Call<'a> = &'a dyn Fn() -> Result<()>;

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// The median time per call of samples from `time_calls`, which times the number of calls that it
/// is given.
fn per_call(effort: Effort, time_calls: impl Fn(usize) -> Result<f64>) -> Result<f64> {
    let calls = ((effort.seconds / time_calls(1)?).ceil() as usize).clamp(1, MOST_CALLS);
    let samples = (0..effort.samples).map(|_| Ok(time_calls(calls)? / calls as f64));
    Ok(median(samples.collect::<Result<_>>()?))
}

/// Two events round some queued work.
struct Span(Event, Event);

impl Span {
    fn record(device: &'static Device, calls: usize, call: Call) -> Result<Self> {
        let (start, end) = (Event::timed(device)?, Event::timed(device)?);
        start.record(Stream::DEFAULT)?;
        (0..calls).try_for_each(|_| call())?;
        end.record(Stream::DEFAULT)?;
        Ok(Self(start, end))
    }

    fn seconds(&self) -> Result<f64> {
        Ok(self.1.time_since(&self.0)?.as_secs_f64())
    }
}

pub fn device_time(arrays: &Arrays, call: Call) -> Result<f64> {
    device_time_with(THOROUGH, arrays, call)
}

/// For one of many rivals.
pub fn brief_device_time(arrays: &Arrays, call: Call) -> Result<f64> {
    device_time_with(BRIEF, arrays, call)
}

fn device_time_with(effort: Effort, arrays: &Arrays, call: Call) -> Result<f64> {
    arrays.reset()?;
    if !arrays.has_destroyed_inputs() {
        return per_call(effort, |calls| Span::record(arrays.device, calls, call)?.seconds());
    }
    per_call(effort, |calls| {
        let restore_and_call = |_| {
            arrays.restore_destroyed_inputs()?;
            Span::record(arrays.device, 1, call)
        };
        // All are queued before any is awaited, so that the device does not wait for the host.
        let spans: Vec<_> = (0..calls).map(restore_and_call).collect::<Result<_>>()?;
        spans.iter().map(Span::seconds).sum()
    })
}

/// How long a call takes to return. The work that it queued is not counted.
pub fn host_time(arrays: &Arrays, call: Call) -> Result<f64> {
    per_call(THOROUGH, |calls| {
        arrays.reset()?;
        arrays.wait()?;
        let start = Instant::now();
        (0..calls).try_for_each(|_| call())?;
        Ok(start.elapsed().as_secs_f64())
    })
}

/// The bytes that a large copy reads and writes in a second. It is meant as a limit, and a
/// card's first work can be slow, so it is the best of several tries.
pub fn copy_bandwidth(device: &'static Device) -> Result<f64> {
    (0..COPY_TRIES).try_fold(0.0, |best, _| Ok(try_copy_bandwidth(device)?.max(best)))
}

fn try_copy_bandwidth(device: &'static Device) -> Result<f64> {
    let cache = device.description().last_level_cache as usize;
    let bytes = (CACHES_PER_COPY * cache).clamp(COPY_BYTES.start, COPY_BYTES.end);
    let (from, to) = (Buffer::zeroed(device, bytes)?, Buffer::zeroed(device, bytes)?);
    let copy = || Ok(device.copy(Stream::DEFAULT, to.address(), from.address(), bytes)?);
    Ok(2.0 * bytes as f64
        / per_call(THOROUGH, |calls| Span::record(device, calls, &copy)?.seconds())?)
}
