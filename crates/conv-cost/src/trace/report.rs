//! What a trace shows.

use alloc::collections::BTreeMap;
use core::cmp::Reverse;

use crate::prelude::*;
use crate::{Scope, Warning};

/// The supervisor's loops, outermost first, each after the dimension that it walks.
const DIMENSIONS: [(&str, &str); 5] = [
    ("g1", "ConvGroupLoop"),
    ("ic1", "InChanLoop"),
    ("oc1", "OutChanLoop"),
    ("ky", "KyLoop"),
    ("kx", "KxLoop"),
];

/// The result of a [`TraceAnalyzer`](crate::TraceAnalyzer).
///
/// `Display` gives the tables of its [summary](Self::summary). With the `serde` feature it
/// serializes as `conv-cost trace --format json` does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceReport {
    /// Which vertex runs were counted, and which tiles the summary covers.
    pub scope: Scope,
    /// Every tile that was read, in order.
    pub tiles: Vec<TileReport>,
    /// The number of lines that could not be read.
    pub skipped_lines: u64,
    /// Reasons to doubt the figures.
    pub warnings: Vec<Warning>,
}

/// What one tile did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct TileReport {
    /// The tile's number.
    pub tile: u32,
    /// The vertex runs in the trace, counted or not.
    pub serial_splits: u64,
    /// The runs that were counted.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub activity: Activity,
}

/// What the contexts of a tile did, or those of several tiles together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Activity {
    /// The number of vertex runs that the figures cover.
    pub runs: u64,
    /// The contexts that have lines, in order.
    pub contexts: Vec<ContextReport>,
}

/// What one context did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ContextReport {
    /// 0 for the supervisor, 1 to 6 for the workers.
    pub context: u8,
    /// The sum over `loops`.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub counters: Counters,
    /// Runs of six or more stalls, other than after `sync`: the sign of waiting for a register.
    pub bubbles: u64,
    /// The context's first label, which has the lines outside any loop, then each loop as met.
    pub loops: Vec<LoopReport>,
}

/// A loop's own time, without that of the loops inside it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoopReport {
    /// Its label, shortened.
    pub name: String,
    /// The lines charged to it.
    pub counters: Counters,
    /// Its iterations.
    pub count: u64,
}

/// What some lines of a trace add up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Counters {
    /// Their time. With one line a cycle, it is `stalls + syncs + instructions`.
    pub cycles: u64,
    /// Cycles stalled, other than after `sync`.
    pub stalls: u64,
    /// Cycles stalled after `sync`.
    pub syncs: u64,
    /// Instructions that took time.
    pub instructions: u64,
    /// Instructions that took none, being the second half of a dual issue.
    pub bundles: u64,
    /// Lines that follow a line of another context.
    pub overlap: u64,
}

/// A dimension of the convolution, as the supervisor's loops walked it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Dimension {
    /// `g1`, `ic1`, `oc1`, `ky` or `kx`.
    pub name: &'static str,
    /// Its loop's iterations for each of the enclosing loop's, unless that has none.
    pub size: Option<f64>,
    /// Its loop's own cycles for each iteration, unless it has none.
    pub overhead_cycles: Option<u64>,
}

impl TraceReport {
    /// The tile with the most cycles; of several, the first.
    pub fn slowest_tile(&self) -> Option<&TileReport> {
        let tiles = self.tiles.iter();
        tiles.min_by_key(|tile| Reverse(tile.activity.total().cycles))
    }

    /// What the slowest tile did or, if the scope says so, all tiles, added by context and loop.
    pub fn summary(&self) -> Activity {
        if self.scope.all_tiles {
            Activity::sum(self.tiles.iter().map(|tile| &tile.activity))
        } else {
            Activity::sum(self.slowest_tile().map(|tile| &tile.activity))
        }
    }
}

impl Activity {
    /// The sum over the contexts.
    pub fn total(&self) -> Counters {
        Counters::sum(self.contexts.iter().map(|context| context.counters))
    }

    /// The dimensions whose loops the supervisor has, outermost first.
    pub fn dimensions(&self) -> Vec<Dimension> {
        let supervisor = self.contexts.iter().find(|context| context.context == 0);
        let loops = supervisor.map_or(&[][..], |supervisor| &supervisor.loops);
        let mut enclosing = self.runs;
        let dimensions = DIMENSIONS.into_iter().filter_map(|(name, label)| {
            let found = loops.iter().find(|found| found.name == label)?;
            let size = (enclosing > 0).then(|| found.count as f64 / enclosing as f64);
            enclosing = found.count;
            Some(Dimension {
                name,
                size,
                overhead_cycles: found.cycles_per_count(),
            })
        });
        dimensions.collect()
    }

    fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut runs = 0;
        let mut alike = BTreeMap::<u8, Vec<&ContextReport>>::new();
        for part in parts {
            runs += part.runs;
            for context in &part.contexts {
                alike.entry(context.context).or_default().push(context);
            }
        }
        let contexts = alike.iter().map(|(&context, parts)| ContextReport {
            context,
            counters: Counters::sum(parts.iter().map(|part| part.counters)),
            bubbles: parts.iter().map(|part| part.bubbles).sum(),
            loops: LoopReport::sum_by_name(parts.iter().flat_map(|part| &part.loops)),
        });
        Self {
            runs,
            contexts: contexts.collect(),
        }
    }
}

impl LoopReport {
    /// Cycles for each iteration, rounded down, unless there was none.
    pub fn cycles_per_count(&self) -> Option<u64> {
        self.counters.cycles.checked_div(self.count)
    }

    pub(super) fn empty(name: &str) -> Self {
        Self {
            name: name.into(),
            counters: Counters::default(),
            count: 0,
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.counters.add(other.counters);
        self.count = self.count.saturating_add(other.count);
    }

    /// One row for each name, in the order met.
    fn sum_by_name<'a>(parts: impl Iterator<Item = &'a Self>) -> Vec<Self> {
        let mut sums = Vec::new();
        let mut indices = BTreeMap::new();
        for part in parts {
            let index = *indices.entry(&part.name).or_insert_with(|| {
                sums.push(Self::empty(&part.name));
                sums.len() - 1
            });
            sums[index].add(part);
        }
        sums
    }
}

impl Counters {
    pub(super) fn add(&mut self, other: Self) {
        *self = Self::sum([*self, other]);
    }

    pub(super) fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::default(), |sum, part| Self {
            cycles: sum.cycles + part.cycles,
            stalls: sum.stalls + part.stalls,
            syncs: sum.syncs + part.syncs,
            instructions: sum.instructions + part.instructions,
            bundles: sum.bundles + part.bundles,
            overlap: sum.overlap + part.overlap,
        })
    }
}
