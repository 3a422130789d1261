//! The calls that run a plan. The plan decides the type: a call's name gives only its direction.

use std::ffi::{c_int, c_void};

use super::handle::hipfftHandle;
use super::types::hipfftResult::{self, *};
use super::types::{
    HIPFFT_BACKWARD, HIPFFT_FORWARD, hipfftComplex, hipfftDoubleComplex, hipfftDoubleReal,
    hipfftReal,
};
use super::{Failure, Result, export};
use crate::fft::{Direction, Kind};
use crate::gpu::Address;

/// The hipfftExec calls put a transform on the plan's stream. It is in place if the two pointers
/// are equal. Otherwise only a complex-to-real transform may change its input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftExecC2C(
    plan: hipfftHandle,
    idata: *mut hipfftComplex,
    odata: *mut hipfftComplex,
    direction: c_int,
) -> hipfftResult {
    execute(
        "hipfftExecC2C",
        plan,
        [Address::of(idata), Address::of(odata)],
        Sign::Strict(direction),
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftExecR2C(
    plan: hipfftHandle,
    idata: *mut hipfftReal,
    odata: *mut hipfftComplex,
) -> hipfftResult {
    execute(
        "hipfftExecR2C",
        plan,
        [Address::of(idata), Address::of(odata)],
        Sign::Strict(HIPFFT_FORWARD),
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftExecC2R(
    plan: hipfftHandle,
    idata: *mut hipfftComplex,
    odata: *mut hipfftReal,
) -> hipfftResult {
    execute(
        "hipfftExecC2R",
        plan,
        [Address::of(idata), Address::of(odata)],
        Sign::Strict(HIPFFT_BACKWARD),
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftExecZ2Z(
    plan: hipfftHandle,
    idata: *mut hipfftDoubleComplex,
    odata: *mut hipfftDoubleComplex,
    direction: c_int,
) -> hipfftResult {
    execute(
        "hipfftExecZ2Z",
        plan,
        [Address::of(idata), Address::of(odata)],
        Sign::Strict(direction),
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftExecD2Z(
    plan: hipfftHandle,
    idata: *mut hipfftDoubleReal,
    odata: *mut hipfftDoubleComplex,
) -> hipfftResult {
    execute(
        "hipfftExecD2Z",
        plan,
        [Address::of(idata), Address::of(odata)],
        Sign::Strict(HIPFFT_FORWARD),
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftExecZ2D(
    plan: hipfftHandle,
    idata: *mut hipfftDoubleComplex,
    odata: *mut hipfftDoubleReal,
) -> hipfftResult {
    execute(
        "hipfftExecZ2D",
        plan,
        [Address::of(idata), Address::of(odata)],
        Sign::Strict(HIPFFT_BACKWARD),
    )
}

/// Runs a plan of any type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipfftXtExec(
    plan: hipfftHandle,
    input: *mut c_void,
    output: *mut c_void,
    direction: c_int,
) -> hipfftResult {
    execute("hipfftXtExec", plan, [Address::of(input), Address::of(output)], Sign::Loose(direction))
}

fn execute(
    name: &str,
    plan: hipfftHandle,
    [input, output]: [Address; 2],
    sign: Sign,
) -> hipfftResult {
    export(name, &[&plan, &input, &output, &sign], || {
        plan.on_every_rank(|handle| {
            handle.show_shape();
            let direction = sign.direction(handle.shape().map(|shape| shape.kind))?;
            handle.execute(input, output, direction)
        })
    })
}

/// A direction as the caller gave it. Upstream's two families of calls read it differently.
#[derive(Clone, Copy, Debug)]
pub enum Sign {
    Strict(c_int),
    /// A real transform needs no valid sign, and a wrong one has another status.
    Loose(c_int),
}

impl Sign {
    /// The direction for a plan of this kind, if one has been made.
    pub fn direction(self, kind: Option<Kind>) -> Result<Direction> {
        let (sign, status) = match (self, kind) {
            (Self::Strict(sign), _) => (sign, HIPFFT_EXEC_FAILED),
            (Self::Loose(_), Some(Kind::RealToComplex)) => return Ok(Direction::Forward),
            (Self::Loose(sign), Some(Kind::ComplexToReal)) if sign != HIPFFT_FORWARD => {
                return Ok(Direction::Backward);
            }
            (Self::Loose(sign), _) => (sign, HIPFFT_INTERNAL_ERROR),
        };
        match (sign, kind) {
            (_, None) => Err(Failure::rejected(status, "no plan has been made")),
            (HIPFFT_FORWARD, Some(Kind::Complex | Kind::RealToComplex)) => Ok(Direction::Forward),
            (HIPFFT_BACKWARD, Some(Kind::Complex | Kind::ComplexToReal)) => Ok(Direction::Backward),
            _ => Err(Failure::rejected(status, "the plan has no such direction")),
        }
    }
}
