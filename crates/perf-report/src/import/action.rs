//! What github-action-benchmark takes, and the history that it keeps.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use jiff::{Timestamp, tz::Offset};
use serde::Deserialize;

use super::figures::{OPS, REAL_TIME, TIME};
use super::json::{Limited, Members, documents, documents_from};
use super::{Imported, PastRun, Reading, Tool, stem, value_in};
use crate::date::Date;
use crate::direction::Direction;
use crate::error::Error;
use crate::history::{Builder, History};
use crate::limits::check_name;
use crate::revision::Revision;
use crate::row::Key;
use crate::unit::Unit;

#[derive(Deserialize)]
struct Bench {
    name: String,
    unit: String,
    value: f64,
}

#[derive(Deserialize)]
struct Data {
    entries: Members<Limited<Entry>>,
}

/// One run of a suite.
#[derive(Deserialize)]
struct Entry {
    commit: Commit,
    /// Milliseconds since 1970.
    date: i64,
    #[serde(default)]
    tool: String,
    benches: Limited<Bench>,
}

#[derive(Deserialize)]
struct Commit {
    id: String,
}

/// The direction in the name of one of the action's two custom tools, or of a file called after it.
fn stated_by(name: &str) -> Option<Direction> {
    let name = name.to_lowercase().replace(['_', '-'], "");
    let ways = [
        ("biggerisbetter", Direction::Higher),
        ("smallerisbetter", Direction::Lower),
    ];
    ways.iter().find(|it| name.contains(it.0)).map(|it| it.1)
}

impl Bench {
    /// What its unit says beyond doubt, or else what is `stated` of its file, or else what is usual.
    fn direction(&self, stated: Option<Direction>) -> Option<Direction> {
        let unit = Unit::of(&self.unit);
        (unit.direction().or(stated).or(unit.usual_direction()))
            .or_else(|| Direction::implied_by(&self.unit))
            .or_else(|| Direction::implied_by(&self.name))
    }

    fn import(&self, setting: &str, direction: Option<Direction>) -> Result<Imported, Error> {
        let mut result = Imported::new(Key::with_batch(&self.name, setting, None)?, None);
        result.push(value_in(&self.unit, direction)?, self.value);
        Ok(result)
    }

    fn check(&self) -> Result<(), Error> {
        check_name(&self.name).and(check_name(&self.unit))
    }
}

pub(super) fn results(file: &str, text: &str) -> Result<Reading, Error> {
    let files = documents(Tool::ActionBenchmark, text, |it: &Limited<Bench>| {
        it.0.len()
    })?;
    let (benches, stated) = (files.iter().flat_map(|it| &it.0), stated_by(stem(file)));
    benches.clone().try_for_each(Bench::check)?;
    // A file has one direction. Where that goes against what is usual, neither can be trusted.
    let sure = benches
        .clone()
        .filter_map(|it| Unit::of(&it.unit).direction());
    let shared = stated.or({ sure }.all_equal_value().ok());
    let import = |bench: &Bench| {
        let (own, by_file) = (bench.direction(stated), bench.direction(shared));
        bench.import("", own.filter(|_| own == by_file))
    };
    Ok(benches.map(import).collect())
}

/// Each suite of a `data.js` with its runs, the oldest first.
struct Suites(Vec<(String, Vec<Entry>)>);

impl Suites {
    fn read(text: &str) -> Result<Self, Error> {
        let size = |data: &Data| {
            let runs = data.entries.0.iter().flat_map(|suite| &suite.1.0);
            runs.map(|run| run.benches.0.len()).sum()
        };
        let (text, start) = (text.trim_end().trim_end_matches(';'), text.find('{'));
        let files = documents_from(start.unwrap_or(0), Tool::ActionHistory, text, size)?;
        let suites = files.into_iter().flat_map(|it| it.entries.0);
        let mut suites = suites.map(|(name, runs)| (name, runs.0)).collect_vec();
        for (name, runs) in &mut suites {
            check_name(name)?;
            runs.sort_by_key(|run| run.date);
            for run in runs {
                check_name(&run.commit.id).and(check_name(&run.tool))?;
                run.benches.0.iter().try_for_each(Bench::check)?;
                if run.commit.id.trim().is_empty() {
                    return Err(Error::expected("the id of a commit", "nothing"));
                }
            }
        }
        Ok(Self(suites))
    }

