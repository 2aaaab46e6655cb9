//! Reading files into a run.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;
use plain_text::printable;

use super::stale::{day_before, refuse_stale};
use super::{Entry, Fault, Origin, Run, shifted};
use crate::date::{Date, Days};
use crate::error::{Error, ErrorKind, some_of};
use crate::import::{self, Imported, Reading, Tool};
use crate::read::{HEADER, Reader, Rows};
use crate::revision::Revision;
use crate::row::Row;
use crate::schema::Schema;
use crate::shard::ShardName;

/// Reads shards, reports and the output of each [`Tool`] into a [`Run`]. A bad line or file becomes a
/// [`Fault`] of the run and hides nothing else.
#[derive(Debug, Default)]
pub struct Intake {
    days: Option<Days>,
    reader: Reader,
    run: Run,
    skipped: BTreeMap<Date, Vec<String>>,
    doubts: HashSet<String>,
    /// Vela's files of layers, which are no fault beside a summary.
    layers: Vec<Fault>,
    /// The latest runs of whole histories, which must not stand in for results that are absent.
    latest: Vec<Entry>,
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
            let files = self.skipped.entry(date).or_default();
            files.push(printable(file).to_string());
        }
        other_day.is_none()
    }

    /// Reads `text`, which is a shard, a report, several of them, or the output of a [`Tool`].
    /// `file` is its path, for messages and for the date in a shard's name.
    pub fn read(&mut self, file: &str, text: &str) {
        if !self.admits(file) || self.run.is_full {
            return;
        }
        if let Some(tool) = Tool::of(text) {
            self.import(file, tool, tool.read(file, text));
        } else if let Some(error) = import::near_miss(text) {
            let faults = match import::is_velas_layers(text) {
                true => &mut self.layers,
                false => &mut self.run.faults,
            };
            faults.push(Fault::of(Origin::of(file), error));
        } else {
            self.read_rows(file, text);
        }
    }

    /// Reads the text of criterion's `estimates.json`, which is at the path `file`. The text of the
    /// `benchmark.json` beside it gives the benchmark's name and throughput.
    #[cfg(feature = "serde")]
    pub fn read_criterion(&mut self, file: &str, estimates: &str, benchmark: &str) {
        let result = import::named_estimates(estimates, benchmark);
        self.import(file, Tool::Criterion, vec![result]);
    }

    /// Adds a row that was made and not read. Messages call its place `origin`.
    pub fn add(&mut self, origin: &str, row: Row) {
        self.run.keep(Entry::bare(row, Origin::of(origin)));
    }

    fn import(&mut self, file: &str, tool: Tool, reading: Reading) {
        let (origin, faults_before) = (Origin::of(file), self.run.faults.len());
        let at = |line| Origin {
            line,
            ..origin.clone()
        };
        for result in reading {
            match result {
                Ok(Imported { row, line, detail }) => {
                    let warnings = detail.warnings.iter();
                    let warnings = warnings.map(|warning| format!("{origin}: {warning}"));
                    self.run.warnings.extend(warnings);
                    let past = detail.past.clone();
                    let mut entry = Entry {
                        import: Some(Box::new((tool, detail))),
                        ..Entry::bare(row, at(line))
                    };
                    match past {
                        None => self.run.keep(entry),
                        Some(past) => {
                            self.run.keep_past(&entry, &past);
                            if past.is_latest {
                                entry.revision = Some(Arc::new(past.revision.clone()));
                                self.latest.push(entry);
                            }
                        }
                    }
                }
                Err(error) => self.run.faults.push(Fault::of(at(error.line()), error)),
            }
            if !self.run.may_continue(file, faults_before) {
                return;
            }
        }
    }

    fn read_rows(&mut self, file: &str, text: &str) {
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
                Ok(row) => run.keep(Entry {
                    row,
                    schema: rows.schema().unwrap_or(Schema::Device),
                    origin,
                    revision: revision.clone(),
                    date,
                    import: None,
                }),
                Err(error) => run.faults.push(fault(origin, text, &rows, &error)),
            }
            if !run.may_continue(file, faults_before) {
                return;
            }
        }
        if (run.entries.len(), run.faults.len()) == (entries_before, faults_before) {
            let error = rows.refuse("a row below the header", "none");
            run.faults.push(fault(origin, text, &rows, &error));
        }
    }

    /// Notes that `file` could not be turned into text. `cause` may start with `FILE: ` or `FILE:LINE: `.
    pub fn fail(&mut self, file: &str, cause: impl Display) {
        let (mut origin, cause) = (Origin::of(file), cause.to_string());
        let placed = cause.strip_prefix(file).and_then(|it| it.split_once(": "));
        let (line, message) = match placed {
            Some(("", message)) => (None, message),
            Some((place, message)) => match place.strip_prefix(':').map(str::parse) {
                Some(Ok(line)) => (Some(line), message),
                _ => (None, &*cause),
            },
            None => (None, &*cause),
        };
        origin.line = line;
        self.run.faults.push(Fault::of(origin, message));
    }

    /// The run. Where no days were asked for, it is an error if the shards cannot be of one run:
    /// if they are more than a day apart, or one test has left shards on both days.
    pub fn finish(self) -> Result<Run, Error> {
        let mut run = self.run;
        if run.entries.is_empty() {
            self.latest.into_iter().for_each(|it| run.keep(it));
        } else if let Some(Entry { origin, .. }) = self.latest.first() {
            let warning = format!(
                "{origin} is a history, and no part of this run; only `record` takes it in"
            );
            run.warnings.push(warning);
        }
        if self.days.is_none() {
            refuse_stale(&run)?;
            run.warnings.extend(day_before(&run));
        }
        let is_summary = |entry: &Entry| entry.tool() == Some(Tool::Vela);
        if !self.layers.is_empty() && run.entries.iter().any(is_summary) {
            let files = some_of(self.layers.iter().map(|fault| &fault.origin), 3);
            let warning = format!("passed over Vela's files of layers: {files}");
            run.warnings.push(warning);
        } else {
            run.faults.extend(self.layers);
        }
        for (date, files) in self.skipped {
            let warning = format!("left out the shards of {date}: {}", some_of(files, 3));
            run.warnings.push(warning);
        }
        let revisions = run.rows().filter_map(|(_, revision)| revision);
        let commits = Vec::from_iter(revisions.map(|it| &it.commit).dedup().unique());
        if commits.len() > 1 {
            let commits = some_of(commits.iter().map(printable), 4);
            run.warnings
                .push(format!("the reports are of several commits: {commits}"));
        }
        Ok(run)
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
        message: match error.kind() {
            ErrorKind::Unexpected { expected, .. } if expected == HEADER => {
                format!("{error}; {}", import::kinds())
            }
            _ => error.to_string(),
        },
        key,
        metric: metric.flatten(),
    }
}
