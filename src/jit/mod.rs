//! Turns kernel source and a few constants into a loaded kernel, compiling each only once.

#![forbid(unsafe_code)]

mod disk_cache;
pub mod kernel_file;
mod memory_cache;
mod variant;
mod wanted;

use std::sync::Arc;
use std::time::Instant;

pub use disk_cache::{cache_folder, cache_is_trusted};
pub use variant::{Program, Variant};
pub use wanted::take_wanted;

use crate::gpu::{Device, Kernel, Result};
use crate::log::log;
use crate::profile;
use crate::recording::trace;

impl Variant {
    /// This kernel on `device`: from memory, else from the user's file of kernels, else from the
    /// disk cache, else from the compiler.
    /// It stays loaded at least while it is held, which a graph that has captured it needs.
    pub fn load(&self, device: &'static Device) -> Result<Arc<Kernel>> {
        memory_cache::get_or_build(device, self, || self.build(device))
    }

    fn build(&self, device: &'static Device) -> Result<Kernel> {
        let load =
            |code: &[u8]| Kernel::load(device, code, self.entry(), self.shape(), self.to_string());
        if device.is_imaginary() {
            wanted::note(device, self);
            return load(&[]);
        }
        trace::note_new_kernel();
        let description = device.description();
        let source = self.source(description);
        if let Some(kernel) = kernel_file::find(device, self, &source, load) {
            log!(Kernels, "loaded {self} from {}", kernel_file::VARIABLE);
            return Ok(kernel);
        }

        let compiler = device.backend().compiler()?;
        let options = compiler.options(description);
        let objects: String =
            self.objects().iter().map(|code| blake3::hash(code).to_string()).collect();
        let entry = disk_cache::Entry::keyed_on(&[
            compiler.identity(),
            &options.join(" "),
            &source,
            &objects,
        ]);
        if let Some(Ok(kernel)) = entry.read().map(|code| load(&code)) {
            log!(Kernels, "loaded {self} from the cache");
            return Ok(kernel);
        }
        let start = Instant::now();
        let code = match self.objects() {
            [] => compiler.compile(self.entry(), &source, description, &options)?,
            objects => device.while_current(|| {
                compiler.compile_and_link(self.entry(), &source, description, &options, objects)
            })?,
        };
        log!(Kernels, "compiled {self} in {:.0?}", start.elapsed());
        profile::note_compile(start.elapsed());
        entry.write(&code);
        load(&code)
    }
}
