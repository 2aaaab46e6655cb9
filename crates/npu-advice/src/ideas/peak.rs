//! The tensor that sets the peak of SRAM.

use itertools::Itertools;
use nn_graph::{Dialect, Graph, Op, Role, TensorId};

use crate::draft::{Draft, in_parts};
use crate::idea::Idea;
use crate::subject::Subject;
use crate::widths::{Widths, depth};
use crate::wording::{described, dimensions, listed, size};
use crate::{Code, Needs};

const SOFTMAX_PARTS: u32 = 4;
/// An input with a smaller side is not taken for an image.
const LEAST_SIDE: u32 = 16;

/// The largest map that is in use while the layer of the peak runs. Of equals, the layer's own.
pub(crate) fn largest_tensor(subject: &Subject<'_>) -> Option<TensorId> {
    let (graph, peak) = (subject.graph, subject.cost.peak_layer);
    let node = graph.nodes().get(peak)?;
    let waits = |&tensor: &TensorId| {
        subject.producer(tensor).is_some_and(|layer| layer < peak)
            && subject
                .readers(tensor)
                .last()
                .is_some_and(|&layer| layer > peak)
    };
    let waiting = (0..graph.tensors().len()).map(TensorId).filter(waits);
    let own = node
        .inputs
        .iter()
        .chain(&node.outputs)
        .map(|&it| as_stored(subject, it));
    let maps = waiting
        .chain(own)
        .filter(|&it| graph[it].role != Role::Constant);
    let largest = maps.max_by_key(|&it| graph[it].bytes());
    largest.filter(|_| subject.cost.figures.cycles > 0)
}

/// TOSA's wide sums and a pad that folds never reach memory.
fn as_stored(subject: &Subject<'_>, tensor: TensorId) -> TensorId {
    let is_free = |&layer: &usize| !subject.takes_time(layer);
    let after = subject
        .sole_reader(tensor)
        .filter(is_free)
        .map(|it| subject.node(it));
    let before = subject
        .producer(tensor)
        .filter(is_free)
        .map(|it| subject.node(it));
    let is_wide =
        subject.graph.dialect() == Dialect::Tosa && subject.graph[tensor].element.bytes() > 2;
    match (before, after) {
        (_, Some(node)) if is_wide && matches!(node.op, Op::Rescale(_)) => node.outputs[0],
        (Some(node), _) if is_wide && matches!(node.op, Op::Rescale(_)) => node.inputs[0],
        (Some(node), _) if matches!(node.op, Op::Pad { .. }) => node.inputs[0],
        _ => tensor,
    }
}

/// Its remedies go from the least drastic to the most.
pub(crate) fn idea<'a>(subject: &'a Subject<'a>, widths: &'a Widths) -> Option<Idea<'a>> {
    let id = largest_tensor(subject)?;
    let (peak, tensor) = (subject.cost.peak_layer, &subject.graph[id]);
    let node = subject.node(peak);
    let finding = format!(
        "SRAM peaks at layer {peak} ({}), where the largest tensor is {}, of {}.",
        node.op_name,
        described(tensor),
        size(tensor.bytes())
    );
    let layers = Vec::from_iter(subject.producer(id).into_iter().chain([peak]));
    let mut idea = Idea::new(Code::PeakTensor, &layers, finding);
    idea.takes_first = true;
    if node.op == Op::Softmax && subject.suits(peak, softmax_in_parts) {
        let text = format!(
            "A softmax keeps several 32-bit copies of its data. Slice the data into \
             {SOFTMAX_PARTS} parts along the longest axis but the last, take the SOFTMAX of each, \
             and concatenate the results."
        );
        let rewrite = move || subject.replacing(&[peak], softmax_in_parts);
        idea = idea.rewriting(text, Needs::Export, rewrite);
    }
    let (width, channels) = (widths.root(id), depth(tensor));
    if let Some(layers) = widths.free.get(&width).filter(|_| channels > 8) {
        let half = channels / 2;
        let fewer = half.next_multiple_of(if half > 16 { 16 } else { 8 });
        let plural = if layers.len() > 1 { "s" } else { "" };
        let text = format!(
            "Give it {fewer} channels in place of {channels}, by pruning layer{plural} {}.",
            listed(layers.iter())
        );
        let rewrite = move || widths.set(subject, &[width], fewer);
        idea = idea.rewriting(text, Needs::Retraining, rewrite);
    }
    if let Some((image, shape)) = smaller_image(subject.graph) {
        let [new, old] = [&shape, &subject.graph[image].shape].map(|it| dimensions(it));
        let text =
            format!("Give the model an input of {new} in place of {old}, which shrinks every map.");
        idea = idea.rewriting(text, Needs::Retraining, move || {
            with_input(subject, image, shape)
        });
    }
    Some(idea)
}

fn softmax_in_parts(draft: &mut Draft<'_>) -> Option<TensorId> {
    let shape = draft.shape(draft.data());
    in_parts(
        draft,
        shape.split_last()?.1.iter().position_max()?,
        SOFTMAX_PARTS,
    )
}

/// About three quarters of each side, rounded so that as many halvings as before are exact.
fn smaller_image(graph: &Graph) -> Option<(TensorId, Vec<u32>)> {
    let inputs = (0..graph.tensors().len()).filter(|&id| graph.tensors()[id].role == Role::Input);
    let image = TensorId(inputs.exactly_one().ok()?);
    let old = &graph[image].shape;
    let has_channels_first = old.len() == 4 && old[1] <= 4 && old[3] > 4;
    let sides = if has_channels_first { [2, 3] } else { [1, 2] };
    if old.len() != 4 || sides.iter().any(|&axis| old[axis] < LEAST_SIDE) {
        return None;
    }
    let mut new = old.clone();
    for axis in sides {
        let step = 1 << old[axis].trailing_zeros().min(5).min(old[axis].ilog2() - 2);
        new[axis] = (old[axis] - old[axis] / 4) / step * step;
    }
    Some((image, new))
}

fn with_input(subject: &Subject<'_>, image: TensorId, shape: Vec<u32>) -> Option<Graph> {
    let mut smaller = subject.graph[image].clone();
    smaller.shape = shape;
    let mut added = None;
    let rewritten = subject.graph.rewrite(|builder, id, node| {
        for (input, &old) in node.inputs.iter_mut().zip(&subject.node(id.0).inputs) {
            if old == image {
                *input = added.map_or_else(|| builder.tensor(smaller.clone()), Ok)?;
                added = Some(*input);
            }
        }
        subject.follow(id.0, builder, node);
        Ok(None)
    });
    rewritten.ok()
}
