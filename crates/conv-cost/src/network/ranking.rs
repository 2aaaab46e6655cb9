//! Where a network's time goes, and what is not counted in it.

use core::cmp::Reverse;

use super::NetworkEstimate;
use crate::Estimate;
use crate::prelude::*;

/// A layer that takes time on the NPU.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RankedLayer<'a> {
    /// Its place in [`NetworkEstimate::layers`].
    pub index: usize,
    /// What the graph's source calls the operator.
    pub op: &'a str,
    /// The shape of its first output, if it has one.
    pub output_shape: Option<&'a [u32]>,
    /// What it costs.
    pub estimate: &'a Estimate,
    /// Its share of the network's cycles, from 0 to 1.
    pub share: f64,
}

impl NetworkEstimate<'_> {
    /// The layers that take time on the NPU, costliest first.
    pub fn ranking(&self) -> Vec<RankedLayer<'_>> {
        let layers = self.layers.iter().enumerate().filter_map(|(index, layer)| {
            let estimate = layer.on_npu.as_ref().ok().filter(|it| it.cycles.0 > 0)?;
            Some(RankedLayer {
                index,
                op: layer.op,
                output_shape: layer.output_shape,
                estimate,
                share: estimate.cycles.0 as f64 / self.cycles.0 as f64,
            })
        });
        let mut ranked = Vec::from_iter(layers);
        ranked.sort_by_key(|layer| Reverse(layer.estimate.cycles));
        ranked
    }

    /// The index of each operator that stays on the CPU, and why it does.
    pub fn on_cpu(&self) -> impl Iterator<Item = (usize, &'static str)> {
        let layers = self.layers.iter().enumerate();
        layers.filter_map(|(index, layer)| Some((index, *layer.on_npu.as_ref().err()?)))
    }
}
