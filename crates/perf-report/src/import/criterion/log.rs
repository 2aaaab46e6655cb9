//! What `cargo bench` prints, in criterion's own layout or in that of libtest.

use std::borrow::Cow;

use itertools::Itertools;
use memchr::memmem;

use super::{Estimate, add, in_unit, rate_of};
use crate::error::{Error, excerpt};
use crate::import::figures::TIME;
use crate::import::log::lines;
use crate::import::{Imported, Reading};
use crate::limits::{MAX_FAULTS_IN_FILE, MAX_RESULTS, too_many_results};
use crate::unit::{Unit, time};

const WARMING: &str = ": Warming up for ";
const PREFIXES: [(&str, f64); 7] = [
    ("Ki", 1024.0),
    ("Mi", 1024.0 * 1024.0),
    ("Gi", 1024.0 * 1024.0 * 1024.0),
    ("K", 1e3),
    ("M", 1e6),
    ("G", 1e9),
    ("", 1.0),
];

/// Whether `text` has the start or the time of a benchmark. Without `any_unit`, criterion's figure
/// must be in a usual one.
pub(crate) fn is_one(text: &str, any_unit: bool) -> bool {
    let is_mark = |line: &str| {
        let times = bracketed(line, "time:").map(|(_, times)| times);
        let is_known = |times| measured(times).is_ok_and(|(_, unit)| is_usual(unit));
        times.is_some_and(|it| is_known(it) || (any_unit && estimate(it, |_| Ok(1.0)).is_ok()))
            || libtest(line).is_some()
            || begun(line).is_some()
    };
    let has = |label: &str| memmem::find(text.as_bytes(), label.as_bytes()).is_some();
    (has("time:") || has("bench:") || has(WARMING)) && lines(text).any(|(_, line)| is_mark(&line))
}

/// criterion prints no unit of time above the second.
fn is_usual(unit: &str) -> bool {
    Unit::of(unit).is_known() && time(unit).is_none_or(|ns| ns <= 1e9)
}

pub(crate) fn read(text: &str) -> Result<Reading, Error> {
    let (mut reading, mut above, mut faults) = (Reading::new(), Cow::from(""), 0);
    let mut unfinished = None;
    for (number, line) in lines(text) {
        let result = if let Some((name, times)) = bracketed(&line, "time:") {
            // A long name has a line to itself.
            let name = if name.is_empty() { &above } else { name };
            Some(measured(times).and_then(|(time, unit)| in_unit(name, Some(number), time, unit)))
        } else if let Some((name, figure)) = libtest(&line) {
            Some(libtest_result(name, number, figure))
        } else if let Some((_, rates)) = bracketed(&line, "thrpt:")
            && let Some(Ok(result)) = reading.last_mut()
            && result.row.get(&TIME.metric()).is_some()
        {
            add_rate(result, rates).err().map(Err)
        } else if let Some(name) = begun(&line) {
            let error = Error::expected(format_args!("a time for {}", excerpt(name)), "none");
            unfinished = Some(error.on_line(number));
            None
        } else {
            let has_failed = line.starts_with("error: bench failed")
                || (line.starts_with("thread '") && line.contains(" panicked at "));
            has_failed.then(|| Err(Error::expected("benchmarks that ran", excerpt(&line))))
        };
        unfinished.take_if(|_| result.is_some());
        faults += usize::from(matches!(result, Some(Err(_))));
        reading.extend(result.map(|result| result.map_err(|error| error.on_line(number))));
        if reading.len() > MAX_RESULTS {
            return Err(too_many_results());
        } else if faults == MAX_FAULTS_IN_FILE {
            break;
        }
        above = line;
    }
    reading.extend(unfinished.map(Err));
    Ok(reading)
}

/// The benchmark that starts on this line.
fn begun(line: &str) -> Option<&str> {
    Some(line.strip_prefix("Benchmarking ")?.rsplit_once(WARMING)?.0)
}

/// What stands before `label`, and in the brackets after it. A change since the last run, which is
/// in per cent, gives nothing.
fn bracketed<'a>(line: &'a str, label: &str) -> Option<(&'a str, &'a str)> {
    let (before, after) = line.rsplit_once(label)?;
    let inside = after.trim_start().strip_prefix('[')?;
    let inside = inside.trim_end().trim_end_matches(']');
    (!inside.contains('%')).then_some((before.trim(), inside))
}

/// Reads `1.1 ms 1.2 ms 1.3 ms`. `worth` gives the size of a unit.
fn estimate(text: &str, worth: impl Fn(&str) -> Result<f64, Error>) -> Result<Estimate, Error> {
    let refuse = || Error::expected("three numbers with their units", excerpt(text));
    let mut words = text.split_whitespace().tuples();
    let mut next = || {
        let (digits, unit) = words.next().ok_or_else(refuse)?;
        let number: f64 = digits.parse().map_err(|_| refuse())?;
        Ok::<_, Error>(number * worth(unit)?)
    };
    Ok([next()?, next()?, next()?])
}

/// The same in the unit of the middle number.
fn measured(text: &str) -> Result<(Estimate, &str), Error> {
    let middle = text.split_whitespace().nth(3).unwrap_or_default();
    let worth = |unit: &str| {
        let conversion = Unit::of(unit).conversion_to(&Unit::of(middle));
        let refuse = || Error::expected("three numbers of one kind", excerpt(text));
        conversion.map(|it| it.apply(1.0)).ok_or_else(refuse)
    };
    Ok((estimate(text, worth)?, middle))
}

fn add_rate(result: &mut Imported, rates: &str) -> Result<(), Error> {
    let rate = |unit: &str| {
        let rate = PREFIXES.iter().find_map(|(prefix, scale)| {
            let (figure, worth) = rate_of(unit.strip_prefix(prefix)?.strip_suffix("/s")?)?;
            Some((figure, worth * scale))
        });
        rate.ok_or_else(|| Error::expected("a unit of throughput", excerpt(unit)))
    };
    let estimate = estimate(rates, |unit| Ok(rate(unit)?.1))?;
    let (figure, _) = rate(rates.split_whitespace().nth(1).unwrap_or_default())?;
    add(result, &figure, estimate);
    Ok(())
}

/// The name and the rest of `test NAME ... bench: 1,234 ns/iter (+/- 56)`.
fn libtest(line: &str) -> Option<(&str, &str)> {
    line.trim_start()
        .strip_prefix("test ")?
        .rsplit_once("... bench:")
}

/// Its `+/-` is a range, and no confidence interval.
fn libtest_result(name: &str, line: usize, figure: &str) -> Result<Imported, Error> {
    let refuse = || Error::expected("a number and its unit", excerpt(figure.trim()));
    let (digits, unit) = figure.split_whitespace().next_tuple().ok_or_else(refuse)?;
    let is_grouped = digits
        .split(['.', ','])
        .skip(1)
        .take(digits.matches(',').count())
        .all(|it| it.len() == 3);
    let value = digits
        .replace(',', "")
        .parse()
        .ok()
        .filter(|_| is_grouped && !unit.starts_with('('));
    in_unit(name, Some(line), [value.ok_or_else(refuse)?; 3], unit)
}
