//! A shared library under test, ours or a vendor's, called through its C interface.

use std::ffi::{c_int, c_void};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use libloading::os::unix::{Library as Loaded, RTLD_LAZY, RTLD_LOCAL};
use rosehip::gpu::Vendor;
use rosehip::tuning;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Interface {
    Fft,
    Blas,
}

/// Whose names and enum values a library uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Hip,
    Cuda,
}

pub struct Library {
    loaded: Loaded,
    pub path: PathBuf,
    pub dialect: Dialect,
}

/// A symbol that only rosehip exports. A look-up also finds it through a library that forwards.
const OUR_MARK: &str = "rosehipBackendName";

impl Library {
    /// Opens a build of rosehip, or anything else with HIP's names.
    pub fn open(path: &Path) -> Result<Self> {
        // Vendors' libraries leave threads and exit handlers behind, so none is ever unloaded.
        let flags = RTLD_LAZY | RTLD_LOCAL | libc::RTLD_NODELETE;
        // SAFETY: loading runs the initialisers of a library that the user chose to run.
        let loaded = unsafe { Loaded::open(Some(path), flags) }?;
        Ok(Self { loaded, path: path.to_owned(), dialect: Dialect::Hip })
    }

    /// The librosehip.so beside this program.
    pub fn open_ours() -> Result<Self> {
        Self::open_beside_us("librosehip.so")
    }

    pub fn open_beside_us(name: &str) -> Result<Self> {
        let path = std::env::current_exe()?.with_file_name(name);
        Self::open(&path).with_context(|| format!("{name} must be beside this program"))
    }

    pub fn open_peer(path: &Path, interface: Interface) -> Result<Self> {
        Self::open(path)?.into_peer(interface)
    }

    /// The vendor's own library, if the loader finds one.
    pub fn find_peer(vendor: Vendor, interface: Interface) -> Result<Option<Self>> {
        let names: &[&str] = match (vendor, interface) {
            (Vendor::Nvidia, Interface::Fft) => {
                &["libcufft.so.12", "libcufft.so.11", "libcufft.so"]
            }
            (Vendor::Nvidia, Interface::Blas) => {
                &["libcublas.so.13", "libcublas.so.12", "libcublas.so"]
            }
            (Vendor::Amd, Interface::Fft) => &["libhipfft.so.0", "libhipfft.so"],
            (Vendor::Amd, Interface::Blas) => {
                &["libhipblas.so.3", "libhipblas.so.2", "libhipblas.so"]
            }
        };
        let folders = ["", "/usr/local/cuda/lib64", "/opt/rocm/lib"].map(Path::new);
        let mut paths =
            folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        let found = paths.find_map(|path| Self::open(&path).ok());
        found.map(|library| library.into_peer(interface)).transpose()
    }

    fn into_peer(mut self, interface: Interface) -> Result<Self> {
        let path = self.path.display();
        let (hip_name, cuda_name, option) = match interface {
            Interface::Fft => ("hipfftCreate", "cufftCreate", "--peer-fft"),
            Interface::Blas => ("hipblasCreate", "cublasCreate_v2", "--peer-blas"),
        };
        ensure!(
            !self.has(OUR_MARK),
            "the peer {path} is rosehip itself; name the vendor's file with {option}"
        );
        self.dialect = match (self.has(hip_name), self.has(cuda_name)) {
            (true, _) => Dialect::Hip,
            (_, true) => Dialect::Cuda,
            _ => bail!("the peer {path} has neither {hip_name} nor {cuda_name}"),
        };
        Ok(self)
    }

    pub fn has(&self, name: &str) -> bool {
        self.function(name).is_ok()
    }

    pub fn function(&self, name: &str) -> Result<Function> {
        // SAFETY: only the symbol's address is taken here.
        let symbol = unsafe { self.loaded.get::<*mut c_void>(name.as_bytes()) };
        let address = symbol.ok().with_context(|| format!("lacks {name}"))?.into_raw();
        Ok(Function { name: name.to_owned(), address })
    }
}

/// For this process and its children. It must come before any library or thread is started.
pub fn turn_tuning_off() {
    // SAFETY: there is no other thread yet to read the environment.
    unsafe { std::env::set_var(tuning::VARIABLE, tuning::OFF) };
}

/// A C function that returns a status. Call it with [`call!`].
pub struct Function {
    name: String,
    pub address: *mut c_void,
}

impl Function {
    pub fn outcome(&self, status: c_int) -> Result<()> {
        ensure!(status == 0, "{} gave status {status}", self.name);
        Ok(())
    }
}

/// Calls a [`Function`]. The arguments' types must be those of its C parameters.
macro_rules! call {
    ($function:expr, $($argument:expr),+ $(,)?) => {{
        let function = &$function;
        let typed: unsafe extern "C" fn($(call!(@infer $argument)),+) -> std::ffi::c_int =
            std::mem::transmute::<*mut std::ffi::c_void, _>(function.address);
        function.outcome(typed($($argument),+))
    }};
    (@infer $argument:expr) => { _ };
}
pub(crate) use call;

/// A plan or a BLAS handle, destroyed when dropped.
pub struct Owned<Handle: Copy> {
    handle: Handle,
    destroy: Function,
}

impl<Handle: Copy + Default> Owned<Handle> {
    pub fn create(create: Function, destroy: Function) -> Result<Self> {
        let mut handle = Handle::default();
        // SAFETY: both interfaces' Create writes one handle.
        unsafe { call!(create, &raw mut handle) }?;
        Ok(Self { handle, destroy })
    }

    pub fn handle(&self) -> Handle {
        self.handle
    }
}

impl<Handle: Copy> Drop for Owned<Handle> {
    fn drop(&mut self) {
        // SAFETY: Create made this handle, and nothing uses it after this.
        _ = unsafe { call!(self.destroy, self.handle) };
    }
}
