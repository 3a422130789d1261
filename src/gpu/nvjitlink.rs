//! Links a kernel with a caller's LTO-IR, for NVIDIA's GPUs.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::null_mut;

use super::deep_stack::on_deep_stack;
use super::driver::{Handle, SUCCESS};
use super::libraries::{function_table, text_in};
use super::linker::{check, input_name};
use super::{Error, Result, Vendor, compiler_files};

const ANY_INPUT: c_int = 10;
const FIRST_VERSION_WITH_ANY_INPUT: (c_int, c_int) = (12, 4);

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

/// Links for `architecture`, with the nvJitLink that goes with the NVRTC at `nvrtc`.
pub fn link(
    nvrtc: &Path,
    version: (c_int, c_int),
    architecture: &str,
    inputs: &[&[u8]],
) -> Result<Vec<u8>> {
    if version < FIRST_VERSION_WITH_ANY_INPUT {
        let advice = "callbacks need the NVRTC and nvJitLink of CUDA 12.4, or of a later release";
        return Err(Error::Unavailable(advice.to_owned()));
    }
    let library = compiler_files::nvjitlink(nvrtc, version.0)?;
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
            (calls.add.address)(link, ANY_INPUT, data, input.len(), name.as_ptr()) == SUCCESS
        });
        let is_linked = added && on_deep_stack(|| (calls.complete.address)(link)) == SUCCESS;
        let (size_of, read) =
            if is_linked { (calls.code_size, calls.code) } else { (calls.log_size, calls.log) };
        let mut size = 0;
        let size_status = (size_of.address)(link, &mut size);
        let mut output = vec![0_u8; size + 1];
        let status = match size_status {
            SUCCESS => (read.address)(link, output.as_mut_ptr().cast()),
            failure => failure,
        };
        (calls.destroy.address)(&mut link);
        output.truncate(size);
        match is_linked {
            true => check(status, read.name).map(|()| output),
            false => Err(Error::Link(text_in(&output).trim().replace('\n', "; "))),
        }
    }
}
