//! The settings that spread a handle's next plan over devices or processes.

use std::sync::Arc;

use super::types::hipfftResult::*;
use super::{Failure, Result, require};
use crate::abi::guard::catching_panics;
use crate::abi::unchecked::Unchecked;
use crate::fft::distributed::{self, Blueprint, Corners, Distribution, Format, Network, tiling};
use crate::fft::{Access, Options, Shape, Side};
use crate::gpu::Device;

#[derive(Default)]
pub struct Spread {
    pub devices: Vec<&'static Device>,
    pub network: Option<Arc<dyn Network>>,
    /// This process's own, of the input and the output.
    pub boxes: Option<[Vec<Corners>; 2]>,
    /// Those of a forward transform's input and output, when they are plain pointers.
    pub formats: [Format; 2],
}

impl Spread {
    /// `None` for an ordinary plan on the current device.
    pub fn blueprint(&self, shape: &Shape, options: &Options) -> Result<Option<Blueprint>> {
        let (devices, boxes) = match &self.network {
            None => {
                let rule = "hipfftXtSetDistribution needs hipfftMpAttachComm";
                require(self.boxes.is_none(), HIPFFT_INVALID_VALUE, rule)?;
                if self.devices.is_empty() {
                    return Ok(None);
                }
                (self.devices.clone(), None)
            }
            Some(network) => {
                require(self.devices.len() <= 1, HIPFFT_NOT_SUPPORTED, "a rank uses one GPU")?;
                let device = self.devices.first().map_or_else(Device::current, |&only| Ok(only))?;
                self.check_agreement(&**network, shape, options)?;
                (vec![device], self.distributions(&**network, shape)?)
            }
        };
        refuse_callbacks(&options.load)?;
        refuse_callbacks(&options.store)?;
        let (shape, network) = (shape.clone(), self.network.clone());
        Ok(Some(Blueprint { shape, scale: options.scale, devices, network, boxes }))
    }

    fn check_agreement(&self, network: &dyn Network, shape: &Shape, options: &Options) -> Result {
        let axes_boxed = self.boxes.as_ref().map(|boxes| boxes[0].len());
        let Shape { lengths, batch, kind, precision, .. } = shape;
        network.agree_on((lengths, batch, kind, precision, options.scale, axes_boxed))?;
        let has_every_axis = axes_boxed.is_none_or(|count| count == lengths.len());
        require(has_every_axis, HIPFFT_INVALID_VALUE, "the boxes' rank is not the transform's")
    }

    fn distributions(
        &self,
        network: &dyn Network,
        shape: &Shape,
    ) -> Result<Option<[Distribution; 2]>> {
        let Some(boxes) = &self.boxes else { return Ok(None) };
        let distribution = |side: Side| {
            let numbers = network.share(boxes[side as usize].as_flattened())?;
            let all_boxes = numbers.as_chunks().0.chunks(shape.lengths.len());
            tiling(shape, side, all_boxes)
                .map_err(|fault| Failure::explained(HIPFFT_INVALID_VALUE, fault))
        };
        Ok(Some([distribution(Side::Input)?, distribution(Side::Output)?]))
    }
}

/// Does what all ranks do at once. If it fails on one of them, it gives the same status on all.
pub fn together(network: &dyn Network, work: impl FnOnce() -> Result) -> Result {
    let outcome = catching_panics(work);
    let ours = outcome.as_ref().map_or_else(Failure::status, |()| HIPFFT_SUCCESS);
    match Unchecked::new(network.conclude(ours as i32)?).checked() {
        Some(worst) if worst != ours => {
            Err(Failure::explained(worst, distributed::Error::Elsewhere))
        }
        _ => outcome,
    }
}

pub fn refuse_callbacks(access: &Access) -> Result {
    require(*access == Access::Direct, HIPFFT_NOT_SUPPORTED, "callbacks need a plan on one GPU")
}
