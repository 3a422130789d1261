//! Turns kernel source and a few constants into a loaded kernel, compiling each only once.

#![forbid(unsafe_code)]

mod disk_cache;
mod head_start;
pub mod kernel_file;
mod memory_cache;
mod variant;
mod wanted;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use disk_cache::{cache_folder, cache_is_trusted};
pub use head_start::HeadStart;
pub use variant::{Program, Variant};
pub use wanted::take_wanted;

use crate::gpu::{Device, Kernel, Result};
use crate::log::log;
use crate::profile;
use crate::recording::trace;

/// Code that is fresh from the compiler.
struct Compiled {
    code: Vec<u8>,
    took: Duration,
}

impl Variant {
    /// This kernel on `device`: from memory, else from the user's file of kernels, else from the
    /// disk cache, else from the compiler.
    /// It stays loaded at least while it is held, which a graph that has captured it needs.
    pub fn load(&self, device: &'static Device) -> Result<Arc<Kernel>> {
        memory_cache::get_or_build(device, self, || self.build(device))
    }

    pub fn is_loaded(&self, device: &'static Device) -> bool {
        memory_cache::holds(device, self)
    }

    fn build(&self, device: &'static Device) -> Result<Kernel> {
        let load =
            |code: &[u8]| Kernel::load(device, code, self.entry(), self.shape(), self.to_string());
        if device.is_imaginary() {
            wanted::note(device, self);
            return load(&[]);
        }
        trace::note_new_kernel();
        let source = self.source(device.description());
        if let Some(kernel) = kernel_file::find(device, self, &source, load) {
            log!(Kernels, "loaded {self} from {}", kernel_file::VARIABLE);
            return Ok(kernel);
        }

        let Compiled { code, took } = match head_start::outcome(device, self) {
            Some(outcome) => outcome?,
            None => {
                let entry = self.cache_entry(device, &source)?;
                if let Some(Ok(kernel)) = entry.read().map(|code| load(&code)) {
                    log!(Kernels, "loaded {self} from the cache");
                    return Ok(kernel);
                }
                self.compile(device, &source, &entry)?
            }
        };
        log!(Kernels, "compiled {self} in {took:.0?}");
        profile::note_compile(took);
        load(&code)
    }

    fn compile_unless_cached(&self, device: &'static Device) -> Result<Option<Compiled>> {
        let source = self.source(device.description());
        let entry = self.cache_entry(device, &source)?;
        entry.read().is_none().then(|| self.compile(device, &source, &entry)).transpose()
    }

    fn cache_entry(&self, device: &Device, source: &str) -> Result<disk_cache::Entry> {
        let compiler = device.backend().compiler()?;
        let options = compiler.options(device.description()).join(" ");
        let objects: String =
            self.objects().iter().map(|code| blake3::hash(code).to_string()).collect();
        Ok(disk_cache::Entry::keyed_on(&[compiler.identity(), &options, source, &objects]))
    }

    /// Also stores the code in `entry`.
    fn compile(
        &self,
        device: &Device,
        source: &str,
        entry: &disk_cache::Entry,
    ) -> Result<Compiled> {
        let (compiler, description) = (device.backend().compiler()?, device.description());
        let (options, start) = (compiler.options(description), Instant::now());
        let code = match self.objects() {
            [] => compiler.compile(self.entry(), source, description, &options)?,
            objects => device.while_current(|| {
                compiler.compile_and_link(self.entry(), source, description, &options, objects)
            })?,
        };
        let took = start.elapsed();
        entry.write(&code);
        Ok(Compiled { code, took })
    }
}
