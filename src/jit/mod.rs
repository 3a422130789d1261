//! Turns kernel source and a few constants into a loaded kernel, compiling each only once.

#![forbid(unsafe_code)]

mod disk_cache;
mod memory_cache;
mod variant;

use std::sync::Arc;
use std::time::Instant;

pub use disk_cache::{cache_folder, cache_is_trusted};
pub use variant::{Program, Variant};

use crate::gpu::{Device, Kernel, Result};
use crate::log::log;

impl Variant {
    /// This kernel on `device`: from memory, else from the disk cache, else from the compiler.
    /// It stays loaded at least while it is held, which a graph that has captured it needs.
    pub fn load(&self, device: &'static Device) -> Result<Arc<Kernel>> {
        memory_cache::get_or_build(device, self, || self.build(device))
    }

    fn build(&self, device: &'static Device) -> Result<Kernel> {
        let (compiler, description) = (device.backend().compiler()?, device.description());
        let source = self.source(description);
        let options = compiler.options(description);
        let load =
            |code: &[u8]| Kernel::load(device, code, self.entry(), self.shape(), self.to_string());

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
        entry.write(&code);
        load(&code)
    }
}
