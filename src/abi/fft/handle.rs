//! `hipfftHandle`, and the settings and plan that it stands for.

use std::sync::Arc;

use parking_lot::Mutex;

use super::callbacks::DeclaredElements;
use super::spread::{Spread, refuse_callbacks, together};
use super::types::hipfftResult::*;
use super::{Failure, Result, execution_failure, require};
use crate::abi::handles::Table;
use crate::abi::unchecked::Out;
use crate::fft::distributed::{self, Blueprint, Format, Pieces};
use crate::fft::{
    self, Access, Callback, Callbacks, Direction, Executor, Options, Shape, Side, WorkArea,
};
use crate::gpu::{Address, Device, Stream};
use crate::profile;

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

    /// As [`Self::with`], for a call that all ranks make together. If it fails on one of them, it
    /// gives the same status on all.
    pub fn on_every_rank(self, work: impl FnOnce(&mut Handle) -> Result) -> Result {
        self.with(|handle| match handle.spread.network.clone() {
            Some(network) => together(&*network, || work(handle)),
            None => work(handle),
        })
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
    /// For the next plan, as is `spread`.
    pub options: Options,
    pub spread: Spread,
    pub callback_elements: DeclaredElements,
    callbacks: Callbacks,
    /// Those that were set before planning.
    early_work_areas: Vec<Address>,
    plan: Option<Plan>,
}

enum Plan {
    Local(Executor),
    Distributed(Box<distributed::Executor>),
}

impl Default for Handle {
    fn default() -> Self {
        Self {
            stream: Stream::DEFAULT,
            allocates: true,
            options: Options::default(),
            spread: Spread::default(),
            callback_elements: DeclaredElements::default(),
            callbacks: Callbacks::default(),
            early_work_areas: Vec::new(),
            plan: None,
        }
    }
}

impl Handle {
    pub fn shape(&self) -> Option<&Shape> {
        self.plan.as_ref().map(|plan| match plan {
            Plan::Local(executor) => executor.shape(),
            Plan::Distributed(executor) => &executor.blueprint().shape,
        })
    }

    /// Has a profile list the current call under the plan's shape.
    pub fn show_shape(&self) {
        self.shape().inspect(|shape| profile::shape(|| shape));
    }

    pub fn distributed(&mut self) -> Result<&mut distributed::Executor> {
        let rule = "it needs a plan made after hipfftXtSetGPUs";
        match &mut self.plan {
            Some(Plan::Distributed(executor)) => Ok(executor),
            _ => Err(Failure::rejected(HIPFFT_INVALID_PLAN, rule)),
        }
    }

    /// If it fails, the handle stays as it was.
    pub fn make_plan(&mut self, shape: Shape) -> Result {
        profile::shape(|| &shape);
        self.callback_elements.check(&shape)?;
        let mut plan = match self.spread.blueprint(&shape, &self.options)? {
            Some(blueprint) => Plan::Distributed(Box::new(distributed::Executor::new(blueprint)?)),
            None => Plan::Local(Executor::new(Device::current()?, shape, self.options.clone())?),
        };
        for (index, work_area) in plan.work_areas().iter_mut().enumerate() {
            // An early area counts only with allocation off, as it may not be meant for this plan.
            if self.allocates {
                work_area.reserve(work_area.reported_bytes())?;
            } else if let Some(&area) = self.early_work_areas.get(index) {
                work_area.set(area);
            }
        }
        match &plan {
            Plan::Local(executor) => executor.prepare()?,
            // No rank may keep a plan that another has failed to make.
            Plan::Distributed(executor) => executor.blueprint().agree_on(())?,
        }
        self.plan = Some(plan);
        self.early_work_areas.clear();
        Ok(())
    }

    /// The size of the work area on each of the plan's devices.
    pub fn work_bytes(&mut self) -> Vec<u64> {
        match &mut self.plan {
            Some(plan) => plan.work_areas().iter().map(WorkArea::reported_bytes).collect(),
            None => vec![0; self.spread.devices.len().max(1)],
        }
    }

    /// What [`Self::work_bytes`] would be after planning `shape`.
    pub fn work_bytes_for(&self, shape: Shape) -> Result<Vec<u64>> {
        Ok(match self.spread.blueprint(&shape, &self.options)? {
            Some(blueprint) => blueprint.work_bytes()?,
            None => vec![fft::work_bytes(Device::current()?, shape, self.options.clone())?],
        })
    }

    pub fn set_work_areas(&mut self, areas: Vec<Address>) -> Result {
        let Some(work_areas) = self.plan.as_mut().map(Plan::work_areas) else {
            self.early_work_areas = areas;
            return Ok(());
        };
        let rule = "a plan on several GPUs needs hipfftXtSetWorkArea";
        require(areas.len() == work_areas.len(), HIPFFT_INVALID_PLAN, rule)?;
        work_areas.iter_mut().zip(areas).for_each(|(work_area, area)| work_area.set(area));
        Ok(())
    }

    pub fn set_callback(&mut self, side: Side, access: Access, callback: Callback) -> Result {
        match &mut self.plan {
            Some(Plan::Local(executor)) => executor.set_access(side, access.clone())?,
            Some(Plan::Distributed(_)) => refuse_callbacks(&access)?,
            None => {}
        }
        *self.options.access_mut(side) = access;
        match side {
            Side::Input => self.callbacks.load = callback,
            Side::Output => self.callbacks.store = callback,
        }
        Ok(())
    }

    pub fn execute(&mut self, input: Address, output: Address, direction: Direction) -> Result {
        match self.plan.as_mut().ok_or(HIPFFT_EXEC_FAILED)? {
            Plan::Local(executor) => {
                check_data(input, executor.shape(), &self.options.load)?;
                check_data(output, executor.shape(), &self.options.store)?;
                let outcome =
                    executor.execute(self.stream, input, output, direction, &self.callbacks);
                outcome.map_err(execution_failure)
            }
            Plan::Distributed(executor) => {
                let mut formats = self.spread.formats;
                if direction == Direction::Backward {
                    formats.reverse();
                }
                let input = only_piece(executor.blueprint(), Side::Input, input, formats[0])?;
                let output = only_piece(executor.blueprint(), Side::Output, output, formats[1])?;
                Ok(executor.transform(self.stream, &input, &output, direction)?)
            }
        }
    }
}

impl Plan {
    fn work_areas(&mut self) -> &mut [WorkArea] {
        match self {
            Self::Local(executor) => std::slice::from_mut(executor.work_area()),
            Self::Distributed(executor) => executor.work_areas(),
        }
    }
}

/// A misaligned access would cost the caller its whole context. What a callback makes of its
/// pointer is its own affair.
fn check_data(address: Address, shape: &Shape, access: &Access) -> Result {
    require(!address.is_null(), HIPFFT_EXEC_FAILED, "the data is NULL")?;
    let is_aligned =
        address.is_aligned_to(shape.precision.real_bytes()) || *access != Access::Direct;
    require(is_aligned, HIPFFT_UNALIGNED_DATA, "the data is not aligned to a real number")
}

/// A plain pointer as this process's share of a distributed array.
fn only_piece(plan: &Blueprint, side: Side, address: Address, format: Format) -> Result<Pieces> {
    let rule = "a plan made after hipfftXtSetGPUs needs hipfftXtExecDescriptor";
    require(plan.network.is_some(), HIPFFT_EXEC_FAILED, rule)?;
    if plan.piece_bytes(format, side)[0] > 0 {
        check_data(address, &plan.shape, &Access::Direct)?;
    }
    Ok(Pieces { addresses: vec![address], format })
}
