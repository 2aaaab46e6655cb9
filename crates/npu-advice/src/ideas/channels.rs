//! Channel counts that are just past a block, so that the last block is nearly empty.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use nn_graph::Op;

use crate::idea::Idea;
use crate::subject::Subject;
use crate::widths::{Widths, depth};
use crate::wording::counted;
use crate::{Code, Needs};

/// Maps are stored in bricks of 16 channels, and the MAC array makes at least 8 at a time.
const BLOCKS: [u32; 2] = [16, 8];
/// Only the counts that the costliest layers have are tried.
const MOST_COUNTS: usize = 8;

/// The block that `channels` is just past. Dropping the rest loses a fifth of them at most, and an
/// eighth if it is more than four.
fn block_below(channels: u32) -> Option<u32> {
    BLOCKS.into_iter().find(|&block| match channels % block {
        rest @ 1..=4 => 5 * rest <= channels,
        rest @ 5..=8 => 2 * rest <= block && 8 * rest <= channels,
        _ => false,
    })
}

pub(crate) fn ideas<'a>(subject: &'a Subject<'a>, widths: &'a Widths) -> Vec<Idea<'a>> {
    let mut cycles = BTreeMap::<usize, u64>::new();
    for (layer, node) in subject.graph.nodes().iter().enumerate() {
        for &tensor in node.inputs.iter().take(1).chain(&node.outputs) {
            let sum = cycles.entry(widths.root(tensor)).or_default();
            *sum = sum.saturating_add(subject.cycles(&[layer]));
        }
    }
    let mut by_count = BTreeMap::<u32, Vec<usize>>::new();
    for (&width, layers) in &widths.free {
        by_count
            .entry(depth(subject.output(layers[0])))
            .or_default()
            .push(width);
    }
    let odd = |(count, tied)| Some((count, block_below(count)?, tied));
    let mut counts: Vec<(u32, u32, Vec<usize>)> = by_count.into_iter().filter_map(odd).collect();
    counts.sort_by_cached_key(|(_, _, tied)| {
        Reverse(
            tied.iter()
                .map(|width| cycles[width])
                .fold(0, u64::saturating_add),
        )
    });
    counts.truncate(MOST_COUNTS);

    let idea = |(count, block, tied): (u32, u32, Vec<usize>)| {
        let layers = Vec::from_iter(tied.iter().flat_map(|width| &widths.free[width]).copied());
        let (fewer, rest) = (count - count % block, count % block);
        let pads = layers
            .iter()
            .any(|&it| matches!(subject.node(it).op, Op::Pad { .. }));
        let finding = format!(
            "The output of {} has {count} channels, {rest} past a block of {block}, so the last \
             block is mostly empty, there and in the layers that follow.",
            counted(layers.len(), "layer")
        );
        let text = format!(
            "Prune to {fewer} channels{}.",
            if pads { ", and pad to that many" } else { "" }
        );
        let rewrite = move || widths.set(subject, &tied, fewer);
        Idea::new(Code::Channels, &layers, finding).rewriting(text, Needs::Retraining, rewrite)
    };
    counts.into_iter().map(idea).collect()
}
