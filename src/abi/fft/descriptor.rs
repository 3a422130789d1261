//! What stands behind a `hipLibXtDesc`: the structs that the caller sees, and their memory.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};

use parking_lot::Mutex;

use super::descriptor_types::{MAX_HIP_DESCRIPTOR_GPUS, hipLibXtDesc, hipXtDesc, hiplibFormat};
use super::types::hipfftResult::*;
use super::types::hipfftXtSubFormat::{self, *};
use super::{Failure, Result, require};
use crate::abi::unchecked::Unchecked;
use crate::fft::distributed::{Blueprint, Format, Pieces};
use crate::fft::{Kind, Shape, Side, freeing_idle_memory_if_short};
use crate::gpu::{self, Address, Buffer, Device};

/// By the address that the caller has, so that a freed one is not looked into.
static DESCRIPTORS: Mutex<BTreeMap<Address, Arc<Descriptor>>> = Mutex::new(BTreeMap::new());

pub struct Descriptor {
    /// From a `Box`. The caller may read and write it between our calls.
    public: AtomicPtr<Public>,
    _buffers: Vec<Buffer>,
    devices: Vec<&'static Device>,
    /// Of the plan that it was allocated for.
    shape: Shape,
    /// Whether a transform in place leaves it in whichever format is cheapest.
    alternates: bool,
    holds_reals: AtomicBool,
}

#[repr(C)]
struct Public {
    outer: hipLibXtDesc,
    inner: hipXtDesc,
}

pub fn format_of(sub_format: Unchecked<hipfftXtSubFormat>) -> Option<Format> {
    match sub_format.checked()? {
        HIPFFT_XT_FORMAT_INPUT | HIPFFT_XT_FORMAT_OUTPUT => Some(Format::Natural),
        HIPFFT_XT_FORMAT_INPLACE => Some(Format::Natural),
        HIPFFT_XT_FORMAT_INPLACE_SHUFFLED => Some(Format::Shuffled),
        HIPFFT_XT_FORMAT_1D_INPUT_SHUFFLED => Some(Format::InputShuffled),
        HIPFFT_FORMAT_UNDEFINED => None,
    }
}

impl Descriptor {
    pub fn allocate(plan: &Blueprint, sub_format: hipfftXtSubFormat) -> Result<*mut hipLibXtDesc> {
        let allocate = |(&device, bytes)| Buffer::new(device, bytes as usize);
        let allocate_all =
            || plan.devices.iter().zip(piece_bytes(plan, sub_format)).map(allocate).collect();
        let buffers: Vec<_> = freeing_idle_memory_if_short(allocate_all)
            .map_err(|error: gpu::Error| Failure::explained(HIPFFT_INTERNAL_ERROR, error))?;
        let public = Public::allocate(&plan.devices, &buffers, sub_format);
        let side = if sub_format == HIPFFT_XT_FORMAT_INPUT { Side::Input } else { Side::Output };
        let descriptor = Self {
            public: AtomicPtr::new(public),
            _buffers: buffers,
            devices: plan.devices.clone(),
            shape: plan.shape.clone(),
            alternates: format_of(Unchecked::new(sub_format as c_int)) != Some(Format::Natural),
            holds_reals: plan.shape.kind.is_real(side).into(),
        };
        DESCRIPTORS.lock().insert(Address::of(public), Arc::new(descriptor));
        Ok(public.cast())
    }

    pub fn free(address: Address) -> Result {
        let descriptor = DESCRIPTORS.lock().remove(&address);
        descriptor.map(drop).ok_or_else(unknown)
    }

    pub fn find(address: Address) -> Result<Arc<Self>> {
        DESCRIPTORS.lock().get(&address).cloned().ok_or_else(unknown)
    }

    /// Its memory, as one side of `plan` in its present format.
    pub fn pieces(&self, plan: &Blueprint, side: Side) -> Result<Pieces> {
        // SAFETY: `public` lives as long as we do, and the caller leaves it alone during a call.
        let sub_format = unsafe { (*self.public.load(Relaxed)).outer.subFormat };
        let format = format_of(Unchecked::new(sub_format));
        let refusal = || Failure::rejected(HIPFFT_INVALID_VALUE, "the subFormat is undefined");
        self.pieces_in(format.ok_or_else(refusal)?, plan, side)
    }

    /// Its memory, as the output of a transform in place whose input was in this format.
    pub fn pieces_after(&self, input: Format, plan: &Blueprint) -> Result<Pieces> {
        let format = if self.alternates { input.cheapest_result(&plan.shape) } else { input };
        self.pieces_in(format, plan, Side::Output)
    }

    /// The side of `shape` that its numbers are of. For a complex transform that is the output.
    pub fn side_held(&self, shape: &Shape) -> Side {
        let is_output = shape.kind.is_real(Side::Output) == self.holds_reals.load(Relaxed);
        if is_output { Side::Output } else { Side::Input }
    }

