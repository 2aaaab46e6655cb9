//! The moves of the search, each of which runs one step or one cascade, and the paths they make.

use core::ops::Range;

use super::cascade::{CascadeLinks, MAX_CASCADE_STEPS, Stripes};
use super::evaluator::Evaluator;
use super::space::{SearchSpace, SramPolicy, StoreSet};
use super::{Choice, Destination, Schedule};
use crate::ethos_u::dma::Slack;
use crate::ethos_u::job::OpCost;
use crate::ethos_u::program::{Residence, Work};
use crate::prelude::*;

/// A schedule, with what each of its steps takes.
pub(super) struct Evaluated {
    pub schedule: Schedule,
    pub costs: Vec<OpCost>,
}

/// The SRAM that a schedule may take.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// Only maps go beyond this, and only where they have to.
    pub target: u64,
    /// Nothing goes beyond this.
    pub ceiling: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Move {
    /// One step, which may start an optional store in the cache.
    Step {
        caches: bool,
    },
    Cascade(Stripes),
}

/// All that later moves depend on, of a schedule of the first steps.
#[derive(Clone, Copy, Default)]
pub(super) struct Path {
    /// How many steps it has.
    pub end: usize,
    /// How far it is from fitting: see [`Expander::penalty`].
    pub penalty: u64,
    pub cycles: f64,
    /// The optional stores that are in the cache at its end.
    pub cached: StoreSet,
    pub cached_bytes: u64,
    /// What its last step leaves for a prefetch.
    free_bytes: u64,
    idle_cycles: u64,
}

impl Limits {
    pub(super) const fn at(bytes: u64) -> Self {
        Self {
            target: bytes,
            ceiling: bytes,
        }
    }
}

impl Path {
    /// A lower rank is better: fitting comes first, and then the cycles.
    pub(super) const fn rank(&self) -> (u64, u64) {
        (self.penalty, self.cycles as u64)
    }
}

pub(super) struct Expander<'a, 'b> {
    pub evaluator: &'a mut Evaluator<'b>,
    pub space: &'a SearchSpace<'b>,
    pub links: &'a CascadeLinks<'b>,
    pub limits: Limits,
    /// What each step takes with all the SRAM that it wants, once that is known.
    pub unlimited: &'a [OpCost],
}

impl Expander<'_, '_> {
    /// The penalty of `path` followed by `steps`, whose maps take `bytes`. In an arena it is the
    /// bytes beyond the target, summed over the steps. With `Size` there are none, and it sums the
    /// least that each cascade can take. With a cache it counts the steps that are too large for it
    /// and are left out of a cascade that would relieve them.
    pub(super) fn penalty(&self, path: &Path, steps: Range<usize>, bytes: u64) -> u64 {
        let target = self.limits.target;
        path.penalty
            .saturating_add(match self.evaluator.is_dedicated {
                true => self.links.needs_cascade(steps.start, target).into(),
                false if self.evaluator.npu.wants_least_sram() => match steps.len() {
                    1 => 0,
                    _ => {
                        let rolling = self.links.bytes(steps.clone(), Stripes::Thinnest);
                        self.space.map_bytes(steps, 0, 0).saturating_add(rolling)
                    }
                },
                false => bytes
                    .saturating_sub(target)
                    .saturating_mul(steps.len() as u64),
            })
    }

    /// The cache that weights take during the step at `index`, before any optional map gets some: its
    /// own buffer and the next step's prefetch, as far as they fit.
    fn weight_bytes(&self, index: usize) -> u64 {
        let prefetch = self
            .unlimited
            .get(index + 1)
            .map_or(0, |it| it.prefetch_bytes);
        let add = |sum: u64, bytes| {
            Some(sum.saturating_add(bytes))
                .filter(|&more| more <= self.limits.target)
                .unwrap_or(sum)
        };
        [self.unlimited[index].buffer_bytes, prefetch]
            .into_iter()
            .fold(0, add)
    }

    /// The part of `room` that weights take in a cascade of `steps`, before its stripes grow: that
    /// of the steps which would have them in one buffer anyway, as far as they fit.
    pub(super) fn whole_weight_bytes(&self, steps: Range<usize>, room: u64) -> u64 {
        let is_whole = |it: &&OpCost| it.buffering.is_some_and(|it| !it.double);
        let whole = self.unlimited[steps].iter().filter(is_whole);
        whole.fold(0, |sum, it| match it.constant_bytes <= room - sum {
            true => sum + it.constant_bytes,
            false => sum,
        })
    }

