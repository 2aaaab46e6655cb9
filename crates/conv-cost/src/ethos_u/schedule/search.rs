//! The search: a shortest path through the program, from one boundary between steps to a later one.
//!
//! A move runs one step, or several as a cascade. What a move costs depends on the moves before it
//! only through a [`Path`], so the best few paths to each boundary are all that has to be kept.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::cascade::{LONGEST, Links, Stripes};
use super::pricing::Pricing;
use super::space::{Claim, Set, Space};
use super::{Choice, Destination, Schedule, Stop};
use crate::ethos_u::supply::{Room, Supplied};

/// The most paths that are kept to one boundary. They differ in the maps that they have cached.
const WIDTH: usize = 6;

/// A schedule, with what each of its steps takes.
#[derive(Default)]
pub(super) struct Priced {
    pub schedule: Schedule,
    pub supplied: Vec<Supplied>,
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
enum Move {
    /// One step, which may start a contested store in the cache.
    Step {
        caches: bool,
    },
    Cascade(Stripes),
}

/// A schedule of the steps before a boundary.
#[derive(Clone, Copy)]
struct Path {
    /// The bytes beyond the target, summed over the steps. Paths are ranked by this first.
    excess: u64,
    cycles: f64,
    /// The contested stores that are in the cache at the boundary.
    cached: Set,
    cached_bytes: u64,
    /// What the last step leaves for a prefetch.
    free_bytes: u64,
    idle_cycles: u64,
    /// The boundary, the last move, and the index of the path that it extends.
    end: usize,
    last: Move,
    parent: usize,
}

impl Path {
    const START: Self = Self {
        excess: 0,
        cycles: 0.0,
        cached: 0,
        cached_bytes: 0,
        free_bytes: 0,
        idle_cycles: 0,
        end: 0,
        last: Move::Step { caches: false },
        parent: 0,
    };

    fn rank(&self) -> (u64, u64) {
        (self.excess, self.cycles as u64)
    }
}

pub(super) struct Searcher<'a, 'b> {
    pub pricing: &'a mut Pricing<'b>,
    pub space: &'a Space<'b>,
    pub limits: Limits,
}

impl Searcher<'_, '_> {
    /// Runs every step alone, which is the best schedule where nothing is short of SRAM.
    pub(super) fn step_by_step(&mut self) -> Priced {
        let count = self.pricing.program.steps.len();
        self.replay(
            None,
            (1..=count).map(|end| (end, Move::Step { caches: false })),
        )
    }

    /// The best schedule. `floor` is what the steps take with all the SRAM that they want.
    /// `smallest` has the cascades of the least peak, which are tried even beyond the budget.
    pub(super) fn run(
        &mut self,
        links: &Links<'_>,
        floor: &[Supplied],
        smallest: Option<&[usize]>,
    ) -> (Priced, Stop) {
        let mut paths = vec![Path::START];
        // The paths to each boundary.
        let mut fronts = Vec::with_capacity(floor.len() + 1);
        fronts.push(0..1);
        let (mut front, mut stop) = (Vec::new(), Stop::Complete);
        for end in 1..=floor.len() {
            if self.pricing.count >= self.pricing.npu.budget {
                stop = Stop::Budget;
            }
            for parent in fronts[end - 1].clone() {
                let can_cache = self.space.started(end - 1).is_some();
                for &caches in &[false, true][..1 + usize::from(can_cache)] {
                    let path = self.extend(None, &paths[parent], end, Move::Step { caches }, None);
                    offer(&mut front, path, parent);
                }
            }
            let mut least_cycles = floor[end - 1].cost.total;
            let mut rolling = 0_u64;
            for start in links.starts(end) {
                least_cycles += floor[start].cost.total;
                rolling = rolling.saturating_add(links.bytes(start..start + 2, Stripes::Thinnest));
                if rolling > self.limits.ceiling {
                    break;
                }
                if stop == Stop::Budget && smallest.is_none_or(|starts| starts[end - 1] != start) {
                    continue;
                }
                for parent in fronts[start].clone() {
                    let path =
                        self.cascade(links, &paths[parent], end, rolling, least_cycles, &front);
                    offer(&mut front, path, parent);
                }
            }
            thin_out(&mut front, if stop == Stop::Budget { 1 } else { WIDTH });
            fronts.push(paths.len()..paths.len() + front.len());
            paths.append(&mut front);
        }

        // Nothing is cached after the last step, so one path is left.
        let back = core::iter::successors(paths.last(), |path| Some(&paths[path.parent]));
        let back = back.take_while(|path| path.end > 0);
        let moves: Vec<_> = back.map(|path| (path.end, path.last)).collect();
        (self.replay(Some(links), moves.into_iter().rev()), stop)
    }

    /// `path` and a cascade up to `end`, unless that cannot improve on `front`. The cascade has at
    /// least `rolling` bytes of rolling buffers, and takes at least `least_cycles`.
    fn cascade(
        &mut self,
        links: &Links<'_>,
        path: &Path,
        end: usize,
        rolling: u64,
        least_cycles: f64,
        front: &[Path],
    ) -> Option<Path> {
        let steps = path.end..end;
        if !self.may_cascade(steps.clone(), path.cached) {
            return None;
        }
        let maps = self
            .space
            .map_bytes(steps.clone(), path.cached, path.cached_bytes);
        let least = maps.saturating_add(rolling);
        if least > self.limits.ceiling {
            return None;
        }
        let cached = self
            .space
            .ended(steps.clone())
            .fold(path.cached, |set, (bit, _)| set & !bit);
        let hope = (
            self.excess(path, least, steps.len()),
            (path.cycles + least_cycles) as u64,
        );
        if front
            .iter()
            .any(|rival| rival.cached == cached && rival.rank() <= hope)
        {
            return None;
        }
        let stripes = links.tallest(steps, self.limits.target.saturating_sub(maps));
        self.extend(Some(links), path, end, Move::Cascade(stripes), None)
    }

