//! Descriptors as a C program sees them, written out from upstream's headers.

use rosehip_harness::fft::{self, Complex64, GAP_BYTE};
use rosehip_harness::{Word, call, succeed};

use crate::api::{Plan, SUCCESS};
use crate::case::{Case, Side};

pub const INPUT: i32 = 0;
pub const OUTPUT: i32 = 1;
pub const INPLACE: i32 = 2;
pub const SHUFFLED: i32 = 3;
pub const INPUT_SHUFFLED: i32 = 4;

pub const TO_DEVICE: i32 = 0;
pub const TO_HOST: i32 = 1;
pub const BETWEEN_DEVICES: i32 = 2;

#[repr(C)]
pub struct Inner {
    _version: i32,
    pub count: i32,
    pub devices: [i32; 64],
    pub data: [u64; 64],
    pub sizes: [usize; 64],
}

#[repr(C)]
struct Outer {
    _version: i32,
    inner: *const Inner,
    _library: i32,
    sub_format: i32,
}

pub struct Descriptor(*const Outer);

impl Descriptor {
    pub fn new(plan: &Plan, sub_format: i32) -> Self {
        let mut pointer = std::ptr::null();
        succeed!("hipfftXtMalloc", plan, &mut pointer, sub_format);
        Self(pointer)
    }

    pub fn inner(&self) -> &Inner {
        // SAFETY: the library keeps both structs until we free them.
        unsafe { &*(*self.0).inner }
    }

    pub fn sub_format(&self) -> i32 {
        // SAFETY: as above.
        unsafe { (*self.0).sub_format }
    }

    /// The first bytes of a device's piece.
    pub fn piece(&self, index: usize, bytes: usize) -> Vec<u8> {
        assert!(bytes <= self.inner().sizes[index]);
        let mut piece = vec![0; bytes];
        succeed!("rosehipMemcpy", piece.as_mut_ptr(), self.inner().data[index], bytes);
        piece
    }

    /// Copies input from the host.
    pub fn write(&self, plan: &Plan, case: &Case, values: &[Complex64]) {
        let array = case.array(Side::Input);
        succeed!("hipfftXtMemcpy", plan, self, &array.image(array.bytes(), values)[..], TO_DEVICE);
    }

    /// Copies random input from the host, and gives it.
    pub fn fill(&self, plan: &Plan, case: &Case) -> Vec<Complex64> {
        let array = case.array(Side::Input);
        let image = array.random_image(array.bytes(), 11);
        succeed!("hipfftXtMemcpy", plan, self, &image[..], TO_DEVICE);
        array.values(&image)
    }

    /// Copies to the host, which must leave the gaps there alone.
    pub fn values(&self, plan: &Plan, case: &Case, side: Side) -> Vec<Complex64> {
        let array = case.array(side);
        let mut image = vec![GAP_BYTE; array.bytes()];
        succeed!("hipfftXtMemcpy", plan, image.as_mut_ptr(), self, TO_HOST);
        let values = array.values(&image);
        array.erase(&mut image);
        assert_eq!(fft::first_written(&image), None, "a gap was written in {case:?}");
        values
    }
}

impl Word for &Descriptor {
    fn word(self) -> u64 {
        self.0.word()
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        assert!(call!("hipfftXtFree", self.0) == SUCCESS || std::thread::panicking());
    }
}
