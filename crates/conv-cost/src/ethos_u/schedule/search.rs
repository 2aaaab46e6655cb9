//! The search: a shortest path through the program, from one boundary between steps to a later one.
//!
//! What a move costs depends on the moves before it only through a [`Path`], so the best few paths
//! to each boundary are all that has to be kept.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::Stop;
use super::cascade::Stripes;
use super::moves::{Move, Mover, Path, Priced};
use super::space::Claim;

/// The most paths that are kept to one boundary. They differ in the maps that they have cached.
const WIDTH: usize = 4;

/// A path, and how it came about.
#[derive(Clone, Copy)]
struct Trail {
    path: Path,
    last_move: Move,
    /// The index of the trail that it extends.
    parent: usize,
}

pub(super) struct Searcher<'a, 'b> {
    mover: Mover<'a, 'b>,
    /// For each step, where the move starts that ends with it in a schedule of the least peak.
    /// Those moves are tried even beyond the budget. With a cache, single steps always fit.
    smallest: Option<Vec<usize>>,
    stop: Stop,
    trails: Vec<Trail>,
    /// The trails to each boundary so far, and those to the next.
    fronts: Vec<Range<usize>>,
    front: Vec<Trail>,
}

impl<'a, 'b> Searcher<'a, 'b> {
    pub(super) fn new(mover: Mover<'a, 'b>, smallest: Option<Vec<usize>>) -> Self {
        let start = Trail {
            path: Path::default(),
            last_move: Move::Step { caches: false },
            parent: 0,
        };
        let boundaries = mover.roomy.len() + 1;
        Self {
            mover,
            smallest,
            stop: Stop::Complete,
            trails: Vec::with_capacity(boundaries),
            fronts: Vec::with_capacity(boundaries),
            front: vec![start],
        }
    }

    pub(super) fn run(mut self) -> (Priced, Stop) {
        self.close_front();
        for end in 1..=self.mover.roomy.len() {
            if self.mover.pricing.count >= self.mover.pricing.npu.budget {
                self.stop = Stop::Budget;
            }
            let can_cache = self.mover.space.started(end - 1).is_some();
            for parent in self.fronts[end - 1].clone() {
                self.try_move(parent, end, Move::Step { caches: false });
                if can_cache {
                    self.try_move(parent, end, Move::Step { caches: true });
                }
            }
            self.try_cascades(end);
            self.close_front();
        }

        // Nothing is cached after the last step, so one trail is left.
        let trails = &self.trails;
        let back = core::iter::successors(trails.last(), |trail| Some(&trails[trail.parent]));
        let moves = back.map(|trail| (trail.path.end, trail.last_move));
        let moves: Vec<_> = moves.take_while(|&(end, _)| end > 0).collect();
        (self.mover.replay(moves.into_iter().rev()), self.stop)
    }

    /// Adds a trail to the front, unless a better one has the same maps in the cache.
    fn try_move(&mut self, parent: usize, end: usize, last_move: Move) {
        let Some(path) = self
            .mover
            .extend(&self.trails[parent].path, end, last_move, |_, _| ())
        else {
            return;
        };
        let trail = Trail {
            path,
            last_move,
            parent,
        };
        match self
            .front
            .iter_mut()
            .find(|rival| rival.path.cached == path.cached)
        {
            Some(rival) if path.rank() < rival.path.rank() => *rival = trail,
            Some(_) => {}
            None => self.front.push(trail),
        }
    }

    /// Keeps the best trails, and the one with an empty cache: any step fits after that one.
    fn close_front(&mut self) {
        self.front
            .sort_by_key(|trail| (trail.path.cached != 0, trail.path.rank()));
        self.front
            .truncate(if self.stop == Stop::Budget { 1 } else { WIDTH });
        let first = self.trails.len();
        self.trails.append(&mut self.front);
        self.fronts.push(first..self.trails.len());
    }

    /// Tries those that end before `end`. They are only for steps whose maps do not fit: in an arena
    /// one of their steps is such, and with a cache each after the first.
    fn try_cascades(&mut self, end: usize) {
        let Mover {
            space,
            links,
            limits,
            ..
        } = self.mover;
        let (program, is_dedicated) = (self.mover.pricing.program, self.mover.pricing.is_dedicated);
        let is_crowded = |step: usize| space.map_bytes(step..step + 1, 0, 0) > limits.target;
        let is_placed = |step| {
            program
                .written(step)
                .is_some_and(|it| space.claims[it] == Claim::Always)
        };
        let (mut cycles, mut rolling) = (self.mover.roomy[end - 1].cost.total, 0_u64);
        let mut is_needed = is_dedicated || is_crowded(end - 1);
        for start in links.starts(end) {
            cycles += self.mover.roomy[start].cost.total;
            rolling = rolling.saturating_add(links.thinnest_bytes(start));
            let is_of_use = || {
                links.relieves(start + 1, limits.target)
                    && !is_placed(start)
                    && !is_placed(start + 1)
            };
            if rolling > limits.ceiling || (is_dedicated && !is_of_use()) {
                break;
            }
            is_needed = is_needed || is_crowded(start);
            let is_smallest = self
                .smallest
                .as_ref()
                .is_some_and(|starts| starts[end - 1] == start);
            let may_try = || self.stop == Stop::Complete && !self.overruns(start..end, rolling);
            if is_needed && (is_smallest || may_try()) {
                for parent in self.fronts[start].clone() {
                    self.try_cascade(parent, end, rolling, cycles);
                }
            }
        }
    }

    /// With `Size`, whether a cascade with `rolling` bytes of buffers goes on for more than a step
    /// after the last that would take more alone.
    fn overruns(&self, steps: Range<usize>, rolling: u64) -> bool {
        let bytes = |steps| self.mover.space.map_bytes(steps, 0, 0);
        let alone = |back: usize| bytes(steps.end - back..steps.end - back + 1);
        self.mover.pricing.npu.wants_least_sram()
            && alone(1).max(alone(2)) <= bytes(steps.clone()).saturating_add(rolling)
    }

    /// Costs a cascade only if it could improve the front with no more than `rolling` bytes of
    /// rolling buffers and `cycles`.
    fn try_cascade(&mut self, parent: usize, end: usize, rolling: u64, cycles: f64) {
        let Mover {
            space,
            links,
            limits,
            ..
        } = self.mover;
        let path = &self.trails[parent].path;
        let steps = path.end..end;
        let maps = space.map_bytes(steps.clone(), path.cached, path.cached_bytes);
        let least = maps.saturating_add(rolling);
        let cached = space
            .ended(steps.clone())
            .fold(path.cached, |set, (bit, _)| set & !bit);
        let hope = (
            self.mover.misfit(path, steps.clone(), least),
            (path.cycles + cycles) as u64,
        );
        let beats_it = |rival: &Trail| rival.path.cached == cached && rival.path.rank() <= hope;
        if least > limits.ceiling || self.front.iter().any(beats_it) {
            return;
        }
        let stripes = match limits.target.checked_sub(maps) {
            Some(room) if room >= rolling => {
                let weights = self.mover.whole_weight_bytes(steps.clone(), room - rolling);
                links.tallest(steps, room - weights)
            }
            _ => Stripes::Thinnest,
        };
        self.try_move(parent, end, Move::Cascade(stripes));
    }
}
