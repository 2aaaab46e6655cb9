//! A beam search for the shortest path through the program, from one boundary between steps to a
//! later one.
//!
//! What a move costs depends on the moves before it only through a [`Path`], so the best few paths
//! to each boundary are all that has to be kept.
//!
//! The search first runs every step alone, with all the SRAM that it wants. If that fits, it
//! is the schedule. Otherwise the search finds a shortest path through the steps, in which a move runs one
//! step, or a cascade. Weights that would be in one buffer anyway get a cascade's room first, and its
//! stripes are the tallest that fit in the rest. Cascades are only for maps that do not fit, and after
//! their first step take in only maps that have no other reader (with a cache, or for a sum that
//! U85 chains to a layer, none).
//!
//! | Setup | First aim | Then |
//! |---|---|---|
//! | Shared arena | A peak within the arena size, or else the least peak; and the fewest bytes beyond the size, summed over the steps | The fewest cycles |
//! | Shared arena, `Size` | The least peak; and the least that the cascades can take, summed. A cascade ends at most one step after the last that would take more alone | The fewest cycles |
//! | Dedicated cache | To join each step whose own maps pass the cache size to the one before, in a cascade that ends in DRAM | The fewest cycles. Weight buffers get the cache before maps do |
//! | Dedicated cache, `Size` | As above, without cascades | |
//!
//! These rules leave out some faster schedules on purpose: the estimate is of what Vela will make, and
//! Vela's output shows none of them. An estimate `is_tight` if its schedule is not the one that unlimited
//! SRAM would give, or passes the limit.
//!
//! # Limits
//!
//! - A cascade has at most 24 steps. In a dedicated mode the search keeps the 4 best sets of cached maps
//!   at each step, and of the maps that compete for the cache at one time it considers 64. So its time is
//!   linear in the steps.
//! - After 20 million costed steps (`EthosU::with_budget`) it finishes with one path and only the cascades
//!   that the least peak needs, and reports `Stop::Budget`. The schedule is still valid.
//! - Vela does not always find the least peak, so with `Size` or an arena that is too small it can need
//!   more SRAM than the estimate. Where it gives up on a cascade that saves little, it can also be many
//!   times faster. It may also start a cascade at a sum of two maps and keep both, which the range allows for.
//! - Vela leaves some weights in a cascade unbuffered although they fit, and with `Size` it can cascade
//!   layers far below the peak. The network can then take three times its estimate, or seven where Vela
//!   cascades layers whose maps fit. The range covers that, and so is several times as wide where weights in slow flash meet thin stripes.
//! - About two in five of Vela's copies of an input are missed, and the estimate can then be several times too
//!   slow for that layer. A copy's own time depends on a block that Vela picks from many that tie, and
//!   varies by a factor of 8 with it. The model takes the slow kind from U85-512 up, and else the fast.
//! - With a cache, or if all its layers are fully connected, the buffers of one layer can be all the SRAM of a small network. A wrong close call
//!   then changes its SRAM by any factor.
//! - Maps are taken to pack without gaps. Vela's allocator leaves some, up to a third of the peak on
//!   generated networks with branches.

use core::ops::Range;

use super::Stop;
use super::cascade::Stripes;
use super::moves::{Evaluated, Expander, Move, Path};
use super::space::SramPolicy;
use crate::prelude::*;

/// The most paths that are kept to one boundary. They differ in the maps that they have cached.
const BEAM_WIDTH: usize = 4;

/// A path, and how it came about.
#[derive(Clone, Copy)]
struct BeamEntry {
    path: Path,
    last_move: Move,
    /// The index of the entry that it extends.
    parent: usize,
}

pub(super) struct BeamSearch<'a, 'b> {
    expander: Expander<'a, 'b>,
    /// For each step, where the move starts that ends with it in a schedule of the least peak.
    /// Those moves are tried even beyond the budget. With a cache, single steps always fit.
    smallest: Option<Vec<usize>>,
    stop: Stop,
    entries: Vec<BeamEntry>,
    /// The range of `entries` that is the beam at each boundary so far, and the beam at the next.
    beams: Vec<Range<usize>>,
    beam: Vec<BeamEntry>,
}

impl<'a, 'b> BeamSearch<'a, 'b> {
    pub(super) fn new(expander: Expander<'a, 'b>, smallest: Option<Vec<usize>>) -> Self {
        let start = BeamEntry {
            path: Path::default(),
            last_move: Move::Step { caches: false },
            parent: 0,
        };
        let boundaries = expander.unlimited.len() + 1;
        Self {
            expander,
            smallest,
            stop: Stop::Complete,
            entries: Vec::with_capacity(boundaries),
            beams: Vec::with_capacity(boundaries),
            beam: vec![start],
        }
    }

    pub(super) fn run(mut self) -> (Evaluated, Stop) {
        self.close_beam();
        for end in 1..=self.expander.unlimited.len() {
            if self.expander.evaluator.count >= self.expander.evaluator.npu.budget {
                self.stop = Stop::Budget;
            }
            let can_cache = self.expander.space.started(end - 1).is_some();
            for parent in self.beams[end - 1].clone() {
                self.try_move(parent, end, Move::Step { caches: false });
                if can_cache {
                    self.try_move(parent, end, Move::Step { caches: true });
                }
            }
            self.try_cascades(end);
            self.close_beam();
        }

        // Nothing is cached after the last step, so one entry is left.
        let entries = &self.entries;
        let back = core::iter::successors(entries.last(), |entry| Some(&entries[entry.parent]));
        let moves = back.map(|entry| (entry.path.end, entry.last_move));
        let moves: Vec<_> = moves.take_while(|&(end, _)| end > 0).collect();
        (self.expander.replay(moves.into_iter().rev()), self.stop)
    }

