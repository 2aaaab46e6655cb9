//! Transposes that no neighbour does in passing.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use nn_graph::{Graph, Node, Op, Role, TensorId};

use super::edges::converts;
use crate::draft::{Draft, product};
use crate::idea::Idea;
use crate::subject::Subject;
use crate::wording::{counted, dimensions, listed, share};
use crate::{Code, Needs};

/// How many layers may lie between a transpose and what makes it needless.
const REACH: usize = 8;

/// The ways to be rid of a transpose. The first that suits it is tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Edge,
    Pair,
    Weights,
    FewerAxes,
    Drop,
}

/// A transpose, and the layers before it or after it that have to change with it.
struct Site {
    layer: usize,
    /// The layer that reads the model's input, if the transpose is to go there.
    entry: Option<usize>,
    /// The layers up to and with the transpose that undoes it.
    undone_by: Vec<usize>,
}

fn order(node: &Node) -> Option<&[usize]> {
    match &node.op {
        Op::Transpose { order } => Some(order),
        _ => None,
    }
}

/// Whether `node` treats all elements of its first input alike, and reads nothing else.
fn is_pointwise(node: &Node) -> bool {
    matches!(node.op, Op::Unary(_) | Op::Cast(_)) || converts(node)
}

/// The layers that alone read the result of `layer`, each in turn.
fn onward<'a>(subject: &'a Subject<'a>, layer: usize) -> impl Iterator<Item = usize> + 'a {
    let next = |&layer: &usize| {
        let &[output] = &subject.node(layer).outputs[..] else {
            return None;
        };
        subject
            .sole_reader(output)
            .filter(|&it| subject.node(it).inputs.first() == Some(&output))
    };
    std::iter::successors(Some(layer), next).skip(1).take(REACH)
}

fn site(subject: &Subject<'_>, layer: usize) -> Option<(Way, Site)> {
    let own = order(subject.node(layer))?;
    let mut site = Site {
        layer,
        entry: None,
        undone_by: Vec::new(),
    };
    let node = |&layer: &usize| subject.node(layer);
    let earlier = |layer: &usize| {
        let input = node(layer).inputs[0];
        subject
            .sole_reader(input)
            .and(subject.producer(input))
            .filter(|it| is_pointwise(node(it)))
    };
    let first = std::iter::successors(Some(layer), earlier)
        .take(REACH)
        .last()?;
    site.entry = Some(first).filter(|it| subject.is_entry(node(it).inputs[0]));

    let is_reshape = |it: &usize| matches!(node(it).op, Op::Reshape { .. });
    let passed = onward(subject, layer).take_while(|it| is_pointwise(node(it)) || is_reshape(it));
    let last = passed.last().unwrap_or(layer);
    if site.entry.is_some() || subject.is_exit(node(&last).outputs[0]) {
        return Some((Way::Edge, site));
    }

    let is_elementwise = |it: &usize| {
        let has_constant = || subject.graph[node(it).inputs[1]].role == Role::Constant;
        is_pointwise(node(it)) || matches!(node(it).op, Op::Binary(_)) && has_constant()
    };
    site.undone_by = onward(subject, layer)
        .take_while_inclusive(is_elementwise)
        .collect();
    let undoes = |other: &[usize]| {
        other
            .iter()
            .map(|&axis| own.get(axis).copied())
            .eq((0..own.len()).map(Some))
    };
    if site
        .undone_by
        .last()
        .and_then(|it| order(node(it)))
        .is_some_and(undoes)
    {
        return Some((Way::Pair, site));
    }
    site.undone_by.clear();

    let next = onward(subject, last).next();
    let is_dense = |it: &usize| {
        matches!(node(it).op, Op::FullyConnected { .. })
            && subject.graph[node(it).inputs[1]].role == Role::Constant
            && subject.graph[node(it).inputs[1]]
                .shape
                .last()
                .map(|&it| it.into())
                == Some(subject.input(*it).elements())
    };
    // The axes of these have a meaning, which no retraining takes away.
    let needs_order = |it: &usize| {
        matches!(
            node(it).op,
            Op::MatMul { .. } | Op::Softmax | Op::ArgMax { .. } | Op::Lstm { .. }
        )
    };
    let way = match () {
        () if next.as_ref().is_some_and(is_dense) => Way::Weights,
        () if own.len() > 4 && subject.suits(layer, with_fewer_axes) => Way::FewerAxes,
        () if subject
            .readers(node(&last).outputs[0])
            .iter()
            .any(needs_order) =>
        {
            return None;
        }
        () => Way::Drop,
    };
    Some((way, site))
}

/// Those of `taken` are left to other advice.
pub(crate) fn ideas<'a>(subject: &'a Subject<'a>, taken: &BTreeSet<usize>) -> Vec<Idea<'a>> {
    let (mut groups, mut taken) = (BTreeMap::<Way, Vec<Site>>::new(), taken.clone());
    for layer in subject.layers(|layer, _| subject.takes_time(layer)) {
        if let Some((way, site)) = site(subject, layer).filter(|_| !taken.contains(&layer)) {
            taken.extend(site.undone_by.last());
            groups.entry(way).or_default().push(site);
        }
    }
    groups
        .into_iter()
        .map(|(way, sites)| idea(subject, way, sites))
        .collect()
}

