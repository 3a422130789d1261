//! Upstream's handle is a rocBLAS handle, and some programs hand it to rocBLAS or rocSOLVER. So
//! when rocBLAS is in the process, our key is a real handle of its own, whose settings count.
//! rocBLAS never computes for us.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;

use super::types::hipblasHandle_t;
use crate::blas::call::{PointerMode, Settings};
use crate::gpu::libraries::{self, Library, function_table};
use crate::gpu::{Stream, Vendor};
use crate::log::log;

const SUCCEEDED: c_int = 0;

function_table! {
    struct RocblasCalls {
        create = rocblas_create_handle(*mut hipblasHandle_t);
        destroy = rocblas_destroy_handle(hipblasHandle_t);
        set_workspace = rocblas_set_workspace(hipblasHandle_t, *mut c_void, usize);
        set_stream = rocblas_set_stream(hipblasHandle_t, Stream);
        get_stream = rocblas_get_stream(hipblasHandle_t, *mut Stream);
        set_pointer_mode = rocblas_set_pointer_mode(hipblasHandle_t, c_int);
        get_pointer_mode = rocblas_get_pointer_mode(hipblasHandle_t, *mut c_int);
        set_atomics_mode = rocblas_set_atomics_mode(hipblasHandle_t, c_int);
        get_atomics_mode = rocblas_get_atomics_mode(hipblasHandle_t, *mut c_int);
        set_math_mode = rocblas_set_math_mode(hipblasHandle_t, c_int);
        get_math_mode = rocblas_get_math_mode(hipblasHandle_t, *mut c_int);
    }
}

/// The rocBLAS handle that goes with one of ours. Each of its modes is 1 where ours is on.
pub struct Twin {
    calls: &'static RocblasCalls,
    handle: usize,
}

impl Twin {
    /// `None` if rocBLAS is not in the process, or cannot run here.
    pub fn create() -> Option<Self> {
        static CALLS: OnceLock<RocblasCalls> = OnceLock::new();
        let bind = || {
            let library = Library::open_first(libraries::loaded(&["librocblas"]))?;
            let calls = RocblasCalls::bind(library, Vendor::Amd).ok()?;
            Some(CALLS.get_or_init(|| calls))
        };
        let (calls, mut handle) = (CALLS.get().or_else(bind)?, null_mut());
        // SAFETY: it writes one handle.
        if unsafe { (calls.create.address)(&mut handle) } != SUCCEEDED {
            log!(Kernels, "rocBLAS made no handle, so ours must not be passed to it");
            return None;
        }
        Some(Self { calls, handle: handle as usize })
    }

    pub fn key(&self) -> usize {
        self.handle
    }

    /// Takes over what the program may have set through rocBLAS.
    pub fn read_into(&self, settings: &mut Settings) {
        let (calls, handle) = (self.calls, self.handle as hipblasHandle_t);
        let [mut pointer_mode, mut atomics_mode, mut math_mode] = [0; 3];
        // SAFETY: the handle is alive, and each call writes one value.
        unsafe {
            (calls.get_stream.address)(handle, &mut settings.stream);
            (calls.get_pointer_mode.address)(handle, &mut pointer_mode);
            (calls.get_atomics_mode.address)(handle, &mut atomics_mode);
            (calls.get_math_mode.address)(handle, &mut math_mode);
        }
        settings.pointer_mode =
            if pointer_mode == 1 { PointerMode::Device } else { PointerMode::Host };
        settings.allows_atomics = atomics_mode == 1;
        settings.allows_tf32 = math_mode == 1;
    }

    /// Passes on what has changed. Only that, as rocBLAS's setters call the runtime.
    pub fn update(&self, before: &Settings, after: &Settings) {
        let (calls, handle) = (self.calls, self.handle as hipblasHandle_t);
        let modes = |settings: &Settings| {
            [
                settings.pointer_mode == PointerMode::Device,
                settings.allows_atomics,
                settings.allows_tf32,
            ]
        };
        let setters = [calls.set_pointer_mode, calls.set_atomics_mode, calls.set_math_mode];
        for ((set, was), is) in setters.into_iter().zip(modes(before)).zip(modes(after)) {
            if was != is {
                // SAFETY: the handle is alive.
                unsafe { (set.address)(handle, is.into()) };
            }
        }
        if before.stream != after.stream {
            // SAFETY: the handle is alive, and the stream is the program's to answer for.
            unsafe { (calls.set_stream.address)(handle, after.stream) };
        }
    }

    /// # Safety
    /// `workspace` is null, or device memory of `bytes` bytes.
    pub unsafe fn set_workspace(&self, workspace: *mut c_void, bytes: usize) {
        // SAFETY: the handle is alive, and the rest is our caller's promise.
        unsafe { (self.calls.set_workspace.address)(self.handle as _, workspace, bytes) };
    }
}

impl Drop for Twin {
    fn drop(&mut self) {
        if !crate::gpu::process_is_exiting() {
            // SAFETY: we created it, and this is the only place that destroys it.
            unsafe { (self.calls.destroy.address)(self.handle as _) };
        }
    }
}
