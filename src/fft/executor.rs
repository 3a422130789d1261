//! One handle's plan on one device: the shared plans of both placements, and its own work area.

use std::sync::Arc;

use super::plan_cache::{Entry, Request};
use super::work_area::WorkArea;
use super::{Access, Callbacks, Direction, Options, Placement, Shape, Side};
use crate::gpu::{Address, Device, Result, Stream};

pub struct Executor {
    entry: Arc<Entry>,
    /// Those of earlier callbacks, which a captured graph may still use.
    earlier_entries: Vec<Arc<Entry>>,
    work_area: WorkArea,
}

/// The size of the work area that an [`Executor`] would report. Compiles and allocates nothing.
pub fn work_bytes(device: &'static Device, shape: Shape, options: Options) -> Result<u64> {
    Entry::find_or_add(Request { device, shape, options }).work_bytes()
}

impl Executor {
    pub fn new(device: &'static Device, shape: Shape, options: Options) -> Result<Self> {
        let entry = Entry::find_or_add(Request { device, shape, options });
        let work_area = WorkArea::new(device, entry.work_bytes()?);
        Ok(Self { entry, earlier_entries: Vec::new(), work_area })
    }

    /// Makes the kernels and tables, which would otherwise fall to the first execution.
    pub fn prepare(&self) -> Result<()> {
        self.entry.prepare()
    }

    pub fn shape(&self) -> &Shape {
        &self.entry.request().shape
    }

    pub fn work_area(&mut self) -> &mut WorkArea {
        &mut self.work_area
    }

    /// Plans again, with another way to reach one side's data.
    pub fn set_access(&mut self, side: Side, access: Access) -> Result<()> {
        let mut request = self.entry.request().clone();
        *request.options.access_mut(side) = access;
        let entry = Entry::find_or_add(request);
        entry.prepare()?;
        // The caller sized its area before this, so anything more is ours to find.
        let bytes = entry.work_bytes()?;
        if bytes > self.work_area.reported_bytes() {
            self.work_area.reserve(bytes)?;
        }
        self.earlier_entries.retain(|earlier| !Arc::ptr_eq(earlier, &self.entry));
        self.earlier_entries.push(std::mem::replace(&mut self.entry, entry));
        Ok(())
    }

    pub fn execute(
        &mut self,
        stream: Stream,
        input: Address,
        output: Address,
        direction: Direction,
        callbacks: &Callbacks,
    ) -> Result<()> {
        if self.shape().batch == 0 {
            return Ok(());
        }
        let placement = if input == output { Placement::InPlace } else { Placement::OutOfPlace };
        let plan = self.entry.plan(placement)?;
        let bytes = self.entry.recipe(placement)?.scratch_bytes();
        let scratch = self.work_area.begin(stream, bytes)?;
        let outcome = plan.execute(stream, input, output, scratch, direction, callbacks);
        outcome.and(self.work_area.end(stream, bytes))
    }
}
