//! Links a kernel with a caller's device code: by hipRTC on AMD's GPUs, by nvJitLink on NVIDIA's.

use std::ffi::{CString, c_char, c_int, c_uint, c_void};
use std::path::Path;
use std::ptr::null_mut;

use super::Vendor;
use super::driver::{Handle, SUCCESS};
use super::libraries::{self, Library, function_table, text_in};
use super::{Error, Result};

const HIPRTC_BITCODE: c_int = 100;
const HIPRTC_BUNDLED_BITCODE: c_int = 101;
/// How the output of hipcc begins, where hipRTC's is plain bitcode.
const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const NVJITLINK_ANY_INPUT: c_int = 10;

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

function_table! {
    struct NvJitLinkCalls {
        create = nvJitLinkCreate(*mut Handle, u32, *const *const c_char);
        add = nvJitLinkAddData(Handle, c_int, *const c_void, usize, *const c_char);
        complete = nvJitLinkComplete(Handle);
        code_size = nvJitLinkGetLinkedCubinSize(Handle, *mut usize);
        code = nvJitLinkGetLinkedCubin(Handle, *mut c_char);
        log_size = nvJitLinkGetErrorLogSize(Handle, *mut usize);
        log = nvJitLinkGetErrorLog(Handle, *mut c_char);
        destroy = nvJitLinkDestroy(*mut Handle);
    }
}

/// Links for the current device.
pub fn link_with_hiprtc(hiprtc: Library, inputs: &[&[u8]]) -> Result<Vec<u8>> {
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
                check((calls.complete.address)(link, &mut code, &mut size), calls.complete.name)
            })
            .map(|()| std::slice::from_raw_parts(code.cast::<u8>(), size).to_vec());
        (calls.destroy.address)(link);
        linked
    }
}

/// Links for `architecture`, with the nvJitLink that goes with the NVRTC at `nvrtc`.
pub fn link_with_nvjitlink(nvrtc: &Path, architecture: &str, inputs: &[&[u8]]) -> Result<Vec<u8>> {
    let by_name = ["libnvJitLink.so.13", "libnvJitLink.so.12"].map(Into::into);
    let places = libraries::beside(nvrtc, "libnvJitLink").into_iter().chain(by_name);
    let missing = "found no libnvJitLink.so; install it, or put its folder on LD_LIBRARY_PATH";
    let library = Library::open_first(places).ok_or(Error::Unavailable(missing.to_owned()))?;
    let calls = NvJitLinkCalls::bind(library, Vendor::Nvidia)?;
    let target = CString::new(format!("-arch={architecture}")).expect("a target holds no NUL");
    let options = [c"-lto".as_ptr(), target.as_ptr()];
    let mut link = null_mut();
    // SAFETY: the inputs and names outlive the calls, and each output has the size asked for.
    unsafe {
        check(
            (calls.create.address)(&mut link, options.len() as u32, options.as_ptr()),
            calls.create.name,
        )?;
        let added = inputs.iter().enumerate().all(|(index, input)| {
            let (data, name) = (input.as_ptr().cast(), input_name(index));
            (calls.add.address)(link, NVJITLINK_ANY_INPUT, data, input.len(), name.as_ptr())
                == SUCCESS
        });
        let is_linked = added && (calls.complete.address)(link) == SUCCESS;
        let (size_of, read) =
            if is_linked { (calls.code_size, calls.code) } else { (calls.log_size, calls.log) };
        let mut size = 0;
        (size_of.address)(link, &mut size);
        let mut output = vec![0_u8; size + 1];
        let status = (read.address)(link, output.as_mut_ptr().cast());
        (calls.destroy.address)(&mut link);
        output.truncate(size);
        match is_linked {
            true => check(status, read.name).map(|()| output),
            false => Err(Error::Link(text_in(&output).trim().replace('\n', "; "))),
        }
    }
}

/// hipRTC keeps each input in a file of this name.
fn input_name(index: usize) -> CString {
    CString::new(format!("input{index}.bc")).expect("a number holds no NUL")
}

fn check(status: c_int, function: &str) -> Result<()> {
    match status {
        SUCCESS => Ok(()),
        _ => Err(Error::Link(format!("{function} failed with status {status}"))),
    }
}
