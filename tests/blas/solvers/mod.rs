//! The LAPACK routines.

mod lu;
mod qr;

use rosehip_harness::{CaptureMode, Stream};

use crate::level3::{CROWD, Checker, for_members, padded};
use crate::prelude::*;

fn integers(values: impl IntoIterator<Item = i32>) -> Vec<Values> {
    values.into_iter().map(|value| Values::from_element(1, 1, f64::from(value).into())).collect()
}

/// One for each member.
fn device_info(wanted: &[i32]) -> Operand {
    Operand::results(I32, wanted.len()).on_device().becoming(&integers(wanted.to_vec()), 0.0)
}

fn host_info(wanted: i32) -> Operand {
    Operand::results(I32, 1).on_host().becoming(&integers([wanted]), 0.0)
}

/// For well-conditioned matrices of this order, with elements up to 2.
fn tolerance(element: Element, order: usize) -> f64 {
    8.0 * (order.isqrt() + 4) as f64 * element.epsilon()
}

/// Checks that the call is refused, and that `info` names the position in its list for each form:
/// plain, Batched and StridedBatched.
fn check_position(
    routine: &str,
    positions: [i32; 3],
    arguments: impl Fn(Operand) -> Vec<Argument>,
) {
    for form in Form::all_of(routine) {
        let position = positions[form.batching as usize];
        if position != 0 {
            check_form(&form, POINTER_MODE_HOST, &arguments(host_info(-position)), INVALID_VALUE);
        }
    }
}

/// A [`Checker`] that runs the call once from a graph and once directly, and compares their bits.
fn check_captured(routine: &str, arguments: &[Argument]) {
    let (handle, stream, form) = (Handle::create(), Stream::create(), &Form::all_of(routine)[0]);
    succeed!("hipblasSetStream", &handle, &stream);
    let [captured, direct] = [(); 2].map(|()| Prepared::new(form, POINTER_MODE_HOST, arguments));
    let graph =
        stream.capture(CaptureMode::ThreadLocal, || assert_eq!(captured.call(&handle), SUCCESS));
    assert_eq!(direct.call(&handle), SUCCESS);
    graph.launch(&stream);
    stream.synchronize();
    captured.verify();
    assert_eq!([0, 1].map(|i| captured.values(i)), [0, 1].map(|i| direct.values(i)));
}
