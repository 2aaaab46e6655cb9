//! The same layers on tensors of another type or quantisation.

use std::collections::BTreeSet;

use nn_graph::{Element, Graph, Op, Quantization, Tensor, TensorId};

use crate::subject::Subject;

/// The model with `change` made to each tensor that `layers` read or write.
fn changing(
    subject: &Subject<'_>,
    layers: &[usize],
    change: impl Fn(&mut Tensor),
) -> Option<Graph> {
    let nodes = layers.iter().map(|&layer| subject.node(layer));
    let own = BTreeSet::from_iter(nodes.flat_map(|node| node.inputs.iter().chain(&node.outputs)));
    let changed = subject.graph.with_tensors(|id, tensor| {
        if own.contains(&id) {
            change(tensor);
        }
    });
    changed.ok()
}

pub(super) fn fixed_shapes(subject: &Subject<'_>, _: &[usize]) -> Option<Graph> {
    subject
        .graph
        .with_tensors(|_, tensor| tensor.dynamic_axes.clear())
        .ok()
}

pub(super) fn without_zero_points(subject: &Subject<'_>, layers: &[usize]) -> Option<Graph> {
    changing(subject, layers, |tensor| {
        if let (Some(quantization), 2..) = (&mut tensor.quantization, tensor.element.bytes()) {
            quantization.zero_point = 0;
        }
    })
}

pub(super) fn with_scales(subject: &Subject<'_>, layers: &[usize]) -> Option<Graph> {
    changing(subject, layers, |tensor| {
        if tensor.element.bytes() <= 2 && tensor.quantization.is_none_or(|it| it.scale <= 0.0) {
            tensor.quantization = Some(Quantization::new(1.0, 0));
        }
    })
}

pub(super) fn with_one_scale(subject: &Subject<'_>, layers: &[usize]) -> Option<Graph> {
    changing(subject, layers, |tensor| {
        if let Some(quantization) = &mut tensor.quantization {
            quantization.is_per_channel &= tensor.role == nn_graph::Role::Constant;
        }
    })
}

pub(super) fn with_narrow_weights(subject: &Subject<'_>, layers: &[usize]) -> Option<Graph> {
    let weights = BTreeSet::from_iter(layers.iter().map(|&layer| subject.node(layer).inputs[1]));
    let changed = subject.graph.with_tensors(|id, tensor| {
        if weights.contains(&id) {
            tensor.element = Element::Int8;
            tensor.quantization.get_or_insert(Quantization::new(1.0, 0));
        }
    });
    changed.ok()
}

/// Narrows the wide maps of `layers`, and those of every layer that has to agree with one.
pub(super) fn in_16_bits(subject: &Subject<'_>, layers: &[usize]) -> Option<Graph> {
    let is_wide = |tensor: &TensorId| {
        matches!(
            subject.graph[*tensor].element,
            Element::Int32 | Element::Int64
        )
    };
    let (mut narrowed, mut seen, mut next) = (BTreeSet::new(), BTreeSet::new(), layers.to_vec());
    while let Some(layer) = next.pop() {
        let node = subject.node(layer);
        let maps = match node.op {
            _ if !seen.insert(layer) => continue,
            Op::Opaque(_) | Op::Call { .. } | Op::Shape | Op::ArgMax { .. } | Op::Gather { .. } => {
                return None;
            }
            _ if node.op.has_weights() => &node.inputs[..1],
            _ => &node.inputs,
        };
        for &map in maps.iter().chain(&node.outputs).filter(|it| is_wide(it)) {
            if narrowed.insert(map) {
                next.extend(subject.producer(map).iter().chain(subject.readers(map)));
            }
        }
    }
    let retyped = subject.graph.with_tensors(|id, tensor| {
        if narrowed.contains(&id) {
            tensor.element = Element::Int16;
            tensor.quantization.get_or_insert(Quantization::new(1.0, 0));
        }
    });
    let retyped = retyped.ok()?;
    let rewritten = retyped.rewrite(|builder, id, node| {
        let Some(&output) = retyped[id]
            .outputs
            .first()
            .filter(|it| narrowed.contains(it))
        else {
            return Ok(None);
        };
        if !matches!(node.op, Op::Rescale(_) | Op::Cast(_)) {
            return Ok(None);
        }
        let made = builder.add(node.name.clone(), Op::Rescale(Element::Int16), &node.inputs)?;
        builder.retype(made, Element::Int16, retyped[output].quantization)?;
        Ok(Some(made))
    });
    rewritten.ok()
}
