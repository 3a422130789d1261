//! Allocating, copying and filling. Addresses are taken as integers.

use std::ffi::c_void;

use super::{Out, Status, call, fallible_call, give};
use crate::counters::Counter;
use crate::devices::Device;
use crate::error::{Error, Result, require};
use crate::handles::Handle;
use crate::memory::{self, GraphAllocation, Kind};
use crate::queue::{self, CaptureStatus, Rows, Work, queues};

const hipMemcpyDeviceToDevice: i32 = 3;
const hipMemcpyDefault: i32 = 4;
const HIP_POINTER_ATTRIBUTE_BUFFER_ID: i32 = 7;
const hipMemoryTypeUnregistered: i32 = 0;

/// `hipPointerAttribute_t`.
#[repr(C)]
pub struct PointerAttributes {
    r#type: i32,
    device: i32,
    devicePointer: usize,
    hostPointer: usize,
    isManaged: i32,
    allocationFlags: u32,
}

fn allocate(address: Out<usize>, bytes: usize, kind: Kind) -> Status {
    fallible_call(|| {
        queues().check_unsafe_call()?;
        give(address, || memory::allocate(bytes, kind, Device::current()))
    })
}

fn is_capturing(stream: Handle) -> Result<bool> {
    Ok(queues().capture_status(stream)?.0 != CaptureStatus::None)
}

fn copy(to: Rows, from: Rows, width: usize, height: usize, kind: i32, stream: Handle) -> Result {
    require((0..=hipMemcpyDefault).contains(&kind), Error::InvalidMemcpyDirection)?;
    if width == 0 || height == 0 {
        return Ok(());
    }
    for rows in [to, from] {
        let is_in_reach = height == 1 || rows.pitch < i32::MAX as usize;
        require(width <= rows.pitch && is_in_reach, Error::InvalidPitchValue)?;
        let extent = rows.pitch.saturating_mul(height - 1).saturating_add(width);
        memory::check_range(rows.start, extent)?;
    }
    queue::submit(stream, Work::Copy { to, from, width, height })?;
    // A copy that involves pageable memory is over when its call returns.
    let pageable = [to, from].iter().any(|rows| memory::find(rows.start).is_none());
    if pageable { queue::drain_stream(stream) } else { Ok(()) }
}

fn copy_bytes(to: usize, from: usize, bytes: usize, kind: i32, stream: Handle) -> Result {
    let [to, from] = [to, from].map(|start| Rows { start, pitch: bytes });
    copy(to, from, bytes, 1, kind, stream)
}

fn fill(start: usize, value: i32, bytes: usize, stream: Handle) -> Result {
    if bytes == 0 {
        return Ok(());
    }
    memory::check_range(start, bytes)?;
    queue::submit(stream, Work::Fill { start, byte: value as u8, bytes })
}

