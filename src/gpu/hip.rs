//! The HIP runtime: AMD's, or our CPU runtime.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;

use bytemuck::Zeroable;

use super::driver::{self, Context, Driver, Handle, Launch, SUCCESS, Selector, SharedCalls, call};
use super::libraries::{Function, Library, function_table, text_from_c, text_in};
use super::{Address, BlockShape, Description, MatrixUnits, Result, Rows, Stream, Vendor};

const COPY_BY_ADDRESS: c_int = 4;
const LAUNCH_BUFFER_POINTER: usize = 1;
const LAUNCH_BUFFER_SIZE: usize = 2;
const LAUNCH_LIST_END: usize = 3;

function_table! {
    struct HipCalls {
        device_count = hipGetDeviceCount(*mut c_int);
        get_device = hipGetDevice(*mut c_int);
        enable_peer = hipDeviceEnablePeerAccess(c_int, c_uint);
        set_device = hipSetDevice(c_int);
        // The name without the suffix fills the struct of ROCm 5.
        properties = hipGetDevicePropertiesR0600(*mut Properties, c_int);
        copy = hipMemcpyAsync(Address, Address, usize, c_int, Stream);
        copy_rows = hipMemcpy2DAsync(Address, usize, Address, usize, usize, usize, c_int, Stream);
        fill = hipMemsetAsync(Address, c_int, usize, Stream);
        launch = hipModuleLaunchKernel(
            Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Stream,
            *mut *mut c_void, *mut *mut c_void,
        );
        peek_last_error = hipPeekAtLastError();
        take_last_error = hipGetLastError();
    }
}

/// `hipDeviceProp_tR0600`, with the fields that we do not read as padding.
#[repr(C)]
#[derive(Zeroable)]
#[allow(non_snake_case)]
struct Properties {
    name: [u8; 256],
    _to_288: [u8; 32],
    totalGlobalMem: u64,
    sharedMemPerBlock: u64,
    _to_308: [u8; 4],
    warpSize: u32,
    _to_320: [u8; 8],
    maxThreadsPerBlock: u32,
    _to_336: [u8; 12],
    maxGridSize: [u32; 3],
    clockRate: u32,
    _to_388: [u8; 36],
    multiProcessorCount: u32,
    _to_584: [u8; 192],
    pciBusID: u32,
    pciDeviceID: u32,
    _to_616: [u8; 24],
    l2CacheSize: u32,
    _to_624: [u8; 4],
    maxThreadsPerMultiProcessor: u32,
    _to_1160: [u8; 532],
    gcnArchName: [u8; 256],
    maxSharedMemoryPerMultiProcessor: u64,
    _to_1472: [u8; 48],
}

pub struct Hip {
    shared: SharedCalls,
    own: HipCalls,
    error_text: Function<unsafe extern "C" fn(c_int) -> *const c_char>,
}

impl Hip {
    pub fn bind(library: Library) -> Result<Self> {
        Ok(Self {
            shared: SharedCalls::bind(library, Vendor::Amd)?,
            own: HipCalls::bind(library, Vendor::Amd)?,
            // SAFETY: the field's type is the header's.
            error_text: unsafe { library.function("hipGetErrorString") }?,
        })
    }

    /// Asks with calls that every release has, so that one too old for us is still noticed.
    pub fn has_devices(library: Library) -> bool {
        function_table! {
            struct Probe {
                device_count = hipGetDeviceCount(*mut c_int);
            }
        }
        let mut count = 0;
        Probe::bind(library, Vendor::Amd).is_ok_and(|probe| {
            // SAFETY: it writes one integer.
            unsafe { (probe.device_count.address)(&mut count) == SUCCESS && count > 0 }
        })
    }
}

impl Driver for Hip {
    fn calls(&self) -> &SharedCalls {
        &self.shared
    }

    /// From ROCm 7 a thread's last error outlives later successes, and programs poll it. So we take
    /// back one that we caused, unless the caller had one waiting.
    fn check(&self, function: &'static str, call: &mut dyn FnMut() -> c_int) -> Result<()> {
        // SAFETY: these take no pointers, and the text of a status is a static C string.
        unsafe {
            let waiting = (self.own.peek_last_error.address)();
            let status = call();
            if status == SUCCESS {
                return Ok(());
            }
            if waiting == SUCCESS {
                (self.own.take_last_error.address)();
            }
            Err(driver::error(function, status, text_from_c((self.error_text.address)(status))))
        }
    }

