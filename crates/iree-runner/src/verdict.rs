//! How a kernel's test can end.

use std::fmt;
use std::time::Duration;

/// What became of one kernel under one target. It prints as the details, if there are any.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// It ran, and every number is right.
    Right,
    /// It compiled, and no run was asked for.
    Compiled,
    /// It ran without complaint, and gave wrong numbers.
    Wrong(Mismatch),
    /// `iree-compile` failed.
    NotCompiled(Failure),
    /// `iree-run-module` failed.
    NotRun(Failure),
}

/// How a tool failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// It ended with this error.
    #[error("{0}")]
    Refused(String),
    /// It died, after printing this.
    #[error("{0}")]
    Crashed(String),
    /// It was stopped after this long.
    #[error("no answer in {0:?}")]
    TimedOut(Duration),
}

/// How a result differs from the reference.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mismatch {
    /// How many elements are wrong.
    pub wrong: usize,
    /// How many there are.
    pub total: usize,
    /// The position of the first that is wrong, in row-major order.
    pub index: usize,
    /// What it should be.
    pub expected: f64,
    /// What it is.
    pub found: f64,
}

impl Verdict {
    /// Whether all that was asked for went well.
    pub fn passed(&self) -> bool {
        matches!(self, Self::Right | Self::Compiled)
    }

    /// A stable name, such as `right`, `wrong` or `compile-crash`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Compiled => "compiled",
            Self::Wrong(_) => "wrong",
            Self::NotCompiled(Failure::Refused(_)) => "compile-error",
            Self::NotCompiled(Failure::Crashed(_)) => "compile-crash",
            Self::NotCompiled(Failure::TimedOut(_)) => "compile-timeout",
            Self::NotRun(Failure::Refused(_)) => "run-error",
            Self::NotRun(Failure::Crashed(_)) => "run-crash",
            Self::NotRun(Failure::TimedOut(_)) => "run-timeout",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Right | Self::Compiled => Ok(()),
            Self::Wrong(mismatch) => mismatch.fmt(f),
            Self::NotCompiled(failure) | Self::NotRun(failure) => failure.fmt(f),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (wrong, total, index) = (self.wrong, self.total, self.index);
        // Only softmax has fractions, and it works in single precision.
        let [expected, found] = [self.expected, self.found].map(|it| match it.fract() {
            0.0 => it.to_string(),
            _ => (it as f32).to_string(),
        });
        write!(
            f,
            "{wrong} of {total} numbers; element {index} is {found}, not {expected}"
        )
    }
}
