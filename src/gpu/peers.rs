//! The ways from one device's memory to another's: straight across, or by way of the host's.

use super::driver::{HOST_MEMORY_PORTABLE, PEER_ALREADY_ENABLED, call};
use super::{Address, Device, Error, Result};

impl Device {
    /// Lets this device reach the memory of `peer`, if it can. Gives whether it does.
    pub fn open_peer(&self, peer: &Device) -> Result<bool> {
        if self == peer {
            return Ok(true);
        }
        let (driver, mut is_possible) = (self.driver(), 0);
        let (ask, from, to) = (self.calls().can_access_peer, self.number(), peer.number());
        // SAFETY: it writes one integer.
        unsafe { call!(driver, ask, &mut is_possible, from, to) }?;
        // A device can have only so many peers, so this may still be refused.
        let enable = || self.outside_capture(|| driver.enable_peer(peer.context.selector));
        Ok(is_possible != 0
            && matches!(
                enable(),
                Ok(()) | Err(Error::Runtime { status: PEER_ALREADY_ENABLED, .. })
            ))
    }
}

/// Host memory that every device can copy to and from in the order of a stream.
#[derive(Debug)]
pub struct HostBuffer {
    device: &'static Device,
    address: Address,
}

impl HostBuffer {
    /// An empty buffer has the null address.
    pub fn new(device: &'static Device, bytes: usize) -> Result<Self> {
        let mut buffer = Self { device, address: Address::NULL };
        if bytes > 0 {
            let (allocate, address) = (device.calls().allocate_host, &raw mut buffer.address);
            // SAFETY: it writes one address.
            device.outside_capture(|| unsafe {
                call!(device.driver(), allocate, address, bytes, HOST_MEMORY_PORTABLE)
            })?;
        }
        Ok(buffer)
    }

    pub fn address(&self) -> Address {
        self.address
    }
}

impl Drop for HostBuffer {
    fn drop(&mut self) {
        let Self { device, address } = *self;
        if !address.is_null() {
            // SAFETY: we allocated it, and this is the only place that frees it.
            device.release(|| unsafe { call!(device.driver(), device.calls().free_host, address) });
        }
    }
}
