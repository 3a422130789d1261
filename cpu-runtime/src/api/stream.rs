//! Streams and events.

use super::{Out, Status, call, fallible_call, give};
use crate::error::{Error, Result, require};
use crate::handles::Handle;
use crate::queue::{self, LEGACY_STREAM, Work, queues};
use crate::settings::settings;

const hipStreamDefault: u32 = 0;
const hipStreamNonBlocking: u32 = 1;
const hipEventDefault: u32 = 0;
const hipEventDisableTiming: u32 = 2;

/// For the calls in which ROCm 6.3 follows `hipStreamLegacy` as an address, and crashes.
fn check_name(stream: Handle) -> Result {
    require(!(settings().harsh.rocm6 && stream == LEGACY_STREAM), Error::InvalidHandle)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamCreate(stream: Out<Handle>) -> Status {
    hipStreamCreateWithFlags(stream, hipStreamDefault)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamCreateWithFlags(stream: Out<Handle>, flags: u32) -> Status {
    fallible_call(|| {
        require(matches!(flags, hipStreamDefault | hipStreamNonBlocking), Error::InvalidValue)?;
        give(stream, || Ok(queues().create_stream(flags == hipStreamDefault)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamCreateWithPriority(stream: Out<Handle>, flags: u32, _: i32) -> Status {
    hipStreamCreateWithFlags(stream, flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamDestroy(stream: Handle) -> Status {
    call(|| queues().destroy_stream(stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetFlags(stream: Handle, flags: Out<u32>) -> Status {
    let flags_of = |blocking| if blocking { hipStreamDefault } else { hipStreamNonBlocking };
    call(|| give(flags, || queues().is_blocking(stream).map(flags_of)))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetDevice(stream: Handle, device: Out<i32>) -> Status {
    call(|| give(device, || Ok(queues().device_of(stream)?.number())))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamSynchronize(stream: Handle) -> Status {
    fallible_call(|| {
        check_name(stream)?;
        if settings().harsh.rocm6 {
            queues().check_wait_as_rocm_6_0(stream)?;
        }
        queue::synchronize_stream(stream)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamQuery(stream: Handle) -> Status {
    call(|| queue::query_stream(stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamWaitEvent(stream: Handle, event: Handle, flags: u32) -> Status {
    fallible_call(|| {
        require(flags == 0, Error::InvalidValue)?;
        check_name(stream)?;
        queues().wait_for_event(stream, event)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipLaunchHostFunc(
    stream: Handle,
    function: Option<unsafe extern "C" fn(usize)>,
    argument: usize,
) -> Status {
    fallible_call(|| {
        let function = function.ok_or(Error::InvalidValue)?;
        queue::submit(stream, Work::HostFunction { function, argument })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipEventCreate(event: Out<Handle>) -> Status {
    hipEventCreateWithFlags(event, hipEventDefault)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipEventCreateWithFlags(event: Out<Handle>, flags: u32) -> Status {
    fallible_call(|| give(event, || Ok(queues().create_event(flags & hipEventDisableTiming == 0))))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipEventDestroy(event: Handle) -> Status {
    call(|| queues().destroy_event(event))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipEventRecord(event: Handle, stream: Handle) -> Status {
    fallible_call(|| check_name(stream).and_then(|()| queue::record_event(event, stream)))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipEventQuery(event: Handle) -> Status {
    call(|| queue::query_event(event))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipEventSynchronize(event: Handle) -> Status {
    fallible_call(|| queue::synchronize_event(event))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipEventElapsedTime(time: Out<f32>, start: Handle, stop: Handle) -> Status {
    fallible_call(|| give(time, || queue::elapsed_milliseconds(start, stop)))
}
