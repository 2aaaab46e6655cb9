//! What a search is looking for.

use super::Plan;
use crate::prelude::*;

/// A plan with its cycles and memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub(super) cycles: f64,
    pub(super) memory: f64,
    pub(super) plan: Plan,
}

/// Keeps the best of the plans that a search meets. Of equals it keeps the first.
pub(super) trait Objective {
    /// Whether a plan of this cost would be kept. If not, no dearer plan would.
    fn wants(&self, cycles: f64, memory: f64) -> bool;

    /// Takes a plan that is wanted.
    fn keep(&mut self, point: Point);
}

/// The fewest cycles within a limit on memory.
pub(super) struct Fastest {
    pub(super) limit: f64,
    pub(super) best: Option<Point>,
}

impl Objective for Fastest {
    fn wants(&self, cycles: f64, memory: f64) -> bool {
        memory <= self.limit && self.best.as_ref().is_none_or(|best| cycles < best.cycles)
    }

    fn keep(&mut self, point: Point) {
        self.best = Some(point);
    }
}

/// The least memory, and then the fewest cycles.
pub(super) struct Smallest(pub(super) Option<Point>);

impl Objective for Smallest {
    fn wants(&self, cycles: f64, memory: f64) -> bool {
        self.0.as_ref().is_none_or(|best| {
            memory <= best.memory - 1.0 || (memory <= best.memory && cycles < best.cycles)
        })
    }

    fn keep(&mut self, point: Point) {
        self.0 = Some(point);
    }
}

/// The plans within a limit that no other beats in both cycles and memory, from fastest to smallest.
pub(super) struct ParetoFront {
    pub(super) limit: f64,
    pub(super) points: Vec<Point>,
}

impl Objective for ParetoFront {
    fn wants(&self, cycles: f64, memory: f64) -> bool {
        let as_fast = self.points.partition_point(|point| point.cycles <= cycles);
        let incumbent = self.points[..as_fast].last();
        memory <= incumbent.map_or(self.limit, |incumbent| incumbent.memory - 1.0)
    }

    fn keep(&mut self, new: Point) {
        self.points
            .retain(|old| old.cycles < new.cycles || old.memory < new.memory);
        let place = self.points.partition_point(|old| old.cycles < new.cycles);
        self.points.insert(place, new);
    }
}
