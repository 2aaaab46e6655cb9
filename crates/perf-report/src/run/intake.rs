//! Reading files into a run, and the rule that keeps stale shards out of it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;

use super::{Entry, Fault, Origin, Run, shifted};
use crate::date::{Date, Days};
use crate::error::{Error, some_of};
use crate::read::{Reader, Rows};
use crate::render::printable;
use crate::report::Revision;
use crate::schema::Schema;
use crate::shard::ShardName;

/// A file with more bad lines than this is something else, and is read no further.
const MAX_FAULTS_IN_FILE: usize = 1000;

/// Reads shards and reports into a [`Run`]. A bad line or file becomes a [`Fault`] of the run and
/// hides nothing else.
#[derive(Debug, Default)]
pub struct Intake {
    days: Option<Days>,
    reader: Reader,
    run: Run,
    skipped: BTreeMap<Date, Vec<String>>,
    doubts: HashSet<String>,
}

impl Intake {
    /// An intake of the shards of `days`. With `None` it takes all, and [`Intake::finish`] refuses
    /// them unless they can be of one run.
    pub fn new(days: Option<Days>) -> Self {
        Self {
            days,
            ..Self::default()
        }
    }

    /// Whether `file` should be read. A shard of another day should not, and is noted as left out.
    pub fn admits(&mut self, file: &str) -> bool {
        let other_day = self
            .days
            .and_then(|days| date_of(file).filter(|&date| !days.contains(date)));
        if let Some(date) = other_day {
            self.skipped
                .entry(date)
                .or_default()
                .push(printable(file).into_owned());
        }
        other_day.is_none()
    }

    /// Reads `text`, which is a shard, a report or several of them. `file` is its path, for
    /// messages and for the date in a shard's name.
    pub fn read(&mut self, file: &str, text: &str) {
        if !self.admits(file) {
            return;
        }
        let (run, date) = (&mut self.run, date_of(file));
        let origin = Origin::of(file);
        let (entries_before, faults_before) = (run.entries.len(), run.faults.len());
        let mut rows = self.reader.rows(text);
        let mut revision: Option<Arc<Revision>> = None;
        run.dates.extend(date);
        while let Some(row) = rows.next() {
            for doubt in rows.doubts() {
                if !self.doubts.contains(doubt) {
                    self.doubts.insert(doubt.clone());
                    run.warnings.push(format!("{origin}: {doubt}"));
                }
            }
            if revision.as_deref() != rows.revision() {
                revision = rows.revision().cloned().map(Arc::new);
            }
            let origin = Origin {
                line: Some(rows.line()),
                ..origin.clone()
            };
            match row.and_then(|row| shifted::refuse(row, &rows)) {
                Ok(row) => run.entries.push(Entry {
                    row,
                    schema: rows.schema().unwrap_or(Schema::Device),
                    origin,
                    revision: revision.clone(),
                    date,
                }),
                Err(error) => run.faults.push(fault(origin, text, &rows, &error)),
            }
            if run.faults.len() - faults_before == MAX_FAULTS_IN_FILE {
                let limit = format_args!(
                    "expected fewer than {MAX_FAULTS_IN_FILE} bad lines; the rest is not read"
                );
                return self.fail(file, limit);
            }
        }
        if (run.entries.len(), run.faults.len()) == (entries_before, faults_before) {
            let error = rows.refuse("a row below the header", "none");
            run.faults.push(fault(origin, text, &rows, &error));
        }
    }

    /// Notes that `file` could not be turned into text.
    pub fn fail(&mut self, file: &str, cause: impl Display) {
        self.run.faults.push(Fault {
            origin: Origin::of(file),
            message: printable(&cause.to_string()).into_owned(),
            key: None,
            metric: None,
        });
    }

    /// The run. Where no days were asked for, it is an error if the shards cannot be of one run:
    /// if they are more than a day apart, or one test has left shards on both days.
    pub fn finish(self) -> Result<Run, Error> {
        let mut run = self.run;
        if self.days.is_none() {
            refuse_stale(&run)?;
            run.warnings.extend(day_before(&run));
        }
        for (date, files) in self.skipped {
            run.warnings.push(format!(
                "left out the shards of {date}: {}",
                some_of(files, 3)
            ));
        }
        let revisions = run
            .entries
            .iter()
            .filter_map(|entry| entry.revision.as_deref());
        let commits = revisions
            .map(|revision| &revision.commit)
            .dedup()
            .unique()
            .collect_vec();
        if commits.len() > 1 {
            let commits = some_of(commits.iter().map(|commit| printable(commit)), 4);
            run.warnings
                .push(format!("the reports are of several commits: {commits}"));
        }
        Ok(run)
    }
}

impl Origin {
    fn of(file: &str) -> Self {
        Self {
            file: printable(file).as_ref().into(),
            line: None,
            column: None,
        }
    }
}

fn date_of(file: &str) -> Option<Date> {
    let name = file.rsplit(std::path::is_separator).next()?;
    ShardName::split(name).map(|(_, _, date)| date)
}

fn fault(origin: Origin, text: &str, rows: &Rows<'_>, error: &Error) -> Fault {
    let before = error
        .span()
        .and_then(|span| text.get(rows.span().start..span.start));
    let (key, metric) = rows.subject(error).unzip();
    Fault {
        origin: Origin {
            line: error.line(),
            column: before.map(|before| before.chars().count() + 1),
            ..origin
        },
        message: error.to_string(),
        key,
        metric: metric.flatten(),
    }
}

/// Names the shards that are either from before midnight or left over from another run.
fn day_before(run: &Run) -> Option<String> {
    let first = run.dates.first().filter(|_| run.dates.len() > 1)?;
    let early = run
        .entries
        .iter()
        .filter(|entry| entry.date == Some(*first));
    let files = some_of(early.map(|entry| &entry.origin.file).dedup(), 3);
    Some(format!(
        "the run is taken to have crossed midnight, so the shards of {first} count: {files}"
    ))
}

/// A run may cross midnight, but then each test still leaves one shard.
fn refuse_stale(run: &Run) -> Result<(), Error> {
    let (Some(&first), Some(&last)) = (run.dates.first(), run.dates.last()) else {
        return Ok(());
    };
    let found = match last.days_since(first) {
        0 => return Ok(()),
        1 => {
            let on_both_days =
                |entries: &Vec<&Entry>| !entries.iter().filter_map(|entry| entry.date).all_equal();
            match run.repeats().into_iter().find(on_both_days) {
                Some(entries) => format!(
                    "{:?} on both {first} and {last}",
                    entries[0].row.key().to_string()
                ),
                None => return Ok(()),
            }
        }
        _ => format!("shards of {}", some_of(&run.dates, 10)),
    };
    Err(Error::expected("the shards of one run", found))
}
