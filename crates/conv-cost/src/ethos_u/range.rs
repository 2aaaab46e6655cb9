//! How far Vela's figures may lie from an estimate.

use nn_graph::{Graph, Op};

use super::npu::EthosU;
use crate::{Bytes, Cycles, NetworkEstimate};

/// The least and the greatest ratio of Vela's figure to the estimate.
type Spread = [f64; 2];

/// Layers whose errors are alike.
#[derive(Clone, Copy)]
enum Kind {
    Convolution,
    Simple,
    Composite,
}

impl Kind {
    const fn of(op: &Op) -> Self {
        match op {
            Op::Conv { .. } | Op::Depthwise { .. } | Op::FullyConnected { .. } => Self::Convolution,
            Op::Lstm { .. } | Op::Softmax | Op::MatMul { .. } => Self::Composite,
            _ => Self::Simple,
        }
    }

    const fn spread(self) -> Spread {
        match self {
            Self::Convolution => [0.93, 1.07],
            Self::Simple => [0.85, 1.15],
            Self::Composite => [0.8, 1.25],
        }
    }
}

impl EthosU {
    /// Sets the ranges of `estimate`, which is that of `graph`.
    pub(super) fn add_ranges(&self, graph: &Graph, estimate: &mut NetworkEstimate<'_>) {
        let mut cycles = [0.0; 2];
        for (node, layer) in graph.nodes().iter().zip(&estimate.layers) {
            let own = layer.on_npu.as_ref().map_or(0, |layer| layer.cycles.0) as f64;
            let spread = Kind::of(&node.op).spread();
            cycles = [0, 1].map(|end| cycles[end] + own * spread[end]);
        }
        estimate.cycles_range = cycles.map(|end| Cycles(end as u64));
        estimate.sram_range =
            [0.9, 1.1].map(|ratio| Bytes((estimate.sram.0 as f64 * ratio) as u64));
    }
}
