//! The CUDA driver, which is what HIP runs on with NVIDIA's GPUs.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ptr::{null, null_mut};

use super::driver::{self, Context, Driver, Handle, Launch, SUCCESS, Selector, SharedCalls, call};
use super::libraries::{Library, function_table, text_from_c, text_in};
use super::{
    Address, BlockShape, Description, Error, MatrixUnits, Result, Rows, Stream, Tensor,
    TensorElement, TensorMap, Vendor,
};

const DEINITIALIZED: c_int = 4;
const CONTEXT_IS_DESTROYED: c_int = 709;
const MEMORY_BY_ADDRESS: c_int = 4;
const FUNCTION_MAX_DYNAMIC_SHARED_BYTES: c_int = 8;
const FUNCTION_SHARED_CARVE_OUT: c_int = 9;
const LAUNCH_PROGRAMMATIC_STREAM_SERIALIZATION: c_int = 6;
/// 12.3, from which a graph can capture a kernel that starts early.
const FIRST_VERSION_WITH_EARLY_STARTS: c_int = 12030;

function_table! {
    struct CudaCalls {
        error_text = cuGetErrorString(c_int, *mut *const c_char);
        version = cuDriverGetVersion(*mut c_int);
        device_count = cuDeviceGetCount(*mut c_int);
        device_name = cuDeviceGetName(*mut c_char, c_int, c_int);
        total_memory = cuDeviceTotalMem_v2(*mut usize, c_int);
        attribute = cuDeviceGetAttribute(*mut c_int, c_int, c_int);
        retain_primary_context = cuDevicePrimaryCtxRetain(*mut Handle, c_int);
        get_context = cuCtxGetCurrent(*mut Handle);
        set_context = cuCtxSetCurrent(Handle);
        enable_peer = cuCtxEnablePeerAccess(Handle, c_uint);
        context_device = cuCtxGetDevice(*mut c_int);
        context_id = cuCtxGetId(Handle, *mut u64);
        copy = cuMemcpyAsync(Address, Address, usize, Stream);
        copy_rows = cuMemcpy2DAsync_v2(*const RowCopy, Stream);
        fill = cuMemsetD8Async(Address, u8, usize, Stream);
        launch = cuLaunchKernelEx(*const LaunchConfig, Handle, *mut *mut c_void, *mut *mut c_void);
        set_function_attribute = cuFuncSetAttribute(Handle, c_int, c_int);
        encode_tensor_map = cuTensorMapEncodeTiled(
            *mut TensorMap, c_int, c_uint, Address, *const u64, *const u64, *const u32, *const u32,
            c_int, c_int, c_int, c_int,
        );
    }
}

/// `CUdevice_attribute`.
#[derive(Clone, Copy)]
enum Attribute {
    MaxThreadsPerBlock = 1,
    MaxGridDimX = 5,
    WarpSize = 10,
    ClockRate = 13,
    MultiprocessorCount = 16,
    PciBusId = 33,
    PciDeviceId = 34,
    L2CacheSize = 38,
    MaxThreadsPerMultiprocessor = 39,
    ComputeCapabilityMajor = 75,
    ComputeCapabilityMinor = 76,
    MaxSharedMemoryPerMultiprocessor = 81,
    MaxSharedMemoryPerBlockOptin = 97,
}

/// `CUlaunchConfig`.
#[repr(C)]
struct LaunchConfig {
    grid: [c_uint; 3],
    block: [c_uint; 3],
    shared_bytes: c_uint,
    stream: Stream,
    attributes: *const LaunchAttribute,
    attribute_count: c_uint,
}

/// `CUlaunchAttribute`, whose value is a union.
#[repr(C)]
struct LaunchAttribute {
    id: c_int,
    value: [u64; 8],
}

/// `CUDA_MEMCPY2D`.
#[repr(C)]
struct RowCopy {
    from: RowCopySide,
    to: RowCopySide,
    width: usize,
    count: usize,
}

#[repr(C)]
struct RowCopySide {
    origin: [usize; 2],
    memory_type: c_int,
    host: Address,
    device: Address,
    array: Handle,
    pitch: usize,
}

impl From<Rows> for RowCopySide {
    fn from(rows: Rows) -> Self {
        Self {
            origin: [0; 2],
            memory_type: MEMORY_BY_ADDRESS,
            host: Address::NULL,
            device: rows.first,
            array: null_mut(),
            pitch: rows.pitch,
        }
    }
}

pub struct Cuda {
    shared: SharedCalls,
    own: CudaCalls,
    version: c_int,
}

impl Cuda {
    pub fn bind(library: Library) -> Result<Self> {
        let cuda = Self {
            shared: SharedCalls::bind(library, Vendor::Nvidia)?,
            own: CudaCalls::bind(library, Vendor::Nvidia)?,
            version: 0,
        };
        let mut version = 0;
        // SAFETY: it writes one integer.
        unsafe { call!(cuda, cuda.own.version, &mut version) }?;
        Ok(Self { version, ..cuda })
    }