    /// The size of each piece.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        // SAFETY: as in `pieces`.
        unsafe { (*self.public.load(Relaxed)).inner.size }.into_iter()
    }

    /// Notes what has just been written to it.
    pub fn now_holds(&self, shape: &Shape, side: Side, format: Format) {
        self.holds_reals.store(shape.kind.is_real(side), Relaxed);
        let sub_format = match format {
            Format::Natural => HIPFFT_XT_FORMAT_INPLACE,
            Format::Shuffled => HIPFFT_XT_FORMAT_INPLACE_SHUFFLED,
            Format::InputShuffled => HIPFFT_XT_FORMAT_1D_INPUT_SHUFFLED,
        };
        if self.alternates {
            // SAFETY: as in `pieces`.
            unsafe { (*self.public.load(Relaxed)).outer.subFormat = sub_format as c_int };
        }
    }

    fn pieces_in(&self, format: Format, plan: &Blueprint, side: Side) -> Result<Pieces> {
        let array = |shape: &Shape| {
            (shape.lengths.clone(), shape.batch, shape.precision, shape.kind == Kind::Complex)
        };
        let is_alike = self.devices == plan.devices && array(&self.shape) == array(&plan.shape);
        require(
            is_alike,
            HIPFFT_INVALID_VALUE,
            "the descriptor is for other sizes, types or GPUs",
        )?;
        let mut needs = plan.piece_bytes(format, side).into_iter().zip(self.sizes());
        let has_room = needs.all(|(needed, size)| needed <= size as u64);
        require(has_room, HIPFFT_INVALID_VALUE, "the descriptor is too small for this use")?;
        // SAFETY: as in `pieces`.
        let inner = unsafe { &(*self.public.load(Relaxed)).inner };
        let pointers = inner.data[..self.devices.len()].iter();
        Ok(Pieces { addresses: pointers.map(|&pointer| Address::of(pointer)).collect(), format })
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and this is the only place that frees it.
        drop(unsafe { Box::from_raw(self.public.load(Relaxed)) });
    }
}

impl Public {
    fn allocate(
        devices: &[&Device],
        buffers: &[Buffer],
        sub_format: hipfftXtSubFormat,
    ) -> *mut Self {
        let mut inner = hipXtDesc {
            version: 0,
            nGPUs: devices.len() as c_int,
            GPUs: [0; MAX_HIP_DESCRIPTOR_GPUS],
            data: [null_mut(); MAX_HIP_DESCRIPTOR_GPUS],
            size: [0; MAX_HIP_DESCRIPTOR_GPUS],
            hipXtState: null_mut(),
        };
        for (index, (device, buffer)) in devices.iter().zip(buffers).enumerate() {
            inner.GPUs[index] = device.number();
            (inner.data[index], inner.size[index]) =
                (buffer.address().as_pointer(), buffer.bytes());
        }
        let outer = hipLibXtDesc {
            version: 0,
            descriptor: null_mut(),
            library: hiplibFormat::HIPLIB_FORMAT_HIPFFT,
            subFormat: sub_format as c_int,
            libDescriptor: null_mut(),
        };
        let public = Box::into_raw(Box::new(Self { outer, inner }));
        // SAFETY: it has just been allocated.
        unsafe { (*public).outer.descriptor = &raw mut (*public).inner };
        public
    }
}

/// The size of each device's piece: enough for all that a descriptor of this kind can come to hold.
fn piece_bytes(plan: &Blueprint, sub_format: hipfftXtSubFormat) -> Vec<u64> {
    let natural = |side| plan.piece_bytes(Format::Natural, side);
    let larger = |a: Vec<u64>, b: Vec<u64>| a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect();
    match sub_format {
        HIPFFT_XT_FORMAT_INPUT => natural(Side::Input),
        HIPFFT_XT_FORMAT_OUTPUT => natural(Side::Output),
        // Upstream's size, which callers may rely on: the output's elements, as complex numbers.
        HIPFFT_XT_FORMAT_INPLACE => {
            let growth = if plan.shape.kind.is_real(Side::Output) { 2 } else { 1 };
            larger(
                natural(Side::Output).iter().map(|bytes| growth * bytes).collect(),
                natural(Side::Input),
            )
        }
        _ => {
            let both_sides =
                |format| [Side::Input, Side::Output].map(|side| plan.piece_bytes(format, side));
            Format::ALL.into_iter().flat_map(both_sides).reduce(larger).expect("there are formats")
        }
    }
}

fn unknown() -> Failure {
    Failure::rejected(HIPFFT_INVALID_VALUE, "hipfftXtMalloc did not give it, or it has been freed")
}
