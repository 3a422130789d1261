//! `hipDeviceProp_t` as it is from ROCm 6, under AMD's field names. Runs of fields that we leave
//! at zero are arrays.

use crate::architecture::MAX_THREADS_PER_BLOCK;
use crate::devices::Device;
use crate::error::{Error, Result};
use crate::memory;
use crate::settings::settings;

const NAME_BYTES: usize = 256;
const CLOCK_KHZ: i32 = 2_000_000;
const REGISTERS: i32 = 65_536;
const THREADS_PER_MULTIPROCESSOR: i32 = 2048;

#[repr(C)]
pub struct Properties {
    name: [u8; NAME_BYTES],
    _identifiers: [i32; 7],
    totalGlobalMem: usize,
    sharedMemPerBlock: usize,
    regsPerBlock: i32,
    warpSize: i32,
    memPitch: usize,
    maxThreadsPerBlock: i32,
    maxThreadsDim: [i32; 3],
    maxGridSize: [i32; 3],
    clockRate: i32,
    _constant_memory: usize,
    major: i32,
    minor: i32,
    _texture_alignments: [usize; 2],
    _overlap: i32,
    multiProcessorCount: i32,
    _timeout_and_integration: [i32; 2],
    canMapHostMemory: i32,
    _mode_and_texture_limits: [i32; 41],
    _surface_alignment: usize,
    concurrentKernels: i32,
    _error_correction: i32,
    pciBusID: i32,
    pciDeviceID: i32,
    _domain_and_engines: [i32; 3],
    unifiedAddressing: i32,
    _memory_bus: [i32; 2],
    l2CacheSize: i32,
    _persisting_cache: i32,
    maxThreadsPerMultiProcessor: i32,
    _priorities_and_caches: [i32; 3],
    sharedMemPerMultiprocessor: usize,
    regsPerMultiprocessor: i32,
    managedMemory: i32,
    _board_and_cooperation: [i32; 10],
    sharedMemPerBlockOptin: usize,
    _features_and_reserve: [i32; 114],
    gcnArchName: [u8; NAME_BYTES],
    maxSharedMemoryPerMultiProcessor: usize,
    _amd_features: [i32; 12],
}

impl Properties {
    pub fn of(device: Device) -> Self {
        let architecture = settings().architecture;
        let (major, minor) = architecture.version().unwrap_or_default();
        Self {
            name: c_string("rosehip CPU runtime"),
            totalGlobalMem: memory::total_bytes(),
            sharedMemPerBlock: architecture.shared_memory,
            regsPerBlock: REGISTERS,
            warpSize: architecture.wave_size as i32,
            memPitch: i32::MAX as usize,
            maxThreadsPerBlock: MAX_THREADS_PER_BLOCK as i32,
            maxThreadsDim: [MAX_THREADS_PER_BLOCK as i32, 1, 1],
            maxGridSize: [
                settings().harsh.grid_blocks.map_or(i32::MAX, |blocks| blocks as i32),
                1,
                1,
            ],
            clockRate: CLOCK_KHZ,
            major,
            minor,
            multiProcessorCount: architecture.multiprocessors,
            canMapHostMemory: 1,
            concurrentKernels: 1,
            pciBusID: device.number() + 1,
            unifiedAddressing: 1,
            l2CacheSize: architecture.level_2_cache as i32,
            maxThreadsPerMultiProcessor: THREADS_PER_MULTIPROCESSOR,
            sharedMemPerMultiprocessor: architecture.shared_memory,
            regsPerMultiprocessor: REGISTERS,
            managedMemory: 1,
            sharedMemPerBlockOptin: architecture.shared_memory,
            gcnArchName: c_string(architecture.target),
            maxSharedMemoryPerMultiProcessor: architecture.shared_memory,
            // SAFETY: every field is made of integers.
            ..unsafe { std::mem::zeroed() }
        }
    }

    pub fn attribute(&self, attribute: i32) -> Result<i32> {
        Ok(match attribute {
            attribute::ClockRate => self.clockRate,
            attribute::ComputeCapabilityMajor => self.major,
            attribute::ComputeCapabilityMinor => self.minor,
            attribute::L2CacheSize => self.l2CacheSize,
            attribute::ManagedMemory => self.managedMemory,
            attribute::MaxBlockDimX => self.maxThreadsDim[0],
            attribute::MaxGridDimX => self.maxGridSize[0],
            attribute::MaxSharedMemoryPerBlock => self.sharedMemPerBlock as i32,
            attribute::MaxThreadsPerBlock => self.maxThreadsPerBlock,
            attribute::MaxThreadsPerMultiProcessor => self.maxThreadsPerMultiProcessor,
            attribute::MultiprocessorCount => self.multiProcessorCount,
            attribute::PciBusId => self.pciBusID,
            attribute::PciDeviceId => self.pciDeviceID,
            attribute::WarpSize => self.warpSize,
            _ => return Err(Error::InvalidValue),
        })
    }
}

/// Values of `hipDeviceAttribute_t`, less the prefix `hipDeviceAttribute`.
mod attribute {
    pub const ClockRate: i32 = 5;
    pub const L2CacheSize: i32 = 19;
    pub const ComputeCapabilityMajor: i32 = 23;
    pub const ManagedMemory: i32 = 24;
    pub const MaxBlockDimX: i32 = 26;
    pub const MaxGridDimX: i32 = 29;
    pub const MaxThreadsPerBlock: i32 = 56;
    pub const MaxThreadsPerMultiProcessor: i32 = 57;
    pub const ComputeCapabilityMinor: i32 = 61;
    pub const MultiprocessorCount: i32 = 63;
    pub const PciBusId: i32 = 67;
    pub const PciDeviceId: i32 = 68;
    pub const MaxSharedMemoryPerBlock: i32 = 74;
    pub const WarpSize: i32 = 87;
}

fn c_string(text: &str) -> [u8; NAME_BYTES] {
    let mut bytes = [0; NAME_BYTES];
    bytes[..text.len()].copy_from_slice(text.as_bytes());
    bytes
}
