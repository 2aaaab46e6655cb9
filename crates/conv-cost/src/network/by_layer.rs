//! A graph's cost from a model that knows only convolutions and matrix products.

use alloc::collections::btree_map::Entry;
use alloc::collections::{BTreeMap, BTreeSet};

use nn_graph::{Element, Graph, Node, Op, Role, Window};

use super::{LayerEstimate, NetworkEstimate};
use crate::prelude::*;
use crate::{Axis, Bytes, DataType, Error, Estimate, Layer, LayerBuilder};

/// The layers that one model has costed.
pub(crate) type LayerCache = BTreeMap<Layer, Estimate>;

/// A node that is no [`Layer`] is not counted.
pub(crate) fn estimate_by_layer<'a>(
    graph: &'a Graph,
    known: &mut LayerCache,
    estimate: impl Fn(&Layer) -> Result<Estimate, Error>,
) -> Result<NetworkEstimate<'a>, Error> {
    let mut cost = |layer: Result<LayerBuilder, Error>| {
        let layer = layer?.build()?;
        Ok(match known.entry(layer) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(estimate(&layer)?).clone(),
        })
    };
    let mut layers = Vec::with_capacity(graph.nodes().len());
    for (index, node) in graph.nodes().iter().enumerate() {
        let costed = layer(graph, node).map(&mut cost).transpose();
        let costed = costed.map_err(|error: Error| error.in_node(index, node))?;
        layers.push(LayerEstimate::new(
            graph,
            node,
            costed.ok_or("this target has no model of it"),
        ));
    }
    let mut network = NetworkEstimate::new(layers);
    network.constants = constant_bytes(graph);
    Ok(network)
}

pub(crate) fn constant_bytes(graph: &Graph) -> Bytes {
    let read: BTreeSet<_> = graph.nodes().iter().flat_map(Node::operands).collect();
    let constants = read
        .into_iter()
        .map(|id| &graph[id])
        .filter(|tensor| tensor.role == Role::Constant);
    Bytes(
        constants
            .map(|tensor| tensor.bytes())
            .fold(0, u64::saturating_add),
    )
}

/// `None` if `node` is neither a convolution nor a matrix product.
fn layer(graph: &Graph, node: &Node) -> Option<Result<LayerBuilder, Error>> {
    let is_layer = node.op.has_weights() || matches!(node.op, Op::MatMul { .. });
    is_layer.then(|| {
        let (input, output) = (&graph[node.inputs[0]], &graph[node.outputs[0]]);
        let data_type = match input.element {
            Element::Int8 | Element::UInt8 => DataType::Int8,
            Element::Int16 => DataType::Int16,
            Element::Float16 => DataType::Half,
            Element::Float32 => DataType::Float,
            other => return Err(Error::unsupported(format_args!("a layer of {other}"))),
        };
        let narrow =
            |size: u64| u32::try_from(size).map_err(|_| Error::unsupported("a size above 32 bits"));
        let (from, to) = (&input.shape, &output.shape);
        let channels = to[to.len() - 1];
        let (axes, groups) = match node.op {
            Op::Conv { window, groups } => {
                ([0, 1].map(|axis| conv_axis(&window, axis, from)), groups)
            }
            Op::Depthwise { window } => {
                ([0, 1].map(|axis| conv_axis(&window, axis, from)), from[3])
            }
            Op::TransposedConv { window, size } => (
                [0, 1].map(|axis| transposed_axis(&window, axis, from, size)),
                1,
            ),
            _ => {
                let stacked = match node.op {
                    Op::MatMul { .. } => to[..to.len() - 2]
                        .iter()
                        .map(|&size| u64::from(size))
                        .product(),
                    _ => 1,
                };
                let rows = narrow(output.elements() / stacked / u64::from(channels))?;
                let depth = narrow(graph.macs(node) / output.elements())?;
                return Ok(Layer::matmul(data_type, rows, depth, channels).groups(narrow(stacked)?));
            }
        };
        let layer = Layer::convolution(data_type, from[3] / groups, channels / groups, &axes);
        Ok(layer.batch(from[0]).groups(groups))
    })
}

fn conv_axis(window: &Window, axis: usize, input: &[u32]) -> Axis {
    let [before, after] = window
        .margins(axis, input[axis + 1])
        .map(|margin| margin as u32);
    Axis::new(input[axis + 1], window.kernel[axis])
        .with_stride(window.stride[axis])
        .with_dilation(window.dilation[axis])
        .with_padding(before, after)
}

/// A transposed convolution is an ordinary one of its input with zeros between the elements.
fn transposed_axis(window: &Window, axis: usize, input: &[u32], size: [u32; 2]) -> Axis {
    let mut dilated = Axis::new(input[axis + 1], window.kernel[axis]);
    dilated.input_dilation = window.stride[axis];
    let needed = u64::from(size[axis]) + window.span(axis) - 1;
    let clamp = |count: u64| u32::try_from(count).unwrap_or(u32::MAX);
    let missing = clamp(needed.saturating_sub(dilated.input_span()));
    dilated.output_truncation[1] = clamp(dilated.input_span().saturating_sub(needed));
    dilated.with_padding(missing / 2, missing.div_ceil(2))
}
