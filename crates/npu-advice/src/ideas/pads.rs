//! Pads that the next layer cannot do in passing, so that they copy a map and fill its borders.

use std::collections::{BTreeMap, BTreeSet};

use nn_graph::{Builder, Error, Graph, Node, Op, Padding, Statistics, Tensor, TensorId, Window};

use crate::draft::Draft;
use crate::idea::Idea;
use crate::subject::Subject;
use crate::widths::depth;
use crate::wording::{counted, share};
use crate::{Code, Needs};

/// The ways to be rid of a pad. The first that suits it is tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    WidenProducer,
    Convolve,
    Merge,
    PoolAsConvolution,
    ExactlySame,
    Zeros,
    Same,
    Drop,
}

impl Way {
    /// Why the pad does not fold, what to do, and what that needs.
    const fn wording(self) -> (&'static str, &'static str, Needs) {
        const CHANNELS: &str =
            "Channels that are added are copied from constants, a few bytes at a time";
        const POOLS: &str = "Only a convolution does a pad in passing, and only a pad of zeros that is smaller than its kernel";
        match self {
            Self::WidenProducer => (
                CHANNELS,
                "Remove each PAD, and give the convolution before it that many more filters, with weights and biases of 0.",
                Needs::Export,
            ),
            Self::Convolve => (
                CHANNELS,
                "Add the channels with a 1x1 CONV_2D in place of each PAD: its weights are the identity matrix, with a row of zeros for each new channel.",
                Needs::Export,
            ),
            Self::Merge => (
                "A convolution that pads by itself cannot do another pad in passing",
                "Add the convolution's own padding to the amounts of the PAD before it, and make the convolution VALID.",
                Needs::Export,
            ),
            Self::PoolAsConvolution => (
                POOLS,
                "Write each average pool after the PAD as a DEPTHWISE_CONV_2D whose weights are all 1 over the window's area.",
                Needs::Export,
            ),
            Self::ExactlySame => (
                POOLS,
                "Remove each pad, and give the layers that read it SAME padding, which has the same amounts.",
                Needs::Export,
            ),
            Self::Zeros => (
                POOLS,
                "Pad with zeros in place of a mirror image or another value.",
                Needs::Retraining,
            ),
            Self::Same => (
                POOLS,
                "Remove each pad, and give the layers that read it SAME padding. The shapes stay, but windows shift or see other values at the edges.",
                Needs::Retraining,
            ),
            Self::Drop => (
                POOLS,
                "Remove each pad, and let the maps after it be that much smaller.",
                Needs::Retraining,
            ),
        }
    }
}

fn way(subject: &Subject<'_>, layer: usize) -> Option<Way> {
    let node = subject.node(layer);
    let Op::Pad { amounts, mirror } = &node.op else {
        return None;
    };
    let (input, output) = (node.inputs[0], node.outputs[0]);
    let (is_zeros, is_v2) = (!mirror && node.op_name != "PADV2", node.op_name == "PADV2");
    let producer = subject.producer(input).map(|it| subject.node(it));
    let (last, others) = amounts.split_last()?;
    if *last != [0, 0] {
        let widens = producer.is_some_and(|it| matches!(it.op, Op::Conv { groups: 1, .. }))
            && subject.sole_reader(input).is_some()
            && others.iter().all(|it| *it == [0, 0]);
        let convolves = || subject.suits(layer, convolve).then_some(Way::Convolve);
        return if widens {
            Some(Way::WidenProducer)
        } else {
            convolves()
        }
        .filter(|_| is_zeros);
    }
    let readers = Vec::from_iter(subject.readers(output).iter().map(|&it| subject.node(it)));
    let (&[[0, 0], rows, columns, _], false) = (&amounts[..], subject.is_returned(output)) else {
        return Some(Way::Drop);
    };
    let all = |test: &dyn Fn(&Node, &Window) -> bool| {
        let holds = |it: &&Node| it.op.window().is_some_and(|window| test(it, window));
        readers.iter().all(|it| it.inputs[0] == output && holds(it))
    };
    let plane = |axis: usize| subject.input(layer).shape[axis + 1];
    let same = |window: &Window| Window {
        padding: Padding::Same,
        ..*window
    };
    let is_valid = all(&|_, window| window.padding == Padding::Valid);
    let convolves = all(&|it, _| it.op.has_weights());
    let keeps_shape = all(&|it, window| {
        let made = &subject.graph[it.outputs[0]].shape;
        (0..2).all(|axis| plane(axis).div_ceil(window.stride[axis]) == made[axis + 1])
    });
    // A maximum ignores the lowest value, which zero is after a ReLU.
    let is_lowest = is_v2 || is_zeros && producer.is_some_and(|it| it.activation.is_some());
    let is_exact = all(&|it, window| {
        let margins = [0, 1].map(|axis| same(window).margins(axis, plane(axis)));
        matches!(it.op, Op::MaxPool { .. })
            && margins.map(|it| it[0]) == [rows[0], columns[0]].map(u64::from)
    });
    Some(match () {
        () if is_zeros && convolves && readers.len() == 1 && !is_valid => Way::Merge,
        () if is_zeros
            && is_valid
            && !convolves
            && all(&|it, _| !matches!(it.op, Op::MaxPool { .. })) =>
        {
            Way::PoolAsConvolution
        }
        () if is_valid && keeps_shape && is_lowest && is_exact => Way::ExactlySame,
        () if is_valid && convolves && !is_zeros => Way::Zeros,
        () if is_valid && keeps_shape => Way::Same,
        () => Way::Drop,
    })
}

