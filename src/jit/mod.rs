//! Turns kernel source and a few constants into a loaded kernel, compiling each only once.

#![forbid(unsafe_code)]

mod disk_cache;
mod variant;

use std::sync::{Arc, LazyLock};
use std::time::Instant;

use foldhash::HashMap;
use once_cell::sync::OnceCell;
use parking_lot::RwLock;

pub use disk_cache::cache_folder;
pub use variant::{Program, Variant};

use crate::gpu::{Device, Kernel, Result};
use crate::log::log;

/// A thread that compiles holds only its own slot, so calls that need other kernels go on.
type Slot = Arc<OnceCell<Arc<Kernel>>>;

static LOADED: LazyLock<RwLock<HashMap<&'static Device, HashMap<Variant, Slot>>>> =
    LazyLock::new(RwLock::default);

impl Variant {
    /// This kernel on `device`: from memory, else from the disk cache, else from the compiler.
    pub fn load(&self, device: &'static Device) -> Result<Arc<Kernel>> {
        let known = LOADED.read().get(device).and_then(|slots| slots.get(self)).cloned();
        let slot = known.unwrap_or_else(|| {
            LOADED.write().entry(device).or_default().entry(self.clone()).or_default().clone()
        });
        slot.get_or_try_init(|| self.build(device).map(Arc::new)).cloned()
    }

    fn build(&self, device: &'static Device) -> Result<Kernel> {
        let (compiler, description) = (device.backend().compiler()?, device.description());
        let source = self.source(description);
        let options = compiler.options(description);
        let load =
            |code: &[u8]| Kernel::load(device, code, self.entry(), self.shape(), self.to_string());

        let entry =
            disk_cache::Entry::keyed_on(&[compiler.identity(), &options.join(" "), &source]);
        if let Some(Ok(kernel)) = entry.read().map(|code| load(&code)) {
            log!(Kernels, "loaded {self} from the cache");
            return Ok(kernel);
        }
        let start = Instant::now();
        let code = compiler.compile(self.entry(), &source, description, &options)?;
        log!(Kernels, "compiled {self} in {:.0?}", start.elapsed());
        entry.write(&code);
        load(&code)
    }
}
