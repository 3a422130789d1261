//! The calls that give a work area's size. None compiles or allocates anything.

use std::ffi::{c_int, c_longlong};

use super::arguments::{Arguments, Types};
use super::export;
use super::handle::{Handle, hipfftHandle};
use super::types::hipfftResult::{self, *};
use super::types::hipfftType;
use crate::abi::hip_types::hipDataType;
use crate::abi::unchecked::{Out, Unchecked};

/// The estimates are exact, for the current device.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftEstimate1d(
    nx: c_int,
    r#type: Unchecked<hipfftType>,
    batch: c_int,
    workSize: Out<usize>,
) -> hipfftResult {
    get_size(
        "hipfftEstimate1d",
        hipfftHandle::NULL,
        Arguments::packed(&[nx], batch, r#type),
        workSize,
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftEstimate2d(
    nx: c_int,
    ny: c_int,
    r#type: Unchecked<hipfftType>,
    workSize: Out<usize>,
) -> hipfftResult {
    get_size(
        "hipfftEstimate2d",
        hipfftHandle::NULL,
        Arguments::packed(&[nx, ny], 1, r#type),
        workSize,
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftEstimate3d(
    nx: c_int,
    ny: c_int,
    nz: c_int,
    r#type: Unchecked<hipfftType>,
    workSize: Out<usize>,
) -> hipfftResult {
    get_size(
        "hipfftEstimate3d",
        hipfftHandle::NULL,
        Arguments::packed(&[nx, ny, nz], 1, r#type),
        workSize,
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftEstimateMany(
    rank: c_int,
    n: *mut c_int,
    inembed: *mut c_int,
    istride: c_int,
    idist: c_int,
    onembed: *mut c_int,
    ostride: c_int,
    odist: c_int,
    r#type: Unchecked<hipfftType>,
    batch: c_int,
    workSize: Out<usize>,
) -> hipfftResult {
    let sides = [(inembed, istride, idist), (onembed, ostride, odist)];
    // SAFETY: the caller's arrays are null or hold `rank` integers.
    let arguments = unsafe { Arguments::many(rank, n, sides, batch, Types::Named(r#type)) };
    get_size("hipfftEstimateMany", hipfftHandle::NULL, arguments, workSize)
}

/// The hipfftGetSize calls give what the same hipfftMakePlan call would. The handle may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftGetSize1d(
    plan: hipfftHandle,
    nx: c_int,
    r#type: Unchecked<hipfftType>,
    batch: c_int,
    workSize: Out<usize>,
) -> hipfftResult {
    get_size("hipfftGetSize1d", plan, Arguments::packed(&[nx], batch, r#type), workSize)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftGetSize2d(
    plan: hipfftHandle,
    nx: c_int,
    ny: c_int,
    r#type: Unchecked<hipfftType>,
    workSize: Out<usize>,
) -> hipfftResult {
    get_size("hipfftGetSize2d", plan, Arguments::packed(&[nx, ny], 1, r#type), workSize)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftGetSize3d(
    plan: hipfftHandle,
    nx: c_int,
    ny: c_int,
    nz: c_int,
    r#type: Unchecked<hipfftType>,
    workSize: Out<usize>,
) -> hipfftResult {
    get_size("hipfftGetSize3d", plan, Arguments::packed(&[nx, ny, nz], 1, r#type), workSize)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftGetSizeMany(
    plan: hipfftHandle,
    rank: c_int,
    n: *mut c_int,
    inembed: *mut c_int,
    istride: c_int,
    idist: c_int,
    onembed: *mut c_int,
    ostride: c_int,
    odist: c_int,
    r#type: Unchecked<hipfftType>,
    batch: c_int,
    workSize: Out<usize>,
) -> hipfftResult {
    let sides = [(inembed, istride, idist), (onembed, ostride, odist)];
    // SAFETY: the caller's arrays are null or hold `rank` integers.
    let arguments = unsafe { Arguments::many(rank, n, sides, batch, Types::Named(r#type)) };
    get_size("hipfftGetSizeMany", plan, arguments, workSize)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftGetSizeMany64(
    plan: hipfftHandle,
    rank: c_int,
    n: *mut c_longlong,
    inembed: *mut c_longlong,
    istride: c_longlong,
    idist: c_longlong,
    onembed: *mut c_longlong,
    ostride: c_longlong,
    odist: c_longlong,
    r#type: Unchecked<hipfftType>,
    batch: c_longlong,
    workSize: Out<usize>,
) -> hipfftResult {
    let sides = [(inembed, istride, idist), (onembed, ostride, odist)];
    // SAFETY: the caller's arrays are null or hold `rank` integers.
    let arguments = unsafe { Arguments::many(rank, n, sides, batch, Types::Named(r#type)) };
    get_size("hipfftGetSizeMany64", plan, arguments, workSize)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftXtGetSizeMany(
    plan: hipfftHandle,
    rank: c_int,
    n: *mut c_longlong,
    inembed: *mut c_longlong,
    istride: c_longlong,
    idist: c_longlong,
    inputType: Unchecked<hipDataType>,
    onembed: *mut c_longlong,
    ostride: c_longlong,
    odist: c_longlong,
    outputType: Unchecked<hipDataType>,
    batch: c_longlong,
    workSize: Out<usize>,
    executionType: Unchecked<hipDataType>,
) -> hipfftResult {
    let sides = [(inembed, istride, idist), (onembed, ostride, odist)];
    let types = Types::Data([inputType, outputType, executionType]);
    // SAFETY: the caller's arrays are null or hold `rank` integers.
    let arguments = unsafe { Arguments::many(rank, n, sides, batch, types) };
    get_size("hipfftXtGetSizeMany", plan, arguments, workSize)
}

/// The work area's size for the plan that has been made, or 0 before that.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftGetSize(plan: hipfftHandle, workSize: Out<usize>) -> hipfftResult {
    export("hipfftGetSize", &[&plan], || {
        let sizes = plan.with(|handle| Ok(handle.work_bytes()))?;
        Ok(store_sizes(&workSize, &sizes).ok_or(HIPFFT_INVALID_VALUE)?)
    })
}

fn get_size(
    name: &str,
    plan: hipfftHandle,
    arguments: Arguments,
    sizes: Out<usize>,
) -> hipfftResult {
    let answer = |handle: &mut Handle| {
        let needed = handle.work_bytes_for(arguments.shape()?)?;
        Ok(store_sizes(&sizes, &needed).ok_or(HIPFFT_INVALID_VALUE)?)
    };
    // Upstream never looks at this handle, so callers pass anything.
    export(name, &[&plan, &arguments], || match plan.find() {
        Some(_) => plan.on_every_rank(answer),
        None => answer(&mut Handle::default()),
    })
}

/// Stores one size for each of a plan's devices. `None` if the pointer is null.
pub fn store_sizes(array: &Out<usize>, sizes: &[u64]) -> Option<()> {
    array.store_all(sizes.iter().map(|&bytes| bytes as usize))
}
