//! Initialisation, devices and peer access.

use std::collections::BTreeSet;

use parking_lot::Mutex;

use super::properties::Properties;
use super::{Out, Status, call, fallible_call, give};
use crate::counters::Counter;
use crate::devices::Device;
use crate::error::{Error, require};
use crate::queue::{self, queues};
use crate::settings::settings;

/// ROCm 7.2, whose behaviour we follow.
const VERSION: i32 = 70_200_000;

/// Each device that has enabled access, with its peer.
static PEERS: Mutex<BTreeSet<(Device, Device)>> = Mutex::new(BTreeSet::new());

fn can_access(device: Device, peer: Device) -> bool {
    device != peer && !settings().harsh.no_peer_access
}

#[unsafe(no_mangle)]
pub extern "C" fn hipInit(flags: u32) -> Status {
    call(|| require(flags == 0, Error::InvalidValue))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipRuntimeGetVersion(version: Out<i32>) -> Status {
    call(|| give(version, || Ok(VERSION)))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipDriverGetVersion(version: Out<i32>) -> Status {
    hipRuntimeGetVersion(version)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipGetDeviceCount(count: Out<i32>) -> Status {
    call(|| give(count, || Ok(settings().devices as i32)))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipGetDevice(device: Out<i32>) -> Status {
    call(|| give(device, || Ok(Device::current().number())))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipSetDevice(device: i32) -> Status {
    call(|| Device::numbered(device).map(Device::make_current))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipGetDevicePropertiesR0600(properties: Out<Properties>, device: i32) -> Status {
    fallible_call(|| give(properties, || Device::numbered(device).map(Properties::of)))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetAttribute(value: Out<i32>, attribute: i32, device: i32) -> Status {
    call(|| give(value, || Properties::of(Device::numbered(device)?).attribute(attribute)))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceSynchronize() -> Status {
    fallible_call(|| {
        queues().forbid_during_any_capture(Error::StreamCaptureUnsupported)?;
        Counter::Waits.add(1);
        queue::drain_device(Device::current())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceCanAccessPeer(can: Out<i32>, device: i32, peer: i32) -> Status {
    fallible_call(|| {
        give(can, || Ok(can_access(Device::numbered(device)?, Device::numbered(peer)?).into()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceEnablePeerAccess(peer: i32, flags: u32) -> Status {
    fallible_call(|| {
        let (device, peer) = (Device::current(), Device::numbered(peer)?);
        require(flags == 0, Error::InvalidValue)?;
        require(can_access(device, peer), Error::InvalidDevice)?;
        require(PEERS.lock().insert((device, peer)), Error::PeerAccessAlreadyEnabled)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceDisablePeerAccess(peer: i32) -> Status {
    call(|| {
        let pair = (Device::current(), Device::numbered(peer)?);
        require(PEERS.lock().remove(&pair), Error::PeerAccessNotEnabled)
    })
}

/// Frees the current device's memory. Its streams and events stay, unlike those of AMD's runtime.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipDeviceReset() -> Status {
    let device = Device::current();
    call(|| queue::drain_device(device).and(crate::memory::free_all_on(device)))
}
