//! The simplest model, for hardware that users describe themselves.

use nn_graph::{Graph, Op};

use crate::network::constant_bytes;
use crate::prelude::*;
use crate::{
    Bytes, Cache, CostModel, Cycles, Error, Estimate, Layer, LayerEstimate, NetworkEstimate, Part,
    Timing,
};

/// Hardware described by two rates. A layer takes the longer of its MACs at the peak rate and of
/// moving each tensor once, so the estimate is a lower bound. Its memory is that of the tensors.
///
/// ```
/// use conv_cost::{CostModel, Cycles, DataType, Layer, Roofline};
///
/// let layer = Layer::matmul(DataType::Int8, 64, 64, 64).build()?;
/// let estimate = Roofline::new(256, 16.0)?.estimate(&layer)?;
/// assert_eq!(estimate.cycles, Cycles(64 * 64 * 64 / 256));
/// # Ok::<(), conv_cost::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Roofline {
    macs_per_cycle: u64,
    bytes_per_cycle: f64,
}

impl Roofline {
    /// The slowest memory that can be described, at which the largest layer's time fits 64 bits.
    const MIN_BYTES_PER_CYCLE: f64 = 0.01;

    /// Hardware that does at least 1 MAC and moves at least 0.01 bytes in a cycle.
    pub fn new(macs_per_cycle: u64, bytes_per_cycle: f64) -> Result<Self, Error> {
        if macs_per_cycle == 0 {
            return Err(Error::expected("at least 1 MAC per cycle", 0));
        }
        if !(Self::MIN_BYTES_PER_CYCLE..=f64::MAX).contains(&bytes_per_cycle) {
            let expected = "a finite rate of at least 0.01 bytes per cycle";
            return Err(Error::expected(expected, bytes_per_cycle));
        }
        Ok(Self {
            macs_per_cycle,
            bytes_per_cycle,
        })
    }

    fn bound(&self, macs: u64, bytes: u64) -> Estimate {
        let compute = macs.div_ceil(self.macs_per_cycle);
        let memory = libm::ceil(bytes as f64 / self.bytes_per_cycle) as u64;
        let parts = vec![
            Part::new("compute", Cycles(compute)),
            Part::new("memory", Cycles(memory)),
        ];
        let mut estimate = Estimate::new(macs, self.macs_per_cycle, Timing::Overlapped, parts);
        estimate.memory = Bytes(bytes);
        estimate.unvalidated = Some("a roofline is only a lower bound");
        estimate
    }
}

impl CostModel for Roofline {
    fn estimate(&self, layer: &Layer) -> Result<Estimate, Error> {
        Ok(self.bound(layer.macs(), layer.tensor_bytes()))
    }

    /// Each node moves what it reads and writes once, and fuses with no other. A reshape moves
    /// nothing, and a slice or a gather reads only what it takes.
    fn estimate_graph<'a>(
        &self,
        graph: &'a Graph,
        _: &mut Cache,
    ) -> Result<NetworkEstimate<'a>, Error> {
        let layers = graph.nodes().iter().map(|node| {
            let sum = |tensors: &[_]| {
                tensors
                    .iter()
                    .map(|&id: &nn_graph::TensorId| graph[id].bytes())
                    .fold(0, u64::saturating_add)
            };
            let bytes = match node.op {
                Op::Reshape { .. } | Op::Shape | Op::VariableHandle { .. } => 0,
                Op::Slice { .. } | Op::Gather { .. } => 2 * sum(&node.outputs),
                _ => sum(&node.inputs).saturating_add(sum(&node.outputs)),
            };
            LayerEstimate::new(graph, node, Ok(self.bound(graph.macs(node), bytes)))
        });
        let mut network = NetworkEstimate::new(layers.collect());
        (network.cycles_range[0], network.constants) = (network.cycles, constant_bytes(graph));
        Ok(network)
    }
}
