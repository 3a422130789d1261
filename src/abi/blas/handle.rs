//! Making a handle, and setting and reading its state.

use std::ffi::c_void;
use std::sync::Arc;

use super::rocblas::Twin;
use super::types::hipblasAtomicsMode_t::*;
use super::types::hipblasMath_t::*;
use super::types::hipblasPointerMode_t::*;
use super::types::hipblasStatus_t::*;
use super::types::*;
use crate::abi::guard::guard;
use crate::abi::handles::Table;
use crate::abi::hip_types::hipStream_t;
use crate::abi::unchecked::{Out, Unchecked};
use crate::blas::call::{Context, PointerMode, Settings};
use crate::blas::{Error, Result};
use crate::gpu::Stream;

static HANDLES: Table<Handle> = Table::new();

pub struct Handle {
    pub context: Context,
    twin: Option<Twin>,
}

/// What a key names, with its settings up to date.
pub fn find(key: hipblasHandle_t) -> Result<Arc<Handle>> {
    let handle = HANDLES.get(key as usize).ok_or(Error::NotInitialized)?;
    if let Some(twin) = &handle.twin {
        twin.read_into(&mut handle.context.settings.lock());
    }
    Ok(handle)
}

fn set(handle: hipblasHandle_t, change: impl FnOnce(&mut Settings)) -> Result<()> {
    let handle = find(handle)?;
    let mut settings = handle.context.settings.lock();
    let before = *settings;
    change(&mut settings);
    if let Some(twin) = &handle.twin {
        twin.update(&before, &settings);
    }
    Ok(())
}

