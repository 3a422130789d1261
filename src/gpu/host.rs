//! Memory of the C caller's that the cores may read and write.

use bytemuck::Pod;

use super::Address;

/// A pointer argument that the C interface defines as the host's, always or in host pointer mode.
/// Only the C boundary makes these, and they last for one call.
#[derive(Clone, Copy, Debug)]
pub struct HostPointer(Address);

impl HostPointer {
    /// # Safety
    /// Unless it is null, `address` names host memory for every element that the C function's
    /// contract says it reads or writes, until that function returns.
    pub unsafe fn new(address: Address) -> Self {
        Self(address)
    }

    pub fn address(self) -> Address {
        self.0
    }

    /// Element `index` of an array of `T`. `None` if the pointer is null.
    pub fn read<T: Pod>(self, index: i64) -> Option<T> {
        // SAFETY: the promise made to `new`, and any bits are a `T`.
        self.element(index).map(|element: *mut T| unsafe { element.read_unaligned() })
    }

    /// Sets element `index` of an array of `T`. Does nothing if the pointer is null.
    pub fn write<T: Pod>(self, index: i64, value: T) {
        if let Some(element) = self.element::<T>(index) {
            // SAFETY: the promise made to `new`.
            unsafe { element.write_unaligned(value) }
        }
    }

    /// The array that entry `index` of a table of host pointers names.
    pub fn follow(self, index: i64) -> Self {
        Self(self.read(index).unwrap_or_default())
    }

    fn element<T>(self, index: i64) -> Option<*mut T> {
        (!self.0.is_null()).then(|| self.0.as_pointer::<T>().wrapping_offset(index as isize))
    }
}
