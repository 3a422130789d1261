//! The types of hiplibxt.h, which describe an array on several GPUs.

// C makes and reads these values too.
#![allow(dead_code)]

use std::ffi::{c_int, c_void};

use bytemuck::CheckedBitPattern;

pub const MAX_HIP_DESCRIPTOR_GPUS: usize = 64;

#[repr(C)]
pub struct hipXtDesc {
    pub version: c_int,
    pub nGPUs: c_int,
    pub GPUs: [c_int; MAX_HIP_DESCRIPTOR_GPUS],
    /// Each GPU's piece, or NULL if it has none.
    pub data: [*mut c_void; MAX_HIP_DESCRIPTOR_GPUS],
    /// In bytes.
    pub size: [usize; MAX_HIP_DESCRIPTOR_GPUS],
    pub hipXtState: *mut c_void,
}

#[repr(C)]
pub enum hiplibFormat {
    HIPLIB_FORMAT_HIPFFT = 0,
    HIPLIB_FORMAT_UNDEFINED = 1,
}

#[repr(C)]
pub struct hipLibXtDesc {
    pub version: c_int,
    pub descriptor: *mut hipXtDesc,
    pub library: hiplibFormat,
    /// A hipfftXtSubFormat: how the array is cut at present.
    pub subFormat: c_int,
    pub libDescriptor: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
pub enum hipfftXtCopyType {
    HIPFFT_COPY_HOST_TO_DEVICE = 0,
    HIPFFT_COPY_DEVICE_TO_HOST = 1,
    HIPFFT_COPY_DEVICE_TO_DEVICE = 2,
    HIPFFT_COPY_UNDEFINED = 3,
}
