//! The calls for transforms on several GPUs. docs/multi-gpu.md is the manual.

use std::ffi::{c_int, c_void};

use super::descriptor::Descriptor;
use super::descriptor_types::hipfftXtCopyType::{self, *};
use super::descriptor_types::{MAX_HIP_DESCRIPTOR_GPUS, hipLibXtDesc};
use super::exec::Sign;
use super::handle::{Handle, hipfftHandle};
use super::types::hipfftResult::{self, *};
use super::types::hipfftXtSubFormat::{self, HIPFFT_FORMAT_UNDEFINED};
use super::types::{HIPFFT_BACKWARD, HIPFFT_FORWARD};
use super::{Result, export, require};
use crate::abi::unchecked::{Out, Unchecked};
use crate::fft::Side;
use crate::gpu::{self, Address, Device};

/// Spreads the next plan over these devices, 64 at most. One may be named more than once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftXtSetGPUs(
    plan: hipfftHandle,
    count: c_int,
    gpus: *mut c_int,
) -> hipfftResult {
    export("hipfftXtSetGPUs", &[&plan, &count], || {
        plan.with(|handle| {
            let is_list =
                (1..=MAX_HIP_DESCRIPTOR_GPUS as c_int).contains(&count) && !gpus.is_null();
            require(is_list, HIPFFT_INVALID_VALUE, "it needs a list of 1 to 64 devices")?;
            // SAFETY: the caller's array has `count` entries.
            let numbers = unsafe { std::slice::from_raw_parts(gpus, count as usize) };
            handle.spread.devices =
                numbers.iter().copied().map(Device::numbered).collect::<gpu::Result<_>>()?;
            Ok(())
        })
    })
}

/// As hipfftSetWorkArea, with one area for each of the plan's devices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftXtSetWorkArea(
    plan: hipfftHandle,
    workArea: *mut *mut c_void,
) -> hipfftResult {
    export("hipfftXtSetWorkArea", &[&plan], || {
        plan.with(|handle| {
            require(!workArea.is_null(), HIPFFT_INVALID_VALUE, "the array is NULL")?;
            // SAFETY: the caller's array has an entry for each device.
            let areas = unsafe { std::slice::from_raw_parts(workArea, handle.work_bytes().len()) };
            handle.set_work_areas(areas.iter().map(|&area| Address::of(area)).collect())
        })
    })
}

/// Allocates the pieces of an array. Plans of the same sizes, precision and devices can share it.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftXtMalloc(
    plan: hipfftHandle,
    desc: Out<*mut hipLibXtDesc>,
    format: Unchecked<hipfftXtSubFormat>,
) -> hipfftResult {
    export("hipfftXtMalloc", &[&plan, &format], || {
        let is_given = plan != hipfftHandle::NULL && !desc.is_null();
        require(is_given, HIPFFT_INVALID_VALUE, "an argument is NULL")?;
        let format = format.checked().filter(|&format| format != HIPFFT_FORMAT_UNDEFINED);
        plan.with(|handle| {
            let blueprint = handle.distributed()?.blueprint();
            desc.store(Descriptor::allocate(blueprint, format.ok_or(HIPFFT_NOT_IMPLEMENTED)?)?);
            Ok(())
        })
    })
}

/// NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftXtFree(desc: *mut hipLibXtDesc) -> hipfftResult {
    export("hipfftXtFree", &[&desc], || match desc.is_null() {
        true => Ok(()),
        false => Descriptor::free(Address::of(desc)),
    })
}

/// Copies between a descriptor and the host, where the array is in natural order, or between two
/// descriptors of any formats. The copy is done when it returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftXtMemcpy(
    plan: hipfftHandle,
    dest: *mut c_void,
    src: *mut c_void,
    r#type: Unchecked<hipfftXtCopyType>,
) -> hipfftResult {
    let (to, from) = (Address::of(dest), Address::of(src));
    export("hipfftXtMemcpy", &[&plan, &to, &from, &r#type], || {
        require(plan != hipfftHandle::NULL, HIPFFT_INVALID_VALUE, "the handle is NULL")?;
        match r#type.checked().unwrap_or(HIPFFT_COPY_UNDEFINED) {
            HIPFFT_COPY_HOST_TO_DEVICE => plan.with(|handle| upload(handle, from, to)),
            HIPFFT_COPY_DEVICE_TO_HOST => plan.with(|handle| download(handle, from, to)),
            HIPFFT_COPY_DEVICE_TO_DEVICE => plan.on_every_rank(|handle| convert(handle, from, to)),
            HIPFFT_COPY_UNDEFINED => Err(HIPFFT_NOT_IMPLEMENTED.into()),
        }
    })
}

