//! Branch and bound over transforms, methods and partitions.
//!
//! The backward and weight-update passes are convolutions too, with the tensors in other roles. Each
//! pass gets its own plan:
//!
//! | Part | Choices |
//! |---|---|
//! | Transform | Swap the operands; for each dimension, expand the kernel into input channels or flatten the output into output channels; combine 2 to 16 groups |
//! | Method | AMP, SLIC, HMAC, VMAC or outer product, with each of its channel groupings |
//! | Parallel splits | Groups, input channels, kernel, output channels, batch and field, over at most all tiles |
//! | Serial split | Input or output channels, to save memory |
//!
//! The search is branch and bound, with lower bounds that hold for every plan, so it finds the best
//! one. A test compares it, and the whole front of cycles against memory, with brute force on up to six
//! tiles. Each search has a budget of steps and reports whether it was complete. A separate checker
//! takes every plan before it is returned, derives its loops afresh and applies the hardware's rules.
//!
//! `cargo bench -p accelkit-benches --bench ipu_planner` times searches and pinned plans.

use core::iter::successors;

use super::candidate::{Candidate, Layout};
use super::lower_bound::{LowerBound, MinShare};
use super::objective::{Objective, Point};
use super::plan::{BATCH, IN_CHANNELS, OUT_CHANNELS, PerDimension};
use super::problem::Problem;
use super::stages::{DepthCost, Stages};
use super::{Constraints, Partition, choices};
use crate::prelude::*;
use crate::search::{Search, Stop};

/// Lets a bound that is exact on paper survive the rounding of floats.
const MARGIN: f64 = 1.0 - 1e-9;

/// Offers `objective` every plan that meets `constraints` and that it could want.
pub(super) fn search<G: Objective>(
    problem: &Problem<'_>,
    constraints: &Constraints,
    budget: u64,
    objective: G,
) -> Search<G> {
    let transforms = choices::transforms(problem).into_iter();
    let transforms =
        transforms.filter(|transform| constraints.allows_transform(&problem.shape, transform));
    let layouts = Vec::from_iter(transforms.map(|transform| Layout::new(problem, transform)));
    let mut candidates = Vec::new();
    for layout in &layouts {
        for (method, grouping) in choices::methods(problem.types, &layout.shape) {
            if constraints.allows_method(method, grouping) {
                let candidate = Candidate::new(problem, layout, method, grouping);
                candidates.push((
                    Node::root(&candidate).least_cycles(&candidate),
                    layout,
                    method,
                    grouping,
                ));
            }
        }
    }
    // The most promising go first, so that the plans found early rule the rest out.
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut tree = BranchAndBound {
        constraints,
        pinned: constraints.parallel(),
        budget,
        steps: 0,
        objective,
    };
    for (cycles, layout, method, grouping) in candidates {
        if tree.should_visit(cycles, 0.0) {
            let candidate = Candidate::new(problem, layout, method, grouping);
            tree.split_depth(&candidate, &Node::root(&candidate));
        }
    }
    Search {
        best: tree.objective,
        stop: if tree.steps > budget {
            Stop::Budget
        } else {
            Stop::Complete
        },
        steps: tree.steps.min(budget),
    }
}

/// A partition whose dimensions before `next` are settled.
#[derive(Clone, Copy)]
struct Node {
    next: usize,
    /// How many ways the open dimensions can still be split, all together.
    tiles: u32,
    splits: PerDimension<u32>,
    share: PerDimension<f64>,
}

impl Node {
    fn root(candidate: &Candidate<'_>) -> Self {
        Self {
            next: 0,
            tiles: candidate.problem.tiles,
            splits: [1; _],
            share: candidate.sizes.map(|size| size as f64),
        }
    }

    fn split(&self, candidate: &Candidate<'_>, parts: u32) -> Self {
        let mut child = *self;
        child.splits[self.next] = parts;
        child.share[self.next] = candidate.sizes[self.next].div_ceil(parts.into()) as f64;
        child.tiles /= parts;
        child.next += 1;
        child
    }

    fn least_cycles(&self, candidate: &Candidate<'_>) -> f64 {
        let depth = DepthCost::new(candidate, &self.share, &self.splits);
        LowerBound::new(candidate, &depth, &self.share).before_depth(&self.share, self.tiles)
    }
}

struct BranchAndBound<'a, G> {
    constraints: &'a Constraints,
    pinned: PerDimension<Option<u32>>,
    budget: u64,
    steps: u64,
    objective: G,
}

