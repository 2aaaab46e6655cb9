//! What a gate concludes about one metric of one model.

use std::fmt;

use crate::direction::Direction;
use crate::metric::Metric;
use crate::number::short;
use crate::row::Key;
use crate::run::{Fault, Origin};
use crate::statistics::relative;

/// How a result stands. They are in order from the gravest, and print as their names in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Status {
    /// It cannot be read, or its numbers make no sense.
    Invalid,
    /// It is past a limit on the worse side.
    Regression,
    /// It is required, and there is none.
    Missing,
    /// It is past a limit on the better side. If that is a fixed one, it is out of date.
    Improvement,
    /// There is nothing to hold it to.
    Unchecked,
    /// It is within its limits, or on one.
    Pass,
}

impl Status {
    /// Whether a value was compared with limits.
    pub(crate) fn is_judged(self) -> bool {
        matches!(self, Self::Pass | Self::Regression | Self::Improvement)
    }

    /// The status of a value that has risen or fallen too far.
    pub(crate) fn of_move(direction: Option<Direction>, rise: f64) -> Self {
        if Direction::worsening(direction, rise) > 0.0 {
            Self::Regression
        } else {
            Self::Improvement
        }
    }
}

/// Where limits come from. It prints as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Basis {
    /// The row's own threshold or expected columns.
    Shard,
    /// A targets file.
    Targets,
    /// The latest runs.
    History,
    /// The level from which the latest runs have crept away.
    Drift,
}

/// The values that pass, both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// The least.
    pub lower: Option<f64>,
    /// The greatest.
    pub upper: Option<f64>,
    /// The value that is aimed at: as stated, or else the middle, or else the only limit.
    pub target: f64,
    /// Where they come from.
    pub basis: Basis,
}

impl Limits {
    pub(crate) fn around(target: f64, half_width: f64, basis: Basis) -> Self {
        Self {
            lower: Some(target - half_width),
            upper: Some(target + half_width),
            target,
            basis,
        }
    }

    /// What makes them meaningless, whatever the value.
    pub(crate) fn defect(&self) -> Option<&'static str> {
        let numbers = [self.lower, self.upper, Some(self.target)];
        if numbers.iter().flatten().any(|number| !number.is_finite()) {
            return Some("a limit is not finite");
        }
        (self.lower? > self.upper?).then_some("the lower limit is above the upper")
    }

    pub(crate) fn judge(&self, value: f64, direction: Option<Direction>) -> Status {
        // A limit is often a product, and 0.1 × 0.8 is a little more than 0.08 in binary.
        let slack = value.abs() * 4.0 * f64::EPSILON;
        if self.lower.is_some_and(|lower| value + slack < lower) {
            Status::of_move(direction, -1.0)
        } else if self.upper.is_some_and(|upper| value - slack > upper) {
            Status::of_move(direction, 1.0)
        } else {
            Status::Pass
        }
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lower.map(short), self.upper.map(short)) {
            (Some(lower), Some(upper)) => write!(f, "{lower} to {upper}"),
            (Some(lower), None) => write!(f, "at least {lower}"),
            (None, Some(upper)) => write!(f, "at most {upper}"),
            (None, None) => f.write_str("anything"),
        }
    }
}

/// One result of a check. It prints as a sentence about the value, without its model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// How it stands.
    pub status: Status,
    /// What was run, or the pattern that nothing matched. A line that cannot be read may have none.
    pub key: Option<Key>,
    /// What was measured.
    pub metric: Option<Metric>,
    /// Which way is better. Without one, either limit gives a regression.
    pub direction: Option<Direction>,
    /// The result.
    pub value: Option<f64>,
    /// What it was held to.
    pub limits: Option<Limits>,
    /// Why it stands so, where the numbers do not say.
    pub reason: Option<String>,
    /// Where it was read.
    pub origin: Option<Origin>,
}

impl Finding {
    /// How far the value is above its target, as a share of the target.
    pub fn change(&self) -> Option<f64> {
        Some(relative(self.limits?.target, self.value?)).filter(|change| change.is_finite())
    }

    /// Whether it keeps a gate from passing.
    pub(crate) fn fails(&self, allow_improvement: bool) -> bool {
        let is_fixed = self.limits.is_none_or(|it| it.basis != Basis::History);
        match self.status {
            Status::Invalid | Status::Regression | Status::Missing => true,
            Status::Improvement => is_fixed && !allow_improvement,
            Status::Unchecked | Status::Pass => false,
        }
    }

    /// Names the finding by its key, or by its place if not even the key could be read.
    pub(crate) fn subject(&self) -> String {
        match (&self.key, &self.origin) {
            (Some(key), _) => key.to_string(),
            (None, Some(origin)) => origin.to_string(),
            (None, None) => String::new(),
        }
    }

    pub(crate) fn new(status: Status, key: Option<Key>, metric: Option<Metric>) -> Self {
        let direction = metric.as_ref().and_then(Metric::direction);
        Self {
            status,
            key,
            metric,
            direction,
            value: None,
            limits: None,
            reason: None,
            origin: None,
        }
    }

    pub(crate) fn because(self, status: Status, reason: impl Into<String>) -> Self {
        Self {
            status,
            reason: Some(reason.into()),
            ..self
        }
    }
}

impl From<&Fault> for Finding {
    fn from(fault: &Fault) -> Self {
        Self {
            reason: Some(fault.message.clone()),
            origin: Some(fault.origin.clone()),
            ..Self::new(Status::Invalid, fault.key.clone(), fault.metric.clone())
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Some(metric), Some(value), Some(limits)) = (&self.metric, self.value, self.limits)
        else {
            return f.write_str(self.reason.as_deref().unwrap_or_default());
        };
        let value = short(value);
        write!(f, "expected \"{metric}\" of {limits}, found {value}")?;
        self.reason.iter().try_for_each(|it| write!(f, "; {it}"))
    }
}