    /// Extends `path` by one move, up to `end`, if that fits. `record` is told of each new step.
    pub(super) fn extend(
        &mut self,
        path: &Path,
        end: usize,
        next_move: Move,
        mut record: impl FnMut(Choice, &OpCost),
    ) -> Option<Path> {
        let (space, steps) = (self.space, path.end..end);
        let mut next = Path { end, ..*path };
        let mut rolling = 0;
        match next_move {
            Move::Cascade(stripes) => rolling = self.links.bytes(steps.clone(), stripes),
            Move::Step { caches: true } => {
                let (bit, bytes) = space.started(steps.start)?;
                next.cached |= bit;
                next.cached_bytes = next.cached_bytes.checked_add(bytes)?;
            }
            Move::Step { caches: false } => {}
        }
        let maps = space.map_bytes(steps.clone(), next.cached, next.cached_bytes);
        let maps = maps.saturating_add(rolling);
        let has_optional = next.cached_bytes > 0 && steps.len() == 1;
        let reserved = if has_optional {
            self.weight_bytes(steps.start)
        } else {
            0
        };
        if maps > self.limits.ceiling - reserved {
            return None;
        }
        next.penalty = self.penalty(path, steps.clone(), maps);
        next.free_bytes = self.limits.target.saturating_sub(maps);

        if let Move::Cascade(stripes) = next_move {
            let mut rows_from_last = [0; MAX_CASCADE_STEPS];
            for (slot, rows) in rows_from_last
                .iter_mut()
                .zip(self.links.rows(steps.clone(), stripes))
            {
                *slot = rows;
            }
            for index in steps.clone() {
                let rows = rows_from_last[end - 1 - index];
                self.run_step(path, &mut next, index, Some(rows), &mut record);
            }
        } else {
            self.run_step(path, &mut next, steps.start, None, &mut record);
        }

        let cached = next.cached;
        if cached != 0 {
            for (bit, bytes) in space.ended(steps).filter(|(bit, _)| cached & bit != 0) {
                next.cached &= !bit;
                next.cached_bytes -= bytes;
            }
        }
        Some(next)
    }

    /// Adds the step at `index` to `next`, which is `path` with the move that the step is in.
    fn run_step(
        &mut self,
        path: &Path,
        next: &mut Path,
        index: usize,
        stripe: Option<u64>,
        record: &mut impl FnMut(Choice, &OpCost),
    ) {
        let (space, program, cached, end) =
            (self.space, self.evaluator.program, next.cached, next.end);
        let in_sram = |store: usize| {
            let from = program.stores[store].from;
            // A cascade rolls the maps that it makes, and does not cache the last of them.
            match stripe.is_some() && from >= path.end && program.written(from) == Some(store) {
                true => from + 1 < end || space.policies[store] == SramPolicy::Always,
                false => space.is_in_sram(store, cached),
            }
        };
        let reads_external = |work: &Work| {
            program.store(work.input).residence == Residence::External && work.runs_once()
        };
        let slack = Slack {
            bytes: next.free_bytes,
            bytes_before: if index == path.end {
                path.free_bytes
            } else {
                0
            },
            idle_cycles: next.idle_cycles,
            is_striped: stripe.is_some(),
            may_copy_input: stripe.is_none() && program.work(index).is_some_and(reads_external),
        };
        let op_cost = self.evaluator.cheapest(index, stripe, in_sram, slack);
        next.cycles += op_cost.cost.total;
        next.free_bytes -= op_cost.buffer_bytes;
        next.idle_cycles = op_cost.idle_cycles;

        let is_cached = self.evaluator.is_dedicated && program.written(index).is_some_and(in_sram);
        let choice = Choice {
            node: program.steps[index].layer,
            output: match (index + 1 < end, is_cached) {
                (true, _) => Destination::Next,
                (false, true) => Destination::Cache,
                (false, false) => Destination::Arena,
            },
            stripe,
            buffering: op_cost.buffering,
            copies_input: op_cost.copies_input,
        };
        record(choice, &op_cost);
    }

    /// The schedule of `moves`, which are known to fit. Each comes with the step before which it ends.
    pub(super) fn replay(&mut self, moves: impl Iterator<Item = (usize, Move)>) -> Evaluated {
        let count = self.evaluator.program.steps.len();
        let (mut steps, mut costs) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut path = Path::default();
        for (end, next_move) in moves {
            let next = self.extend(&path, end, next_move, |choice, its| {
                steps.push(choice);
                costs.push(*its);
            });
            path = next.expect("the move fits");
        }
        Evaluated {
            schedule: Schedule { steps },
            costs,
        }
    }
}
