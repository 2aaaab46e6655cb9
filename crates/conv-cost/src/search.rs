//! What a search for an IPU plan or an Ethos-U schedule returns, and what their checkers do.

use core::fmt::Display;

use crate::prelude::*;

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// Every plan was costed or ruled out, so none is better.
    Complete,
    /// The budget ran out, so a better plan may exist.
    Budget,
}

/// What a search found, and what that took.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Search<T> {
    /// The best that was seen.
    pub best: T,
    /// Why the search ended.
    pub stop: Stop,
    /// How many plans and partial plans it looked at.
    pub steps: u64,
}

impl<T> Search<T> {
    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> Search<U> {
        Search {
            best: change(self.best),
            stop: self.stop,
            steps: self.steps,
        }
    }
}

/// A rule that a plan or a schedule breaks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} [{code}]")]
#[non_exhaustive]
pub struct Violation {
    /// A stable name for the rule. An IPU plan has `transform`, `method`, `split`, `tiles` and
    /// `memory`. An Ethos-U schedule has `steps`, `output`, `stripe`, `buffer`, `copy` and `memory`.
    pub code: &'static str,
    /// What was expected, and what was found.
    pub message: String,
}

impl Violation {
    pub(crate) fn new(code: &'static str, expected: impl Display, found: impl Display) -> Self {
        Self {
            code,
            message: format!("expected {expected}, found {found}"),
        }
    }
}
