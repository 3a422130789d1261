//! A recipe on a device, with its kernels and tables, ready to run.

use std::sync::Arc;

use once_cell::sync::OnceCell;

use super::arguments::{Mode, PassArguments, SideArguments};
use super::group::MOST_PASSES;
use super::kernel::Alignment;
use super::launch::Launch;
use super::pass::working_precision;
use super::recipe::SCRATCH_ALIGNMENT;
use super::recorded::note_problem;
use super::tables::Table;
use super::task::Home;
use super::tile::Route;
use super::{Direction, Kind, Recipe, Side};
use crate::gpu::{Address, Buffer, Device, Error, Kernel, Result, Stream};
use crate::jit::Variant;

/// A device function that loads or stores each element, and what it is passed besides.
#[derive(Clone, Copy, Debug, Default)]
pub struct Callback {
    pub function: Address,
    pub data: Address,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Callbacks {
    pub load: Callback,
    pub store: Callback,
}

pub struct Plan {
    device: &'static Device,
    recipe: Recipe,
    /// For each launch, those of its passes.
    arguments: Vec<[PassArguments; MOST_PASSES]>,
    kernels: Vec<Arc<Kernel>>,
    /// Few callers need these, so they are compiled when one does.
    kernels_for_real_alignment: OnceCell<Vec<Arc<Kernel>>>,
    tables: Vec<Arc<Buffer>>,
}

/// What one call brings.
struct Execution<'a> {
    input: Address,
    output: Address,
    scratch: Address,
    direction: Direction,
    callbacks: &'a Callbacks,
}

impl Plan {
    pub fn build(device: &'static Device, recipe: &Recipe) -> Result<Self> {
        // Tiles are numbered in 32 bits, which only terabytes of data in full tiles would exceed.
        if recipe.launches.iter().any(|launch| launch.blocks() > u32::MAX.into()) {
            return Err(Error::OutOfMemory);
        }
        // The kernels compile side by side. This thread takes the tables', or else the first.
        let taken = usize::from(super::tables::variant().is_loaded(device));
        let variants = recipe.launch_variants(recipe.alignment);
        let others = variants.iter().skip(taken);
        let _head_starts: Vec<_> = others.map(|variant| variant.head_start(device)).collect();
        let mut tables = Vec::new();
        let mut address_of = |table: Option<Table>| {
            let Some(table) = table else { return Ok(Address::NULL) };
            let buffer = table.load(device, working_precision(recipe.problem.precision))?;
            tables.push(buffer.clone());
            Ok(buffer.address())
        };
        let mut arguments = vec![[PassArguments::default(); MOST_PASSES]; recipe.launches.len()];
        for (launch, arguments) in recipe.launches.iter().zip(&mut arguments) {
            for (place, arguments) in arguments[..launch.passes.len()].iter_mut().enumerate() {
                *arguments = PassArguments::new(launch, place, &mut address_of)?;
            }
        }
        let kernels = load_all(device, &variants)?;
        note_problem(device, &recipe.problem, recipe.alignment);
        Ok(Self {
            device,
            recipe: recipe.clone(),
            arguments,
            kernels,
            kernels_for_real_alignment: OnceCell::new(),
            tables,
        })
    }

    /// The device memory that it keeps alive, some of which other plans may share.
    pub fn table_bytes(&self) -> u64 {
        self.tables.iter().map(|table| table.bytes() as u64).sum()
    }

    /// Queues the transform. It allocates nothing and waits for nothing, so it can be captured.
    /// Only a complex transform heeds `direction`.
    pub fn execute(
        &self,
        stream: Stream,
        input: Address,
        output: Address,
        scratch: Address,
        direction: Direction,
        callbacks: &Callbacks,
    ) -> Result<()> {
        let kernels = self.kernels_for(input, output)?;
        let scratch = scratch.aligned_up(SCRATCH_ALIGNMENT);
        let execution = Execution { input, output, scratch, direction, callbacks };
        for (index, launch) in self.recipe.launches.iter().enumerate() {
            let mut arguments = self.arguments[index];
            let arguments = &mut arguments[..launch.passes.len()];
            for (place, (tiled, arguments)) in launch.passes.iter().zip(&mut *arguments).enumerate()
            {
                let [input_scales, output_scales] = self.scales(index, place, execution.direction);
                self.bind(&mut arguments.input, tiled.pass.input.home, input_scales, &execution);
                self.bind(&mut arguments.output, tiled.pass.output.home, output_scales, &execution);
            }
            self.launch(stream, launch, &kernels[index], arguments, &execution)?;
        }
        Ok(())
    }