fn idea<'a>(subject: &'a Subject<'a>, way: Way, sites: Vec<Site>) -> Idea<'a> {
    let both = |site: &Site| [Some(site.layer), site.undone_by.last().copied()];
    let layers = Vec::from_iter(sites.iter().flat_map(both).flatten().sorted());
    let finding = format!(
        "{} of the cycles go to {}.",
        share(subject.cycles(&layers), subject.cost.figures.cycles),
        counted(layers.len(), "transpose")
    );
    let edge = |site: &Site| {
        let [from, to] =
            [subject.input(site.layer), subject.output(site.layer)].map(|it| dimensions(&it.shape));
        match site.entry {
            Some(_) => format!("provide {to} in place of {from}"),
            None => format!("read {from} in place of {to}"),
        }
    };
    let text = match way {
        Way::Edge => &format!(
            "They only serve the order of axes in the model's inputs and outputs. Export the model \
             without them, and have the application {}.",
            listed(sites.iter().map(edge))
        ),
        Way::Pair => {
            "Each is undone after work on single elements, which needs no order of axes. Remove \
             both, and transpose any constants of that work."
        }
        Way::Weights => {
            "Each only reorders the input of a FULLY_CONNECTED. Remove it, and reorder the columns \
             of that layer's weights to match."
        }
        Way::FewerAxes => FEWER_AXES,
        Way::Drop => {
            "Lay the model out so that the layers on both sides of each use one order of axes, \
             with the channels last, and at most a RESHAPE is left between them."
        }
    };
    let needs = if way == Way::Drop {
        Needs::Retraining
    } else {
        Needs::Export
    };
    Idea::new(Code::Transpose, &layers, finding).rewriting(text, needs, move || match way {
        Way::Edge | Way::Pair => without(subject, &sites),
        Way::FewerAxes => subject.replacing(&layers, with_fewer_axes),
        Way::Weights | Way::Drop => {
            subject.replacing(&layers, |it| it.reshape_to_output(it.data()))
        }
    })
}

fn without(subject: &Subject<'_>, sites: &[Site]) -> Option<Graph> {
    let ends = sites.iter().flat_map(|site| {
        [site.layer]
            .into_iter()
            .chain(site.undone_by.last().copied())
    });
    let dropped = BTreeSet::from_iter(ends);
    let entries = BTreeMap::from_iter(
        sites
            .iter()
            .filter_map(|site| Some((site.entry?, site.layer))),
    );
    let between = sites
        .iter()
        .flat_map(|site| site.undone_by.iter().map(|&it| (it, site.layer)));
    let between = BTreeMap::from_iter(between);
    let rewritten = subject.graph.rewrite(|builder, id, node| {
        if let Some(&transpose) = entries.get(&id.0) {
            let mut input = builder[node.inputs[0]].clone();
            input.shape.clone_from(&subject.output(transpose).shape);
            node.inputs[0] = builder.tensor(input)?;
        }
        let order = between.get(&id.0).and_then(|&it| order(subject.node(it)));
        if let (Some(order), Op::Binary(_)) = (order, &node.op) {
            let mut constant = builder[node.inputs[1]].clone();
            let mut shape = vec![1; order.len()];
            for (&axis, &size) in order.iter().rev().zip(constant.shape.iter().rev()) {
                shape[axis] = size;
            }
            constant.shape = shape;
            node.inputs[1] = builder.tensor(constant)?;
        }
        Ok(dropped.contains(&id.0).then(|| node.inputs[0]))
    });
    rewritten.ok()
}

pub(crate) const FEWER_AXES: &str = "RESHAPE the data so that axes which stay neighbours are one \
    and axes of size 1 are gone, TRANSPOSE that, and RESHAPE the result.";

pub(crate) fn with_fewer_axes(draft: &mut Draft<'_>) -> Option<TensorId> {
    let shape = draft.shape(draft.data());
    let moved = Vec::from_iter(
        order(draft.node)?
            .iter()
            .copied()
            .filter(|&axis| shape[axis] > 1),
    );
    let are_neighbours = |&one: &usize, &other: &usize| {
        one < other && shape[one + 1..other].iter().all(|&size| size == 1)
    };
    let runs = Vec::from_iter(moved.chunk_by(are_neighbours));
    let sorted = Vec::from_iter(runs.iter().sorted());
    let sizes = sorted
        .iter()
        .map(|run| product(&shape[run[0]..=run[run.len() - 1]]));
    let sizes: Vec<u32> = sizes.collect::<Option<_>>()?;
    let order = runs
        .iter()
        .map(|run| sorted.binary_search(&run).ok())
        .collect::<Option<_>>()?;
    if sizes.len() == shape.len() || sizes.is_empty() {
        return None;
    }
    let merged = draft.reshape(draft.data(), &sizes)?;
    let transposed = draft.add(Op::Transpose { order }, &[merged])?;
    draft.reshape_to_output(transposed)
}
