//! The calls that create, destroy and set up a handle, and those that give the version.

use std::ffi::{c_int, c_void};

use super::handle::hipfftHandle;
use super::types::hipfftLibraryPropertyType::{self, *};
use super::types::hipfftResult::{self, *};
use super::{Failure, export};
use crate::abi::hip_types::hipStream_t;
use crate::abi::unchecked::{Out, Unchecked};
use crate::fft::Scale;
use crate::gpu::{Address, Stream};

/// Upstream reports the version of rocFFT. This is that of ROCm 6.4, whose behaviour we match.
const MAJOR: c_int = 1;
const MINOR: c_int = 0;
const PATCH: c_int = 32;

#[unsafe(no_mangle)]
pub extern "C" fn hipfftCreate(plan: Out<hipfftHandle>) -> hipfftResult {
    export("hipfftCreate", &[], || hipfftHandle::create(&plan).map(drop))
}

/// NULL is allowed. Transforms that are still on a stream run to their end.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftDestroy(plan: hipfftHandle) -> hipfftResult {
    export("hipfftDestroy", &[&plan], || plan.unless_null(|| plan.destroy()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftSetStream(plan: hipfftHandle, stream: hipStream_t) -> hipfftResult {
    export("hipfftSetStream", &[&plan, &stream], || {
        plan.change(|handle| handle.stream = Stream::of(stream))
    })
}

/// Multiplies the output, in both directions, of a plan that is made after this call.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftExtPlanScaleFactor(plan: hipfftHandle, scalefactor: f64) -> hipfftResult {
    export("hipfftExtPlanScaleFactor", &[&plan, &scalefactor], || {
        let refusal = || Failure::rejected(HIPFFT_INVALID_VALUE, "the factor must be finite");
        let scale = Scale::new(scalefactor).ok_or_else(refusal)?;
        plan.change(|handle| handle.options.scale = scale)
    })
}

/// With 0, planning allocates no work area. A plan that is given none allocates when it first runs.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftSetAutoAllocation(plan: hipfftHandle, autoAllocate: c_int) -> hipfftResult {
    export("hipfftSetAutoAllocation", &[&plan, &autoAllocate], || {
        plan.unless_null(|| plan.change(|handle| handle.allocates = autoAllocate != 0))
    })
}

/// Makes the plan use this device memory as scratch, and give up its own. NULL undoes that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftSetWorkArea(
    plan: hipfftHandle,
    workArea: *mut c_void,
) -> hipfftResult {
    export("hipfftSetWorkArea", &[&plan, &workArea], || {
        plan.with(|handle| handle.set_work_areas(vec![Address::of(workArea)]))
    })
}

/// 10000 * major + 100 * minor + patch.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftGetVersion(version: Out<c_int>) -> hipfftResult {
    export("hipfftGetVersion", &[], || {
        Ok(version.store(10000 * MAJOR + 100 * MINOR + PATCH).ok_or(HIPFFT_INVALID_VALUE)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftGetProperty(
    r#type: Unchecked<hipfftLibraryPropertyType>,
    value: Out<c_int>,
) -> hipfftResult {
    export("hipfftGetProperty", &[&r#type], || {
        let number = match r#type.checked().ok_or(HIPFFT_INVALID_TYPE)? {
            HIPFFT_MAJOR_VERSION => MAJOR,
            HIPFFT_MINOR_VERSION => MINOR,
            HIPFFT_PATCH_LEVEL => PATCH,
        };
        Ok(value.store(number).ok_or(HIPFFT_INVALID_VALUE)?)
    })
}
