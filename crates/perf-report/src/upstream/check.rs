//! What either script concludes.

use std::fmt;

use crate::error::Error;
use crate::metric::Metric;

/// The outcome of checking a report.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Check {
    /// What the script prints on standard output, up to any error.
    pub stdout: String,
    /// The line that each row which was judged starts on.
    pub lines: Vec<usize>,
    /// The bounds that were missed, in the order of the rows.
    pub failures: Vec<Failure>,
    /// What stopped the check. Later rows were not judged.
    pub error: Option<Error>,
}

impl Check {
    /// Whether the script exits with 0.
    pub fn passed(&self) -> bool {
        self.failures.is_empty() && self.error.is_none()
    }

    /// Keeps what `judge` has found when an error stops it.
    pub(super) fn by(judge: impl FnOnce(&mut Self) -> Result<(), Error>) -> Self {
        let mut check = Self::default();
        check.error = judge(&mut check).err();
        check
    }
}

/// A value on the wrong side of a bound.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Failure {
    /// The row's model and setting, joined by `_`.
    pub name: String,
    /// The line of the report that the row starts on, counted from 1.
    pub line: usize,
    /// Which way it failed.
    pub miss: Miss,
    /// What the script takes the value for.
    pub metric: Metric,
    /// The value.
    pub value: f64,
    /// The bound that it passed.
    pub bound: f64,
}

/// The two ways to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    /// A regression.
    TooSlow,
    /// An improvement, which fails so that someone updates the target.
    TooFast,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, metric, value, bound) = (&self.name, &self.metric, self.value, self.bound);
        let miss = match self.miss {
            Miss::TooSlow => "slow",
            Miss::TooFast => "fast",
        };
        let side = if value < bound { "least" } else { "most" };
        write!(
            f,
            "{name:?} is too {miss}: expected \"{metric}\" of at {side} {bound}, found {value}"
        )
    }
}
