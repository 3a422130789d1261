//! Loading code objects and launching their kernels.

use std::ffi::c_char;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Out, Status, call, fallible_call, give, text};
use crate::architecture::MAX_THREADS_PER_BLOCK;
use crate::compile::{CodeObject, Kernel, Module};
use crate::counters::Counter;
use crate::devices::Device;
use crate::error::{Error, Result, require};
use crate::execute::{Arguments, Launch};
use crate::handles::{Handle, Table};
use crate::queue::{self, CaptureStatus, Work, queues};
use crate::settings::settings;

const HIP_LAUNCH_PARAM_BUFFER_POINTER: usize = 1;
const HIP_LAUNCH_PARAM_BUFFER_SIZE: usize = 2;
const HIP_LAUNCH_PARAM_END: usize = 3;

static MODULES: Mutex<Table<Arc<Module>>> = Mutex::new(Table::new());
static KERNELS: Mutex<Table<Arc<Kernel>>> = Mutex::new(Table::new());

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipModuleLoadData(module: Out<Handle>, image: *const u8) -> Status {
    fallible_call(|| {
        require(!image.is_null(), Error::InvalidValue)?;
        // SAFETY: the image is a code object.
        let code = unsafe { CodeObject::at(image) }.ok_or(Error::InvalidImage)?;
        give(module, || {
            let loaded = Module::load(&code, Device::current())?;
            Counter::LiveModules.add(1);
            Ok(MODULES.lock().insert(loaded))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipModuleUnload(module: Handle) -> Status {
    call(|| {
        queues().check_unsafe_call()?;
        let module = MODULES.lock().remove(module)?;
        module.unload();
        KERNELS.lock().retain(|kernel| !Arc::ptr_eq(&kernel.module, &module));
        Counter::LiveModules.add(-1);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipModuleGetFunction(
    function: Out<Handle>,
    module: Handle,
    name: *const c_char,
) -> Status {
    fallible_call(|| {
        // SAFETY: the name is a C string.
        let name = unsafe { text(name) }.ok_or(Error::InvalidValue)?;
        let module = MODULES.lock().get(module)?.clone();
        let kernel = Arc::new(module.kernel(name)?);
        give(function, || Ok(KERNELS.lock().insert(kernel)))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipModuleLaunchKernel(
    function: Handle,
    blocks: u32,
    blocks_y: u32,
    blocks_z: u32,
    threads: u32,
    threads_y: u32,
    threads_z: u32,
    shared_bytes: u32,
    stream: Handle,
    parameters: *const *const u8,
    extra: *const usize,
) -> Status {
    fallible_call(|| {
        let kernel = KERNELS.lock().get(function)?.clone();
        require([blocks_y, blocks_z, threads_y, threads_z] == [1; 4], Error::InvalidConfiguration)?;
        // SAFETY: one of the two describes the kernel's arguments.
        let arguments = unsafe { read_arguments(&kernel, parameters, extra) }?;
        let shared_bytes = shared_bytes as usize;
        let launch = Launch { kernel, blocks, threads, shared_bytes, arguments };
        check_launch(&launch, stream)?;
        Counter::Launches.add(1);
        queue::submit(stream, Work::Launch(Arc::new(launch)))
    })
}

fn check_launch(launch: &Launch, stream: Handle) -> Result {
    let most_threads = launch.kernel.entry.most_threads.min(MAX_THREADS_PER_BLOCK);
    require((1..=most_threads).contains(&launch.threads), Error::InvalidConfiguration)?;
    require(launch.blocks > 0, Error::InvalidConfiguration)?;
    require(launch.shared_bytes <= settings().architecture.shared_memory, Error::InvalidValue)?;
    let mut queues = queues();
    require(queues.device_of(stream)? == launch.kernel.module.device, Error::InvalidHandle)?;
    // As on AMD's runtime, capture lets a grid that is too large through.
    match queues.capture_status(stream) {
        Ok((CaptureStatus::None, _)) => launch.check_grid(),
        _ => Ok(()),
    }
}

/// # Safety
/// Each pointer is null or as `hipModuleLaunchKernel` takes it.
unsafe fn read_arguments(
    kernel: &Kernel,
    parameters: *const *const u8,
    extra: *const usize,
) -> Result<Arguments> {
    let expected = kernel.entry.argument_bytes as usize;
    // SAFETY: the caller's promise.
    let (start, bytes) = unsafe {
        match (parameters.as_ref(), extra.is_null()) {
            (Some(&only_parameter), true) => (only_parameter, expected),
            (None, false) => read_extra(extra).ok_or(Error::InvalidValue)?,
            _ => return Err(Error::InvalidValue),
        }
    };
    if bytes != expected {
        let name = &kernel.name;
        let reason = format!("kernel '{name}' takes {expected} bytes of arguments, not {bytes}");
        return Err(Error::InvalidValue.because(reason));
    }
    require(!start.is_null(), Error::InvalidValue)?;
    // SAFETY: the arguments have this size.
    Ok(Arguments::new(unsafe { std::slice::from_raw_parts(start, bytes) }))
}

/// AMD's runtime takes the keys in this one order.
///
/// # Safety
/// `extra` is a list of keys and values that ends with `HIP_LAUNCH_PARAM_END`.
unsafe fn read_extra(extra: *const usize) -> Option<(*const u8, usize)> {
    // SAFETY: no word is read past a key that could be the end.
    unsafe {
        let word = |index| *extra.add(index);
        let in_order = word(0) == HIP_LAUNCH_PARAM_BUFFER_POINTER
            && word(2) == HIP_LAUNCH_PARAM_BUFFER_SIZE
            && word(4) == HIP_LAUNCH_PARAM_END;
        in_order.then(|| Some((word(1) as *const u8, *(word(3) as *const usize).as_ref()?)))?
    }
}
