//! Which way is better.

use std::str::FromStr;

use crate::error::{Error, excerpt};

/// The way in which a metric improves. It prints as `lower` or `higher`, and parses from those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    /// Less is better, as with time or memory.
    Lower,
    /// More is better, as with throughput.
    Higher,
}

const RATES: [&str; 4] = ["throughput", "bandwidth", "fps", "speedup"];
const SECONDS: [&str; 3] = ["s", "sec", "second"];
const COSTS: [&str; 10] = [
    "time", "duration", "latency", "cycles", "memory", "bytes", "ns", "us", "ms", "sec",
];

impl Direction {
    /// What the words of a column's name say: a rate should be high, and a cost low.
    pub(crate) fn implied_by(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace('/', " per ");
        let words: Vec<_> = name
            .split(|c: char| !c.is_alphanumeric())
            .filter(|w| !w.is_empty())
            .collect();
        let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
        let per_second = words
            .windows(2)
            .any(|w| w[0] == "per" && SECONDS.contains(&w[1]));
        if per_second || has(&RATES) {
            Some(Self::Higher)
        } else {
            has(&COSTS).then_some(Self::Lower)
        }
    }

    /// How much of a `rise` is for the worse. With no direction, all movement is.
    pub(crate) fn worsening(direction: Option<Self>, rise: f64) -> f64 {
        match direction {
            Some(Self::Lower) => rise,
            Some(Self::Higher) => -rise,
            None => rise.abs(),
        }
    }
}

impl FromStr for Direction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().to_lowercase().as_str() {
            "lower" => Ok(Self::Lower),
            "higher" => Ok(Self::Higher),
            _ => Err(Error::expected("\"lower\" or \"higher\"", excerpt(text))),
        }
    }
}
