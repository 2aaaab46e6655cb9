//! The floating-point part of a model, as it would be in int8.

use std::collections::BTreeMap;

use nn_graph::{
    Binary, Builder, Element, Error, Graph, Node, Op, Opaque, Quantization, Role, Tensor, TensorId,
    Unary,
};

use crate::ideas::edges::converts;
use crate::sets::Sets;
use crate::subject::Subject;

/// Marks the tensors that still need a scale.
const UNSCALED: Option<Quantization> = Some(Quantization::new(f32::MAX, 0));

fn stays_float(node: &Node) -> bool {
    matches!(node.op, Op::Opaque(_) | Op::Call { .. }) && !converts(node)
}

/// Whether `layer` computes in floating point, or converts for one that could do without.
pub(super) fn goes_with_quantising(subject: &Subject<'_>, layer: usize) -> bool {
    let node = subject.node(layer);
    if !converts(node) {
        return subject.on_cpu[layer] == Some(conv_cost::ethos_u::Constraint::FloatData);
    }
    let stays = |&layer: &usize| stays_float(subject.node(layer));
    match (
        subject.input(layer).element.is_float(),
        subject.output(layer).element.is_float(),
    ) {
        (_, true) => !subject.readers(node.outputs[0]).iter().any(stays),
        (true, false) => !subject.producer(node.inputs[0]).as_ref().is_some_and(stays),
        (false, false) => false,
    }
}

/// The model with `layers` in int8, and conversions round the layers that keep floating point.
pub(super) fn quantised(subject: &Subject<'_>, layers: &[usize]) -> Option<Graph> {
    let mut converted = BTreeMap::new();
    let rewritten = subject.graph.rewrite(|builder, id, node| {
        let is_chosen = layers.binary_search(&id.0).is_ok();
        for (position, &old) in subject.node(id.0).inputs.iter().enumerate() {
            let input = node.inputs[position];
            let is_bias = position == 2 && node.op.has_weights();
            let element = match (is_chosen, builder[input].element.is_float()) {
                (true, _) if is_bias && subject.graph[old].element.is_float() => Element::Int32,
                (true, true) => Element::Int8,
                (false, false) if subject.graph[old].element.is_float() => Element::Float32,
                _ => continue,
            };
            node.inputs[position] = match converted.get(&(input, element.name())) {
                Some(&made) => made,
                None => convert(builder, input, element)?,
            };
            converted.insert((input, element.name()), node.inputs[position]);
        }
        Ok((is_chosen && converts(node)).then(|| node.inputs[0]))
    });
    with_scales(subject.graph, &rewritten.ok()?)
}

fn convert(builder: &mut Builder, id: TensorId, element: Element) -> Result<TensorId, Error> {
    let Tensor {
        name, shape, role, ..
    } = builder[id].clone();
    let is_copied = role == Role::Constant || role != Role::Computed && !element.is_float();
    let mut tensor = Tensor::new(
        if is_copied { role } else { Role::Computed },
        &name,
        shape,
        element,
    );
    tensor.quantization = tensor.quantization.and(UNSCALED);
    let made = builder.tensor(tensor)?;
    if !is_copied {
        let mut node = Node::new(name, Op::Rescale(element), [id]).with_outputs([made]);
        if element.is_float() {
            (node.op, node.op_name) = (Op::Opaque(Opaque::Unknown), "DEQUANTIZE".into());
        }
        builder.push(node)?;
    }
    Ok(made)
}

/// Gives the tensors of `new` that were floating-point in `old` scales as a quantiser would: one
/// for all that a layer only moves or picks from, and else each its own, which can cost more.
fn with_scales(old: &Graph, new: &Graph) -> Option<Graph> {
    let mut sets = Sets::new(new.tensors().len());
    for node in new.nodes() {
        let rescales = match node.op {
            Op::Binary(function) => !matches!(function, Binary::Maximum | Binary::Minimum),
            Op::Unary(function) => function != Unary::Clamp,
            Op::Rescale(_) | Op::Softmax | Op::Reduce { .. } | Op::MatMul { .. } => true,
            Op::Lstm { .. } | Op::Opaque(_) | Op::Call { .. } => true,
            ref op => op.has_weights(),
        };
        for &output in node.outputs.iter().filter(|_| !rescales) {
            let alike = node
                .inputs
                .iter()
                .filter(|&&input| new[input].element == new[output].element);
            alike.for_each(|&input| sets.join(input, output));
        }
    }
    let mut was_float = vec![false; new.tensors().len()];
    for (before, now) in old.subgraphs().iter().zip(new.subgraphs()) {
        for (before, now) in before.tensors.clone().zip(now.tensors.clone()) {
            was_float[now] = old.tensors()[before].element.is_float();
        }
    }
    let is_new = |id: TensorId| {
        !new[id].element.is_float() && (was_float[id.0] || new[id].quantization == UNSCALED)
    };
    let kept = (0..was_float.len()).map(TensorId).filter(|&id| !is_new(id));
    let known =
        BTreeMap::from_iter(kept.filter_map(|id| Some((sets.root(id), new[id].quantization?))));
    let scaled = new.with_tensors(|id, tensor| {
        let own = Quantization::new(0.02 + 1e-4 * (sets.root(id) % 499) as f32, 0);
        if is_new(id) {
            tensor.quantization = Some(*known.get(&sets.root(id)).unwrap_or(&own));
        }
    });
    scaled.ok()
}
