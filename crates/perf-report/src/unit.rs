//! Units as people write them: what they measure, how large they are, and which way is better.

use crate::direction::Direction;
use crate::number::significant;

/// A unit such as `ms`, `GiB/s` or `cycles/byte`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unit {
    top: Kind,
    per: Vec<Kind>,
    /// Its size in nanoseconds, bytes, joules, watts or single things.
    size: f64,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Time,
    Cycles,
    Bytes,
    Energy,
    Power,
    /// Things of this name, in the singular.
    Count(String),
}

/// The spellings of each unit of time, in the singular, and its nanoseconds.
const TIMES: [(&[&str], f64); 8] = [
    (&["ps", "psec", "picosecond"], 1e-3),
    (&["ns", "nsec", "nanosecond", "nano"], 1.0),
    (
        &[
            "us",
            "µs",
            "μs",
            "usec",
            "µsec",
            "μsec",
            "microsecond",
            "micro",
        ],
        1e3,
    ),
    (&["ms", "msec", "millisecond", "milli"], 1e6),
    (&["s", "sec", "second"], 1e9),
    (&["min", "minute"], 6e10),
    (&["h", "hr", "hour"], 3.6e12),
    (&["day"], 8.64e13),
];
const PREFIXES: [(&[&str], f64); 10] = [
    (&[""], 1.0),
    (&["ki", "kibi"], 1024.0),
    (&["mi", "mebi"], 1_048_576.0),
    (&["gi", "gibi"], 1_073_741_824.0),
    (&["ti", "tebi"], 1_099_511_627_776.0),
    (&["k", "kilo"], 1e3),
    (&["m", "mega"], 1e6),
    (&["g", "giga"], 1e9),
    (&["t", "tera"], 1e12),
    (&["p", "peta"], 1e15),
];
/// What may follow a prefix. One run of a benchmark has many names, of which `op` stands for all.
const THINGS: [(&[&str], &str); 7] = [
    (&["op", "operation", "iter", "iteration", "it"], OP),
    (&["flop"], "flop"),
    (&["mac"], "mac"),
    (&["sample", "s"], "sample"),
    (&["item", "elem", "element"], "item"),
    (&["token", "tok"], "token"),
    (&["request", "req", "query", "querie"], "request"),
];
const OP: &str = "op";
/// Words that stand for a rate, and may follow a prefix.
const RATES: [(&str, &str); 9] = [
    ("flops", "flop"),
    ("qps", "request"),
    ("rps", "request"),
    ("fps", "frame"),
    ("tps", "transaction"),
    ("iops", "io"),
    ("hz", "1"),
    ("bps", "bit"),
    ("pps", "packet"),
];

impl Unit {
    /// Any text is a unit, if only a count of things that have no other.
    pub(crate) fn of(text: &str) -> Self {
        // github-action-benchmark leaves the rest of Go's line after a tab.
        let text = text.trim().split('\t').next().unwrap_or_default();
        let text = spelt_out(text).unwrap_or_else(|| text.replace(" per ", "/"));
        let mut terms = text.split('/').map(str::trim);
        let first = terms.next().unwrap_or_default();
        let below: Vec<_> = terms.map(term).collect();
        // `MS/s` is megasamples, while `LATENCY (MS)` is milliseconds.
        let is_samples = first.ends_with('S') && below.first().is_some_and(|it| it.0 == Kind::Time);
        let (top, size) = counted(first)
            .filter(|_| is_samples)
            .unwrap_or_else(|| term(first));
        let size = below.iter().fold(size, |size, it| size / it.1);
        let mut per: Vec<_> = below.into_iter().map(|it| it.0).collect();
        // A benchmark's figure is of one run whether or not its unit says so.
        if !matches!(top, Kind::Count(_)) {
            per.retain(|it| !matches!(it, Kind::Count(name) if name == OP));
        }
        Self { top, per, size }
    }

    /// Whether it is plainly a unit, and no remark such as `p99`.
    pub(crate) fn is_known(&self) -> bool {
        !self.per.is_empty() || !matches!(self.top, Kind::Count(_))
    }

    /// Whether it is a time, or something over a time.
    pub(crate) fn is_timed(&self) -> bool {
        self.top == Kind::Time || self.per.contains(&Kind::Time)
    }

    /// Which way is better, where the unit leaves no doubt. Bytes may be used or free.
    pub(crate) fn direction(&self) -> Option<Direction> {
        let is_spent = |kind: &Kind| !matches!(kind, Kind::Count(_) | Kind::Bytes);
        match &self.top {
            Kind::Time | Kind::Energy | Kind::Power => Some(Direction::Lower),
            _ if self.per.iter().any(is_spent) => Some(Direction::Higher),
            Kind::Cycles => Some(Direction::Lower),
            _ => None,
        }
    }

    /// Which way is usually better: fewer bytes, and less of anything for each run.
    pub(crate) fn usual_direction(&self) -> Option<Direction> {
        let is_cost = self.top == Kind::Bytes || self.per == [Kind::Count(OP.into())];
        self.direction().or(is_cost.then_some(Direction::Lower))
    }

    /// What turns values of this unit into `other`, if both measure the same.
    pub(crate) fn conversion_to(&self, other: &Self) -> Option<Conversion> {
        ((&self.top, &self.per) == (&other.top, &other.per))
            .then_some(Conversion(self.size / other.size))
    }
}

/// The factor between two units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Conversion(f64);

impl Conversion {
    pub(crate) const NONE: Self = Self(1.0);

