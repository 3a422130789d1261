//! The kernels that imaginary devices have been asked for.

use parking_lot::Mutex;

use super::Variant;
use crate::gpu::Device;

static WANTED: Mutex<Vec<(&'static Device, Variant)>> = Mutex::new(Vec::new());

pub(super) fn note(device: &'static Device, variant: &Variant) {
    WANTED.lock().push((device, variant.clone()));
}

/// Those that `device` has been asked for since the last call.
pub fn take_wanted(device: &'static Device) -> Vec<Variant> {
    let mut wanted = WANTED.lock();
    wanted.extract_if(.., |(asked, _)| *asked == device).map(|(_, variant)| variant).collect()
}