pub(crate) fn ideas<'a>(subject: &'a Subject<'a>) -> Vec<Idea<'a>> {
    let mut groups = BTreeMap::<Way, Vec<usize>>::new();
    for layer in subject.layers(|layer, _| subject.cycles(&[layer]) > 0) {
        if let Some(way) = way(subject, layer) {
            groups.entry(way).or_default().push(layer);
        }
    }
    let idea = |(way, layers): (Way, Vec<usize>)| {
        let (why, text, needs) = way.wording();
        let finding = format!(
            "{} of the cycles go to {}. {why}.",
            share(subject.cycles(&layers), subject.cost.figures.cycles),
            counted(layers.len(), "pad")
        );
        Idea::new(Code::Pad, &layers, finding).rewriting(text, needs, move || match way {
            Way::Convolve => subject.replacing(&layers, convolve),
            _ => rewritten(subject, way, &layers),
        })
    };
    groups.into_iter().map(idea).collect()
}

/// The channels come from a convolution, and any other amounts stay in a pad.
fn convolve(draft: &mut Draft<'_>) -> Option<TensorId> {
    let Op::Pad {
        mut amounts,
        mirror,
    } = draft.node.op.clone()
    else {
        return None;
    };
    *amounts.last_mut()? = [0, 0];
    let wide = draft.select(draft.data(), depth(draft.output))?;
    match amounts.iter().all(|it| *it == [0, 0]) {
        true => Some(wide),
        false => draft.add(Op::Pad { amounts, mirror }, &[wide]),
    }
}

fn rewritten(subject: &Subject<'_>, way: Way, pads: &[usize]) -> Option<Graph> {
    let pads = BTreeSet::from_iter(pads.iter().copied());
    let chosen = |layer: Option<usize>| layer.filter(|layer| pads.contains(layer));
    let rewritten = subject.graph.rewrite(|builder, id, node| {
        let old = subject.node(id.0);
        if pads.contains(&id.0) {
            return rewrite_pad(subject, way, id.0, builder, node);
        }
        let after = chosen(old.inputs.first().and_then(|&it| subject.producer(it)));
        let before = chosen(old.outputs.first().and_then(|&it| subject.sole_reader(it)));
        match (way, before, after) {
            (Way::WidenProducer, Some(pad), _) => {
                let mut weights = builder[node.inputs[1]].clone();
                weights.shape[0] = depth(subject.output(pad));
                node.inputs[1] = builder.tensor(weights)?;
            }
            (Way::Merge, _, Some(_)) => set_padding(node, Padding::Valid),
            (Way::ExactlySame | Way::Same, _, Some(_)) => set_padding(node, Padding::Same),
            (Way::PoolAsConvolution, _, Some(_)) => pool_as_convolution(builder, node)?,
            _ => subject.follow(id.0, builder, node),
        }
        Ok(None)
    });
    rewritten.ok()
}

fn rewrite_pad(
    subject: &Subject<'_>,
    way: Way,
    layer: usize,
    builder: &mut Builder,
    node: &Node,
) -> Result<Option<TensorId>, Error> {
    let Op::Pad { mut amounts, .. } = node.op.clone() else {
        return Ok(None);
    };
    match way {
        Way::PoolAsConvolution => return Ok(None),
        Way::Zeros => {}
        Way::Merge => {
            let reader = subject.readers(subject.node(layer).outputs[0])[0];
            for (window, axis) in subject
                .node(reader)
                .op
                .window()
                .into_iter()
                .flat_map(|it| [(it, 0), (it, 1)])
            {
                let margins = window.margins(axis, subject.output(layer).shape[axis + 1]);
                for (amount, margin) in amounts[axis + 1].iter_mut().zip(margins) {
                    *amount = amount.saturating_add(margin as u32);
                }
            }
        }
        _ => return Ok(Some(node.inputs[0])),
    }
    let op = Op::Pad {
        amounts,
        mirror: false,
    };
    builder.add(node.name.clone(), op, &node.inputs).map(Some)
}

fn set_padding(node: &mut Node, padding: Padding) {
    if let Op::Conv { window, .. }
    | Op::Depthwise { window }
    | Op::AveragePool { window }
    | Op::MaxPool { window } = &mut node.op
    {
        window.padding = padding;
    }
}

fn pool_as_convolution(builder: &mut Builder, node: &mut Node) -> Result<(), Error> {
    if let Op::AveragePool { window } = node.op {
        let shape = [
            1,
            window.kernel[0],
            window.kernel[1],
            depth(&builder[node.inputs[0]]),
        ];
        let weights = Tensor::constant("", shape, nn_graph::Element::Int8);
        node.inputs
            .push(builder.tensor(weights.with_statistics(Statistics::new(0.0, 0.0)?))?);
        node.op = Op::Depthwise { window };
        node.op_name = node.op.name().into();
    }
    Ok(())
}