    /// Cascades are for maps that do not fit. With a cache, one runs from DRAM to DRAM.
    fn may_cascade(&self, steps: Range<usize>, cached: Set) -> bool {
        let (space, program) = (self.space, self.pricing.program);
        if !self.pricing.npu.is_dedicated() {
            let is_crowded = |step| space.map_bytes(step..step + 1, 0, 0) > self.limits.target;
            return steps.into_iter().any(is_crowded);
        }
        let work = program.steps[steps.start].work.as_ref();
        let input = work.map(|work| program.store_of[work.input.map]);
        let mut outputs = steps.filter_map(|step| program.written(step));
        input.is_some_and(|input| !space.is_in_sram(input, cached))
            && outputs.all(|output| space.claims[output] != Claim::Always)
    }

    fn excess(&self, path: &Path, bytes: u64, steps: usize) -> u64 {
        let beyond = bytes.saturating_sub(self.limits.target);
        path.excess
            .saturating_add(beyond.saturating_mul(steps as u64))
    }

    /// `path` and one more move, up to `end`, if that fits. Its steps are added to `record`.
    fn extend(
        &mut self,
        links: Option<&Links<'_>>,
        path: &Path,
        end: usize,
        last: Move,
        mut record: Option<&mut Priced>,
    ) -> Option<Path> {
        let (space, program, steps) = (self.space, self.pricing.program, path.end..end);
        let mut next = Path { end, last, ..*path };
        let (mut stripes, mut rolling) = ([None; LONGEST], 0);
        match (last, links) {
            (Move::Cascade(kind), Some(links)) => {
                rolling = links.bytes(steps.clone(), kind);
                let rows = links.rows(steps.clone(), kind);
                for (stripe, rows) in stripes[..steps.len()].iter_mut().rev().zip(rows) {
                    *stripe = Some(rows);
                }
            }
            (Move::Step { caches: true }, _) => {
                let (bit, bytes) = space.started(steps.start)?;
                next.cached |= bit;
                next.cached_bytes = next.cached_bytes.checked_add(bytes)?;
            }
            _ => {}
        }
        let maps = space
            .map_bytes(steps.clone(), next.cached, next.cached_bytes)
            .saturating_add(rolling);
        if maps > self.limits.ceiling {
            return None;
        }
        next.excess = self.excess(path, maps, steps.len());
        next.free_bytes = self.limits.target.saturating_sub(maps);

        let cached = next.cached;
        for (index, stripe) in steps.clone().zip(stripes) {
            let in_sram = |store: usize| match program.stores[store].from {
                from if stripe.is_some()
                    && from >= steps.start
                    && program.written(from) == Some(store) =>
                {
                    from + 1 < end || space.claims[store] == Claim::Always
                }
                _ => space.is_in_sram(store, cached),
            };
            let room = Room {
                bytes: next.free_bytes,
                bytes_before: if index == steps.start {
                    path.free_bytes
                } else {
                    0
                },
                idle_cycles: next.idle_cycles,
                is_striped: stripe.is_some(),
            };
            let supplied = self.pricing.cheapest(index, stripe, in_sram, room);
            next.cycles += supplied.cost.total;
            next.free_bytes -= supplied.buffer_bytes;
            next.idle_cycles = supplied.idle_cycles;
            if let Some(record) = &mut record {
                let is_cached =
                    self.pricing.npu.is_dedicated() && program.written(index).is_some_and(in_sram);
                record.schedule.steps.push(Choice {
                    node: program.steps[index].layer,
                    output: match (index + 1 < end, is_cached) {
                        (true, _) => Destination::Next,
                        (false, true) => Destination::Cache,
                        (false, false) => Destination::Arena,
                    },
                    stripe,
                    buffering: supplied.buffering,
                });
                record.supplied.push(supplied);
            }
        }
        for (bit, bytes) in space.ended(steps).filter(|(bit, _)| cached & bit != 0) {
            next.cached &= !bit;
            next.cached_bytes -= bytes;
        }
        Some(next)
    }

    /// The schedule that `moves` make. Each comes with the boundary that it reaches.
    fn replay(
        &mut self,
        links: Option<&Links<'_>>,
        moves: impl Iterator<Item = (usize, Move)>,
    ) -> Priced {
        let count = self.pricing.program.steps.len();
        let mut record = Priced::default();
        record.schedule.steps.reserve(count);
        record.supplied.reserve(count);
        let mut path = Path::START;
        for (end, last) in moves {
            path = self
                .extend(links, &path, end, last, Some(&mut record))
                .expect("the move fitted before");
        }
        record
    }
}

/// Adds `path`, which extends `parent`, unless a better one has the same maps in the cache.
fn offer(front: &mut Vec<Path>, path: Option<Path>, parent: usize) {
    let Some(path) = path.map(|path| Path { parent, ..path }) else {
        return;
    };
    match front.iter_mut().find(|rival| rival.cached == path.cached) {
        Some(rival) if path.rank() < rival.rank() => *rival = path,
        Some(_) => {}
        None => front.push(path),
    }
}

/// Keeps the best paths, and the one with an empty cache: any later step fits after that one.
fn thin_out(front: &mut Vec<Path>, width: usize) {
    front.sort_by_key(|path| (path.cached != 0, path.rank()));
    front.truncate(width);
}