/// Transforms a descriptor into another, or into itself. With a stream set on the plan it is
/// ordered on that stream. Otherwise it follows the devices' default streams and waits for its end.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftXtExecDescriptor(
    plan: hipfftHandle,
    input: *mut hipLibXtDesc,
    output: *mut hipLibXtDesc,
    direction: c_int,
) -> hipfftResult {
    execute("hipfftXtExecDescriptor", plan, [input, output], Sign::Loose(direction))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftXtExecDescriptorC2C(
    plan: hipfftHandle,
    input: *mut hipLibXtDesc,
    output: *mut hipLibXtDesc,
    direction: c_int,
) -> hipfftResult {
    execute("hipfftXtExecDescriptorC2C", plan, [input, output], Sign::Strict(direction))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftXtExecDescriptorR2C(
    plan: hipfftHandle,
    input: *mut hipLibXtDesc,
    output: *mut hipLibXtDesc,
) -> hipfftResult {
    execute("hipfftXtExecDescriptorR2C", plan, [input, output], Sign::Strict(HIPFFT_FORWARD))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftXtExecDescriptorC2R(
    plan: hipfftHandle,
    input: *mut hipLibXtDesc,
    output: *mut hipLibXtDesc,
) -> hipfftResult {
    execute("hipfftXtExecDescriptorC2R", plan, [input, output], Sign::Strict(HIPFFT_BACKWARD))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftXtExecDescriptorZ2Z(
    plan: hipfftHandle,
    input: *mut hipLibXtDesc,
    output: *mut hipLibXtDesc,
    direction: c_int,
) -> hipfftResult {
    execute("hipfftXtExecDescriptorZ2Z", plan, [input, output], Sign::Strict(direction))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftXtExecDescriptorD2Z(
    plan: hipfftHandle,
    input: *mut hipLibXtDesc,
    output: *mut hipLibXtDesc,
) -> hipfftResult {
    execute("hipfftXtExecDescriptorD2Z", plan, [input, output], Sign::Strict(HIPFFT_FORWARD))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipfftXtExecDescriptorZ2D(
    plan: hipfftHandle,
    input: *mut hipLibXtDesc,
    output: *mut hipLibXtDesc,
) -> hipfftResult {
    execute("hipfftXtExecDescriptorZ2D", plan, [input, output], Sign::Strict(HIPFFT_BACKWARD))
}

fn execute(
    name: &str,
    plan: hipfftHandle,
    data: [*mut hipLibXtDesc; 2],
    sign: Sign,
) -> hipfftResult {
    let [input, output] = data.map(|descriptor| Address::of(descriptor));
    export(name, &[&plan, &input, &output, &sign], || {
        plan.on_every_rank(|handle| {
            handle.show_shape();
            let direction = sign.direction(handle.shape().map(|shape| shape.kind))?;
            require(!input.is_null() && !output.is_null(), HIPFFT_EXEC_FAILED, "the data is NULL")?;
            let (stream, executor) = (handle.stream, handle.distributed()?);
            let (source, target) = (Descriptor::find(input)?, Descriptor::find(output)?);
            let from = source.pieces(executor.blueprint(), Side::Input)?;
            let to = match input == output {
                true => target.pieces_after(from.format, executor.blueprint())?,
                false => target.pieces(executor.blueprint(), Side::Output)?,
            };
            executor.transform(stream, &from, &to, direction)?;
            target.now_holds(&executor.blueprint().shape, Side::Output, to.format);
            Ok(())
        })
    })
}

fn upload(handle: &mut Handle, host: Address, descriptor: Address) -> Result {
    require(!host.is_null(), HIPFFT_INVALID_VALUE, "the host's array is NULL")?;
    let (stream, executor) = (handle.stream, handle.distributed()?);
    let target = Descriptor::find(descriptor)?;
    let pieces = target.pieces(executor.blueprint(), Side::Input)?;
    executor.upload(stream, Side::Input, host, &pieces)?;
    target.now_holds(&executor.blueprint().shape, Side::Input, pieces.format);
    Ok(())
}

fn download(handle: &mut Handle, descriptor: Address, host: Address) -> Result {
    require(!host.is_null(), HIPFFT_INVALID_VALUE, "the host's array is NULL")?;
    let (stream, executor) = (handle.stream, handle.distributed()?);
    let source = Descriptor::find(descriptor)?;
    let side = source.side_held(&executor.blueprint().shape);
    Ok(executor.download(stream, side, &source.pieces(executor.blueprint(), side)?, host)?)
}

fn convert(handle: &mut Handle, from: Address, to: Address) -> Result {
    let (stream, executor) = (handle.stream, handle.distributed()?);
    let (source, target) = (Descriptor::find(from)?, Descriptor::find(to)?);
    let blueprint = executor.blueprint();
    let side = source.side_held(&blueprint.shape);
    let (from, to) = (source.pieces(blueprint, side)?, target.pieces(blueprint, side)?);
    if from.format.is_like(to.format, &blueprint.shape) {
        // The caller's kernels may have written either side of a real transform, so all is copied.
        let sizes = source.sizes().zip(target.sizes()).map(|(from, to)| from.min(to));
        executor.duplicate(stream, &from, &to, sizes)?;
    } else {
        executor.convert(stream, side, &from, &to)?;
    }
    target.now_holds(&executor.blueprint().shape, side, to.format);
    Ok(())
}