    /// Starts the driver, with calls that every release has.
    pub fn has_devices(library: Library) -> bool {
        function_table! {
            struct Probe {
                start = cuInit(c_uint);
                device_count = cuDeviceGetCount(*mut c_int);
            }
        }
        let mut count = 0;
        Probe::bind(library, Vendor::Nvidia).is_ok_and(|probe| {
            // SAFETY: the first takes no pointers, and the second writes one integer.
            unsafe {
                (probe.start.address)(0) == SUCCESS
                    && (probe.device_count.address)(&mut count) == SUCCESS
                    && count > 0
            }
        })
    }

    fn attribute(&self, number: i32, attribute: Attribute) -> Result<u32> {
        let mut value = 0;
        // SAFETY: it writes one integer.
        unsafe { call!(self, self.own.attribute, &mut value, attribute as c_int, number) }?;
        Ok(value as u32)
    }

    fn context(&self, number: i32, handle: Handle) -> Result<Context> {
        let mut generation = 0;
        // SAFETY: the driver has just given us `handle`, and it writes one integer.
        unsafe { call!(self, self.own.context_id, handle, &mut generation) }?;
        Ok(Context { number, selector: Selector(handle as usize), generation })
    }
}

impl Driver for Cuda {
    fn calls(&self) -> &SharedCalls {
        &self.shared
    }

    fn check(&self, function: &'static str, call: &mut dyn FnMut() -> c_int) -> Result<()> {
        let status = call();
        if status == SUCCESS {
            return Ok(());
        }
        if status == DEINITIALIZED {
            // By now it has no text for its statuses either.
            let text = "the driver has shut down, as the process is exiting";
            return Err(driver::error(function, status, text.to_owned()));
        }
        let mut text = null();
        // SAFETY: it stores a static C string, or null.
        let text = unsafe {
            (self.own.error_text.address)(status, &mut text);
            text_from_c(text)
        };
        Err(driver::error(function, status, text))
    }

    fn device_count(&self) -> Result<i32> {
        let mut count = 0;
        // SAFETY: it writes one integer.
        unsafe { call!(self, self.own.device_count, &mut count) }?;
        Ok(count)
    }

    fn describe(&self, number: i32) -> Result<Description> {
        use Attribute::*;
        let (mut name, mut total_memory) = ([0u8; 256], 0);
        let room = name.len() as c_int;
        // SAFETY: the first writes at most `room` characters, and the second one integer.
        unsafe {
            call!(self, self.own.device_name, name.as_mut_ptr().cast(), room, number)?;
            call!(self, self.own.total_memory, &mut total_memory, number)?;
        }
        let get = |attribute| self.attribute(number, attribute);
        let (major, minor) = (get(ComputeCapabilityMajor)?, get(ComputeCapabilityMinor)?);
        let reported = Description {
            name: text_in(&name),
            architecture: format!("sm_{major}{minor}"),
            vendor: Vendor::Nvidia,
            total_memory: total_memory as u64,
            shared_memory_per_block: get(MaxSharedMemoryPerBlockOptin)?,
            shared_memory_per_multiprocessor: get(MaxSharedMemoryPerMultiprocessor)?,
            registers_per_multiprocessor: 0,
            wave_size: get(WarpSize)?,
            max_threads_per_block: get(MaxThreadsPerBlock)?,
            max_threads_per_multiprocessor: get(MaxThreadsPerMultiprocessor)?,
            max_grid_blocks: get(MaxGridDimX)?,
            max_cluster_blocks: 1,
            clock_khz: get(ClockRate)?,
            multiprocessors: get(MultiprocessorCount)?,
            pci_bus: get(PciBusId)?,
            pci_device: get(PciDeviceId)?,
            last_level_cache: get(L2CacheSize)?.into(),
            matrix_units: MatrixUnits::None,
        };
        Ok(reported.completed_by_architecture())
    }

    fn current_context(&self) -> Result<Context> {
        let handle = self.selected()?.0 as Handle;
        if handle.is_null() {
            return self.default_context(0);
        }
        let mut number = 0;
        // SAFETY: it writes one integer.
        unsafe { call!(self, self.own.context_device, &mut number) }?;
        match self.context(number, handle) {
            // A reset leaves the primary context current, until somebody starts it again.
            Err(Error::Runtime { status: CONTEXT_IS_DESTROYED, .. }) => {
                self.default_context(number)
            }
            context => context,
        }
    }

    fn default_context(&self, number: i32) -> Result<Context> {
        let mut handle = null_mut();
        // SAFETY: it writes one handle. We never release it, as our kernels live in it.
        unsafe { call!(self, self.own.retain_primary_context, &mut handle, number) }?;
        self.context(number, handle)
    }

