//! The two switches that say how much of a run a report covers.

/// How much of a run a report covers. The default is the slowest tile, for one serial split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Scope {
    /// Add the tiles up, instead of taking the slowest.
    pub all_tiles: bool,
    /// Cover every iteration of the serial loop, instead of one.
    pub all_splits: bool,
}
