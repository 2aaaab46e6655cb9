//! Runs of reshapes, transposes and gathers that together only reorder or pick channels.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use nn_graph::{Op, Role, TensorId};

use crate::draft::Draft;
use crate::idea::Idea;
use crate::subject::Subject;
use crate::widths::depth;
use crate::wording::{counted, share};
use crate::{Code, Needs};

const LONGEST_RUN: usize = 8;

/// Where in the data of `layer` the element at `position` of its result comes from, if it only
/// moves elements. A gather is taken to pick its first slice, since any other moves them alike.
fn source(subject: &Subject<'_>, layer: usize, position: u64) -> Option<u64> {
    let node = subject.node(layer);
    let sizes = || {
        Vec::from_iter(
            subject
                .input(layer)
                .shape
                .iter()
                .map(|&size| u64::from(size)),
        )
    };
    match &node.op {
        Op::Reshape { .. } => Some(position),
        Op::Transpose { order } => {
            let (sizes, mut rest, mut source) = (sizes(), position, 0);
            for &axis in order.iter().rev() {
                source += rest % sizes[axis] * sizes[axis + 1..].iter().product::<u64>();
                rest /= sizes[axis];
            }
            Some(source)
        }
        Op::Gather { axis, .. } => {
            let (sizes, picked) = (sizes(), &subject.graph[node.inputs[1]]);
            let inner: u64 = sizes[axis + 1..].iter().product();
            let is_one = picked.role == Role::Constant && picked.elements() == 1;
            is_one.then(|| position / inner * inner * sizes[*axis] + position % inner)
        }
        _ => None,
    }
}

/// The longest run that ends in `last`, backwards, in which each channel of the result is one
/// channel of the data at the same place. Some places and channels stand for all.
fn run_to(subject: &Subject<'_>, last: usize) -> Option<Vec<usize>> {
    let moves = |&layer: &usize| source(subject, layer, 0).is_some();
    let earlier = |&layer: &usize| {
        subject
            .producer(subject.node(layer).inputs[0])
            .filter(moves)
    };
    let mut run =
        Vec::from_iter(std::iter::successors(Some(last).filter(moves), earlier).take(LONGEST_RUN));
    let picks_channels = |run: &[usize]| {
        let (data, result) = (subject.input(run[run.len() - 1]), subject.output(last));
        let (from, to) = (u64::from(depth(data)), u64::from(depth(result)));
        let places = result.elements() / to;
        let traced = |position| {
            run.iter()
                .try_fold(position, |at, &layer| source(subject, layer, at))
        };
        let some = |count: u64| [0, 1, count / 3, count / 2, count - 1].map(|it| it % count);
        let holds = |(place, channel)| {
            traced(place * to + channel)
                == traced(channel)
                    .filter(|&it| it < from)
                    .map(|it| place * from + it)
        };
        data.shape.len() == 4
            && result.shape.len() == 4
            && data.shape[..3] == result.shape[..3]
            && some(places)
                .into_iter()
                .cartesian_product(some(to))
                .all(holds)
    };
    while !run.is_empty() && !picks_channels(&run) {
        run.pop();
    }
    let transposes = |&layer: &usize| {
        matches!(subject.node(layer).op, Op::Transpose { .. }) && subject.takes_time(layer)
    };
    run.iter().any(transposes).then_some(run)
}

/// Whether the convolutions that read the result of `run` can do its work with their weights.
fn folds(subject: &Subject<'_>, run: &[usize]) -> bool {
    let result = subject.node(run[0]).outputs[0];
    let absorbs = |&layer: &usize| {
        let node = subject.node(layer);
        matches!(node.op, Op::Conv { groups: 1, .. })
            && subject.graph[node.inputs[1]].role == Role::Constant
    };
    subject.input(run[run.len() - 1]).shape == subject.graph[result].shape
        && !subject.is_returned(result)
        && subject.readers(result).iter().all(absorbs)
}

pub(crate) fn ideas<'a>(subject: &'a Subject<'a>) -> Vec<Idea<'a>> {
    let (mut runs, mut members) = (Vec::new(), BTreeSet::new());
    for last in (0..subject.graph.nodes().len()).rev() {
        if let Some(run) = run_to(subject, last).filter(|_| !members.contains(&last)) {
            members.extend(run.iter().copied());
            runs.push(run);
        }
    }
    let (folding, others): (Vec<_>, _) = runs.into_iter().partition(|run| folds(subject, run));
    let groups = [(folding, true), (others, false)]
        .into_iter()
        .filter(|it| !it.0.is_empty());
    groups
        .map(|(runs, folds)| idea(subject, &runs, folds))
        .collect()
}

fn idea<'a>(subject: &'a Subject<'a>, runs: &[Vec<usize>], folds: bool) -> Idea<'a> {
    let layers = runs
        .iter()
        .flatten()
        .copied()
        .filter(|&layer| subject.takes_time(layer));
    let layers = Vec::from_iter(layers.unique());
    let finding = format!(
        "{} of the cycles go to {} of reshapes and transposes that only shuffle or pick channels.",
        share(subject.cycles(&layers), subject.cost.figures.cycles),
        counted(runs.len(), "run")
    );
    let text = match folds {
        true => {
            "Remove each run, and reorder the input channels of the next convolutions' weights to match."
        }
        false => {
            "Replace each run, with any GATHER in it, by a 1x1 CONV_2D whose weights have a 1 for \
             the channel that each output takes, and 0 elsewhere."
        }
    };
    let firsts = BTreeMap::from_iter(runs.iter().map(|run| (run[0], run[run.len() - 1])));
    Idea::new(Code::Transpose, &layers, finding).rewriting(text, Needs::Export, move || {
        let mut data = Vec::<Option<TensorId>>::new();
        let rewritten = subject.graph.rewrite(|builder, id, node| {
            data.push(node.inputs.first().copied());
            let source = firsts.get(&id.0).and_then(|&first| data[first]);
            Ok(source.and_then(|source| {
                let output = subject.output(id.0);
                match folds {
                    true => Some(source),
                    false => Draft {
                        builder,
                        node,
                        output,
                    }
                    .select(source, depth(output)),
                }
            }))
        });
        rewritten.ok()
    })
}