    /// What a pass multiplies the real and imaginary parts by, on its way in and out. Every pass is
    /// a forward one: a backward transform conjugates in its first load and its last store.
    fn scales(&self, launch: usize, place: usize, direction: Direction) -> [[f64; 2]; 2] {
        let Recipe { problem, launches, .. } = &self.recipe;
        let passes = &launches[launch].passes;
        let (input_sign, output_sign) = match (problem.kind, direction) {
            (Kind::Complex, Direction::Backward) => (-1.0, -1.0),
            (Kind::ComplexToReal, _) => (-1.0, 1.0),
            _ => (1.0, 1.0),
        };
        let is_first = (launch, place) == (0, 0);
        let is_last = (launch + 1, place + 1) == (launches.len(), passes.len());
        let input = [1.0, if is_first { input_sign } else { 1.0 }];
        let output = if is_last { [problem.scale, problem.scale * output_sign] } else { [1.0; 2] };
        let left_by_split =
            if passes[place].tile.shape.output.route == Route::Split { 0.5 } else { 1.0 };
        [input, output.map(|scale| scale * left_by_split)]
    }

    fn kernels_for(&self, input: Address, output: Address) -> Result<&[Arc<Kernel>]> {
        let complex_bytes = self.recipe.problem.precision.complex_bytes();
        let is_aligned = input.is_aligned_to(complex_bytes) && output.is_aligned_to(complex_bytes);
        if is_aligned || self.recipe.alignment == Alignment::Real {
            return Ok(&self.kernels);
        }
        let load = || {
            let kernels = load_all(self.device, &self.recipe.launch_variants(Alignment::Real));
            kernels.inspect(|_| note_problem(self.device, &self.recipe.problem, Alignment::Real))
        };
        Ok(self.kernels_for_real_alignment.get_or_try_init(load)?)
    }

    fn region(&self, region: usize, execution: &Execution) -> Address {
        execution.scratch.offset(self.recipe.region_offsets[region] as i64)
    }

    fn bind(&self, side: &mut SideArguments, home: Home, scales: [f64; 2], execution: &Execution) {
        let (data, callback) = match home {
            Home::Caller(Side::Input) => (execution.input, execution.callbacks.load),
            Home::Caller(Side::Output) => (execution.output, execution.callbacks.store),
            Home::Scratch(region) => (self.region(region, execution), Callback::default()),
        };
        (side.data, side.callback, side.callback_data) = (data, callback.function, callback.data);
        side.set_scales(scales, self.recipe.problem.precision);
    }

    fn launch(
        &self,
        stream: Stream,
        launch: &Launch,
        kernel: &Kernel,
        arguments: &mut [PassArguments],
        execution: &Execution,
    ) -> Result<()> {
        if let Some(pipeline) = &launch.pipeline {
            arguments[0].schedule.counters = self.region(pipeline.counters, execution);
            arguments[0].schedule.mode = Mode::Clear as u32;
            let clearing_blocks = pipeline.counter_count().div_ceil(launch.block.threads.into());
            start(kernel, stream, clearing_blocks, arguments)?;
            arguments[0].schedule.mode = Mode::Pipelined as u32;
            return start(kernel, stream, launch.blocks(), arguments);
        }
        launch.passes.iter().zip(0..).try_for_each(|(tiled, place)| {
            arguments[0].schedule.only_pass = place;
            start(kernel, stream, tiled.blocks(), arguments)
        })
    }
}

/// Starts any number of blocks, in as many grids as the device's limit asks for.
fn start(
    kernel: &Kernel,
    stream: Stream,
    blocks: u64,
    arguments: &mut [PassArguments],
) -> Result<()> {
    kernel.grids(blocks).try_for_each(|(first, count)| {
        arguments[0].schedule.first_block = first as u32;
        kernel.launch_with_bytes(stream, count, bytemuck::cast_slice(arguments))
    })
}

fn load_all(device: &'static Device, variants: &[Variant]) -> Result<Vec<Arc<Kernel>>> {
    variants.iter().map(|variant| variant.load(device)).collect()
}
