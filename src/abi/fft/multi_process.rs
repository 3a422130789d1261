//! The calls for transforms across MPI processes. They need a build with the feature `mpi`.

use std::ffi::{c_int, c_longlong, c_void};
use std::sync::Arc;

use super::descriptor::format_of;
use super::handle::hipfftHandle;
use super::spread::together;
use super::types::hipfftMpCommType::{self, *};
use super::types::hipfftResult::{self, *};
use super::types::hipfftXtSubFormat;
use super::{Failure, Result, export, require};
use crate::abi::unchecked::Unchecked;
use crate::fft::distributed::Network;

/// Spreads the next plan over the ranks of the MPI_Comm at comm_handle, all of which must call
/// this. From then on they must all plan, ask for sizes and execute together too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftMpAttachComm(
    plan: hipfftHandle,
    comm_type: Unchecked<hipfftMpCommType>,
    comm_handle: *mut c_void,
) -> hipfftResult {
    export("hipfftMpAttachComm", &[&plan, &comm_type, &comm_handle], || {
        require_mpi()?;
        let check_handle = || {
            let is_unplanned = plan.with(|handle| Ok(handle.shape().is_none()))?;
            require(is_unplanned, HIPFFT_INVALID_PLAN, "it must come before planning")
        };
        let network = match comm_type.checked().ok_or(HIPFFT_INVALID_VALUE)? {
            // SAFETY: the caller's pointer is null or points to a communicator.
            HIPFFT_COMM_MPI => Some(unsafe { connect(comm_handle) }?),
            HIPFFT_COMM_NONE => None,
        };
        // Connecting comes first, since the other ranks wait for this one there.
        match &network {
            Some(network) => together(&**network, check_handle)?,
            None => check_handle()?,
        }
        plan.change(|handle| handle.spread.network = network)
    })
}

/// Gives this rank's boxes of the input and the output: for each axis, slowest first, the first
/// index, one past the last, and the stride. Planning checks that all ranks' boxes tile the array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftXtSetDistribution(
    plan: hipfftHandle,
    rank: c_int,
    input_lower: *const c_longlong,
    input_upper: *const c_longlong,
    output_lower: *const c_longlong,
    output_upper: *const c_longlong,
    input_stride: *const c_longlong,
    output_stride: *const c_longlong,
) -> hipfftResult {
    let sides =
        [[input_lower, input_upper, input_stride], [output_lower, output_upper, output_stride]];
    export("hipfftXtSetDistribution", &[&plan, &rank], || {
        require_mpi()?;
        let is_complete = !sides.as_flattened().iter().any(|array| array.is_null());
        require(
            is_complete && (1..=3).contains(&rank),
            HIPFFT_INVALID_VALUE,
            "it needs six arrays of 1 to 3 numbers",
        )?;
        let corners = |arrays: [*const c_longlong; 3]| {
            // SAFETY: each of the caller's arrays has `rank` entries.
            (0..rank as usize).map(|axis| arrays.map(|array| unsafe { *array.add(axis) })).collect()
        };
        plan.change(|handle| handle.spread.boxes = Some(sides.map(corners)))
    })
}

/// For the hipfftExec calls on plain pointers: a forward transform reads the first format and
/// writes the second, and a backward one the other way round.
#[unsafe(no_mangle)]
pub extern "C" fn hipfftXtSetSubformatDefault(
    plan: hipfftHandle,
    subformat_forward: Unchecked<hipfftXtSubFormat>,
    subformat_inverse: Unchecked<hipfftXtSubFormat>,
) -> hipfftResult {
    export("hipfftXtSetSubformatDefault", &[&plan, &subformat_forward, &subformat_inverse], || {
        require_mpi()?;
        let formats = format_of(subformat_forward).zip(format_of(subformat_inverse));
        let formats = formats.ok_or(HIPFFT_INVALID_VALUE)?;
        plan.change(|handle| handle.spread.formats = formats.into())
    })
}

fn require_mpi() -> Result {
    let advice = "this build has no MPI; configure it with -DROSEHIP_MPI=ON";
    if cfg!(feature = "mpi") {
        Ok(())
    } else {
        Err(Failure::explained(HIPFFT_NOT_SUPPORTED, advice))
    }
}

/// # Safety
/// `communicator` is null or points to an `MPI_Comm`.
unsafe fn connect(communicator: *const c_void) -> Result<Arc<dyn Network>> {
    require(!communicator.is_null(), HIPFFT_INVALID_VALUE, "the communicator is NULL")?;
    #[cfg(feature = "mpi")]
    // SAFETY: as the caller promises.
    return Ok(Arc::new(unsafe { super::mpi::Channel::open(communicator) }?));
    #[cfg(not(feature = "mpi"))]
    Err(HIPFFT_NOT_SUPPORTED.into())
}
