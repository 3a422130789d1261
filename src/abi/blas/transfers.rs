//! Copies between the host and the current device. The runtime tells the direction from the
//! addresses, so each `Set` and its `Get` do the same.

use std::ffi::{c_int, c_void};

use super::types::hipblasStatus_t;
use crate::abi::guard::guard;
use crate::abi::hip_types::hipStream_t;
use crate::blas::{Result, check};
use crate::gpu::{Address, Device, Rows, Stream};

/// A vector is a matrix of one row, whose leading dimension is its increment.
#[derive(Clone, Copy, Debug)]
struct Transfer {
    rows: c_int,
    columns: c_int,
    element_bytes: c_int,
    from: Place,
    to: Place,
}

/// An address and a leading dimension.
type Place = (*const c_void, c_int);

impl Transfer {
    fn vector(length: c_int, element_bytes: c_int, from: Place, to: Place) -> Self {
        Self::matrix(1, length, element_bytes, from, to)
    }

    fn matrix(rows: c_int, columns: c_int, element_bytes: c_int, from: Place, to: Place) -> Self {
        Self { rows, columns, element_bytes, from, to }
    }

    fn blocking(self, symbol: &str) -> hipblasStatus_t {
        guard(format_args!("{symbol}({self:?})"), || {
            let device = self.start(Stream::DEFAULT)?;
            Ok(device.map_or(Ok(()), |device| device.synchronize(Stream::DEFAULT))?)
        })
    }

    fn on(self, stream: hipStream_t, symbol: &str) -> hipblasStatus_t {
        guard(format_args!("{symbol}({self:?}, {stream:?})"), || {
            self.start(Stream::of(stream))?;
            Ok(())
        })
    }

    /// Gives the device that is copying, if there is anything to copy.
    fn start(self, stream: Stream) -> Result<Option<&'static Device>> {
        let Self { rows, columns, element_bytes, from, to } = self;
        if rows == 0 || columns == 0 {
            return Ok(None);
        }
        check::that(rows > 0 && columns > 0 && element_bytes > 0, "a size is not positive")?;
        check::that(from.1.min(to.1) >= rows, "an increment or a leading dimension is too short")?;
        let bytes = |elements: c_int| elements as usize * element_bytes as usize;
        let [from, to] =
            [from, to].map(|(first, step)| Rows { first: Address::of(first), pitch: bytes(step) });
        check::present(&[from.first, to.first])?;
        let device = Device::current()?;
        device.copy_rows(stream, to, from, bytes(rows), columns as usize)?;
        Ok(Some(device))
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasSetVector(
    n: c_int,
    elemSize: c_int,
    x: *const c_void,
    incx: c_int,
    y: *mut c_void,
    incy: c_int,
) -> hipblasStatus_t {
    Transfer::vector(n, elemSize, (x, incx), (y, incy)).blocking("hipblasSetVector")
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasGetVector(
    n: c_int,
    elemSize: c_int,
    x: *const c_void,
    incx: c_int,
    y: *mut c_void,
    incy: c_int,
) -> hipblasStatus_t {
    Transfer::vector(n, elemSize, (x, incx), (y, incy)).blocking("hipblasGetVector")
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasSetVectorAsync(
    n: c_int,
    elemSize: c_int,
    x: *const c_void,
    incx: c_int,
    y: *mut c_void,
    incy: c_int,
    stream: hipStream_t,
) -> hipblasStatus_t {
    Transfer::vector(n, elemSize, (x, incx), (y, incy)).on(stream, "hipblasSetVectorAsync")
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasGetVectorAsync(
    n: c_int,
    elemSize: c_int,
    x: *const c_void,
    incx: c_int,
    y: *mut c_void,
    incy: c_int,
    stream: hipStream_t,
) -> hipblasStatus_t {
    Transfer::vector(n, elemSize, (x, incx), (y, incy)).on(stream, "hipblasGetVectorAsync")
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasSetMatrix(
    rows: c_int,
    cols: c_int,
    elemSize: c_int,
    A: *const c_void,
    lda: c_int,
    B: *mut c_void,
    ldb: c_int,
) -> hipblasStatus_t {
    Transfer::matrix(rows, cols, elemSize, (A, lda), (B, ldb)).blocking("hipblasSetMatrix")
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasGetMatrix(
    rows: c_int,
    cols: c_int,
    elemSize: c_int,
    A: *const c_void,
    lda: c_int,
    B: *mut c_void,
    ldb: c_int,
) -> hipblasStatus_t {
    Transfer::matrix(rows, cols, elemSize, (A, lda), (B, ldb)).blocking("hipblasGetMatrix")
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasSetMatrixAsync(
    rows: c_int,
    cols: c_int,
    elemSize: c_int,
    A: *const c_void,
    lda: c_int,
    B: *mut c_void,
    ldb: c_int,
    stream: hipStream_t,
) -> hipblasStatus_t {
    Transfer::matrix(rows, cols, elemSize, (A, lda), (B, ldb)).on(stream, "hipblasSetMatrixAsync")
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasGetMatrixAsync(
    rows: c_int,
    cols: c_int,
    elemSize: c_int,
    A: *const c_void,
    lda: c_int,
    B: *mut c_void,
    ldb: c_int,
    stream: hipStream_t,
) -> hipblasStatus_t {
    Transfer::matrix(rows, cols, elemSize, (A, lda), (B, ldb)).on(stream, "hipblasGetMatrixAsync")
}
