//! What a gate concludes about a whole run.

use itertools::Itertools;
use strum::VariantArray;

use super::{Finding, Status};
use crate::date::Date;
use crate::run::Duplicate;

/// The result of a check, from which every output is made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The gravest first, and otherwise in the order of the input.
    pub findings: Vec<Finding>,
    /// The days of the shards.
    pub dates: Vec<Date>,
    /// Keys that came more than once. Each of their rows was judged.
    pub duplicates: Vec<Duplicate>,
    /// What was left out, and what was read in spite of doubts.
    pub warnings: Vec<String>,
    pub(super) allow_improvement: bool,
    pub(super) allow_no_baseline: bool,
}

/// The answer of a gate. It prints as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    /// All is well, and something was checked or [need not be](super::Gate::allow_no_baseline).
    Passed,
    /// There is a regression, a missing model, or an improvement that is not allowed.
    Failed,
    /// Something is invalid, or nothing was checked.
    Undecided,
}

impl Verdict {
    /// The answer.
    pub fn outcome(&self) -> Outcome {
        if self.count(Status::Invalid) > 0 || self.checked_nothing() {
            Outcome::Undecided
        } else if self.findings.iter().any(|it| self.fails(it)) {
            Outcome::Failed
        } else {
            Outcome::Passed
        }
    }

    /// How many findings have `status`.
    pub fn count(&self, status: Status) -> usize {
        let findings = self.findings.iter();
        findings.filter(|it| it.status == status).count()
    }

    /// One line, such as `failed: 1 regression, 12 pass`.
    pub fn summary(&self) -> String {
        let answer = match self.outcome() {
            Outcome::Passed if !self.has_judged() => "no baseline yet",
            Outcome::Passed => "passed",
            Outcome::Failed => "failed",
            Outcome::Undecided if self.checked_nothing() => "nothing was checked",
            Outcome::Undecided => "bad input",
        };
        format!("{answer}: {}", tally(|status| self.count(status)))
    }

    /// The models that keep the gate from passing, each once.
    pub fn failing_models(&self) -> impl Iterator<Item = &str> {
        let failing = self.findings.iter().filter(|it| self.fails(it));
        failing
            .filter_map(|it| Some(it.key.as_ref()?.model()))
            .unique()
    }

    pub(crate) fn checked_nothing(&self) -> bool {
        let is_excused = self.allow_no_baseline && self.count(Status::Unchecked) > 0;
        !self.has_judged() && !is_excused
    }

    pub(crate) fn has_judged(&self) -> bool {
        self.findings.iter().any(|it| it.status.is_judged())
    }

    pub(crate) fn fails(&self, finding: &Finding) -> bool {
        finding.fails(self.allow_improvement)
    }
}

/// Lists the statuses that occur with their counts, as in `1 regression, 12 pass`.
pub(crate) fn tally(count: impl Fn(Status) -> usize) -> String {
    let counts = Status::VARIANTS.iter().map(|&it| (count(it), it));
    let present = counts.filter(|&(count, _)| count > 0);
    match present
        .map(|(count, it)| format!("{count} {it}"))
        .join(", ")
    {
        tally if tally.is_empty() => "no results".to_owned(),
        tally => tally,
    }
}
