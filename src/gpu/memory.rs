//! Device memory, and copies to, from and within it.

use bytemuck::{Pod, Zeroable};

use super::driver::{INVALID_VALUE, POINTER_BUFFER_ID, call};
use super::{Device, Error, Result, Stream};

/// A place in memory that only the runtime and kernels may look into.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Address(u64);

impl Address {
    pub const NULL: Self = Self(0);

    pub fn of<T>(pointer: *const T) -> Self {
        Self(pointer as u64)
    }

    pub fn as_pointer<T>(self) -> *mut T {
        self.0 as *mut T
    }

    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    pub fn offset(self, bytes: i64) -> Self {
        Self(self.0.wrapping_add_signed(bytes))
    }

    pub fn aligned_up(self, bytes: u64) -> Self {
        Self(self.0.next_multiple_of(bytes))
    }

    pub fn is_aligned_to(self, bytes: u64) -> bool {
        self.0.is_multiple_of(bytes)
    }
}

impl std::fmt::Debug for Address {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:#x}", self.0)
    }
}

/// Rows of bytes, each `pitch` bytes after the one before.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub first: Address,
    pub pitch: usize,
}

/// The runtimes promise to copy rows only below this pitch. Memory holds few rows so far apart.
const PITCH_LIMIT: usize = i32::MAX as usize;

impl Rows {
    fn row(self, index: usize) -> Address {
        self.first.offset((index * self.pitch) as i64)
    }
}

/// Device memory that we own. Dropping it waits for the work that may still use it.
#[derive(Debug)]
pub struct Buffer {
    device: &'static Device,
    address: Address,
    bytes: usize,
}

impl Buffer {
    /// Legal during stream capture. An empty buffer has the null address.
    pub fn new(device: &'static Device, bytes: usize) -> Result<Self> {
        let mut buffer = Self { device, address: Address::NULL, bytes };
        if bytes > 0 {
            // SAFETY: it writes one address.
            device.outside_capture(|| unsafe {
                call!(device.driver(), device.calls().allocate, &mut buffer.address, bytes)
            })?;
        }
        Ok(buffer)
    }

    pub fn zeroed(device: &'static Device, bytes: usize) -> Result<Self> {
        let buffer = Self::new(device, bytes)?;
        device.set_up(|stream| device.fill_zero(stream, buffer.address, bytes))?;
        Ok(buffer)
    }

    /// A buffer that holds `values` by the time it is returned.
    pub fn holding<T: Pod>(device: &'static Device, values: &[T]) -> Result<Self> {
        let buffer = Self::new(device, size_of_val(values))?;
        device.set_up(|stream| device.upload(stream, buffer.address, values))?;
        Ok(buffer)
    }

    pub fn address(&self) -> Address {
        self.address
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// A number that no other allocation of the process has had, if this memory still is one.
    pub(super) fn serial_number(&self) -> Result<Option<u64>> {
        let (device, mut number) = (self.device, 0u64);
        let (query, result) = (device.calls().pointer_attribute, (&raw mut number).cast());
        // SAFETY: it only looks the address up, and writes one integer of at most 64 bits.
        let found = device.while_current(|| unsafe {
            call!(device.driver(), query, result, POINTER_BUFFER_ID, self.address)
        });
        match found {
            Err(Error::Runtime { status: INVALID_VALUE, .. }) => Ok(None),
            found => found.map(|()| Some(number)),
        }
    }
}

/// Memory for the work that a capturing stream gets while this lives. The graph owns it.
#[derive(Debug)]
pub struct GraphMemory {
    device: &'static Device,
    stream: Stream,
    address: Address,
}

impl GraphMemory {
    pub fn new(device: &'static Device, stream: Stream, bytes: usize) -> Result<Self> {
        let mut address = Address::NULL;
        // SAFETY: the runtime checks the stream, and writes one address.
        device.while_current(|| unsafe {
            call!(device.driver(), device.calls().allocate_in_stream, &mut address, bytes, stream)
        })?;
        Ok(Self { device, stream, address })
    }

    pub fn address(&self) -> Address {
        self.address
    }
}

impl Drop for GraphMemory {
    fn drop(&mut self) {
        let Self { device, stream, address } = *self;
        let free = device.calls().free_in_stream;
        // SAFETY: we allocated it, and this is the only place that frees it.
        device.release(|| unsafe { call!(device.driver(), free, address, stream) });
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let device = self.device;
        if !self.address.is_null() {
            // SAFETY: we allocated it, and this is the only place that frees it.
            device.release(|| unsafe { call!(device.driver(), device.calls().free, self.address) });
        }
    }
}

impl Device {
    /// Waits for every stream, in the one way that is legal while some stream captures: by freeing.
    pub fn wait_until_idle(&'static self) -> Result<()> {
        let address = std::mem::take(&mut Buffer::new(self, 1)?.address);
        // SAFETY: we allocated it, and its buffer has forgotten it.
        self.outside_capture(|| unsafe { call!(self.driver(), self.calls().free, address) })
    }
}

/// Either side of a copy may be in the host's memory or in any device's.
impl Device {
    pub fn copy(&self, stream: Stream, to: Address, from: Address, bytes: usize) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        self.while_current(|| self.driver().copy(stream, to, from, bytes))
    }

    /// Copies `count` rows of `width` bytes.
    pub fn copy_rows(
        &self,
        stream: Stream,
        to: Rows,
        from: Rows,
        width: usize,
        count: usize,
    ) -> Result<()> {
        if count <= 1 || width == 0 || (to.pitch == width && from.pitch == width) {
            return self.copy(stream, to.first, from.first, width * count);
        }
        if to.pitch.max(from.pitch) >= PITCH_LIMIT {
            return (0..count)
                .try_for_each(|at| self.copy(stream, to.row(at), from.row(at), width));
        }
        self.while_current(|| self.driver().copy_rows(stream, to, from, width, count))
    }

    pub fn fill_zero(&self, stream: Stream, address: Address, bytes: usize) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        self.while_current(|| self.driver().fill_zero(stream, address, bytes))
    }

    /// Copies, and waits for the stream.
    pub fn upload<T: Pod>(&self, stream: Stream, to: Address, from: &[T]) -> Result<()> {
        self.copy(stream, to, Address::of(from.as_ptr()), size_of_val(from))?;
        self.synchronize(stream)
    }

    /// Copies, and waits for the stream.
    pub fn download<T: Pod>(&self, stream: Stream, to: &mut [T], from: Address) -> Result<()> {
        self.copy(stream, Address::of(to.as_mut_ptr()), from, size_of_val(to))?;
        self.synchronize(stream)
    }
}
