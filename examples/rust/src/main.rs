//! Finds a signal's spectrum twice: with hipFFT, and with hipBLAS as a product with the Fourier
//! matrix. Nothing here names rosehip. `scripts/clients rust` runs it on the CPU runtime.

mod hipfft;

use std::f64::consts::TAU;
use std::ffi::c_int;
use std::ptr::null_mut;

use hip_sys::hipblas::{self, hipblasDoubleComplex, hipblasOperation_t};
use hip_sys::hiprt::{self, hipMemcpyKind};
use num_complex::Complex64;

const LENGTH: usize = 256;
/// The signal's tones, as frequencies and amplitudes.
const TONES: [(usize, Complex64); 2] =
    [(3, Complex64::new(2.0, -1.0)), (100, Complex64::new(0.0, 0.5))];
const TOLERANCE: f64 = 1e-13;

type Result<T> = std::result::Result<T, String>;

/// Makes a call and returns its failure. All three interfaces give 0 for success.
macro_rules! check {
    ($call:expr) => {
        match $call as c_int {
            0 => {}
            status => return Err(format!("{} gave status {status}", stringify!($call))),
        }
    };
}

fn main() -> Result<()> {
    let sample = |time| TONES.iter().map(|&(tone, amplitude)| amplitude * root(tone * time)).sum();
    let signal = DeviceArray::holding(&Vec::from_iter((0..LENGTH).map(sample)))?;
    report("hipFFT", &spectrum_by_fft(&signal)?)?;
    report("hipBLAS", &spectrum_by_product(&signal)?)
}

fn root(power: usize) -> Complex64 {
    Complex64::cis(TAU * (power % LENGTH) as f64 / LENGTH as f64)
}

fn spectrum_by_fft(signal: &DeviceArray) -> Result<Vec<Complex64>> {
    let spectrum = DeviceArray::new(LENGTH)?;
    let mut plan = null_mut();
    // SAFETY: both arrays have the plan's length.
    unsafe {
        check!(hipfft::hipfftPlan1d(&mut plan, LENGTH as c_int, hipfft::Z2Z, 1));
        check!(hipfft::hipfftExecZ2Z(plan, signal.start, spectrum.start, hipfft::FORWARD));
        check!(hiprt::hipDeviceSynchronize());
        check!(hipfft::hipfftDestroy(plan));
    }
    spectrum.download()
}

fn spectrum_by_product(signal: &DeviceArray) -> Result<Vec<Complex64>> {
    let roots = (0..LENGTH * LENGTH).map(|place| root((place / LENGTH) * (place % LENGTH)));
    let matrix = DeviceArray::holding(&Vec::from_iter(roots))?;
    let spectrum = DeviceArray::new(LENGTH)?;
    let (one, zero) = (hipblasDoubleComplex { x: 1.0, y: 0.0 }, hipblasDoubleComplex::default());
    let (conjugated, n) = (hipblasOperation_t::HIPBLAS_OP_C, LENGTH as c_int);
    let [a, x, y] = [&matrix, signal, &spectrum].map(|array| array.start.cast());
    let mut handle = null_mut();
    // SAFETY: the arrays have the sizes given, and `Complex64` is laid out as hipBLAS's type is.
    unsafe {
        check!(hipblas::hipblasCreate(&mut handle));
        check!(hipblas::hipblasZgemv(handle, conjugated, n, n, &one, a, n, x, 1, &zero, y, 1));
        check!(hiprt::hipDeviceSynchronize());
        check!(hipblas::hipblasDestroy(handle));
    }
    spectrum.download()
}

/// A spectrum must hold the tones and nothing else.
fn report(library: &str, spectrum: &[Complex64]) -> Result<()> {
    let mut residue = Vec::from_iter(spectrum.iter().map(|bin| bin / LENGTH as f64));
    for (tone, amplitude) in TONES {
        residue[tone] -= amplitude;
    }
    let error = residue.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt();
    println!("{library}: an error of {error:.1e}");
    if error < TOLERANCE { Ok(()) } else { Err(format!("{library} gave a wrong spectrum")) }
}

/// Complex numbers in device memory.
struct DeviceArray {
    start: *mut Complex64,
    length: usize,
}

impl DeviceArray {
    fn new(length: usize) -> Result<Self> {
        let mut start = null_mut();
        // SAFETY: it writes one pointer.
        check!(unsafe { hiprt::hipMalloc(&mut start, length * size_of::<Complex64>()) });
        Ok(Self { start: start.cast(), length })
    }

    fn holding(values: &[Complex64]) -> Result<Self> {
        let array = Self::new(values.len())?;
        let (to, from, bytes) = (array.start.cast(), values.as_ptr().cast(), size_of_val(values));
        // SAFETY: both sides have that many bytes.
        check!(unsafe { hiprt::hipMemcpy(to, from, bytes, hipMemcpyKind::hipMemcpyHostToDevice) });
        Ok(array)
    }

    fn download(&self) -> Result<Vec<Complex64>> {
        let mut values = vec![Complex64::ZERO; self.length];
        let bytes = size_of_val(&*values);
        let (to, from) = (values.as_mut_ptr().cast(), self.start.cast());
        // SAFETY: both sides have that many bytes.
        check!(unsafe { hiprt::hipMemcpy(to, from, bytes, hipMemcpyKind::hipMemcpyDeviceToHost) });
        Ok(values)
    }
}

impl Drop for DeviceArray {
    fn drop(&mut self) {
        // SAFETY: hipMalloc gave this pointer, and nothing uses it after this.
        _ = unsafe { hiprt::hipFree(self.start.cast()) };
    }
}
