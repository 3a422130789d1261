//! The C caller's pointers, which the cores may follow where the interface gives them to the host.

use bytemuck::{Pod, bytes_of, bytes_of_mut};

use super::Address;
use crate::recording::trace;

/// A pointer argument, which the C interface may define as the host's, always or in host pointer
/// mode. Only the C boundary makes ones that can be followed, and those last for one call.
#[derive(Clone, Copy, Debug)]
pub struct HostPointer {
    address: Address,
    target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Target {
    Host,
    Device,
    Nothing,
}

impl HostPointer {
    /// # Safety
    /// Unless it is null, `address` names host memory for every element that the C function's
    /// contract says it reads or writes on the host, until that function returns.
    pub unsafe fn new(address: Address) -> Self {
        Self { address, target: Target::Host }
    }

    /// One that cannot be followed.
    pub fn on_device(address: Address) -> Self {
        Self { address, target: Target::Device }
    }

    /// One for a rehearsed call. It reads as what was recorded, and what is written is lost.
    pub fn imaginary(address: Address) -> Self {
        Self { address, target: Target::Nothing }
    }

    pub fn is_imaginary(self) -> bool {
        self.target == Target::Nothing
    }

    pub fn address(self) -> Address {
        self.address
    }

    pub fn offset(self, bytes: i64) -> Self {
        Self { address: self.address.offset(bytes), ..self }
    }

    /// Element `index` of an array of `T`. `None` if the pointer is null.
    pub fn read<T: Pod>(self, index: i64) -> Option<T> {
        let element = self.element::<T>(index)?;
        let mut value = T::zeroed();
        if self.is_imaginary() {
            let recorded = trace::host_value(element as i64).to_le_bytes();
            bytes_of_mut(&mut value).iter_mut().zip(recorded).for_each(|(to, byte)| *to = byte);
        } else {
            // SAFETY: the promise made to `new`, and any bits are a `T`.
            value = unsafe { element.read_unaligned() };
            let append = |number: i64, &byte: &u8| number << u8::BITS | i64::from(byte);
            trace::note_host_value(element as i64, || bytes_of(&value).iter().rfold(0, append));
        }
        Some(value)
    }

    /// Sets element `index` of an array of `T`. Does nothing if the pointer is null.
    pub fn write<T: Pod>(self, index: i64, value: T) {
        if let Some(element) = self.element::<T>(index).filter(|_| !self.is_imaginary()) {
            // SAFETY: the promise made to `new`.
            unsafe { element.write_unaligned(value) }
        }
    }

    /// The array that entry `index` of a table of host pointers names.
    pub fn follow(self, index: i64) -> Self {
        Self { address: self.read(index).unwrap_or_default(), ..self }
    }

    fn element<T>(self, index: i64) -> Option<*mut T> {
        assert!(self.target != Target::Device, "the host cannot follow a device address");
        let first = self.address.as_pointer::<T>();
        (!first.is_null()).then(|| first.wrapping_offset(index as isize))
    }
}
