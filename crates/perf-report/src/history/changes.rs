//! The commits at which a series moved to another level.

use super::levels::{Levels, Step};
use super::{History, Series};
use crate::gate::Status;
use crate::statistics::relative;

/// Finds changes of level, and tells them from noise and from single disturbed runs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detector {
    /// The least change that is reported, as a share of the level before it: 0.01.
    pub least_change: f64,
}

/// A move from one level to another.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Change {
    /// The first point of the new level, counted from 0.
    pub index: usize,
    /// The commit of that point.
    pub commit: String,
    /// The commit of the point before it. The cause lies after this one.
    pub previous_commit: String,
    /// The old level: its median, or for exact counts a value that it had.
    pub before: f64,
    /// The new level, likewise.
    pub after: f64,
    /// A regression or an improvement.
    pub status: Status,
}

/// The changes in a whole history.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Changes<'a> {
    /// Every series, with its changes in order.
    pub series: Vec<(&'a Series, Vec<Change>)>,
}

impl Default for Detector {
    fn default() -> Self {
        Self { least_change: 0.01 }
    }
}

impl Detector {
    /// The changes in every series of `history`.
    pub fn scan<'a>(&self, history: &'a History) -> Changes<'a> {
        let series = history.series.iter().map(|it| (it, self.changes(it)));
        Changes {
            series: series.collect(),
        }
    }

    /// The changes in `series`, in order.
    pub fn changes(&self, series: &Series) -> Vec<Change> {
        Change::between(&self.levels(series), series)
    }

    pub(crate) fn levels(&self, series: &Series) -> Levels {
        let direction = series.metric().direction();
        Levels::of(series.values(), direction, self.least_change)
    }
}

impl Change {
    /// The rise, as a share of the old level. It is infinite if that is 0.
    pub fn share(&self) -> f64 {
        relative(self.before, self.after)
    }

    pub(crate) fn between(levels: &Levels, series: &Series) -> Vec<Self> {
        let change = |&Step {
                          index,
                          before,
                          after,
                      }| Self {
            index,
            commit: series.commit(index).to_owned(),
            previous_commit: series.commit(index - 1).to_owned(),
            before,
            after,
            status: Status::of_move(series.metric().direction(), after - before),
        };
        levels.steps.iter().map(change).collect()
    }
}
