//! FFT cases that go through the multi-GPU interface, with all their pieces on the one device.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use anyhow::{Context, Result};
use rosehip::gpu::{Address, Device};

use super::case::{Prepared, choose, parse_size};
use crate::library::{Function, Library, Owned, call};

const FORMAT_INPUT: i32 = 0;
const FORMAT_OUTPUT: i32 = 1;
const FORMAT_SHUFFLED: i32 = 3;
const COPY_IN: i32 = 0;
const COPY_OUT: i32 = 1;

#[derive(Clone, Copy, PartialEq)]
pub struct Pieces {
    count: usize,
    output_format: i32,
}

impl Pieces {
    /// From the two halves of `4-pieces` or `4-shuffled`.
    pub fn parse(count: &str, format: &str) -> Result<Self> {
        let formats = [("pieces", FORMAT_OUTPUT), ("shuffled", FORMAT_SHUFFLED)];
        Ok(Self { count: parse_size(count)?, output_format: choose("format", format, &formats)? })
    }

    /// `make_plan` plans with a handle. The data goes into the pieces here, and comes out of them
    /// after the first call, which is the one that is checked.
    pub fn prepare<'a>(
        self,
        library: &Library,
        device: &Device,
        [input, output]: [Address; 2],
        direction: i32,
        make_plan: impl FnOnce(usize) -> Result<()>,
    ) -> Result<Prepared<'a>> {
        library.function("rosehipBackendName").context("only rosehip puts pieces on one device")?;
        let function = |name: &str| library.function(&format!("hipfft{name}"));
        let (copy, execute) = (function("XtMemcpy")?, function("XtExecDescriptor")?);
        let plan = Owned::<usize>::create(function("Create")?, function("Destroy")?)?;
        let (set_gpus, devices) = (function("XtSetGPUs")?, vec![device.number(); self.count]);
        // SAFETY: these are its parameters, and the list has `count` entries.
        unsafe { call!(set_gpus, plan.handle(), self.count as i32, devices.as_ptr()) }?;
        make_plan(plan.handle())?;
        let from = Descriptor::new(library, plan.handle(), FORMAT_INPUT)?;
        let to = Descriptor::new(library, plan.handle(), self.output_format)?;
        // SAFETY: these are its parameters. Ours copies by address, so "the host" may be a device.
        unsafe { call!(copy, plan.handle(), from.pointer(), input, COPY_IN) }?;

        let is_first = Cell::new(true);
        // SAFETY: as above.
        let call = move || unsafe {
            call!(execute, plan.handle(), from.pointer(), to.pointer(), direction)?;
            match is_first.replace(false) {
                true => call!(copy, plan.handle(), output, to.pointer(), COPY_OUT),
                false => Ok(()),
            }
        };
        Ok(Prepared { call: Box::new(call), scratch_bytes: None })
    }
}

struct Descriptor {
    pointer: *mut c_void,
    free: Function,
}

impl Descriptor {
    fn new(library: &Library, plan: usize, format: i32) -> Result<Self> {
        let (allocate, free) =
            (library.function("hipfftXtMalloc")?, library.function("hipfftXtFree")?);
        let mut pointer = null_mut();
        // SAFETY: it writes one pointer.
        unsafe { call!(allocate, plan, &raw mut pointer, format) }?;
        Ok(Self { pointer, free })
    }

    fn pointer(&self) -> *mut c_void {
        self.pointer
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: XtMalloc made it, and nothing uses it after this.
        _ = unsafe { call!(self.free, self.pointer) };
    }
}