/// The frame of a call that works on the default stream and waits for it.
fn blocking_call(submit: impl FnOnce(Handle) -> Result) -> Status {
    fallible_call(|| {
        queues().forbid_during_any_capture(Error::StreamCaptureImplicit)?;
        submit(Handle::NULL)?;
        Counter::Waits.add(1);
        queue::drain_stream(Handle::NULL)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMalloc(address: Out<usize>, bytes: usize) -> Status {
    allocate(address, bytes, Kind::Device)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMallocManaged(address: Out<usize>, bytes: usize, _flags: u32) -> Status {
    allocate(address, bytes, Kind::Managed)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipHostMalloc(address: Out<usize>, bytes: usize, _flags: u32) -> Status {
    allocate(address, bytes, Kind::Host)
}

/// Under capture the graph owns the memory, from now until it is destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn hipMallocAsync(address: Out<usize>, bytes: usize, stream: Handle) -> Status {
    fallible_call(|| {
        let device = queues().device_of(stream)?;
        if is_capturing(stream)? {
            let start = memory::allocate(bytes, Kind::Device, device)?;
            queue::submit(stream, Work::Own { _memory: GraphAllocation(start).into() })?;
            return give(address, || Ok(start));
        }
        queues().forbid_during_any_capture(Error::StreamCaptureUnsupported)?;
        give(address, || memory::allocate(bytes, Kind::Device, device))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipFree(address: usize) -> Status {
    call(|| {
        if address == 0 {
            return Ok(());
        }
        queues().check_unsafe_call()?;
        let allocation = memory::find(address).ok_or(Error::InvalidValue)?;
        queue::drain_device(allocation.device).and(memory::free(address))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipHostFree(address: usize) -> Status {
    // SAFETY: the two have one contract.
    unsafe { hipFree(address) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipFreeAsync(address: usize, stream: Handle) -> Status {
    call(|| {
        if address == 0 || is_capturing(stream)? {
            return Ok(());
        }
        queue::submit(stream, Work::Free { start: address })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemGetInfo(free: Out<usize>, total: Out<usize>) -> Status {
    call(|| {
        give(free, || Ok(memory::free_bytes()))?;
        give(total, || Ok(memory::total_bytes()))
    })
}

/// Only the buffer's id, of which AMD's runtime writes 32 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipPointerGetAttribute(
    out: *mut c_void,
    which: i32,
    address: usize,
) -> Status {
    fallible_call(|| {
        require(which == HIP_POINTER_ATTRIBUTE_BUFFER_ID, Error::NotSupported)?;
        let allocation =
            memory::find(address).filter(|_| !out.is_null()).ok_or(Error::InvalidValue)?;
        // SAFETY: the caller gives room for the attribute.
        unsafe { out.cast::<u32>().write_unaligned(allocation.serial_number) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipPointerGetAttributes(out: Out<PointerAttributes>, address: usize) -> Status {
    const NO_DEVICE: i32 = -2;
    let allocation = memory::find(address);
    let kind = allocation.map(|allocation| allocation.kind);
    let attributes = PointerAttributes {
        r#type: kind.map_or(hipMemoryTypeUnregistered, |kind| kind as i32),
        device: allocation.map_or(NO_DEVICE, |allocation| allocation.device.number()),
        devicePointer: if kind.is_some() { address } else { 0 },
        hostPointer: if kind == Some(Kind::Device) { 0 } else { address },
        isManaged: (kind == Some(Kind::Managed)).into(),
        allocationFlags: 0,
    };
    call(|| give(out, || Ok(attributes)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipMemcpy(to: usize, from: usize, bytes: usize, kind: i32) -> Status {
    blocking_call(|stream| copy_bytes(to, from, bytes, kind, stream))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipMemcpyAsync(
    to: usize,
    from: usize,
    bytes: usize,
    kind: i32,
    stream: Handle,
) -> Status {
    fallible_call(|| copy_bytes(to, from, bytes, kind, stream))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipMemcpy2D(
    to: usize,
    to_pitch: usize,
    from: usize,
    from_pitch: usize,
    width: usize,
    height: usize,
    kind: i32,
) -> Status {
    let (to, from) = (Rows { start: to, pitch: to_pitch }, Rows { start: from, pitch: from_pitch });
    blocking_call(|stream| copy(to, from, width, height, kind, stream))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipMemcpy2DAsync(
    to: usize,
    to_pitch: usize,
    from: usize,
    from_pitch: usize,
    width: usize,
    height: usize,
    kind: i32,
    stream: Handle,
) -> Status {
    let (to, from) = (Rows { start: to, pitch: to_pitch }, Rows { start: from, pitch: from_pitch });
    fallible_call(|| copy(to, from, width, height, kind, stream))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipMemcpyPeerAsync(
    to: usize,
    to_device: i32,
    from: usize,
    from_device: i32,
    bytes: usize,
    stream: Handle,
) -> Status {
    fallible_call(|| {
        Device::numbered(to_device).and(Device::numbered(from_device))?;
        copy_bytes(to, from, bytes, hipMemcpyDeviceToDevice, stream)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipMemset(start: usize, value: i32, bytes: usize) -> Status {
    blocking_call(|stream| fill(start, value, bytes, stream))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipMemsetAsync(
    start: usize,
    value: i32,
    bytes: usize,
    stream: Handle,
) -> Status {
    fallible_call(|| fill(start, value, bytes, stream))
}
