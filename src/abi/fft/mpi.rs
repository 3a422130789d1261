//! A [`Network`] over an MPI communicator, by way of mpi.c.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use super::Failure;
use super::spread::together;
use super::types::hipfftResult::*;
use crate::fft::distributed::{Error, Message, Network, Result};
use crate::gpu::Address;
use crate::settings;

/// MPI counts a message's bytes in an `int`.
const LONGEST_MESSAGE: u64 = 1 << 30;

#[repr(C)]
struct RawMessage {
    data: Address,
    bytes: c_int,
    peer: c_int,
    is_outgoing: c_int,
}

unsafe extern "C" {
    fn rosehip_mpi_open(
        callers: *const c_void,
        channel: *mut Address,
        rank: *mut c_int,
        size: *mut c_int,
    ) -> c_int;
    fn rosehip_mpi_close(channel: Address);
    fn rosehip_mpi_largest(channel: Address, ours: c_int, largest: *mut c_int) -> c_int;
    fn rosehip_mpi_share(channel: Address, ours: *const i64, count: c_int, all: *mut i64) -> c_int;
    fn rosehip_mpi_deliver(channel: Address, messages: *const RawMessage, count: c_int) -> c_int;
}

pub struct Channel {
    communicator: Address,
    rank: usize,
    size: usize,
    takes_device_memory: bool,
    /// The code with which another rank has left the call under way, or 0.
    failure_elsewhere: AtomicI32,
}

impl Channel {
    /// # Safety
    /// `callers` points to an `MPI_Comm`.
    pub unsafe fn open(callers: *const c_void) -> super::Result<Self> {
        let (mut communicator, mut rank, mut size) = (Address::NULL, 0, 0);
        // SAFETY: the caller answers for the first pointer, and it writes one value to each other.
        if unsafe { rosehip_mpi_open(callers, &mut communicator, &mut rank, &mut size) } != 0 {
            let cause = "MPI is not running, or this is no communicator of one group";
            return Err(Failure::explained(HIPFFT_INVALID_VALUE, cause));
        }
        let (rank, size) = (rank as usize, size as usize);
        let memory = settings::choice("ROSEHIP_MPI_MEMORY", &[("host", false), ("device", true)]);
        let takes_device_memory = matches!(memory, Ok(Some(true)));
        let channel =
            Self { communicator, rank, size, takes_device_memory, failure_elsewhere: 0.into() };
        let refuse = |bad| Failure::explained(HIPFFT_SETUP_FAILED, bad);
        together(&channel, || memory.map(drop).map_err(refuse))?;
        Ok(channel)
    }

    fn largest(&self, ours: i32) -> Result<i32> {
        let mut largest = 0;
        // SAFETY: the communicator is open, and it writes one integer.
        check(unsafe { rosehip_mpi_largest(self.communicator, ours, &mut largest) })?;
        Ok(largest)
    }

    /// Meets the other ranks, which are either here too or concluding after a failure.
    fn check_that_all_go_on(&self) -> Result<()> {
        let code = self.largest(0)?;
        self.failure_elsewhere.store(code, Relaxed);
        if code == 0 { Ok(()) } else { Err(Error::Elsewhere) }
    }
}

impl Network for Channel {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    fn takes_device_memory(&self) -> bool {
        self.takes_device_memory
    }

    fn share(&self, numbers: &[i64]) -> Result<Vec<i64>> {
        self.check_that_all_go_on()?;
        let (count, mut all) = (numbers.len() as c_int, vec![0; numbers.len() * self.size]);
        // SAFETY: the communicator is open, and `all` has room for every rank's numbers.
        check(unsafe {
            rosehip_mpi_share(self.communicator, numbers.as_ptr(), count, all.as_mut_ptr())
        })?;
        Ok(all)
    }

    fn deliver(&self, buffer: Address, sends: &[Message], receives: &[Message]) -> Result<()> {
        self.check_that_all_go_on()?;
        let mut messages = Vec::new();
        for (list, is_outgoing) in [(receives, false), (sends, true)] {
            for &Message { peer, offset, bytes } in list {
                messages.extend((0..bytes).step_by(LONGEST_MESSAGE as usize).map(|start| {
                    RawMessage {
                        data: buffer.offset((offset + start) as i64),
                        bytes: (bytes - start).min(LONGEST_MESSAGE) as c_int,
                        peer: peer as c_int,
                        is_outgoing: is_outgoing.into(),
                    }
                }));
            }
        }
        // SAFETY: the communicator is open, and the messages lie inside the buffer.
        check(unsafe {
            rosehip_mpi_deliver(self.communicator, messages.as_ptr(), messages.len() as c_int)
        })
    }

    fn conclude(&self, code: i32) -> Result<i32> {
        match self.failure_elsewhere.swap(0, Relaxed) {
            0 => self.largest(code),
            theirs => Ok(theirs),
        }
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        // SAFETY: we opened it, and this is the only place that closes it.
        unsafe { rosehip_mpi_close(self.communicator) }
    }
}

fn check(status: c_int) -> Result<()> {
    if status == 0 {
        Ok(())
    } else {
        Err(Error::Network(format!("MPI failed with error {status}")))
    }
}
