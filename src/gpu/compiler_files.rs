//! Where the vendors' compilers and their helpers are, best place first.

use std::ffi::c_int;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::driver::SUCCESS;
use super::libraries::{self, Library, function_table};
use super::{Error, Result, Vendor};
use crate::settings;

const OLDEST_CUDA: c_int = 12;

/// The runtime's own folder comes first: Python wheels keep both off the search path.
pub fn hiprtc(runtime: &Path) -> Result<Library> {
    let by_name = ["libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so"].map(PathBuf::from);
    let places = [
        libraries::beside(runtime, "libhiprtc"),
        libraries::loaded(&["libhiprtc"]),
        by_name.into(),
    ];
    Library::open_first(places.concat()).ok_or_else(|| missing("libhiprtc.so", "ROCm's hipRTC"))
}

/// AMD's code object manager. hipRTC opens it by name, which finds one that is loaded. The
/// runtime's choice comes first, as a system folder may hold those of several releases.
pub fn comgr(hiprtc: &Path) -> Option<Library> {
    const STEM: &str = "libamd_comgr";
    Library::open_first([libraries::loaded(&[STEM]), libraries::beside(hiprtc, STEM)].concat())
}

/// A driver loads no code from an NVRTC of a later major release, so those are passed over.
pub fn nvrtc(driver: &Path) -> Result<Library> {
    let newest = driver_release(driver);
    let suits = |release| release >= OLDEST_CUDA && newest.is_none_or(|newest| release <= newest);
    let mut found = nvrtc_places().into_iter().filter_map(|path| Library::open(&path).ok());
    found.find(|&nvrtc| nvrtc_release(nvrtc).is_some_and(suits)).ok_or_else(|| {
        let release = newest.unwrap_or(OLDEST_CUDA);
        missing("libnvrtc.so that suits the driver", &format!("the NVRTC of CUDA {release}"))
    })
}

/// NVRTC opens its built-in functions by name, which finds those that are loaded from its folder.
pub fn load_nvrtc_builtins(nvrtc: &Path) {
    Library::open_first(libraries::beside(nvrtc, "libnvrtc-builtins"));
}

/// It links only what an NVRTC of its own major `release` has made.
pub fn nvjitlink(nvrtc: &Path, release: c_int) -> Result<Library> {
    let name = format!("libnvJitLink.so.{release}");
    Library::open_first([nvrtc.with_file_name(&name), (&name).into()])
        .ok_or_else(|| missing(&name, "CUDA's nvJitLink"))
}

/// A file's real path and size. hipRTC reports one version for all releases, so this stands for it.
pub fn stamp(path: &Path) -> String {
    let path = path.canonicalize().unwrap_or(path.to_owned());
    format!("{} ({} bytes)", path.display(), path.metadata().map_or(0, |file| file.size()))
}

fn missing(file: &str, package: &str) -> Error {
    Error::Unavailable(format!(
        "found no {file}; install {package}, or put its folder on LD_LIBRARY_PATH"
    ))
}

fn nvrtc_places() -> Vec<PathBuf> {
    let mut places = libraries::loaded(&["libnvrtc"]);
    for runtime in libraries::loaded(&["libcudart"]) {
        places.extend(libraries::beside(&runtime, "libnvrtc"));
    }
    let names = ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"];
    let toolkit = settings::path("CUDA_PATH").unwrap_or("/usr/local/cuda".into());
    places.extend(names.map(PathBuf::from));
    places.extend(names.map(|name| toolkit.join("lib64").join(name)));
    places
}

/// The major release of CUDA that the driver serves, if there is a driver.
fn driver_release(driver: &Path) -> Option<c_int> {
    const PER_RELEASE: c_int = 1000;
    function_table! {
        struct Probe {
            version = cuDriverGetVersion(*mut c_int);
        }
    }
    let probe = Probe::bind(Library::open(driver).ok()?, Vendor::Nvidia).ok()?;
    let mut version = 0;
    // SAFETY: it writes one integer.
    (unsafe { (probe.version.address)(&mut version) } == SUCCESS).then_some(version / PER_RELEASE)
}

fn nvrtc_release(nvrtc: Library) -> Option<c_int> {
    function_table! {
        struct Probe {
            version = nvrtcVersion(*mut c_int, *mut c_int);
        }
    }
    let probe = Probe::bind(nvrtc, Vendor::Nvidia).ok()?;
    let (mut major, mut minor) = (0, 0);
    // SAFETY: it writes two integers.
    (unsafe { (probe.version.address)(&mut major, &mut minor) } == SUCCESS).then_some(major)
}