    /// The product is rounded, so that 1.1 ms is exactly 1100 us.
    pub(crate) fn apply(self, value: f64) -> f64 {
        match self == Self::NONE {
            true => value,
            false => significant(value * self.0, 14),
        }
    }
}

/// A name's stem, and the unit at its end: `Latency (ms)`, `latency_ms` or `ops per ms`.
pub(crate) fn split_unit(name: &str) -> Option<(&str, &str)> {
    let is_break = |c: char| matches!(c, ' ' | '_' | '-' | '.');
    let last_word = |text: &str| text.rfind(is_break).map_or(0, |at| at + 1);
    let (stem, unit) = split_brackets(name).unwrap_or_else(|| {
        let start = last_word(name);
        let before = name[..start].trim_end_matches(is_break);
        let per = last_word(before);
        name.split_at(match before[per..].eq_ignore_ascii_case("per") {
            true => last_word(before[..per].trim_end_matches(is_break)),
            false => start,
        })
    });
    // After a name, `min` is the least far more often than minutes.
    (!unit.eq_ignore_ascii_case("min") && Unit::of(unit).is_known()).then_some((stem, unit))
}

/// What stands before the brackets at the end of `name`, and in them.
pub(crate) fn split_brackets(name: &str) -> Option<(&str, &str)> {
    name.strip_suffix([')', ']'])?.rsplit_once(['(', '['])
}

/// `GFLOPS` as `Gflop/s`, `TOPS/W` as `Top/s/W`, and `ops_per_ms` as `ops/ms`.
fn spelt_out(text: &str) -> Option<String> {
    if let Some((top, per)) = ["_per_", "-per-", " PER ", " Per "]
        .iter()
        .find_map(|it| text.split_once(it))
    {
        return Some(format!("{top}/{per}"));
    }
    let (first, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
    let (first, lower) = (first.trim(), first.trim().to_ascii_lowercase());
    if rest.get(1..).is_some_and(|it| time(it.trim()).is_some()) {
        return None;
    }
    let prefix = |end: &str| {
        let prefix = lower.strip_suffix(end)?;
        scale(prefix).map(|_| &first[..prefix.len()])
    };
    // `ops` alone is a count, and so is `mops` in a name.
    let operations =
        prefix("ops").filter(|it| ["g", "t", "p"].contains(&&*it.to_lowercase()) || *it == "M");
    let rate = RATES
        .iter()
        .find_map(|(end, thing)| Some((prefix(end)?, *thing)));
    let (prefix, thing) = rate.or(operations.map(|it| (it, OP)))?;
    let thing = if first.ends_with("Bps") {
        "byte"
    } else {
        thing
    };
    Some(format!("{prefix}{thing}/s{rest}"))
}

fn scale(prefix: &str) -> Option<f64> {
    let found = PREFIXES.iter().find(|it| it.0.contains(&prefix.trim()));
    found.map(|it| it.1)
}

fn is_one_of(names: &[&str], word: &str) -> bool {
    names.contains(&word)
        || word
            .strip_suffix('s')
            .is_some_and(|it| it.len() > 1 && names.contains(&it))
}

/// The nanoseconds in the unit of time that `word` is.
pub(crate) fn time(word: &str) -> Option<f64> {
    let word = word.to_lowercase();
    let found = TIMES.iter().find(|it| is_one_of(it.0, &word));
    found.map(|it| it.1)
}

fn term(word: &str) -> (Kind, f64) {
    let other = || {
        let word = word.to_lowercase();
        (Kind::Count(word.trim_end_matches('s').to_owned()), 1.0)
    };
    let timed = time(word).map(|ns| (Kind::Time, ns));
    (timed.or_else(|| electrical(word)).or_else(|| counted(word))).unwrap_or_else(other)
}

/// Here `m` is a thousandth, so letter case counts.
fn electrical(word: &str) -> Option<(Kind, f64)> {
    let energy = word.strip_suffix('J').map(|it| (Kind::Energy, it));
    let (kind, prefix) = energy.or(word.strip_suffix('W').map(|it| (Kind::Power, it)))?;
    let size = match prefix {
        "p" => 1e-12,
        "n" => 1e-9,
        "u" | "µ" | "μ" => 1e-6,
        "m" => 1e-3,
        "" => 1.0,
        "k" => 1e3,
        _ => return None,
    };
    Some((kind, size))
}

/// Bytes, cycles or known things, perhaps after a prefix.
fn counted(word: &str) -> Option<(Kind, f64)> {
    let lower = word.to_lowercase();
    // `Mb` is bits, but one who writes `mb` means bytes.
    let is_bits = word.ends_with('b') && word != lower;
    let mut prefixes = PREFIXES
        .iter()
        .flat_map(|(names, size)| names.iter().map(move |it| (it, size)));
    prefixes.find_map(|(prefix, &size)| {
        let rest = lower.strip_prefix(prefix)?.trim_start();
        let is = |names: &[&str]| is_one_of(names, rest);
        Some(match () {
            () if is(&["bit"]) || (is_bits && rest == "b") => (Kind::Bytes, size / 8.0),
            () if is(&["b", "byte"]) => (Kind::Bytes, size),
            () if is(&["cycle", "cyc", "clock", "clk", "tick"]) => (Kind::Cycles, size),
            () if rest == "1" => (Kind::Count(OP.into()), size),
            () => (
                Kind::Count(THINGS.iter().find(|it| is(it.0))?.1.into()),
                size,
            ),
        })
    })
}
