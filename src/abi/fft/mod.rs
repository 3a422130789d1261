//! hipFFT's exports, and what stands behind a `hipfftHandle`.

mod arguments;
mod callbacks;
mod descriptor;
mod descriptor_types;
mod exec;
mod handle;
#[cfg(feature = "mpi")]
mod mpi;
mod multi_gpu;
mod multi_process;
mod plan;
mod settings;
mod sizes;
mod spread;
mod types;

use std::fmt::{self, Debug, Display};

use super::guard::{self, Status, guard};
use crate::fft::distributed;
use crate::gpu;
use types::hipfftResult::{self, *};

type Failure = guard::Failure<hipfftResult>;
type Result<T = ()> = std::result::Result<T, Failure>;

impl Status for hipfftResult {
    const SUCCESS: Self = HIPFFT_SUCCESS;
    const PANIC: Self = HIPFFT_INTERNAL_ERROR;
}

impl From<gpu::Error> for Failure {
    fn from(error: gpu::Error) -> Self {
        match error {
            gpu::Error::OutOfMemory => Self::rejected(HIPFFT_ALLOC_FAILED, error),
            gpu::Error::NoSuchDevice(_) => Self::rejected(HIPFFT_INVALID_DEVICE, error),
            gpu::Error::Link(_) => Self::explained(HIPFFT_INVALID_VALUE, error),
            gpu::Error::Unavailable(_) => Self::explained(HIPFFT_SETUP_FAILED, error),
            _ => Self::explained(HIPFFT_INTERNAL_ERROR, error),
        }
    }
}

impl From<distributed::Error> for Failure {
    fn from(error: distributed::Error) -> Self {
        match error {
            distributed::Error::Gpu(error) => execution_failure(error),
            distributed::Error::Disagreement => Self::explained(HIPFFT_INVALID_VALUE, error),
            _ => Self::explained(HIPFFT_EXEC_FAILED, error),
        }
    }
}

/// While a transform runs, the runtime's failures have a status of their own.
fn execution_failure(error: gpu::Error) -> Failure {
    match error {
        gpu::Error::Runtime { .. } => Failure::explained(HIPFFT_EXEC_FAILED, error),
        _ => error.into(),
    }
}

/// Runs the body of the export `name`. The arguments are for the log and the last error's text.
fn export(name: &str, arguments: &[&dyn Debug], body: impl FnOnce() -> Result) -> hipfftResult {
    guard(Call { name, arguments }, body)
}

/// Refuses the call with `status` unless it meets a condition, which `rule` states.
fn require(is_met: bool, status: hipfftResult, rule: &str) -> Result {
    if is_met { Ok(()) } else { Err(Failure::rejected(status, rule)) }
}

struct Call<'a> {
    name: &'a str,
    arguments: &'a [&'a dyn Debug],
}

impl Display for Call<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut call = formatter.debug_tuple(self.name);
        for argument in self.arguments {
            call.field(argument);
        }
        call.finish()
    }
}
