//! Links a kernel with a caller's device code by hipRTC, for AMD's GPUs and the CPU runtime.

use std::ffi::{CString, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;

use super::deep_stack::on_deep_stack;
use super::driver::{Handle, SUCCESS};
use super::libraries::{Library, function_table};
use super::{Error, Result, Vendor};

const HIPRTC_BITCODE: c_int = 100;
const HIPRTC_BUNDLED_BITCODE: c_int = 101;
/// How the output of hipcc begins, where hipRTC's is plain bitcode.
const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

function_table! {
    struct HiprtcLinkCalls {
        create = hiprtcLinkCreate(c_uint, *mut c_int, *mut *mut c_void, *mut Handle);
        add = hiprtcLinkAddData(
            Handle, c_int, *mut c_void, usize, *const c_char, c_uint, *mut c_int, *mut *mut c_void,
        );
        complete = hiprtcLinkComplete(Handle, *mut *mut c_void, *mut usize);
        destroy = hiprtcLinkDestroy(Handle);
    }
}

/// Links for the current device.
pub fn link(hiprtc: Library, inputs: &[&[u8]]) -> Result<Vec<u8>> {
    let calls = HiprtcLinkCalls::bind(hiprtc, Vendor::Amd)?;
    let (mut link, mut code, mut size) = (null_mut(), null_mut(), 0);
    // SAFETY: the inputs and names outlive the calls, and the code is copied while the link lives.
    unsafe {
        check((calls.create.address)(0, null_mut(), null_mut(), &mut link), calls.create.name)?;
        let added = inputs.iter().enumerate().try_for_each(|(index, input)| {
            let is_bundle = input.starts_with(BUNDLE_MAGIC);
            let kind = if is_bundle { HIPRTC_BUNDLED_BITCODE } else { HIPRTC_BITCODE };
            let (data, name) = (input.as_ptr().cast_mut().cast(), input_name(index));
            let add = calls.add.address;
            check(
                add(link, kind, data, input.len(), name.as_ptr(), 0, null_mut(), null_mut()),
                calls.add.name,
            )
        });
        let linked = added
            .and_then(|()| {
                let complete = || (calls.complete.address)(link, &mut code, &mut size);
                check(on_deep_stack(complete), calls.complete.name)
            })
            .map(|()| std::slice::from_raw_parts(code.cast::<u8>(), size).to_vec());
        (calls.destroy.address)(link);
        linked
    }
}

/// hipRTC keeps each input in a file of this name.
pub fn input_name(index: usize) -> CString {
    CString::new(format!("input{index}.bc")).expect("a number holds no NUL")
}

pub fn check(status: c_int, function: &str) -> Result<()> {
    match status {
        SUCCESS => Ok(()),
        _ => Err(Error::Link(format!("{function} failed with status {status}"))),
    }
}
