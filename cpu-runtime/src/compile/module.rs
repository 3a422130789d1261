//! A code object loaded into the process, and the kernels in it.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use super::CodeObject;
use crate::devices::Device;
use crate::error::{Error, Result};
use crate::execute::{Entry, RUNTIME, Runtime};
use crate::settings::settings;

pub struct Module {
    library: Library,
    pub device: Device,
    /// Work that still needs the module keeps its code mapped, but must then fail.
    unloaded: AtomicBool,
}

pub struct Kernel {
    pub name: String,
    pub entry: Entry,
    pub module: Arc<Module>,
}

impl Module {
    pub fn load(code: &CodeObject, device: Device) -> Result<Arc<Self>> {
        let target = settings().architecture.target;
        if code.target != target {
            let reason = format!("code for {} cannot run on {target}", code.target);
            return Err(Error::NoBinaryForGpu.because(reason));
        }
        let library = open(code.elf).map_err(|error| {
            Error::InvalidImage.because(format!("cannot load a kernel by way of TMPDIR: {error}"))
        })?;
        Ok(Arc::new(Self { library, device, unloaded: AtomicBool::new(false) }))
    }

    pub fn kernel(self: &Arc<Self>, name: &str) -> Result<Kernel> {
        let symbol = format!("rosehip_cpu_entry_{name}");
        // SAFETY: the device header's KERNEL macro defines an `Entry` under this name.
        let entry = unsafe { self.library.get::<*const Entry>(symbol.as_bytes()).map(|at| **at) };
        let entry = entry.map_err(|_| Error::NotFound)?;
        Ok(Kernel { name: name.into(), entry, module: self.clone() })
    }

    pub fn unload(&self) {
        self.unloaded.store(true, Relaxed);
    }

    pub fn is_loaded(&self) -> bool {
        !self.unloaded.load(Relaxed)
    }
}

fn open(elf: &[u8]) -> std::result::Result<Library, Box<dyn std::error::Error>> {
    // The loader takes a name that it has seen for the same library, so none may come twice.
    let mut file = tempfile::Builder::new().prefix("rosehip-").rand_bytes(16).tempfile()?;
    file.write_all(elf)?;
    // SAFETY: the file is a kernel built on our device header, which defines this variable.
    unsafe {
        let library = Library::open(Some(file.path()), RTLD_NOW | RTLD_LOCAL)?;
        library.get::<*mut Runtime>(b"rosehip_cpu_runtime")?.write(RUNTIME);
        Ok(library)
    }
}
