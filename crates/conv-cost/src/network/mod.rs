//! What a whole graph costs, node by node.

mod by_layer;
mod ranking;

use nn_graph::{Graph, Node, TensorId};

pub(crate) use by_layer::{LayerCache, constant_bytes, estimate_by_layer};
pub use ranking::{OperatorTotal, RankedLayer};

use crate::prelude::*;
use crate::{Bytes, Cycles, Estimate};

/// What a network costs on one target.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NetworkEstimate<'a> {
    /// The sum of the layers on the accelerator. What stays on the CPU comes on top.
    pub cycles: Cycles,
    /// The low and the high end of where the reference's figure is likely to lie, from the model's
    /// measured errors. An end that was not measured is 0 or `u64::MAX`.
    pub cycles_range: [Cycles; 2],
    /// On Ethos-U, the peak of feature maps and weight buffers in SRAM. Like Vela's figure it
    /// leaves out the constants, which in an SRAM-only mode need SRAM as well. On other targets,
    /// the most [memory](Estimate::memory) of any layer.
    pub sram: Bytes,
    /// Where the reference's peak is likely to lie, in the same form as `cycles_range`.
    pub sram_range: [Bytes; 2],
    /// The index of the first layer during which that peak is reached.
    pub peak_layer: usize,
    /// The peak of feature maps in DRAM, which only Ethos-U's dedicated modes have.
    pub dram: Bytes,
    /// Where the reference's peak in DRAM is likely to lie.
    pub dram_range: [Bytes; 2],
    /// Whether the SRAM is so short that layers are cascaded, or go without buffers. Such
    /// estimates are less sure: a few bytes can tip Vela to another schedule.
    pub is_tight: bool,
    /// The weights, biases and tables. On Ethos-U they are compressed, and as a rule in flash; like
    /// Vela's figure this leaves out the command stream.
    pub constants: Bytes,
    /// The cost of each node, in the order of the graph.
    pub layers: Vec<LayerEstimate<'a>>,
    /// Why the setup or a layer lies outside what was validated, if one does.
    pub unvalidated: Option<&'static str>,
}

/// What one node of a graph costs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayerEstimate<'a> {
    /// The node's name, which may be empty.
    pub name: &'a str,
    /// What the graph's source calls the operator, such as `CONV_2D`.
    pub op: &'a str,
    /// The shape of its first input, if it has one.
    pub input_shape: Option<&'a [u32]>,
    /// The shape of its first output, if it has one.
    pub output_shape: Option<&'a [u32]>,
    /// Its cost on the accelerator, or why it is not counted. One that is fused into another, or
    /// that only renames memory, takes 0 cycles. On Ethos-U the memory is all the SRAM in use while
    /// it runs.
    pub on_npu: Result<Estimate, &'static str>,
}

impl<'a> LayerEstimate<'a> {
    /// The result for `node`, which is one of `graph`.
    pub fn new(graph: &'a Graph, node: &'a Node, on_npu: Result<Estimate, &'static str>) -> Self {
        let shape = |tensors: &[TensorId]| tensors.first().map(|&id| &graph[id].shape[..]);
        Self {
            name: &node.name,
            op: &node.op_name,
            input_shape: shape(&node.inputs),
            output_shape: shape(&node.outputs),
            on_npu,
        }
    }
}

impl<'a> NetworkEstimate<'a> {
    /// The sum of the cycles of `layers`, and the most of their memory. It starts with no
    /// constants and with ranges that rule nothing out; a model sets those fields afterwards.
    pub fn new(layers: Vec<LayerEstimate<'a>>) -> Self {
        Self::with_memory(layers, |_, layer| Some(layer.on_npu.as_ref().ok()?.memory))
    }

    /// As [`new`](Self::new), but `memory` says what is in use during the layer at an index.
    pub(crate) fn with_memory(
        layers: Vec<LayerEstimate<'a>>,
        memory: impl Fn(usize, &LayerEstimate<'a>) -> Option<Bytes>,
    ) -> Self {
        let costed = || layers.iter().flat_map(|layer| &layer.on_npu);
        let cycles = costed().map(|layer| layer.cycles.0);
        // Of equal maxima the last is taken, so going backwards finds the first.
        let backwards = layers.iter().enumerate().rev();
        let in_use = backwards.filter_map(|(index, layer)| Some((index, memory(index, layer)?)));
        let (peak_layer, sram) = in_use.max_by_key(|it| it.1).unwrap_or_default();
        Self {
            cycles: Cycles(cycles.fold(0, u64::saturating_add)),
            cycles_range: [0, u64::MAX].map(Cycles),
            sram,
            sram_range: [0, u64::MAX].map(Bytes),
            dram_range: [Bytes(0); 2],
            peak_layer,
            dram: Bytes(0),
            is_tight: false,
            constants: Bytes(0),
            unvalidated: costed().find_map(|layer| layer.unvalidated),
            layers,
        }
    }
}
