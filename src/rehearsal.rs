//! Finds the kernels that a recorded run needs, by making its calls on imaginary devices. The
//! choices are those of a real run, since the same code makes them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::gpu::Device;
use crate::jit::{self, Variant};
use crate::recording::{BadLine, Line, Recording};
use crate::{abi, fft};

pub struct Needs {
    /// Imaginary.
    pub device: &'static Device,
    pub kernels: Vec<Variant>,
}

pub fn rehearse(recording: &Recording) -> Result<Vec<Needs>, BadLine> {
    let mut needs = Vec::new();
    for (backend, description) in &recording.devices {
        let device = Device::imaginary(*backend, description.clone());
        recording.calls.iter().try_for_each(|call| make_call(call, device))?;
        needs.push(Needs { device, kernels: jit::take_wanted(device) });
    }
    Ok(needs)
}

fn make_call(call: &Line, device: &'static Device) -> Result<(), BadLine> {
    let rehearse = match call.keyword() {
        fft::recorded::PROBLEM => fft::recorded::rehearse_problem,
        fft::recorded::POINTWISE => fft::recorded::rehearse_pointwise,
        fft::recorded::TRANSFER => fft::recorded::rehearse_transfer,
        _ => abi::rehearse_blas,
    };
    // A damaged file can describe a device or a call that could not exist.
    let outcome = catch_unwind(AssertUnwindSafe(|| rehearse(call.clone(), device)));
    outcome.unwrap_or_else(|_| Err(call.bad("the recorded device cannot have made this call")))
}
