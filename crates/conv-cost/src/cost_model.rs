//! The questions that every model answers.

use nn_graph::Graph;

use crate::network::{LayerCache, estimate_by_layer};
use crate::prelude::*;
use crate::{Error, Estimate, Layer, NetworkEstimate};

/// A model of what layers and graphs cost on one piece of hardware. It can be used as `dyn CostModel`.
///
/// A model is deterministic, and does not panic on any [`Layer`]. Cost need not grow with size:
/// padding to the hardware's blocks can make a larger layer cheaper.
pub trait CostModel {
    /// What the forward pass of `layer` costs, or why the hardware cannot run it.
    fn estimate(&self, layer: &Layer) -> Result<Estimate, Error>;

    /// What `graph` costs, node by node, or which node the hardware cannot run. Calls that share a
    /// `cache` repeat little work, which makes "what if?" cheap.
    ///
    /// Unless a model knows better, this is the [`estimate`](Self::estimate) of each convolution and
    /// matrix product. The other nodes are [not counted](NetworkEstimate::on_cpu).
    fn estimate_graph<'a>(
        &self,
        graph: &'a Graph,
        cache: &mut Cache,
    ) -> Result<NetworkEstimate<'a>, Error> {
        let _ = cache;
        estimate_by_layer(graph, &mut LayerCache::new(), |layer| self.estimate(layer))
    }
}

/// What one call of [`estimate_graph`](CostModel::estimate_graph) keeps for the next, so
/// that another version of a graph costs little more than what changed.
///
/// One cache serves any number of graphs and targets, and never changes a result. It grows with
/// each new shape; drop it to free its memory.
#[derive(Clone, Debug, Default)]
pub struct Cache {
    #[cfg(feature = "ethos-u")]
    pub(crate) ethos_u: crate::ethos_u::BlockCache,
    pub(crate) ipu: Vec<(crate::ipu::Ipu, LayerCache)>,
}