    fn device_count(&self) -> Result<i32> {
        let mut count = 0;
        // SAFETY: it writes one integer.
        unsafe { call!(self, self.own.device_count, &mut count) }?;
        Ok(count)
    }

    fn describe(&self, number: i32) -> Result<Description> {
        let mut properties = Properties::zeroed();
        // SAFETY: `Properties` has the size and layout of the struct that it fills.
        unsafe { call!(self, self.own.properties, &mut properties, number) }?;
        let reported = Description {
            name: text_in(&properties.name),
            architecture: text_in(&properties.gcnArchName),
            vendor: Vendor::Amd,
            total_memory: properties.totalGlobalMem,
            shared_memory_per_block: properties.sharedMemPerBlock as u32,
            shared_memory_per_multiprocessor: properties.maxSharedMemoryPerMultiProcessor as u32,
            registers_per_multiprocessor: 0,
            wave_size: properties.warpSize,
            max_threads_per_block: properties.maxThreadsPerBlock,
            max_threads_per_multiprocessor: properties.maxThreadsPerMultiProcessor,
            max_grid_blocks: properties.maxGridSize[0],
            max_cluster_blocks: 1,
            clock_khz: properties.clockRate,
            multiprocessors: properties.multiProcessorCount,
            pci_bus: properties.pciBusID,
            pci_device: properties.pciDeviceID,
            last_level_cache: properties.l2CacheSize.into(),
            matrix_units: MatrixUnits::None,
        };
        Ok(reported.completed_by_architecture())
    }

    fn current_context(&self) -> Result<Context> {
        self.default_context(self.selected()?.0 as i32)
    }

    fn default_context(&self, number: i32) -> Result<Context> {
        Ok(Context { number, selector: Selector(number as usize), generation: 0 })
    }

    fn selected(&self) -> Result<Selector> {
        let mut number = 0;
        // SAFETY: it writes one integer.
        unsafe { call!(self, self.own.get_device, &mut number) }?;
        Ok(Selector(number as usize))
    }

    fn select(&self, selector: Selector) -> Result<()> {
        // SAFETY: it takes no pointers.
        unsafe { call!(self, self.own.set_device, selector.0 as c_int) }
    }

    fn enable_peer(&self, peer: Selector) -> Result<()> {
        // SAFETY: it takes no pointers.
        unsafe { call!(self, self.own.enable_peer, peer.0 as c_int, 0) }
    }

    fn copy(&self, stream: Stream, to: Address, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: an address names enough memory, by this module's contract.
        unsafe { call!(self, self.own.copy, to, from, bytes, COPY_BY_ADDRESS, stream) }
    }

    fn copy_rows(
        &self,
        stream: Stream,
        to: Rows,
        from: Rows,
        width: usize,
        count: usize,
    ) -> Result<()> {
        let (copy, kind) = (self.own.copy_rows, COPY_BY_ADDRESS);
        // SAFETY: an address names enough memory, by this module's contract.
        unsafe {
            call!(
                self, copy, to.first, to.pitch, from.first, from.pitch, width, count, kind, stream
            )
        }
    }

    fn fill_zero(&self, stream: Stream, address: Address, bytes: usize) -> Result<()> {
        // SAFETY: an address names enough memory, by this module's contract.
        unsafe { call!(self, self.own.fill, address, 0, bytes, stream) }
    }

    fn launch(&self, launch: &Launch) -> Result<()> {
        let &Launch { function, stream, blocks, shape, arguments, .. } = launch;
        let BlockShape { threads, shared_bytes: shared, .. } = shape;
        let size = arguments.len();
        let mut extras = [
            LAUNCH_BUFFER_POINTER,
            arguments.as_ptr() as usize,
            LAUNCH_BUFFER_SIZE,
            &raw const size as usize,
            LAUNCH_LIST_END,
        ];
        let (launch, list, extras) = (self.own.launch, null_mut(), extras.as_mut_ptr().cast());
        // SAFETY: the module is loaded, and the runtime copies the arguments before it returns. The
        // addresses among them name enough memory, by this module's contract.
        unsafe {
            call!(self, launch, function, blocks, 1, 1, threads, 1, 1, shared, stream, list, extras)
        }
    }

    fn allow_shared_memory(&self, _function: Handle, _shape: BlockShape) -> Result<()> {
        // All of it is open to every kernel.
        Ok(())
    }
}
