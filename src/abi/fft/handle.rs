//! `hipfftHandle`, and the settings and plan that it stands for.

use std::sync::Arc;

use parking_lot::Mutex;

use super::callbacks::DeclaredElements;
use super::types::hipfftResult::*;
use super::{Failure, Result, require};
use crate::abi::handles::Table;
use crate::abi::unchecked::Out;
use crate::fft::{
    self, Access, Callback, Callbacks, Direction, Executor, Options, Shape, Side, WorkArea,
};
use crate::gpu::{self, Address, Device, Stream};

/// AMD's header makes a handle a pointer, but an `int` on HIP's NVIDIA platform.
#[cfg(not(feature = "int-fft-handles"))]
type Key = usize;
#[cfg(feature = "int-fft-handles")]
type Key = u32;

static HANDLES: Table<Mutex<Handle>> = Table::new();

#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct hipfftHandle(Key);

impl hipfftHandle {
    pub const NULL: Self = Self(0);

    pub fn create(result: &Out<Self>) -> Result<Self> {
        require(!result.is_null(), HIPFFT_INVALID_VALUE, "there is nowhere to store the handle")?;
        let created = Self(HANDLES.insert(Mutex::default()) as Key);
        result.store(created);
        Ok(created)
    }

    pub fn destroy(self) -> Result {
        HANDLES.remove(self.0 as _).map(drop).ok_or(HIPFFT_INVALID_PLAN.into())
    }

    pub fn find(self) -> Option<Arc<Mutex<Handle>>> {
        HANDLES.get(self.0 as _)
    }

    pub fn with<T>(self, work: impl FnOnce(&mut Handle) -> Result<T>) -> Result<T> {
        work(&mut self.find().ok_or(HIPFFT_INVALID_PLAN)?.lock())
    }

    pub fn change(self, change: impl FnOnce(&mut Handle)) -> Result {
        self.find().map(|handle| change(&mut handle.lock())).ok_or(HIPFFT_INVALID_PLAN.into())
    }

    /// For the calls that upstream lets succeed on a null handle.
    pub fn unless_null(self, work: impl FnOnce() -> Result) -> Result {
        if self == Self::NULL { Ok(()) } else { work() }
    }
}

pub struct Handle {
    pub stream: Stream,
    /// Whether planning allocates the work area.
    pub allocates: bool,
    /// For the next plan.
    pub options: Options,
    pub callback_elements: DeclaredElements,
    callbacks: Callbacks,
    work_areas: Vec<Address>,
    plan: Option<Executor>,
}

impl Default for Handle {
    fn default() -> Self {
        Self {
            stream: Stream::DEFAULT,
            allocates: true,
            options: Options::default(),
            callback_elements: DeclaredElements::default(),
            callbacks: Callbacks::default(),
            work_areas: Vec::new(),
            plan: None,
        }
    }
}

impl Handle {
    pub fn shape(&self) -> Option<&Shape> {
        self.plan.as_ref().map(Executor::shape)
    }

    /// Plans for the current device. If it fails, the handle stays as it was.
    pub fn make_plan(&mut self, shape: Shape) -> Result {
        self.callback_elements.check(&shape)?;
        let device = Device::current()?;
        let plan = fft::freeing_idle_memory_if_short(|| {
            let mut plan = Executor::new(device, shape.clone(), self.options.clone())?;
            self.provide(plan.work_area(), 0)?;
            plan.prepare()?;
            Ok(plan)
        })?;
        self.plan = Some(plan);
        Ok(())
    }

    /// An area that was set before planning counts only with allocation off, since it cannot be
    /// known to have been sized for this plan.
    fn provide(&self, work_area: &mut WorkArea, index: usize) -> gpu::Result<()> {
        if self.allocates {
            return work_area.reserve(work_area.reported_bytes());
        }
        work_area.set(self.work_areas.get(index).copied().unwrap_or_default());
        Ok(())
    }

    /// The size of the work area on each of the plan's devices.
    pub fn work_bytes(&mut self) -> Vec<u64> {
        vec![self.plan.as_mut().map_or(0, |plan| plan.work_area().reported_bytes())]
    }

    /// What [`Self::work_bytes`] would be after planning `shape`.
    pub fn work_bytes_for(&self, shape: Shape) -> Result<Vec<u64>> {
        Ok(vec![fft::work_bytes(Device::current()?, shape, self.options.clone())?])
    }

    pub fn set_work_areas(&mut self, areas: Vec<Address>) -> Result {
        match &mut self.plan {
            Some(plan) => plan.work_area().set(areas[0]),
            None => self.work_areas = areas,
        }
        Ok(())
    }

    pub fn set_callback(&mut self, side: Side, access: Access, callback: Callback) -> Result {
        if let Some(plan) = &mut self.plan {
            fft::freeing_idle_memory_if_short(|| plan.set_access(side, access.clone()))?;
        }
        *self.options.access_mut(side) = access;
        match side {
            Side::Input => self.callbacks.load = callback,
            Side::Output => self.callbacks.store = callback,
        }
        Ok(())
    }

    pub fn execute(&mut self, input: Address, output: Address, direction: Direction) -> Result {
        let plan = self.plan.as_mut().ok_or(HIPFFT_EXEC_FAILED)?;
        require(!input.is_null() && !output.is_null(), HIPFFT_EXEC_FAILED, "the data is NULL")?;
        // A misaligned access would cost the caller its whole context. What a callback makes of
        // its pointer is its own affair.
        let real_bytes = plan.shape().precision.real_bytes();
        let is_usable = |address: Address, access: &Access| {
            address.is_aligned_to(real_bytes) || *access != Access::Direct
        };
        let are_usable =
            is_usable(input, &self.options.load) && is_usable(output, &self.options.store);
        require(are_usable, HIPFFT_UNALIGNED_DATA, "the data is not aligned to a real number")?;

        plan.execute(self.stream, input, output, direction, &self.callbacks)
            .map_err(execution_failure)
    }
}

fn execution_failure(error: gpu::Error) -> Failure {
    match error {
        gpu::Error::Runtime { .. } => Failure::explained(HIPFFT_EXEC_FAILED, error),
        _ => error.into(),
    }
}
