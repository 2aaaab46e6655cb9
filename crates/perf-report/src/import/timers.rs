//! The JSON of pytest-benchmark and of hyperfine, which both time many rounds in seconds.

use itertools::Itertools;
use serde::Deserialize;

use super::figures::{Figure, LEAST, MEAN, MEDIAN, MOST, OPS, SYSTEM, USER};
use super::json::{Limited, documents};
use super::{Dispersion, Imported, Reading, Tool};
use crate::error::Error;
use crate::row::Key;

/// A median's 95% interval reaches this many interquartile ranges either side, over the root of the count.
const NOTCH: f64 = 1.57;

#[derive(Deserialize)]
struct Session {
    benchmarks: Limited<Test>,
}

#[derive(Deserialize)]
struct Test {
    fullname: String,
    stats: Stats,
}

#[derive(Deserialize)]
struct Stats {
    median: f64,
    mean: Option<f64>,
    min: Option<f64>,
    max: Option<f64>,
    ops: Option<f64>,
    iqr: Option<f64>,
    rounds: Option<f64>,
}

#[derive(Deserialize)]
struct Export {
    results: Limited<Command>,
}

#[derive(Deserialize)]
struct Command {
    command: String,
    median: f64,
    mean: Option<f64>,
    min: Option<f64>,
    max: Option<f64>,
    user: Option<f64>,
    system: Option<f64>,
    times: Option<Limited<f64>>,
    /// A run that a signal ended has none.
    exit_codes: Option<Limited<Option<i64>>>,
}

pub(super) fn pytest(text: &str) -> Result<Reading, Error> {
    let sessions = documents(Tool::PytestBenchmark, text, |it: &Session| {
        it.benchmarks.0.len()
    })?;
    let import = |Test { fullname, stats }| {
        let reach = stats
            .iqr
            .zip(stats.rounds)
            .map(|(iqr, rounds)| NOTCH * iqr / rounds.sqrt());
        let reach = reach.filter(|it| it.is_finite()).unwrap_or(0.0);
        let interval = Dispersion::Interval([stats.median - reach, stats.median + reach]);
        let mut result = Imported::new(Key::with_batch(&fullname, "", None)?, None);
        result.push_with(MEDIAN.metric(), stats.median, interval);
        let others = [
            (MEAN, stats.mean),
            (LEAST, stats.min),
            (MOST, stats.max),
            (OPS, stats.ops),
        ];
        Ok(with(result, others))
    };
    let tests = sessions.into_iter().flat_map(|it| it.benchmarks.0);
    Ok(tests.map(import).collect())
}

pub(super) fn hyperfine(text: &str) -> Result<Reading, Error> {
    let exports = documents(Tool::Hyperfine, text, |it: &Export| it.results.0.len())?;
    let import = |it: Command| {
        let name = it.command.split(['\r', '\n']).join(" ");
        let mut result = Imported::new(Key::with_batch(&name, "", None)?, None);
        let mut codes = it.exit_codes.iter().flat_map(|codes| &codes.0);
        if let Some(code) = codes.find(|&&code| code != Some(0)) {
            let found = code.map_or("a signal".to_owned(), |code| format!("exit code {code}"));
            let reason = format!("expected a command that succeeds, found {found}");
            return Ok(result.failed(MEDIAN.metric(), reason));
        }
        match it.times.filter(|times| !times.0.is_empty()) {
            Some(times) => {
                result.push_with(MEDIAN.metric(), it.median, Dispersion::Repetitions(times.0))
            }
            None => result.push(MEDIAN.metric(), it.median),
        }
        let others = [
            (MEAN, it.mean),
            (LEAST, it.min),
            (MOST, it.max),
            (USER, it.user),
            (SYSTEM, it.system),
        ];
        Ok(with(result, others))
    };
    let commands = exports.into_iter().flat_map(|it| it.results.0);
    Ok(commands.map(import).collect())
}

fn with(
    mut result: Imported,
    figures: impl IntoIterator<Item = (Figure, Option<f64>)>,
) -> Imported {
    for (figure, value) in figures {
        value.inspect(|&value| result.push(figure.metric(), value));
    }
    result
}
