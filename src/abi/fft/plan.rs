//! The calls that make plans.

use std::ffi::{c_int, c_longlong};

use super::arguments::{Arguments, Types};
use super::export;
use super::handle::hipfftHandle;
use super::sizes::store_sizes;
use super::types::hipfftResult;
use super::types::hipfftType;
use crate::abi::hip_types::hipDataType;
use crate::abi::unchecked::{Out, Unchecked};

/// The hipfftPlan calls create a handle and plan with it. The handle is stored, and must be
/// destroyed, even if planning fails.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftPlan1d(
    plan: Out<hipfftHandle>,
    nx: c_int,
    r#type: Unchecked<hipfftType>,
    batch: c_int,
) -> hipfftResult {
    create_and_plan("hipfftPlan1d", plan, Arguments::packed(&[nx], batch, r#type))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftPlan2d(
    plan: Out<hipfftHandle>,
    nx: c_int,
    ny: c_int,
    r#type: Unchecked<hipfftType>,
) -> hipfftResult {
    create_and_plan("hipfftPlan2d", plan, Arguments::packed(&[nx, ny], 1, r#type))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftPlan3d(
    plan: Out<hipfftHandle>,
    nx: c_int,
    ny: c_int,
    nz: c_int,
    r#type: Unchecked<hipfftType>,
) -> hipfftResult {
    create_and_plan("hipfftPlan3d", plan, Arguments::packed(&[nx, ny, nz], 1, r#type))
}

/// Element (i0, i1, i2) of transform b is at b*dist + ((i0*embed[1] + i1)*embed[2] + i2)*stride.
/// With both embeds NULL the data is packed, and the strides and distances have no effect.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftPlanMany(
    plan: Out<hipfftHandle>,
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
) -> hipfftResult {
    let sides = [(inembed, istride, idist), (onembed, ostride, odist)];
    // SAFETY: the caller's arrays are null or hold `rank` integers.
    let arguments = unsafe { Arguments::many(rank, n, sides, batch, Types::Named(r#type)) };
    create_and_plan("hipfftPlanMany", plan, arguments)
}

/// The hipfftMakePlan calls plan with a handle from hipfftCreate. workSize may be NULL; otherwise
/// it receives one size for each of the plan's devices.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftMakePlan1d(
    plan: hipfftHandle,
    nx: c_int,
    r#type: Unchecked<hipfftType>,
    batch: c_int,
    workSize: Out<usize>,
) -> hipfftResult {
    make_plan("hipfftMakePlan1d", plan, Arguments::packed(&[nx], batch, r#type), workSize)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftMakePlan2d(
    plan: hipfftHandle,
    nx: c_int,
    ny: c_int,
    r#type: Unchecked<hipfftType>,
    workSize: Out<usize>,
) -> hipfftResult {
    make_plan("hipfftMakePlan2d", plan, Arguments::packed(&[nx, ny], 1, r#type), workSize)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftMakePlan3d(
    plan: hipfftHandle,
    nx: c_int,
    ny: c_int,
    nz: c_int,
    r#type: Unchecked<hipfftType>,
    workSize: Out<usize>,
) -> hipfftResult {
    make_plan("hipfftMakePlan3d", plan, Arguments::packed(&[nx, ny, nz], 1, r#type), workSize)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftMakePlanMany(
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
    make_plan("hipfftMakePlanMany", plan, arguments, workSize)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftMakePlanMany64(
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
    make_plan("hipfftMakePlanMany64", plan, arguments, workSize)
}

/// The only plan call that offers half precision.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftXtMakePlanMany(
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
    make_plan("hipfftXtMakePlanMany", plan, arguments, workSize)
}

fn create_and_plan(name: &str, plan: Out<hipfftHandle>, arguments: Arguments) -> hipfftResult {
    export(name, &[&arguments], || {
        let created = hipfftHandle::create(&plan)?;
        created.with(|handle| handle.make_plan(arguments.shape()?))
    })
}

fn make_plan(
    name: &str,
    plan: hipfftHandle,
    arguments: Arguments,
    sizes: Out<usize>,
) -> hipfftResult {
    export(name, &[&plan, &arguments], || {
        plan.on_every_rank(|handle| {
            handle.make_plan(arguments.shape()?)?;
            store_sizes(&sizes, &handle.work_bytes());
            Ok(())
        })
    })
}
