//! The entry points for graphs.

use std::mem::MaybeUninit;
use std::slice;

use conv_cost::nn_graph::{Node, Op, Role, Tensor, TensorId};

use super::types::*;
use super::{ConvCostGraph, operators};
use crate::functions::{create, required, slot, string};
use crate::model::ConvCostModel;
use crate::status::{ConvCostStatus, Failure, guarded};

/// Makes an empty graph. On failure `*graph` is null.
///
/// # Safety
/// `graph` is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_graph(graph: *mut *mut ConvCostGraph) -> ConvCostStatus {
    // SAFETY: the caller vouches for the pointer.
    unsafe { create(graph, "graph", || Ok(ConvCostGraph::empty())) }
}

/// Makes the graph of a .tflite or a .tosa file. Nothing can be added to it. On failure `*graph` is
/// null.
///
/// # Safety
/// Each pointer is null or valid, `bytes` for `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_graph_read(
    bytes: *const u8,
    length: usize,
    graph: *mut *mut ConvCostGraph,
) -> ConvCostStatus {
    // SAFETY: the caller vouches for the pointers and the length.
    unsafe {
        create(graph, "graph", || {
            ConvCostGraph::read(list(bytes, length, "bytes")?)
        })
    }
}

/// Frees a graph. Null is passed over.
///
/// # Safety
/// `graph` is null, or was made by this library and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_graph_free(graph: *mut ConvCostGraph) {
    if !graph.is_null() {
        // SAFETY: it came from `Box::into_raw` in `create`.
        drop(unsafe { Box::from_raw(graph) });
    }
}

/// Adds a tensor, and gives its number in `*id`.
///
/// # Safety
/// Each pointer is null or valid, and no other thread is using `graph`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_graph_tensor(
    graph: *mut ConvCostGraph,
    tensor: *const ConvCostTensor,
    id: *mut u32,
) -> ConvCostStatus {
    // SAFETY: the caller vouches for the pointers.
    let (graph, tensor, id) = unsafe { (graph.as_mut(), tensor.as_ref(), slot(id)) };
    guarded(|| {
        let (tensor, id) = (required(tensor, "tensor")?.build()?, required(id, "id")?);
        id.write(required(graph, "graph")?.builder()?.tensor(tensor)?.0 as u32);
        Ok(())
    })
}

/// Adds a node, and gives the number of its first output in `*output`. Any others follow that
/// number. On failure the graph is left as it was.
///
/// # Safety
/// Each pointer is null or valid, those in `node` too, and no other thread is using `graph`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_graph_node(
    graph: *mut ConvCostGraph,
    node: *const ConvCostNode,
    output: *mut u32,
) -> ConvCostStatus {
    // SAFETY: the caller vouches for the pointers.
    let (graph, node, output) = unsafe { (graph.as_mut(), node.as_ref(), slot(output)) };
    guarded(|| {
        let (node, output) = (required(node, "node")?, required(output, "output")?);
        // SAFETY: the caller vouches for the node's pointers and counts.
        let (name, op_name, inputs, settings) = unsafe {
            (
                string(node.name)?.unwrap_or_default(),
                required(string(node.op)?, "op")?,
                list(node.inputs, node.input_count, "inputs")?,
                list(node.settings, node.setting_count, "settings")?,
            )
        };
        let builder = required(graph, "graph")?.builder()?;
        let inputs = Vec::from_iter(inputs.iter().map(|&input| TensorId(input as usize)));
        let weights = inputs.get(1).and_then(|&weights| builder.get(weights).ok());
        let op = operators::op(op_name, node, settings, weights.map_or(&[], |it| &it.shape));
        let op = op.map_err(|error| error.in_node(builder.node_count(), op_name, name))?;
        let mut added = Node::new(name, op, inputs);
        if let Op::Opaque(_) = added.op {
            let data = builder.get(*required(added.inputs.first(), "an input")?)?;
            let shape = if settings.is_empty() {
                &data.shape
            } else {
                settings
            };
            let made = Tensor::new(Role::Computed, name, shape, data.element);
            added.outputs.push(builder.tensor(made)?);
        }
        added.op_name = op_name.to_owned().into();
        let id = builder.push(if node.flags & CONV_COST_CLAMPED == 0 {
            added
        } else {
            added.clamped()
        })?;
        output.write(builder[id].outputs[0].0 as u32);
        Ok(())
    })
}

/// Has the graph return the tensor `id`. Without any such call, it returns what no node reads.
///
/// # Safety
/// `graph` is null or valid, and no other thread is using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_graph_output(
    graph: *mut ConvCostGraph,
    id: u32,
) -> ConvCostStatus {
    // SAFETY: the caller vouches for the pointer.
    let graph = unsafe { graph.as_mut() };
    guarded(|| {
        Ok(required(graph, "graph")?
            .builder()?
            .output(TensorId(id as usize))?)
    })
}

/// Estimates `graph` on `model`, whose cache makes another version of the graph cheaper to cost.
/// The first `capacity` nodes get their results in `nodes`, which may be null if that is 0. On
/// failure nothing is written.
///
/// # Safety
/// Each pointer is null or valid, `nodes` for `capacity` results, and no other thread is using
/// `model` or `graph`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_estimate_graph(
    model: *mut ConvCostModel,
    graph: *mut ConvCostGraph,
    estimate: *mut ConvCostGraphEstimate,
    nodes: *mut ConvCostNodeEstimate,
    capacity: usize,
) -> ConvCostStatus {
    // SAFETY: the caller vouches for the pointers and the capacity. `MaybeUninit` has the layout of
    // its content, and asks nothing of it.
    let (model, graph, estimate, nodes) = unsafe {
        let nodes = nodes.cast::<MaybeUninit<ConvCostNodeEstimate>>();
        let nodes = (!nodes.is_null()).then(|| slice::from_raw_parts_mut(nodes, capacity));
        (model.as_mut(), graph.as_mut(), slot(estimate), nodes)
    };
    guarded(|| {
        let nodes = required(nodes.or((capacity == 0).then_some(&mut [])), "nodes")?;
        let found =
            required(model, "model")?.estimate_graph(required(graph, "graph")?.finished()?)?;
        required(estimate, "estimate")?.write((&found).into());
        for (slot, layer) in nodes.iter_mut().zip(&found.layers) {
            slot.write(layer.into());
        }
        Ok(())
    })
}

/// `pointer` is null, or valid for `count` values.
unsafe fn list<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T], Failure> {
    // SAFETY: it is not null, so it is valid.
    let values = (!pointer.is_null()).then(|| unsafe { slice::from_raw_parts(pointer, count) });
    required(values.or((count == 0).then_some(&[])), name)
}