impl<G: Objective> BranchAndBound<'_, G> {
    /// Counts a step, and says whether plans that cost at least this much are worth a look.
    fn should_visit(&mut self, cycles: f64, memory: f64) -> bool {
        self.steps = self.steps.saturating_add(1);
        self.steps <= self.budget && self.objective.wants(cycles * MARGIN, memory * MARGIN)
    }

    /// Moves past the dimensions that offer no choice, up to `end`.
    fn skip_whole(&self, candidate: &Candidate<'_>, mut node: Node, end: usize) -> Node {
        while node.next < end && candidate.sizes[node.next] == 1 && self.pinned[node.next].is_none()
        {
            node.next += 1;
        }
        node
    }

    /// Splits the groups, the input channels and the kernel.
    fn split_depth(&mut self, candidate: &Candidate<'_>, node: &Node) {
        let node = self.skip_whole(candidate, *node, OUT_CHANNELS);
        let depth = DepthCost::new(candidate, &node.share, &node.splits);
        let bound = LowerBound::new(candidate, &depth, &node.share);
        if node.next == OUT_CHANNELS {
            self.split_outputs(candidate, &depth, &bound, &node);
        } else if self.should_visit(bound.before_depth(&node.share, node.tiles), 0.0) {
            for parts in splits(
                candidate.sizes[node.next],
                node.tiles,
                self.pinned[node.next],
            ) {
                self.split_depth(candidate, &node.split(candidate, parts));
            }
        }
    }

    /// Splits the output channels, the batch and the field.
    fn split_outputs(
        &mut self,
        candidate: &Candidate<'_>,
        depth: &DepthCost,
        bound: &LowerBound,
        node: &Node,
    ) {
        let (cycles, memory) = bound.at(MinShare::new(
            candidate,
            &node.share,
            &node.splits,
            node.next,
            node.tiles,
        ));
        if !self.should_visit(cycles, memory) {
            return;
        }
        let node = self.skip_whole(candidate, *node, node.splits.len());
        let Some(&size) = candidate.sizes.get(node.next) else {
            return self.finish(candidate, depth, &node);
        };
        let pinned = self.pinned[node.next];
        let is_last = candidate.sizes[node.next + 1..]
            .iter()
            .all(|&size| size == 1);
        // Fewer positions never cost more, so the last dimension takes all the tiles it can use.
        let tried = if node.next >= BATCH && is_last {
            1
        } else {
            usize::MAX
        };
        for parts in splits(size, node.tiles, pinned).take(tried) {
            self.split_outputs(candidate, depth, bound, &node.split(candidate, parts));
            let is_open = node.next == OUT_CHANNELS && pinned.is_none();
            // One more tile, even if it makes no share smaller, lets tiles take inputs in pairs.
            if is_open && parts % 2 == 1 && parts < node.tiles {
                let paired = node.split(candidate, parts + 1);
                if u64::from(parts) < size && paired.share == node.split(candidate, parts).share {
                    self.split_outputs(candidate, depth, bound, &paired);
                }
            }
        }
    }

    /// Costs a whole parallel partition, and adds a serial split if less memory could be wanted.
    fn finish(&mut self, candidate: &Candidate<'_>, depth: &DepthCost, node: &Node) {
        let pinned = self.constraints.serial();
        let may_be_1 = pinned.map(|parts| parts.is_none_or(|parts| parts == 1));
        let whole = Stages::with_depth(
            candidate,
            depth,
            &node.share,
            Partition::new(node.splits, [1; 2]),
        );
        let (least_cycles, _) = whole.total();
        if may_be_1 == [true; 2] {
            self.offer(candidate, &whole);
        }
        for (which, dimension) in [IN_CHANNELS, OUT_CHANNELS].into_iter().enumerate() {
            if !may_be_1[1 - which] {
                continue;
            }
            // From the most iterations to the fewest, so that memory only grows.
            let counts = splits(node.share[dimension] as u64, u32::MAX, pinned[which]);
            let mut least_memory = 0.0;
            for iterations in counts.take_while(|&iterations| iterations > 1) {
                if !self.should_visit(least_cycles, least_memory) {
                    break;
                }
                let mut serial = [1; 2];
                serial[which] = iterations;
                let stages = Stages::new(candidate, Partition::new(node.splits, serial));
                least_memory = stages.total().1;
                self.offer(candidate, &stages);
            }
        }
    }

    fn offer(&mut self, candidate: &Candidate<'_>, stages: &Stages) {
        let (cycles, memory) = stages.total();
        if self.objective.wants(cycles, memory) {
            let (cycles, memory) = stages.rounded().total();
            if self.objective.wants(cycles, memory) {
                self.objective.keep(Point {
                    cycles,
                    memory,
                    plan: candidate.plan(stages.partition),
                });
            }
        }
    }
}

/// The ways worth splitting `size`, from `most` down: for each share, the fewest parts that give it.
fn splits(size: u64, most: u32, pinned: Option<u32>) -> impl Iterator<Item = u32> {
    let fewest_like = move |parts: u32| size.div_ceil(size.div_ceil(parts.into())) as u32;
    let first = match pinned {
        Some(parts) => (1..=size.min(most.into()))
            .contains(&parts.into())
            .then_some(parts),
        None => Some(fewest_like(most)),
    };
    successors(first, move |&parts| {
        (parts > 1 && pinned.is_none()).then(|| fewest_like(parts - 1))
    })
}
