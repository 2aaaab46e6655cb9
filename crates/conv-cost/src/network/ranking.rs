//! Where a network's time goes, and what is not counted in it.

use alloc::collections::BTreeMap;
use core::cmp::Reverse;

use super::NetworkEstimate;
use crate::prelude::*;
use crate::{Cycles, Estimate};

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

/// What all the layers of one operator take together.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct OperatorTotal<'a> {
    /// What the graph's source calls the operator.
    pub op: &'a str,
    /// How many layers it has.
    pub count: usize,
    /// How many of those stay on the CPU, and are not in `cycles`.
    pub on_cpu: usize,
    /// The sum of their cycles on the NPU.
    pub cycles: Cycles,
    /// Their share of the network's cycles, from 0 to 1.
    pub share: f64,
}

impl NetworkEstimate<'_> {
    /// The total of each operator, costliest first.
    pub fn by_operator(&self) -> Vec<OperatorTotal<'_>> {
        let mut totals = BTreeMap::new();
        for layer in &self.layers {
            let total = totals.entry(layer.op).or_insert(OperatorTotal {
                op: layer.op,
                count: 0,
                on_cpu: 0,
                cycles: Cycles(0),
                share: 0.0,
            });
            total.count += 1;
            match &layer.on_npu {
                Ok(cost) => total.cycles.0 = total.cycles.0.saturating_add(cost.cycles.0),
                Err(_) => total.on_cpu += 1,
            }
            total.share = total.cycles.0 as f64 / self.cycles.0.max(1) as f64;
        }
        let mut totals = Vec::from_iter(totals.into_values());
        totals.sort_by_key(|total| Reverse(total.cycles));
        totals
    }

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
