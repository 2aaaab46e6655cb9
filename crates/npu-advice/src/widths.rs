//! Which tensors have to keep the same number of channels, and models with other numbers.

use std::collections::BTreeMap;

use nn_graph::{Graph, Node, Op, Role, Tensor, TensorId};

use crate::sets::Sets;
use crate::subject::Subject;

/// A *width* is the channel count of tensors that are tied by layers which keep it, such as the
/// maps along a chain of residual sums.
pub(crate) struct Widths {
    sets: Sets,
    /// For each width that can change, the layers whose weights or padding decide it.
    pub(crate) free: BTreeMap<usize, Vec<usize>>,
}

/// What a layer does with the channels of its data.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    /// It takes any number, and makes as many as it is told to.
    Sets,
    Keeps,
    /// The number that it makes follows from the numbers that it takes.
    Derives,
    Fixes,
}

fn effect(graph: &Graph, node: &Node) -> Effect {
    let (Some(&input), &[output]) = (node.inputs.first(), &node.outputs[..]) else {
        return Effect::Fixes;
    };
    let (input, output) = (&graph[input], &graph[output]);
    let last = input.shape.len().saturating_sub(1);
    let keeps_depth = depth(input) == depth(output);
    let weights = || Some(&graph[node.inputs[1]]).filter(|it| it.role == Role::Constant);
    let when = |holds: bool, effect| if holds { effect } else { Effect::Fixes };
    match &node.op {
        Op::Conv { groups: 1, .. } | Op::TransposedConv { .. } | Op::FullyConnected { .. } => when(
            weights().is_some_and(|it| depth(it) == depth(input)),
            Effect::Sets,
        ),
        Op::Depthwise { .. } => when(keeps_depth && weights().is_some(), Effect::Keeps),
        Op::Pad { mirror: false, .. } if !keeps_depth => Effect::Sets,
        Op::Concat { axis } if *axis == last => Effect::Derives,
        Op::Reshape { .. } if !keeps_depth => when(
            output.elements() == u64::from(depth(output)),
            Effect::Derives,
        ),
        Op::Reduce { axes, .. } => when(!axes.contains(&last), Effect::Keeps),
        Op::Transpose { order } => when(order.last() == Some(&last), Effect::Keeps),
        Op::Binary(_) => Effect::Keeps,
        Op::AveragePool { .. }
        | Op::MaxPool { .. }
        | Op::Unary(_)
        | Op::Rescale(_)
        | Op::Cast(_)
        | Op::Resize { .. }
        | Op::Pad { .. }
        | Op::Concat { .. }
        | Op::Reshape { .. }
        | Op::Slice { reshaped: None, .. } => when(keeps_depth, Effect::Keeps),
        _ => Effect::Fixes,
    }
}

pub(crate) fn depth(tensor: &Tensor) -> u32 {
    tensor.shape.last().copied().unwrap_or(1)
}

impl Widths {
    pub(crate) fn of(subject: &Subject<'_>) -> Self {
        let (graph, count) = (subject.graph, subject.graph.tensors().len());
        let effects = Vec::from_iter(graph.nodes().iter().map(|node| effect(graph, node)));
        let with = |wanted| subject.layers(|layer, _| effects[layer] == wanted);
        let mut sets = Sets::new(count);
        for layer in with(Effect::Keeps) {
            let node = subject.node(layer);
            // Weights and the constants of elementwise work follow by themselves.
            for (position, &input) in node.inputs.iter().enumerate() {
                let follows = position > 0
                    && graph[input].role == Role::Constant
                    && !matches!(node.op, Op::Concat { .. });
                if !follows && depth(&graph[input]) == depth(subject.output(layer)) {
                    sets.join(input, node.outputs[0]);
                }
            }
        }

        let mut is_fixed = vec![false; count];
        let given = (0..count)
            .map(TensorId)
            .filter(|&tensor| graph[tensor].role != Role::Computed || subject.is_returned(tensor));
        let fixing = with(Effect::Fixes)
            .into_iter()
            .map(|layer| subject.node(layer));
        let touched = fixing.flat_map(|node| node.operands().chain(node.outputs.iter().copied()));
        given
            .chain(touched)
            .for_each(|tensor| is_fixed[sets.root(tensor)] = true);

        let made = |layer: usize| sets.root(subject.node(layer).outputs[0]);
        let mut sources = BTreeMap::<usize, Vec<usize>>::new();
        for layer in [with(Effect::Sets), with(Effect::Derives)].concat() {
            sources.entry(made(layer)).or_default().push(layer);
        }
        for layer in with(Effect::Derives).into_iter().rev() {
            if is_fixed[made(layer)] || sources[&made(layer)].len() > 1 {
                let parts = subject.node(layer).inputs.iter();
                parts.for_each(|&part| is_fixed[sets.root(part)] = true);
            }
        }
        sources.retain(|&width, layers| {
            !is_fixed[width] && layers.iter().all(|&layer| effects[layer] == Effect::Sets)
        });
        Self {
            sets,
            free: sources,
        }
    }

    /// The width of `tensor`.
    pub(crate) fn root(&self, tensor: TensorId) -> usize {
        self.sets.root(tensor)
    }

    /// The model with `channels` for each of these widths.
    pub(crate) fn set(
        &self,
        subject: &Subject<'_>,
        widths: &[usize],
        channels: u32,
    ) -> Option<Graph> {
        let mut is_changed = vec![false; subject.graph.nodes().len()];
        for &layer in widths.iter().flat_map(|width| &self.free[width]) {
            is_changed[layer] = true;
        }
        let rewritten = subject.graph.rewrite(|builder, id, node| {
            subject.follow(id.0, builder, node);
            if let Op::Pad { amounts, .. } = &mut node.op
                && let Some(last) = amounts.last_mut().filter(|it| **it != [0, 0])
            {
                let old = depth(subject.output(id.0));
                let wanted = if is_changed[id.0] { channels } else { old };
                let added = wanted.saturating_sub(depth(&builder[node.inputs[0]]));
                let before = last[0].min(added);
                *last = [before, added - before];
                let is_idle = amounts.iter().all(|it| *it == [0, 0]);
                return Ok(is_idle.then(|| node.inputs[0]));
            }
            if is_changed[id.0] {
                let mut weights = builder[node.inputs[1]].clone();
                weights.shape[0] = channels;
                let last = weights.shape.len() - 1;
                weights.shape[last] = depth(&builder[node.inputs[0]]);
                node.inputs[1] = builder.tensor(weights)?;
            }
            Ok(None)
        });
        rewritten.ok()
    }
}
