//! A loaded code object, and launches of its one kernel.

use std::ffi::CString;
use std::ptr::null_mut;

use bytemuck::NoUninit;

use super::driver::{Handle, Launch, call};
use super::{Device, Result, Stream};
use crate::log::log;
use crate::profile;
use crate::recording::trace;

/// What each block of a kernel gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockShape {
    pub threads: u32,
    pub shared_bytes: u32,
    /// How much of a multiprocessor's shared memory all its blocks should keep to, where what they
    /// leave serves as its cache.
    pub shared_percent: Option<u32>,
}

#[derive(Debug)]
pub struct Kernel {
    device: &'static Device,
    module: usize,
    function: usize,
    shape: BlockShape,
    /// What the log calls it.
    label: String,
}

impl Kernel {
    /// Loads `code`, which the back end's compiler made for this device.
    pub fn load(
        device: &'static Device,
        code: &[u8],
        entry: &str,
        shape: BlockShape,
        label: String,
    ) -> Result<Self> {
        let (driver, calls) = (device.driver(), device.calls());
        let entry = CString::new(entry).expect("a kernel's name holds no NUL");
        device.outside_capture(|| {
            let (mut module, mut function) = (null_mut(), null_mut());
            // SAFETY: a whole code object states its own size, and the call writes one handle.
            unsafe { call!(driver, calls.load_module, &mut module, code.as_ptr().cast()) }?;
            let mut kernel = Self { device, module: module as usize, function: 0, shape, label };
            // SAFETY: the module is loaded, the name is a C string, and it writes one handle.
            unsafe { call!(driver, calls.find_function, &mut function, module, entry.as_ptr()) }?;
            driver.allow_shared_memory(function, shape)?;
            kernel.function = function as usize;
            Ok(kernel)
        })
    }

    /// The most blocks that one launch can have.
    pub fn grid_limit(&self) -> u32 {
        self.device.description().grid_limit(self.shape.threads)
    }

    /// `arguments` mirrors the kernel's one parameter. No blocks means no work.
    pub fn launch(&self, stream: Stream, blocks: u32, arguments: &impl NoUninit) -> Result<()> {
        self.launch_with_bytes(stream, blocks, bytemuck::bytes_of(arguments))
    }

    /// Any number of blocks, in as many launches as the grid limit asks for. `arguments` gets the
    /// index of each launch's first block.
    pub fn launch_in_parts<A: NoUninit>(
        &self,
        stream: Stream,
        blocks: u64,
        arguments: impl Fn(u64) -> A,
    ) -> Result<()> {
        self.grids(blocks)
            .try_for_each(|(first, count)| self.launch(stream, count, &arguments(first)))
    }

    /// The first block, and the count, of each of the grids that so many blocks need.
    pub fn grids(&self, blocks: u64) -> impl Iterator<Item = (u64, u32)> {
        let limit = u64::from(self.grid_limit());
        let firsts = (0..blocks).step_by(limit as usize);
        firsts.map(move |first| (first, limit.min(blocks - first) as u32))
    }

    pub fn launch_with_bytes(&self, stream: Stream, blocks: u32, arguments: &[u8]) -> Result<()> {
        if blocks == 0 {
            return Ok(());
        }
        assert!(blocks <= self.grid_limit(), "{} got a grid of {blocks} blocks", self.label);
        log!(Calls, "  {blocks} blocks of {}", self.label);

        let launch = Launch {
            function: self.function as Handle,
            stream,
            blocks,
            shape: self.shape,
            starts_early: self.device.description().starts_kernels_early(),
            arguments,
        };
        let mut launch = || self.device.driver().launch(&launch);
        trace::note_launch();
        self.device.while_current(|| profile::launch(self.device, stream, &mut launch))
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        let (device, module) = (self.device, self.module as Handle);
        // SAFETY: we loaded it, and this is the only place that unloads it.
        device.release(|| unsafe { call!(device.driver(), device.calls().unload_module, module) });
    }
}
