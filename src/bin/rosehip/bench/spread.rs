//! FFT cases on several GPUs, all of which are the current one. A call includes the copies from and
//! to the host, which is the only way into a descriptor, so these are for checking.

use std::ptr::null_mut;

use anyhow::{Result, ensure};
use rosehip::gpu::{Address, Stream};

use super::arrays::{Arrays, Operand};
use super::case::{Prepared, Problem, choose, parse_sizes};
use super::check::Check;
use super::fft::{FftProblem, INPUT, OUTPUT};
use crate::library::{Dialect, Library, Owned, call};

pub const LAYOUT: &str = "spread";
const PIECES: usize = 2;

const HIPFFT_C2C: i32 = 0x29;
const HIPFFT_Z2Z: i32 = 0x69;
const HIPFFT_FORWARD: i32 = -1;
const FORMAT_INPLACE: i32 = 2;
const COPY_HOST_TO_DEVICE: i32 = 0;
const COPY_DEVICE_TO_HOST: i32 = 1;

pub struct SpreadProblem {
    whole: FftProblem,
    lengths: Vec<i32>,
    kind: i32,
}

impl SpreadProblem {
    pub fn parse(kind: &str, dims: &str, batch: &str) -> Result<Self> {
        ensure!(batch == "1", "the layout {LAYOUT} takes a batch of 1");
        Ok(Self {
            whole: FftProblem::parse(kind, dims, batch, "packed")?,
            lengths: parse_sizes(dims)?.into_iter().map(|length| length as i32).collect(),
            kind: choose("type", kind, &[("c2c", HIPFFT_C2C), ("z2z", HIPFFT_Z2Z)])?,
        })
    }
}

impl Problem for SpreadProblem {
    fn operands(&self) -> Vec<Operand> {
        self.whole.operands()
    }

    fn prepare<'a>(&'a self, library: &'a Library, arrays: &'a Arrays) -> Result<Prepared<'a>> {
        ensure!(library.dialect == Dialect::Hip, "lacks hipfftXtSetGPUs");
        let function = |name: &str| library.function(&format!("hipfft{name}"));
        let plan = Owned::<usize>::create(function("Create")?, function("Destroy")?)?;
        let mut devices = [arrays.device.number(); PIECES];
        let (mut lengths, mut scratch_bytes) = (self.lengths.clone(), [0usize; PIECES]);
        let (no_embedding, one) = (null_mut::<i32>(), 1i32);
        // SAFETY: these are the functions' parameters, with a size for each device.
        unsafe {
            call!(function("XtSetGPUs")?, plan.handle(), PIECES as i32, devices.as_mut_ptr())?;
            call! {
                function("MakePlanMany")?, plan.handle(), lengths.len() as i32, lengths.as_mut_ptr(),
                no_embedding, one, one, no_embedding, one, one, self.kind, one,
                scratch_bytes.as_mut_ptr()
            }?;
        }
        let call = move || {
            let mut host = vec![0u8; arrays.operand(INPUT).bytes()];
            arrays.device.download(Stream::DEFAULT, &mut host, arrays.address(INPUT))?;
            let (plan, data, copy) = (plan.handle(), host.as_mut_ptr(), function("XtMemcpy")?);
            let mut pieces = Address::NULL;
            // SAFETY: these are the functions' parameters, and `data` holds the whole array.
            unsafe {
                call!(function("XtMalloc")?, plan, &raw mut pieces, FORMAT_INPLACE)?;
                call!(copy, plan, pieces, data, COPY_HOST_TO_DEVICE)?;
                call!(function("XtExecDescriptor")?, plan, pieces, pieces, HIPFFT_FORWARD)?;
                call!(copy, plan, data, pieces, COPY_DEVICE_TO_HOST)?;
                call!(function("XtFree")?, pieces)?;
            }
            arrays.device.upload(Stream::DEFAULT, arrays.address(OUTPUT), &host)?;
            arrays.wait()
        };
        Ok(Prepared { call: Box::new(call), scratch_bytes: Some(scratch_bytes.iter().sum()) })
    }

    fn check(&self) -> Check {
        self.whole.check()
    }
}
