//! hipFFT's constants and handles as a C program sees them, written out from upstream's headers.

use rosehip_harness::library::{library, note_call};
pub use rosehip_harness::runtime::cpu_runtime_count as count;
use rosehip_harness::{Word, backend_name, call, succeed};

pub const NULL: u64 = 0;
pub const FORWARD: i32 = -1;
pub const BACKWARD: i32 = 1;

pub const C2C: i32 = 0x29;
pub const R2C: i32 = 0x2a;
pub const C2R: i32 = 0x2c;
pub const Z2Z: i32 = 0x69;
pub const D2Z: i32 = 0x6a;
pub const Z2D: i32 = 0x6c;

pub const R_32F: i32 = 0;
pub const R_64F: i32 = 1;
pub const R_16F: i32 = 2;
pub const C_32F: i32 = 4;
pub const C_64F: i32 = 5;
pub const C_16F: i32 = 6;

pub const SUCCESS: i32 = 0;
pub const INVALID_PLAN: i32 = 1;
pub const ALLOC_FAILED: i32 = 2;
pub const INVALID_TYPE: i32 = 3;
pub const INVALID_VALUE: i32 = 4;
pub const INTERNAL_ERROR: i32 = 5;
pub const EXEC_FAILED: i32 = 6;
pub const INVALID_SIZE: i32 = 8;
pub const UNALIGNED_DATA: i32 = 9;
pub const INVALID_DEVICE: i32 = 11;
pub const NOT_IMPLEMENTED: i32 = 14;
pub const NOT_SUPPORTED: i32 = 16;

/// A handle that is destroyed with its owner.
pub struct Plan(pub u64);

impl Plan {
    pub fn create() -> Self {
        let mut plan = Self(NULL);
        succeed!("hipfftCreate", &mut plan.0);
        plan
    }

    pub fn of_length(length: usize, r#type: i32, batch: usize) -> Self {
        let mut plan = Self(NULL);
        succeed!("hipfftPlan1d", &mut plan.0, length, r#type, batch);
        plan
    }

    pub fn set_scale(&self, factor: f64) -> i32 {
        type Function = unsafe extern "C" fn(u64, f64) -> i32;
        let name = "hipfftExtPlanScaleFactor";
        note_call(name);
        // SAFETY: this is the function's type, and it takes no pointer.
        unsafe { library().get::<Function>(name.as_bytes()).unwrap()(self.0, factor) }
    }

    pub fn work_bytes(&self) -> usize {
        let mut bytes = usize::MAX;
        succeed!("hipfftGetSize", self, &mut bytes);
        bytes
    }
}

impl Word for &Plan {
    fn word(self) -> u64 {
        self.0
    }
}

impl Drop for Plan {
    fn drop(&mut self) {
        assert!(call!("hipfftDestroy", self.0) == SUCCESS || std::thread::panicking());
    }
}

pub fn is_on_cpu() -> bool {
    backend_name() == "cpu"
}