    /// Adds an entry to the beam, unless a better one has the same maps in the cache.
    fn try_move(&mut self, parent: usize, end: usize, last_move: Move) {
        let Some(path) =
            self.expander
                .extend(&self.entries[parent].path, end, last_move, |_, _| ())
        else {
            return;
        };
        let entry = BeamEntry {
            path,
            last_move,
            parent,
        };
        match self
            .beam
            .iter_mut()
            .find(|incumbent| incumbent.path.cached == path.cached)
        {
            Some(incumbent) if path.rank() < incumbent.path.rank() => *incumbent = entry,
            Some(_) => {}
            None => self.beam.push(entry),
        }
    }

    /// Keeps the best entries, and the one with an empty cache, since any step fits after that one.
    fn close_beam(&mut self) {
        self.beam
            .sort_by_key(|entry| (entry.path.cached != 0, entry.path.rank()));
        self.beam.truncate(if self.stop == Stop::Budget {
            1
        } else {
            BEAM_WIDTH
        });
        let first = self.entries.len();
        self.entries.append(&mut self.beam);
        self.beams.push(first..self.entries.len());
    }

    /// Tries the cascades that end before `end`. They are only for steps whose maps do not fit: in an
    /// arena one of their steps is such, and with a cache each after the first.
    fn try_cascades(&mut self, end: usize) {
        let (space, links, limits) = (
            self.expander.space,
            self.expander.links,
            self.expander.limits,
        );
        let (program, is_dedicated) = (
            self.expander.evaluator.program,
            self.expander.evaluator.is_dedicated,
        );
        let overflows = |step: usize| space.map_bytes(step..step + 1, 0, 0) > limits.target;
        let is_placed = |step| {
            program
                .written(step)
                .is_some_and(|it| space.policies[it] == SramPolicy::Always)
        };
        let (mut cycles, mut rolling) = (self.expander.unlimited[end - 1].cost.total, 0_u64);
        let mut is_needed = is_dedicated || overflows(end - 1);
        for start in links.starts(end) {
            cycles += self.expander.unlimited[start].cost.total;
            rolling = rolling.saturating_add(links.thinnest_bytes(start));
            let is_of_use = || {
                links.needs_cascade(start + 1, limits.target)
                    && !is_placed(start)
                    && !is_placed(start + 1)
            };
            if rolling > limits.ceiling || (is_dedicated && !is_of_use()) {
                break;
            }
            is_needed = is_needed || overflows(start);
            let is_smallest = self
                .smallest
                .as_ref()
                .is_some_and(|starts| starts[end - 1] == start);
            let may_try = || self.stop == Stop::Complete && !self.overruns(start..end, rolling);
            if is_needed && (is_smallest || may_try()) {
                for parent in self.beams[start].clone() {
                    self.try_cascade(parent, end, rolling, cycles);
                }
            }
        }
    }

    /// With `Size`, whether a cascade with `rolling` bytes of buffers goes on for more than a step
    /// after the last that would take more alone.
    fn overruns(&self, steps: Range<usize>, rolling: u64) -> bool {
        let bytes = |steps| self.expander.space.map_bytes(steps, 0, 0);
        let alone = |back: usize| bytes(steps.end - back..steps.end - back + 1);
        self.expander.evaluator.npu.wants_least_sram()
            && alone(1).max(alone(2)) <= bytes(steps.clone()).saturating_add(rolling)
    }

    /// Costs a cascade only if it could improve the beam with no more than `rolling` bytes of rolling
    /// buffers and `cycles`.
    fn try_cascade(&mut self, parent: usize, end: usize, rolling: u64, cycles: f64) {
        let (space, links, limits) = (
            self.expander.space,
            self.expander.links,
            self.expander.limits,
        );
        let path = &self.entries[parent].path;
        let steps = path.end..end;
        let maps = space.map_bytes(steps.clone(), path.cached, path.cached_bytes);
        let least = maps.saturating_add(rolling);
        let cached = space
            .ended(steps.clone())
            .fold(path.cached, |set, (bit, _)| set & !bit);
        let bound = (
            self.expander.penalty(path, steps.clone(), least),
            (path.cycles + cycles) as u64,
        );
        let dominates = |incumbent: &BeamEntry| {
            incumbent.path.cached == cached && incumbent.path.rank() <= bound
        };
        if least > limits.ceiling || self.beam.iter().any(dominates) {
            return;
        }
        let stripes = match limits.target.checked_sub(maps) {
            Some(room) if room >= rolling => {
                let weights = self
                    .expander
                    .whole_weight_bytes(steps.clone(), room - rolling);
                links.tallest(steps, room - weights)
            }
            _ => Stripes::Thinnest,
        };
        self.try_move(parent, end, Move::Cascade(stripes));
    }
}
