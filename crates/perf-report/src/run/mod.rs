//! The results of one run, gathered from any number of files.

mod capacity;
mod intake;
mod merge;
mod shifted;
mod stale;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use plain_text::printable;

use crate::date::Date;
use crate::import::{Detail, Dispersion, PastRun, Tool};
use crate::metric::Metric;
use crate::revision::Revision;
use crate::row::{Key, Row};
use crate::schema::Schema;

pub use intake::Intake;

/// Every row that an [`Intake`] read, and everything that it could not.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub(crate) entries: Vec<Entry>,
    /// The runs of whole histories, the oldest of each first.
    past: Vec<(Row, Arc<PastRun>)>,
    faults: Vec<Fault>,
    dates: BTreeSet<Date>,
    warnings: Vec<String>,
    /// How many values the rows hold, which counts towards the limit.
    values: usize,
    is_full: bool,
}

/// A row, and where it came from.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) row: Row,
    pub(crate) schema: Schema,
    pub(crate) origin: Origin,
    /// Only a row of a report has a revision.
    revision: Option<Arc<Revision>>,
    /// Only a row of a shard has a date, which is in the file's name.
    date: Option<Date>,
    /// The tool and its further details, if the row is not from tt-metal.
    import: Option<Box<(Tool, Detail)>>,
}

impl Entry {
    /// A row that is from no shard or report.
    fn bare(row: Row, origin: Origin) -> Self {
        let metrics = row.measurements().iter().map(|it| it.metric());
        Self {
            schema: Schema::of(metrics),
            row,
            origin,
            revision: None,
            date: None,
            import: None,
        }
    }

    pub(crate) fn tool(&self) -> Option<Tool> {
        self.import.as_ref().map(|import| import.0)
    }

    /// Why its tool says that it failed.
    pub(crate) fn failure(&self) -> Option<&str> {
        self.import.as_ref()?.1.failure.as_deref()
    }

    pub(crate) fn dispersion(&self) -> &[Dispersion] {
        self.import
            .as_ref()
            .map_or(&[], |import| &import.1.dispersion)
    }
}

/// A place in a file. It prints as `file:line:column`, as far as those are known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Origin {
    /// The name that the file was read under.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: Option<usize>,
    /// In characters, counted from 1.
    pub column: Option<usize>,
}

/// A file or a line that could not be read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// Where it is.
    pub origin: Origin,
    /// What was expected and what was found.
    pub message: String,
    /// The row's key, if that much could be read.
    pub key: Option<Key>,
    /// The metric of the cell at fault.
    pub metric: Option<Metric>,
}

/// A model, setting and batch that several rows of one schema or tool have.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Duplicate {
    /// What they share.
    pub key: Key,
    /// Where they are.
    pub origins: Vec<Origin>,
}

impl Run {
    /// The rows, each with the revision of its report if it came from one.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (&Row, Option<&Revision>)> {
        self.entries
            .iter()
            .map(|entry| (&entry.row, entry.revision.as_deref()))
    }

    /// Every row of the files that are whole histories, with its commit and day. Their branch is
    /// empty. If no other file was read, [`rows`](Self::rows) has their latest runs once more.
    pub fn past(&self) -> impl ExactSizeIterator<Item = (&Row, &Revision, Option<Date>)> {
        self.past
            .iter()
            .map(|(row, run)| (row, &run.revision, run.day))
    }

    /// Whether nothing but whole histories was read.
    pub fn is_only_past(&self) -> bool {
        (self.entries.first()).is_some_and(|it| it.tool() == Some(Tool::ActionHistory))
    }

    /// The newest day of the shards.
    pub fn last_date(&self) -> Option<Date> {
        self.dates.last().copied()
    }

    /// Whether it passed the limit of a million rows or 20 million values, and so is cut short.
    pub fn is_cut_short(&self) -> bool {
        self.is_full
    }

    /// What could not be read.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// The cases and benchmarks that failed. Each is a row whose one value is not a number.
    pub fn failures(&self) -> impl Iterator<Item = Fault> {
        self.entries.iter().filter_map(|entry| {
            let (message, key) = (entry.failure()?, entry.row.key());
            Some(Fault {
                origin: entry.origin.clone(),
                message: format!("{}: {message}", printable(key)),
                key: Some(key.clone()),
                metric: None,
            })
        })
    }

    /// The days of the shards that were read, in order.
    pub fn dates(&self) -> impl Iterator<Item = Date> {
        self.dates.iter().copied()
    }

    /// What was left out, and what was read in spite of doubts.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The keys that come more than once.
    pub fn duplicates(&self) -> Vec<Duplicate> {
        let describe = |entries: Vec<&Entry>| Duplicate {
            key: entries[0].row.key().clone(),
            origins: entries.iter().map(|entry| entry.origin.clone()).collect(),
        };
        self.repeats().into_iter().map(describe).collect()
    }

    /// Each group of entries that share a schema, a tool and a key.
    fn repeats(&self) -> Vec<Vec<&Entry>> {
        let mut seen = HashMap::with_capacity(self.entries.len());
        let mut groups: Vec<Vec<&Entry>> = Vec::new();
        for entry in &self.entries {
            let (first, group) = seen
                .entry((entry.schema, entry.tool(), &entry.revision, entry.row.key()))
                .or_insert((entry, None));
            if !std::ptr::eq(*first, entry) {
                let group = *group.get_or_insert_with(|| {
                    groups.push(vec![first]);
                    groups.len() - 1
                });
                groups[group].push(entry);
            }
        }
        groups
    }
}

impl Origin {
    fn of(file: &str) -> Self {
        Self {
            file: printable(file).to_string().into(),
            line: None,
            column: None,
        }
    }
}

impl Fault {
    fn of(origin: Origin, cause: impl fmt::Display) -> Self {
        Self {
            origin,
            message: printable(cause).to_string(),
            key: None,
            metric: None,
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line
            .iter()
            .chain(&self.column)
            .try_for_each(|number| write!(f, ":{number}"))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.origin, self.message)
    }
}

impl fmt::Display for Duplicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, places) = (self.origins.len(), crate::error::some_of(&self.origins, 4));
        let key = self.key.to_string();
        write!(f, "duplicate key {key:?}, in {count} rows: {places}")
    }
}
