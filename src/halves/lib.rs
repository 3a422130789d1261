//! librosehip_fft.so and librosehip_blas.so, for those who keep one of AMD's two libraries.
//!
//! Each exports one half's names, and forwards them to the librosehip.so beside it. It opens that
//! library privately: as a dependency, its other half would join the search for symbols.

#![allow(non_snake_case, clippy::missing_safety_doc, clippy::too_many_arguments)]

use std::ffi::{CStr, OsStr, c_void};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};

/// An integer or a pointer. Each of those has a whole register or stack slot, whatever its size.
type Word = usize;

/// What a call gives when librosehip.so cannot be had.
#[allow(dead_code, reason = "each half has one of the first two")]
mod failures {
    pub const HIPFFT_SETUP_FAILED: super::Word = 7;
    pub const HIPBLAS_STATUS_NOT_INITIALIZED: super::Word = 1;
    pub const ROSEHIP_RUNTIME_ERROR: super::Word = 3;
    pub const NO_TEXT: &std::ffi::CStr = c"none";
}
use failures::*;

macro_rules! forward {
    ($name:ident($($argument:ident: $type:ty,)*) else $failure:expr) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($argument: $type),*) -> Word {
            static ADDRESS: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
            let address = resolve(&ADDRESS, stringify!($name));
            if address.is_null() {
                return $failure;
            }
            // SAFETY: it is the function that our caller meant, and gets the same arguments.
            unsafe {
                let function: unsafe extern "C" fn($($type),*) -> Word =
                    std::mem::transmute(address);
                function($($argument),*)
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/forwarders.rs"));

/// Looks a function up on its first call, which may come before our own initialisers have run.
#[inline(never)]
fn resolve(known: &AtomicPtr<c_void>, name: &str) -> *mut c_void {
    static TOLD: AtomicBool = AtomicBool::new(false);
    if known.load(Ordering::Acquire).is_null() {
        match look_up(name) {
            Ok(address) => known.store(address, Ordering::Release),
            Err(_) if TOLD.swap(true, Ordering::Relaxed) => {}
            Err(cause) => {
                let advice = "keep it beside the half libraries of the same release";
                let _ = writeln!(std::io::stderr(), "rosehip: {cause}; {advice}");
            }
        }
    }
    known.load(Ordering::Acquire)
}

fn look_up(name: &str) -> Result<*mut c_void, libloading::Error> {
    let path = OWN_FILE.with_file_name("librosehip.so");
    // SAFETY: librosehip.so has no initialiser and is never unloaded. Only an address is taken.
    unsafe {
        let library = Library::open(Some(path), RTLD_LAZY | RTLD_LOCAL)?;
        Ok(library.get::<*mut c_void>(name.as_bytes())?.into_raw())
    }
}

/// The file that this library really is, under whatever name it was loaded.
static OWN_FILE: LazyLock<PathBuf> = LazyLock::new(|| {
    // SAFETY: all zeros is a valid `Dl_info`, and our own address has a file with a name.
    let name = unsafe {
        let mut info = std::mem::zeroed::<libc::Dl_info>();
        libc::dladdr(look_up as *const c_void, &mut info);
        CStr::from_ptr(info.dli_fname)
    };
    let path = Path::new(OsStr::from_bytes(name.to_bytes()));
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
});

/// The name may be relative, so it is followed on loading, before the program can change folder.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOADING: extern "C" fn() = {
    extern "C" fn find_own_file() {
        LazyLock::force(&OWN_FILE);
    }
    find_own_file
};