fn get<T>(handle: hipblasHandle_t, out: Out<T>, read: impl FnOnce(&Settings) -> T) -> Result<()> {
    let value = read(&find(handle)?.context.settings.lock());
    out.store(value).ok_or(Error::InvalidValue("the pointer for the result is null"))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasCreate(handle: Out<hipblasHandle_t>) -> hipblasStatus_t {
    guard("hipblasCreate()", || {
        if handle.is_null() {
            return Err(HIPBLAS_STATUS_HANDLE_IS_NULLPTR.into());
        }
        let created = Handle { context: Context::new()?, twin: Twin::create() };
        let key = match created.twin.as_ref().map(Twin::key) {
            Some(key) => HANDLES.insert_at(key, created),
            None => HANDLES.insert(created),
        };
        handle.store(key as hipblasHandle_t);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasDestroy(handle: hipblasHandle_t) -> hipblasStatus_t {
    guard(format_args!("hipblasDestroy({handle:?})"), || {
        HANDLES.remove(handle as usize).ok_or(Error::NotInitialized)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasSetStream(
    handle: hipblasHandle_t,
    stream: hipStream_t,
) -> hipblasStatus_t {
    guard(format_args!("hipblasSetStream({handle:?}, {stream:?})"), || {
        Ok(set(handle, |settings| settings.stream = Stream::of(stream))?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasGetStream(
    handle: hipblasHandle_t,
    stream: Out<hipStream_t>,
) -> hipblasStatus_t {
    guard(format_args!("hipblasGetStream({handle:?})"), || {
        Ok(get(handle, stream, |settings| settings.stream.as_pointer())?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasSetPointerMode(
    handle: hipblasHandle_t,
    mode: Unchecked<hipblasPointerMode_t>,
) -> hipblasStatus_t {
    guard(format_args!("hipblasSetPointerMode({handle:?}, {mode:?})"), || {
        let mode = match super::enums::checked(mode.raw())? {
            HIPBLAS_POINTER_MODE_HOST => PointerMode::Host,
            HIPBLAS_POINTER_MODE_DEVICE => PointerMode::Device,
        };
        Ok(set(handle, |settings| settings.pointer_mode = mode)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasGetPointerMode(
    handle: hipblasHandle_t,
    mode: Out<hipblasPointerMode_t>,
) -> hipblasStatus_t {
    guard(format_args!("hipblasGetPointerMode({handle:?})"), || {
        Ok(get(handle, mode, |settings| match settings.pointer_mode {
            PointerMode::Host => HIPBLAS_POINTER_MODE_HOST,
            PointerMode::Device => HIPBLAS_POINTER_MODE_DEVICE,
        })?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasSetMathMode(
    handle: hipblasHandle_t,
    mode: Unchecked<hipblasMath_t>,
) -> hipblasStatus_t {
    guard(format_args!("hipblasSetMathMode({handle:?}, {mode:?})"), || {
        let allows_tf32 = match super::enums::checked(mode.raw())? {
            HIPBLAS_DEFAULT_MATH => false,
            HIPBLAS_XF32_XDL_MATH => true,
            _ => return Err(Error::NotSupported("that math mode is cuBLAS's only").into()),
        };
        Ok(set(handle, |settings| settings.allows_tf32 = allows_tf32)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasGetMathMode(
    handle: hipblasHandle_t,
    mode: Out<hipblasMath_t>,
) -> hipblasStatus_t {
    guard(format_args!("hipblasGetMathMode({handle:?})"), || {
        Ok(get(handle, mode, |settings| {
            if settings.allows_tf32 { HIPBLAS_XF32_XDL_MATH } else { HIPBLAS_DEFAULT_MATH }
        })?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasSetAtomicsMode(
    handle: hipblasHandle_t,
    mode: Unchecked<hipblasAtomicsMode_t>,
) -> hipblasStatus_t {
    guard(format_args!("hipblasSetAtomicsMode({handle:?}, {mode:?})"), || {
        let mode: hipblasAtomicsMode_t = super::enums::checked(mode.raw())?;
        Ok(set(handle, |settings| settings.allows_atomics = mode == HIPBLAS_ATOMICS_ALLOWED)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasGetAtomicsMode(
    handle: hipblasHandle_t,
    mode: Out<hipblasAtomicsMode_t>,
) -> hipblasStatus_t {
    guard(format_args!("hipblasGetAtomicsMode({handle:?})"), || {
        Ok(get(handle, mode, |settings| {
            if settings.allows_atomics {
                HIPBLAS_ATOMICS_ALLOWED
            } else {
                HIPBLAS_ATOMICS_NOT_ALLOWED
            }
        })?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasSetBatchAlphaStride(
    handle: hipblasHandle_t,
    stride: hipblasStride,
) -> hipblasStatus_t {
    guard(format_args!("hipblasSetBatchAlphaStride({handle:?}, {stride})"), || {
        Ok(set(handle, |settings| settings.alpha_stride = stride)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasGetBatchAlphaStride(
    handle: hipblasHandle_t,
    stride: Out<hipblasStride>,
) -> hipblasStatus_t {
    guard(format_args!("hipblasGetBatchAlphaStride({handle:?})"), || {
        Ok(get(handle, stride, |settings| settings.alpha_stride)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasSetBatchBetaStride(
    handle: hipblasHandle_t,
    stride: hipblasStride,
) -> hipblasStatus_t {
    guard(format_args!("hipblasSetBatchBetaStride({handle:?}, {stride})"), || {
        Ok(set(handle, |settings| settings.beta_stride = stride)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipblasGetBatchBetaStride(
    handle: hipblasHandle_t,
    stride: Out<hipblasStride>,
) -> hipblasStatus_t {
    guard(format_args!("hipblasGetBatchBetaStride({handle:?})"), || {
        Ok(get(handle, stride, |settings| settings.beta_stride)?)
    })
}

/// rosehip never touches the workspace. A handle has scratch of its own, so no size is too small.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipblasSetWorkspace(
    handle: hipblasHandle_t,
    workspace: *mut c_void,
    bytes: usize,
) -> hipblasStatus_t {
    guard(format_args!("hipblasSetWorkspace({handle:?}, {workspace:?}, {bytes})"), || {
        if let Some(twin) = &find(handle)?.twin {
            // SAFETY: the caller's promise.
            unsafe { twin.set_workspace(workspace, bytes) };
        }
        Ok(())
    })
}
