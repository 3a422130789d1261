//! A handle's state, and one call's view of it.

use std::cell::RefCell;
use std::sync::Arc;

use bytemuck::{NoUninit, Zeroable};
use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};

use super::Result;
use super::gemm::choice::Remembered;
use super::scratch::{Contents, Scratch, ScratchPool};
use crate::gpu::{Description, Device, Kernel, Stream, Tensor, TensorMap};
use crate::jit::Variant;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PointerMode {
    #[default]
    Host,
    Device,
}

/// What the caller can set on a handle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    pub stream: Stream,
    pub pointer_mode: PointerMode,
    /// Whether single-precision products may round their inputs to TF32.
    pub allows_tf32: bool,
    /// Only reported back: we use no floating-point atomics.
    pub allows_atomics: bool,
    /// In device pointer mode, the distance between the alphas of a batch's members.
    pub alpha_stride: i64,
    pub beta_stride: i64,
}

/// What a handle names. It works on the device that was current when it was made.
pub struct Context {
    device: &'static Device,
    pub settings: Mutex<Settings>,
    scratch: ScratchPool,
    choices: Remembered,
    /// Every kernel that the handle has launched, since a graph may have captured it.
    kernels: RwLock<HashMap<Variant, Arc<Kernel>>>,
}

impl Context {
    pub fn new() -> Result<Self> {
        Ok(Self::on(Device::current()?))
    }

    pub fn on(device: &'static Device) -> Self {
        Self {
            device,
            settings: Mutex::default(),
            scratch: ScratchPool::new(device),
            choices: Remembered::default(),
            kernels: RwLock::default(),
        }
    }

    pub fn call(&self) -> Call<'_> {
        Call {
            device: self.device,
            settings: *self.settings.lock(),
            context: self,
            mode: Mode::Alone,
        }
    }
}

/// One call on a handle, with the settings that it had when the call began.
pub struct Call<'a> {
    pub device: &'static Device,
    pub settings: Settings,
    context: &'a Context,
    mode: Mode<'a>,
}

#[derive(Clone, Copy)]
enum Mode<'a> {
    Alone,
    /// Part of these steps, whose kernels are all compiled when the first is missed.
    Within(&'a Steps<'a>),
    /// It launches nothing, and lists the kernels that it would.
    Listing(&'a RefCell<Vec<Variant>>),
}

type Steps<'a> = dyn Fn(&Call) -> Result<()> + 'a;

impl Call<'_> {
    pub fn description(&self) -> &'static Description {
        self.device.description()
    }

    pub fn choices(&self) -> &Remembered {
        &self.context.choices
    }

    pub fn stream(&self) -> Stream {
        self.settings.stream
    }

    /// Runs steps that need several kernels, which then compile side by side. The steps may be
    /// gone through twice, so they must do nothing but borrow scratch and launch.
    pub fn compiling_together(&self, steps: impl Fn(&Call) -> Result<()>) -> Result<()> {
        match self.mode {
            Mode::Alone => steps(&Call { mode: Mode::Within(&steps), ..*self }),
            // Outer steps cover these, and while they are listed nothing may launch.
            Mode::Within(_) | Mode::Listing(_) => steps(self),
        }
    }

    pub fn kernel(&self, variant: &Variant) -> Result<Arc<Kernel>> {
        if let Some(kernel) = self.context.kernels.read().get(variant) {
            return Ok(kernel.clone());
        }
        if let Mode::Within(steps) = self.mode {
            self.load_for(steps)?;
        }
        self.load(variant)
    }

    fn load_for(&self, steps: &Steps) -> Result<()> {
        let listed = RefCell::default();
        // What fails here fails again when it is run, or else needs real scratch.
        _ = steps(&Call { mode: Mode::Listing(&listed), ..*self });
        let variants = listed.into_inner();
        let others = variants.iter().skip(1);
        let _head_starts: Vec<_> = others.map(|it| it.head_start(self.device)).collect();
        variants.iter().try_for_each(|variant| self.load(variant).map(drop))
    }

    fn load(&self, variant: &Variant) -> Result<Arc<Kernel>> {
        let kernel = variant.load(self.device)?;
        self.context.kernels.write().insert(variant.clone(), kernel.clone());
        Ok(kernel)
    }

    /// Runs any number of blocks. Past the grid limit that takes several launches, so `arguments`
    /// gets the index of a launch's first block, which the kernel adds to its own.
    pub fn launch<A: NoUninit>(
        &self,
        kernel: &Variant,
        blocks: i64,
        arguments: impl Fn(i64) -> A,
    ) -> Result<()> {
        if let Mode::Listing(listed) = self.mode {
            if !listed.borrow().contains(kernel) {
                listed.borrow_mut().push(kernel.clone());
            }
            return Ok(());
        }
        let kernel = self.kernel(kernel)?;
        Ok(kernel.launch_in_parts(self.stream(), blocks as u64, |first| arguments(first as i64))?)
    }

    pub fn tensor_map(&self, tensor: &Tensor) -> Result<TensorMap> {
        match self.mode {
            // The tensor may be in scratch, which then has no address.
            Mode::Listing(_) => Ok(TensorMap::zeroed()),
            _ => Ok(self.device.tensor_map(tensor)?),
        }
    }

    /// Device memory with any contents, for the launches made while it is held.
    pub fn scratch(&self, bytes: i64) -> Result<Scratch<'_>> {
        self.borrow(Contents::Any, bytes as usize)
    }

    /// `count` 32-bit counters at zero. The kernels that use them must leave them at zero.
    pub fn counters(&self, count: i64) -> Result<Scratch<'_>> {
        self.borrow(Contents::Zeros, count as usize * size_of::<u32>())
    }

    fn borrow(&self, contents: Contents, bytes: usize) -> Result<Scratch<'_>> {
        match self.mode {
            Mode::Listing(_) => Ok(self.context.scratch.nothing(self.stream())),
            _ => self.context.scratch.lend(self.stream(), contents, bytes),
        }
    }
}