    fn selected(&self) -> Result<Selector> {
        let mut handle = null_mut();
        // SAFETY: it writes one handle.
        unsafe { call!(self, self.own.get_context, &mut handle) }?;
        Ok(Selector(handle as usize))
    }

    fn select(&self, selector: Selector) -> Result<()> {
        // SAFETY: a selector is null or a context that the driver gave us.
        unsafe { call!(self, self.own.set_context, selector.0 as Handle) }
    }

    fn enable_peer(&self, peer: Selector) -> Result<()> {
        // SAFETY: a device's selector is a context that the driver gave us.
        unsafe { call!(self, self.own.enable_peer, peer.0 as Handle, 0) }
    }

    fn copy(&self, stream: Stream, to: Address, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: an address names enough memory, by this module's contract.
        unsafe { call!(self, self.own.copy, to, from, bytes, stream) }
    }

    fn copy_rows(
        &self,
        stream: Stream,
        to: Rows,
        from: Rows,
        width: usize,
        count: usize,
    ) -> Result<()> {
        let copy = RowCopy { from: from.into(), to: to.into(), width, count };
        // SAFETY: an address names enough memory, by this module's contract.
        unsafe { call!(self, self.own.copy_rows, &copy, stream) }
    }

    fn fill_zero(&self, stream: Stream, address: Address, bytes: usize) -> Result<()> {
        // SAFETY: an address names enough memory, by this module's contract.
        unsafe { call!(self, self.own.fill, address, 0, bytes, stream) }
    }

    fn launch(&self, launch: &Launch) -> Result<()> {
        const STARTS_EARLY: LaunchAttribute = LaunchAttribute {
            id: LAUNCH_PROGRAMMATIC_STREAM_SERIALIZATION,
            value: [1, 0, 0, 0, 0, 0, 0, 0],
        };
        let starts_early = launch.starts_early && self.version >= FIRST_VERSION_WITH_EARLY_STARTS;
        let config = LaunchConfig {
            grid: [launch.blocks, 1, 1],
            block: [launch.shape.threads, 1, 1],
            shared_bytes: launch.shape.shared_bytes,
            stream: launch.stream,
            attributes: &STARTS_EARLY,
            attribute_count: starts_early.into(),
        };
        // CUDA pads before a parameter that is aligned past 16 bytes, so it must do the placing.
        let mut list = [launch.arguments.as_ptr().cast_mut().cast()];
        // SAFETY: the module is loaded, and the driver copies the arguments before it returns. The
        // addresses among them name enough memory, by this module's contract.
        unsafe {
            call!(self, self.own.launch, &config, launch.function, list.as_mut_ptr(), null_mut())
        }
    }

    fn allow_shared_memory(&self, function: Handle, shape: BlockShape) -> Result<()> {
        // SAFETY: the driver gave us the function, and its module is loaded.
        let set = |attribute, value: u32| unsafe {
            call!(self, self.own.set_function_attribute, function, attribute, value as c_int)
        };
        set(FUNCTION_MAX_DYNAMIC_SHARED_BYTES, shape.shared_bytes)?;
        shape.shared_percent.map_or(Ok(()), |percent| set(FUNCTION_SHARED_CARVE_OUT, percent))
    }

    fn tensor_map(&self, tensor: &Tensor) -> Result<TensorMap> {
        const NOT_INTERLEAVED: c_int = 0;
        const SWIZZLE_128_BYTES: c_int = 3;
        const FETCH_128_BYTES: c_int = 2;
        const FETCH_256_BYTES: c_int = 3;
        const ZEROS_OUTSIDE: c_int = 0;
        const TF32: c_int = 11;
        let element = match tensor.element {
            // The first three values of `CUtensorMapDataType` are the unsigned integers.
            TensorElement::Bytes(bytes) => bytes.ilog2() as c_int,
            TensorElement::Tf32 => TF32,
        };
        let Tensor { address, sides, byte_strides, box_sides, .. } = tensor;
        let (mut map, every_element) = (bytemuck::Zeroable::zeroed(), [1; 3]);
        // SAFETY: each array has the length that the rank asks for, and it writes one map.
        unsafe {
            call!(
                self,
                self.own.encode_tensor_map,
                &mut map,
                element,
                sides.len() as c_uint,
                *address,
                sides.as_ptr(),
                byte_strides.as_ptr(),
                box_sides.as_ptr(),
                every_element.as_ptr(),
                NOT_INTERLEAVED,
                SWIZZLE_128_BYTES,
                if tensor.fetches_pairs_of_lines { FETCH_256_BYTES } else { FETCH_128_BYTES },
                ZEROS_OUTSIDE,
            )
        }?;
        Ok(map)
    }
}
