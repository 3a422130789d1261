//! The calls that HIP and CUDA share but for their names, and a trait for those that they do not.

use std::ffi::{c_char, c_int, c_uint, c_void};

use super::libraries::function_table;
use super::{Address, BlockShape, Description, Error, Result, Rows, Stream, Tensor, TensorMap};

/// A runtime's event, module, function or context.
pub type Handle = *mut c_void;

// These have the same values in both runtimes.
pub const SUCCESS: c_int = 0;
pub const INVALID_VALUE: c_int = 1;
pub const OUT_OF_MEMORY: c_int = 2;
pub const NOT_READY: c_int = 600;
pub const PEER_ALREADY_ENABLED: c_int = 704;
pub const CAPTURE_UNSUPPORTED: c_int = 900;
pub const CAPTURE_ISOLATION: c_int = 905;
pub const HOST_MEMORY_PORTABLE: c_uint = 1;
pub const STREAM_NON_BLOCKING: c_uint = 1;
pub const STREAM_LEGACY: usize = 1;
pub const CAPTURE_MODE_RELAXED: c_int = 2;
pub const CAPTURE_STATUS_NONE: c_int = 0;
pub const POINTER_BUFFER_ID: c_int = 7;
pub const EVENT_DEFAULT: c_uint = 0;
pub const EVENT_DISABLE_TIMING: c_uint = 2;
pub const STREAM_PER_THREAD: usize = 2;

function_table! {
    pub struct SharedCalls {
        allocate = hipMalloc | cuMemAlloc_v2(*mut Address, usize);
        free = hipFree | cuMemFree_v2(Address);
        allocate_host = hipHostMalloc | cuMemHostAlloc(*mut Address, usize, c_uint);
        free_host = hipHostFree | cuMemFreeHost(Address);
        can_access_peer = hipDeviceCanAccessPeer | cuDeviceCanAccessPeer(*mut c_int, c_int, c_int);
        allocate_in_stream = hipMallocAsync | cuMemAllocAsync(*mut Address, usize, Stream);
        free_in_stream = hipFreeAsync | cuMemFreeAsync(Address, Stream);
        pointer_attribute =
            hipPointerGetAttribute | cuPointerGetAttribute(*mut c_void, c_int, Address);
        synchronize_device = hipDeviceSynchronize | cuCtxSynchronize();

        create_stream = hipStreamCreateWithFlags | cuStreamCreate(*mut Stream, c_uint);
        destroy_stream = hipStreamDestroy | cuStreamDestroy_v2(Stream);
        synchronize_stream = hipStreamSynchronize | cuStreamSynchronize(Stream);
        wait_for_event = hipStreamWaitEvent | cuStreamWaitEvent(Stream, Handle, c_uint);
        capture_info = hipStreamGetCaptureInfo_v2 | cuStreamGetCaptureInfo_v2(
            Stream, *mut c_int, *mut u64, *mut Handle, *mut *const Handle, *mut usize,
        );
        exchange_capture_mode =
            hipThreadExchangeStreamCaptureMode | cuThreadExchangeStreamCaptureMode(*mut c_int);

        create_event = hipEventCreateWithFlags | cuEventCreate(*mut Handle, c_uint);
        destroy_event = hipEventDestroy | cuEventDestroy_v2(Handle);
        record_event = hipEventRecord | cuEventRecord(Handle, Stream);
        query_event = hipEventQuery | cuEventQuery(Handle);
        synchronize_event = hipEventSynchronize | cuEventSynchronize(Handle);
        elapsed_time = hipEventElapsedTime | cuEventElapsedTime(*mut f32, Handle, Handle);

        load_module = hipModuleLoadData | cuModuleLoadData(*mut Handle, *const c_void);
        unload_module = hipModuleUnload | cuModuleUnload(Handle);
        find_function =
            hipModuleGetFunction | cuModuleGetFunction(*mut Handle, Handle, *const c_char);
    }
}

/// Where a thread's work goes: a device's number on HIP, a context's address on CUDA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selector(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    pub number: i32,
    pub selector: Selector,
    /// Tells a CUDA context from an earlier one that had the same address.
    pub generation: u64,
}

/// One launch of a loaded kernel.
pub struct Launch<'a> {
    pub function: Handle,
    pub stream: Stream,
    pub blocks: u32,
    pub shape: BlockShape,
    /// See [`Description::starts_kernels_early`].
    pub starts_early: bool,
    /// The bytes of the kernel's one parameter.
    pub arguments: &'a [u8],
}

pub trait Driver: Send + Sync {
    fn calls(&self) -> &SharedCalls;
    /// Makes one call, and turns its status into a result.
    fn check(&self, function: &'static str, call: &mut dyn FnMut() -> c_int) -> Result<()>;

    fn device_count(&self) -> Result<i32>;
    fn describe(&self, number: i32) -> Result<Description>;
    /// The context that this thread's work would go to.
    fn current_context(&self) -> Result<Context>;
    fn default_context(&self, number: i32) -> Result<Context>;
    fn selected(&self) -> Result<Selector>;
    fn select(&self, selector: Selector) -> Result<()>;
    /// Lets the selected context reach the memory of `peer`.
    fn enable_peer(&self, peer: Selector) -> Result<()>;

    fn copy(&self, stream: Stream, to: Address, from: Address, bytes: usize) -> Result<()>;
    fn copy_rows(
        &self,
        stream: Stream,
        to: Rows,
        from: Rows,
        width: usize,
        count: usize,
    ) -> Result<()>;
    fn fill_zero(&self, stream: Stream, address: Address, bytes: usize) -> Result<()>;

    fn launch(&self, launch: &Launch) -> Result<()>;
    /// Lets launches of `function` ask for this much shared memory.
    fn allow_shared_memory(&self, function: Handle, shape: BlockShape) -> Result<()>;
    fn tensor_map(&self, _tensor: &Tensor) -> Result<TensorMap> {
        Err(Error::Unavailable("this runtime has no tensor maps".to_owned()))
    }
}

/// Calls a function of a table through a driver's [`Driver::check`]. Needs an `unsafe` block.
macro_rules! call {
    ($driver:expr, $function:expr $(, $argument:expr)* $(,)?) => {{
        let function = $function;
        $driver.check(function.name, &mut || (function.address)($($argument),*))
    }};
}
pub(super) use call;

pub fn error(function: &'static str, status: c_int, text: String) -> Error {
    match status {
        OUT_OF_MEMORY => Error::OutOfMemory,
        _ => Error::Runtime { function, status, text },
    }
}
