//! All that is decided about a problem, as plain data: nothing is compiled or allocated.

use std::fmt;

use super::kernel::{self, Alignment};
use super::launch::{Launch, launches};
use super::planner::Planner;
use super::{Problem, Tuning, tables};
use crate::gpu::{Description, Error, Result, Vendor};
use crate::jit::Variant;

/// Regions start on a cache line, wherever the caller's work area does.
pub const SCRATCH_ALIGNMENT: u64 = 256;

#[derive(Clone, Debug)]
pub struct Recipe {
    pub(super) problem: Problem,
    pub(super) launches: Vec<Launch>,
    /// Where each region starts in the work area.
    pub(super) region_offsets: Vec<u64>,
    /// What its usual kernels expect of the caller's addresses.
    pub(super) alignment: Alignment,
    scratch_bytes: u64,
}

impl Recipe {
    /// What the user's tuning file picks, or else the planner's own model.
    pub fn choose(problem: &Problem, device: &Description) -> Result<Self> {
        match super::tuned::look_up(problem, device) {
            Some(recipe) => Ok(recipe),
            None => Self::tuned(problem, device, &Tuning::for_device(device, problem.precision)),
        }
    }

    pub fn tuned(problem: &Problem, device: &Description, tuning: &Tuning) -> Result<Self> {
        let mut planner = Planner::plan(problem, tuning);
        let launches = launches(&mut planner, device);
        let sizes = planner.regions.iter().map(|size| size.saturating_mul(planner.value_bytes()));
        let (region_offsets, scratch_bytes) =
            place_regions(sizes, &launches).ok_or(Error::OutOfMemory)?;
        // AMD's GPUs move a complex number in one access wherever it starts.
        let alignment =
            if device.vendor == Vendor::Amd { Alignment::Real } else { Alignment::Complex };
        Ok(Self { problem: problem.clone(), launches, region_offsets, alignment, scratch_bytes })
    }

    pub fn scratch_bytes(&self) -> u64 {
        self.scratch_bytes
    }

    /// The kernels that run when the caller's data is aligned to whole complex numbers.
    pub fn variants(&self) -> Vec<Variant> {
        [self.launch_variants(self.alignment), vec![tables::variant()]].concat()
    }

    pub(super) fn launch_variants(&self, alignment: Alignment) -> Vec<Variant> {
        self.launches.iter().map(|launch| kernel::variant(self, launch, alignment)).collect()
    }
}

/// Each region goes after the earlier ones that are in use at the same time.
fn place_regions(sizes: impl Iterator<Item = u64>, launches: &[Launch]) -> Option<(Vec<u64>, u64)> {
    let mut ends_by_launch = vec![0_u64; launches.len()];
    let mut offsets = Vec::new();
    for (region, size) in sizes.enumerate() {
        let is_user = |launch: &Launch| launch.uses_region(region);
        let users = launches.iter().position(is_user).zip(launches.iter().rposition(is_user));
        let Some((first, last)) = users else {
            offsets.push(0);
            continue;
        };
        let ends = &mut ends_by_launch[first..=last];
        let offset = ends.iter().copied().max()?.checked_next_multiple_of(SCRATCH_ALIGNMENT)?;
        ends.fill(offset.checked_add(size)?);
        offsets.push(offset);
    }
    let used = ends_by_launch.into_iter().max()?;
    Some((offsets, if used == 0 { 0 } else { used.checked_add(SCRATCH_ALIGNMENT)? }))
}

impl fmt::Display for Recipe {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.launches.iter().try_for_each(|launch| writeln!(formatter, "{launch}"))?;
        write!(formatter, "{} bytes of scratch", self.scratch_bytes)
    }
}
