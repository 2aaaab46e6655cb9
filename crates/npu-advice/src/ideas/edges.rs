//! Conversions of the model's inputs and outputs, which the application could spare it.

use itertools::Itertools;
use nn_graph::{Element, Graph, Node, Op, Role, Tensor};

use crate::idea::Idea;
use crate::subject::Subject;
use crate::wording::{counted, listed};
use crate::{Code, Needs};

/// Whether `node` gives the real values of its one input in another type.
pub(crate) fn converts(node: &Node) -> bool {
    (matches!(node.op, Op::Rescale(_)) || node.op_name == "DEQUANTIZE")
        && (node.inputs.len(), node.outputs.len()) == (1, 1)
}

/// A conversion, with the application's tensor and the one that the rest of the model has.
struct Edge<'a> {
    layer: usize,
    is_input: bool,
    outer: &'a Tensor,
    inner: &'a Tensor,
}

fn edge<'a>(subject: &Subject<'a>, layer: usize) -> Option<Edge<'a>> {
    let node = Some(subject.node(layer)).filter(|node| converts(node))?;
    let (input, output) = (subject.input(layer), subject.output(layer));
    let (is_input, outer, inner) = match () {
        () if subject.is_entry(node.inputs[0]) && !subject.is_returned(node.outputs[0]) => {
            (true, input, output)
        }
        () if subject.is_exit(node.outputs[0]) && input.role == Role::Computed => {
            (false, output, input)
        }
        () => return None,
    };
    let is_narrow = matches!(
        inner.element,
        Element::Int8 | Element::UInt8 | Element::Int16
    );
    let is_needless = is_narrow && inner.element != outer.element && subject.takes_time(layer);
    is_needless.then_some(Edge {
        layer,
        is_input,
        outer,
        inner,
    })
}

pub(crate) fn ideas<'a>(subject: &'a Subject<'a>) -> Vec<Idea<'a>> {
    let edges = (0..subject.graph.nodes().len()).filter_map(|layer| edge(subject, layer));
    let (floats, integers): (Vec<_>, _) = edges.partition(|edge| edge.outer.element.is_float());
    let groups = [(Code::FloatIo, floats), (Code::IntegerIo, integers)];
    let groups = groups.into_iter().filter(|group| !group.1.is_empty());
    groups
        .map(|(code, edges)| idea(subject, code, &edges))
        .collect()
}

fn idea<'a>(subject: &'a Subject<'a>, code: Code, edges: &[Edge<'_>]) -> Idea<'a> {
    let layers = Vec::from_iter(edges.iter().map(|edge| edge.layer));
    let inputs = edges.iter().filter(|edge| edge.is_input).count();
    let counts = [(inputs, "input"), (edges.len() - inputs, "output")].into_iter();
    let ends = counts
        .filter(|it| it.0 > 0)
        .map(|(count, end)| counted(count, end))
        .join(" and ");
    let outer = edges
        .iter()
        .map(|it| it.outer.element.name())
        .unique()
        .join(" and ");
    let inner = edges
        .iter()
        .map(|it| it.inner.element.name())
        .unique()
        .join(" and ");
    let on_cpu = layers.iter().any(|&layer| subject.on_cpu[layer].is_some());
    let place = if on_cpu { ", which takes the CPU" } else { "" };
    let finding = format!("The model has {ends} of {outer}, and converts every element{place}.");

    let scales = Vec::from_iter(edges.iter().filter_map(|edge| {
        let it = edge
            .inner
            .quantization
            .filter(|_| subject.graph.dialect() == Default::default())?;
        Some(format!(
            "{} and {} for layer {}",
            it.scale, it.zero_point, edge.layer
        ))
    }));
    let mut text = format!(
        "Export it with inputs and outputs of {inner} (inference_input_type and \
         inference_output_type in TensorFlow Lite's converter), and have the application \
         provide and read that type."
    );
    if !scales.is_empty() {
        text += &format!(" The scales and zero points are {}.", listed(scales.iter()));
    }
    Idea::new(code, &layers, finding)
        .rewriting(text, Needs::Export, move || without(subject, &layers))
}

fn without(subject: &Subject<'_>, layers: &[usize]) -> Option<Graph> {
    let rewritten = subject.graph.rewrite(|builder, id, node| {
        match layers
            .binary_search(&id.0)
            .ok()
            .and_then(|_| edge(subject, id.0))
        {
            Some(Edge {
                is_input: true,
                inner,
                ..
            }) => {
                let mut input = inner.clone();
                input.role = Role::Input;
                builder.tensor(input).map(Some)
            }
            Some(_) => Ok(Some(node.inputs[0])),
            None => Ok(None),
        }
    });
    rewritten.ok()
}
