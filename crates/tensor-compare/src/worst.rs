//! The tally of a comparison: how many elements missed, and which were worst.

use crate::Value;

/// As many as `ttk` logs.
const KEPT: usize = 100;

/// A pair of elements that differ.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub(crate) index: u64,
    pub(crate) actual: Value,
    pub(crate) golden: Value,
    /// Infinite if the difference is not a number.
    pub(crate) error: f64,
    pub(crate) agrees: bool,
}

impl Pair {
    fn rank(&self) -> (bool, f64) {
        (!self.agrees, self.error)
    }
}

/// Misses rank before pairs that agree, then larger errors, then earlier pairs.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub(crate) misses: u64,
    /// Worst first.
    pub(crate) worst: Vec<Pair>,
}

impl Tally {
    /// The error that a pair must exceed to be kept: if it misses, and if it agrees.
    pub(crate) fn bars(&self) -> (f64, f64) {
        match self.worst.get(KEPT - 1) {
            None => (0.0, 0.0),
            Some(last) if last.agrees => (0.0, last.error),
            Some(last) => (last.error, f64::INFINITY),
        }
    }

    pub(crate) fn add(&mut self, pair: Pair) {
        self.misses += u64::from(!pair.agrees);
        let is_worse = |kept: &Pair| pair.rank() > kept.rank();
        if pair.rank() > (false, 0.0) && self.worst.get(KEPT - 1).is_none_or(is_worse) {
            self.worst.truncate(KEPT - 1);
            let place = self.worst.partition_point(|kept| !is_worse(kept));
            self.worst.insert(place, pair);
        }
    }
}