    /// The runs of all suites by date: each with its suite, and whether it is the last of that.
    fn runs(&self) -> impl Iterator<Item = (&str, &Entry, bool)> {
        let runs = self.0.iter().flat_map(|(suite, runs)| {
            (1..)
                .zip(runs)
                .map(move |(count, run)| (&**suite, run, count == runs.len()))
        });
        runs.sorted_by_key(|it| it.1.date)
    }

    /// What gives a benchmark's setting: its suite if another has that name too, and otherwise
    /// none, as in the tool's own output.
    fn settings<'a>(&'a self) -> impl Fn(&'a str, &Bench) -> &'a str {
        let mut homes = HashMap::default();
        for (suite, run, _) in self.runs() {
            for bench in &run.benches.0 {
                let home = homes.entry(&*bench.name).or_insert(Some(suite));
                home.take_if(|it| *it != suite);
            }
        }
        move |suite, bench| match homes.get(&*bench.name) {
            Some(Some(_)) => "",
            _ => suite,
        }
    }
}

/// Every result of a `data.js`, under the names that the output of its own tool has.
pub(super) fn runs(text: &str) -> Result<Reading, Error> {
    let suites = Suites::read(text)?;
    let (setting, mut reading) = (suites.settings(), Reading::new());
    for (suite, run, is_latest) in suites.runs() {
        let day = Timestamp::from_millisecond(run.date).map(|it| Offset::UTC.to_datetime(it));
        let past = Arc::new(PastRun {
            revision: Revision::new("", &run.commit.id),
            day: day
                .ok()
                .and_then(|it| Date::new(it.year(), it.month(), it.day()).ok()),
            is_latest,
        });
        let figure = match &*run.tool {
            "cargo" => Some(TIME),
            "googlecpp" => Some(REAL_TIME),
            "pytest" => Some(OPS),
            _ => None,
        };
        let (figure, stated) = (
            figure.map(|it| (it.metric(), Unit::of(it.unit))),
            stated_by(&run.tool),
        );
        for bench in &run.benches.0 {
            let mut result = bench.import(setting(suite, bench), bench.direction(stated))?;
            if let Some((metric, unit)) = &figure
                && let Some(conversion) = Unit::of(&bench.unit).conversion_to(unit)
            {
                result.row.measurements.clear();
                result.push(metric.clone(), conversion.apply(bench.value));
            }
            result.detail.past = Some(Arc::clone(&past));
            reading.push(Ok(result));
        }
    }
    Ok(reading)
}

impl History {
    /// Reads the `data.js` of github-action-benchmark. A `direction` holds for every series.
    pub fn of_action(text: &str, direction: Option<Direction>) -> Result<Self, Error> {
        let suites = Suites::read(text)?;
        let (setting, mut builder) = (suites.settings(), Builder::default());
        for (suite, run, _) in suites.runs() {
            for bench in &run.benches.0 {
                let name = match setting(suite, bench) {
                    "" => bench.name.clone(),
                    suite => format!("{suite}/{}", bench.name),
                };
                let own = || {
                    direction
                        .or(bench.direction(stated_by(&run.tool)))
                        .or(Some(Direction::Lower))
                };
                builder.add([&name, &run.commit.id, &bench.unit], bench.value, own)?;
            }
        }
        match builder.is_empty() {
            true => Err(Error::expected("a result", "none")),
            false => Ok(builder.finish()),
        }
    }
}
