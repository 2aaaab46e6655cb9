//! Which way is better.

use std::str::FromStr;

use crate::error::{Error, excerpt};
use crate::unit::{Unit, split_brackets, split_unit};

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
/// Only so many words of a name are looked at, as each may be tried as a unit.
const MAX_WORDS: usize = 32;
const DELAYS: [&str; 2] = ["duration", "latency"];
const COSTS: [&str; 8] = ["time", "cycles", "memory", "bytes", "ns", "us", "ms", "sec"];
/// Beside a cost's word, these make a name say nothing sure: more free memory is better.
const DOUBTS: [&str; 8] = [
    "efficiency",
    "utilization",
    "utilisation",
    "free",
    "available",
    "hit",
    "saved",
    "headroom",
];

impl Direction {
    /// What a column's name says: a rate should be high, and a cost low. A unit in brackets
    /// outranks the words.
    pub(crate) fn implied_by(name: &str) -> Option<Self> {
        let unit = split_unit(name).map(|(_, unit)| Unit::of(unit));
        let stated = unit.as_ref().filter(|_| split_brackets(name).is_some());
        let mut words = name.split(|c: char| !c.is_alphanumeric());
        let is_doubtful = words.any(|word| DOUBTS.iter().any(|it| it.eq_ignore_ascii_case(word)));
        (stated.and_then(Unit::direction)).or_else(|| {
            let guess = Self::of_words(name).or_else(|| unit?.usual_direction());
            guess.filter(|&it| it == Self::Higher || !is_doubtful)
        })
    }

    fn of_words(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace('/', " per ");
        let words: Vec<_> = name
            .split(|c: char| !c.is_alphanumeric())
            .filter(|w| !w.is_empty())
            .take(MAX_WORDS)
            .collect();
        let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
        let is_rate = |unit: &str| Unit::of(unit).direction() == Some(Self::Higher);
        let is_named_rate =
            |word: &str| (word.ends_with("ps") || word.ends_with("hz")) && is_rate(word);
        let is_ratio = |at: usize| {
            let top = at.checked_sub(1).map_or("", |it| words[it]);
            let per = words
                .get(at + 1)
                .filter(|_| words[at] == "per" && top != "time");
            per.is_some_and(|per| is_rate(&format!("{top}/{per}")))
        };
        let has_rate = || (0..words.len()).any(|at| is_named_rate(words[at]) || is_ratio(at));
        if has(&RATES) || (!has(&DELAYS) && has_rate()) {
            Some(Self::Higher)
        } else {
            (has(&DELAYS) || has(&COSTS)).then_some(Self::Lower)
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
