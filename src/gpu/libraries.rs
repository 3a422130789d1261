//! Finds and opens the vendors' shared libraries, and binds tables of their functions.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{Error, Result};

/// A shared library that stays loaded for the rest of the process.
#[derive(Clone, Copy)]
pub struct Library(&'static libloading::Library);

/// A function of a vendor's library. Its name goes into the message when it fails.
#[derive(Clone, Copy)]
pub struct Function<F> {
    pub name: &'static str,
    pub address: F,
}

impl Library {
    pub fn open(path: &Path) -> Result<Self> {
        // SAFETY: we open only GPU runtimes and compilers, whose initialisers ask nothing of us.
        let library = unsafe { libloading::Library::new(path) };
        let library = library.map_err(|cause| Error::Unavailable(cause.to_string()))?;
        Ok(Self(Box::leak(Box::new(library))))
    }

    pub fn open_first(paths: impl IntoIterator<Item = PathBuf>) -> Option<Self> {
        paths.into_iter().find_map(|path| Self::open(&path).ok())
    }

    /// # Safety
    /// `F` is the type of a pointer to the function `name`.
    pub unsafe fn function<F: Copy>(self, name: &'static str) -> Result<Function<F>> {
        // SAFETY: the caller gives the type, and the library is never unloaded.
        match unsafe { self.0.get::<F>(name.as_bytes()) } {
            Ok(symbol) => Ok(Function { name, address: *symbol }),
            Err(cause) => Err(Error::Unavailable(format!(
                "{cause}; rosehip needs ROCm 6 or CUDA 12, or a later release"
            ))),
        }
    }

    /// The file that defines the function `name`.
    pub fn path_of(self, name: &'static str) -> Result<PathBuf> {
        // SAFETY: the address is only looked up, never called.
        let function = unsafe { self.function::<*const c_void>(name) }?;
        Ok(file_holding(function.address))
    }
}

/// Declares a struct of functions that return an integer status. An entry that names two symbols,
/// HIP's and then CUDA's, has the same signature in both.
macro_rules! function_table {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $table:ident {
            $($field:ident = $($symbol:ident)|+ ($($parameter:ty),* $(,)?);)*
        }
    ) => {
        $(#[$attribute])*
        $visibility struct $table {
            $(pub $field: $crate::gpu::libraries::Function<
                unsafe extern "C" fn($($parameter),*) -> std::ffi::c_int,
            >,)*
        }

        impl $table {
            /// A table of functions that do nothing, and succeed.
            #[allow(dead_code, reason = "only an imaginary device needs one")]
            pub fn idle() -> Self {
                Self {$($field: {
                    extern "C" fn idle($(_: $parameter),*) -> std::ffi::c_int {
                        0
                    }
                    $crate::gpu::libraries::Function { name: stringify!($field), address: idle }
                },)*}
            }

            pub fn bind(
                library: $crate::gpu::libraries::Library,
                vendor: $crate::gpu::Vendor,
            ) -> $crate::gpu::Result<Self> {
                let pick = |symbols: &[&'static str]| match vendor {
                    $crate::gpu::Vendor::Amd => symbols[0],
                    $crate::gpu::Vendor::Nvidia => symbols[symbols.len() - 1],
                };
                // SAFETY: each signature is that of the vendor's header.
                unsafe {
                    Ok(Self { $($field: library.function(pick(&[$(stringify!($symbol)),+]))?,)* })
                }
            }
        }
    };
}
pub(crate) use function_table;

/// The libraries in this process whose file names start with one of `stems`, however they were
/// loaded. Opening one by name instead could bring in a second copy from the search path.
pub fn loaded(stems: &[&str]) -> Vec<PathBuf> {
    unsafe extern "C" fn collect(
        object: *mut libc::dl_phdr_info,
        _size: usize,
        paths: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader describes a live object, and `paths` is the vector passed below.
        unsafe { (*paths.cast::<Vec<PathBuf>>()).push(path_from_c((*object).dlpi_name)) };
        0
    }
    let mut paths = Vec::<PathBuf>::new();
    // SAFETY: `collect` has the callback's signature, and `paths` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut paths).cast()) };
    paths.retain(|path| stems.iter().any(|stem| is_named(path, stem)));
    paths
}

/// The files in the folder of `library` that are versions of `stem`. Those of the same major
/// version as `library` come first, for folders that hold several releases.
pub fn beside(library: &Path, stem: &str) -> Vec<PathBuf> {
    let entries = library.parent().and_then(|folder| folder.read_dir().ok());
    let mut paths: Vec<_> = entries.into_iter().flatten().flatten().map(|e| e.path()).collect();
    paths.retain(|path| is_named(path, stem));
    paths.sort_by_cached_key(|path| (major_version(path) != major_version(library), path.clone()));
    paths
}

/// The file that this code was loaded from.
pub fn own_file() -> PathBuf {
    let path = file_holding(own_file as *const c_void);
    // The loader gives a library as it was opened, but the program only as it was typed.
    if path.as_os_str() == std::env::args_os().next().unwrap_or_default() {
        return std::env::current_exe().unwrap_or(path);
    }
    path.canonicalize().unwrap_or(path)
}

/// Accepts `stem.so`, `stem.so.6` and the `stem-1a2b3c4d.so.6` of Python wheels, but not the
/// `stem-builtins.so` that compilers keep beside them.
fn is_named(path: &Path, stem: &str) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some((tag, _)) = name.strip_prefix(stem).and_then(|rest| rest.split_once(".so")) else {
        return false;
    };
    let is_hash = |hash: &str| hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    tag.is_empty() || tag.strip_prefix('-').is_some_and(is_hash)
}

fn major_version(path: &Path) -> Option<&str> {
    let (_, version) = path.file_name()?.to_str()?.split_once(".so.")?;
    version.split('.').next()
}

fn file_holding(address: *const c_void) -> PathBuf {
    // SAFETY: all zeros is a valid `Dl_info`, and `dladdr` leaves in it a C string or null.
    unsafe {
        let mut info = std::mem::zeroed::<libc::Dl_info>();
        libc::dladdr(address, &mut info);
        path_from_c(info.dli_fname)
    }
}

/// # Safety
/// `text` is null or a C string.
unsafe fn path_from_c(text: *const c_char) -> PathBuf {
    if text.is_null() {
        return PathBuf::new();
    }
    // SAFETY: it is not null, so it is a C string.
    OsStr::from_bytes(unsafe { CStr::from_ptr(text) }.to_bytes()).into()
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn text_from_c(text: *const c_char) -> String {
    // SAFETY: the same promise.
    unsafe { path_from_c(text) }.to_string_lossy().into_owned()
}

/// The text in a fixed array of characters, up to its first NUL.
pub fn text_in(array: &[u8]) -> String {
    CStr::from_bytes_until_nul(array).unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_versions_and_wheel_hashes_only() {
        let matches = |name: &str| is_named(&Path::new("/lib").join(name), "libhiprtc");
        assert!(matches("libhiprtc.so"));
        assert!(matches("libhiprtc.so.6.3.42134-9a63ab0"));
        assert!(matches("libhiprtc-0f3e9d21.so.7"));
        assert!(!matches("libhiprtc-builtins.so.6"));
        assert!(!matches("libhiprtc.alt.so.6"));
        assert!(!matches("libhiprtc.a"));
    }
}
