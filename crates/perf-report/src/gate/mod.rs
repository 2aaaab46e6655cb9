//! The sound check: every metric against its own limits, in its own direction.

mod again;
mod earlier;
mod finding;
mod judge;
mod verdict;

use crate::history::{Baseline, History};
use crate::targets::Targets;

pub use finding::{Basis, Finding, Limits, Status};
pub(crate) use verdict::tally;
pub use verdict::{Outcome, Verdict};

/// What a run is held to. The default holds each row to its own thresholds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gate {
    /// Required models, and targets that take the place of a row's own.
    pub targets: Targets,
    /// The kind of machine that the run is from, which chooses among targets and series.
    pub machine: String,
    /// Earlier runs. A value must pass against these as well, and what they have is required.
    pub history: Option<History>,
    /// How limits are drawn from earlier runs.
    pub baseline: Baseline,
    /// The commit that shards are of, by which a run that is in the history already is known.
    pub commit: Option<String>,
    /// Whether an improvement on a fixed limit passes. One on the history always does.
    pub allow_improvement: bool,
    /// Whether a run passes of which nothing could be checked, for want of earlier runs.
    pub allow_no_baseline: bool,
    /// Whether `Expected Compile Time (sec)` is an upper limit. It is a loose budget that depends
    /// on caches, so by default passing it gives only a warning.
    pub compile_time: bool,
    /// The least multiple of an `Expected` time that passes: 0.8.
    pub expected_lower: f64,
    /// The greatest: 1.
    pub expected_upper: f64,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            targets: Targets::default(),
            machine: String::new(),
            history: None,
            baseline: Baseline::default(),
            commit: None,
            allow_improvement: false,
            allow_no_baseline: false,
            compile_time: false,
            expected_lower: 0.8,
            expected_upper: 1.0,
        }
    }
}
