//! `perf-report record`, `propose`, `changes` and `html`

use std::cell::LazyCell;
use std::fs;
use std::path::{Path, PathBuf};

use accelkit::input::{self, Decoding};
use accelkit::perf::environment;
use accelkit::{Answer, output};
use anyhow::{Context, Result, bail, ensure};
use perf_history::{Selection, Store};
use perf_report::{
    Baseline, CsvColumns, Detector, Direction, History, Page, Revision, Run, Targets,
};
use serde_json::json;

use crate::checkout::{Checkout, UNKNOWN};
use crate::load::Kinds;
use crate::results::{self, Results};
use crate::{file, show, values};

/// Which runs of a store to read.
#[derive(clap::Args)]
pub(crate) struct Runs {
    /// Read only the store's runs on this branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Read only the store's runs from this commit on
    #[arg(long, value_name = "COMMIT")]
    since: Option<String>,
}

impl Runs {
    pub(crate) fn read(&self, path: &Path) -> Result<History> {
        let mut selection = Selection::default();
        (selection.branch, selection.since) = (self.branch.clone(), self.since.clone());
        fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
        let read =
            Store::open(path).and_then(|store| Ok((store.history(&selection)?, store.branches()?)));
        let (history, branches) = read.with_context(|| path.display().to_string())?;
        if self.branch.is_none() && branches.len() > 1 {
            output::warn(format_args!(
                "the runs of {} branches are read as one history; choose with --branch",
                branches.len()
            ));
        }
        Ok(history)
    }

    /// Refuses any choice, for where there is no store to choose from.
    pub(crate) fn refuse(&self) -> Result<()> {
        ensure!(
            self.branch.is_none() && self.since.is_none(),
            "--branch and --since need a history store"
        );
        Ok(())
    }
}

/// A store or a CSV file, and how to find its changes.
#[derive(clap::Args)]
struct Trends {
    /// A history store, or a CSV file with the columns series, commit and value, in run order
    #[arg(required_unless_present = "history")]
    source: Option<PathBuf>,
    /// The same as SOURCE
    #[arg(long, value_name = "DB", conflicts_with = "source")]
    history: Option<PathBuf>,
    /// The least change that is reported, as a share of the level before it
    #[arg(long, value_name = "F", value_parser = values::share, default_value_t = Detector::default().least_change)]
    margin: f64,
    #[command(flatten)]
    runs: Runs,
    /// In a CSV file, the columns that name a series
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', default_values_t = CsvColumns::default().series)]
    series: Vec<String>,
    /// In a CSV file, the column of values
    #[arg(long, value_name = "COLUMN", default_value_t = CsvColumns::default().value)]
    value: String,
    /// In a CSV file, which way is better
    #[arg(long, value_name = "lower|higher", default_value_t = CsvColumns::default().direction)]
    direction: Direction,
}

impl Trends {
    fn path(&self) -> Result<&Path> {
        self.source
            .as_deref()
            .or(self.history.as_deref())
            .context("expected a history")
    }

    fn read(&self, decoding: Decoding) -> Result<History> {
        let path = self.path()?;
        let (start, stream) = file::peek(path, file::stream(path, decoding)?)?;
        if Store::recognises(&start) {
            drop(stream);
            return self.runs.read(path);
        }
        self.runs.refuse()?;
        let mut columns = CsvColumns::default();
        (columns.series, columns.value, columns.direction) =
            (self.series.clone(), self.value.clone(), self.direction);
        columns
            .read(stream)
            .map_err(|error| file::located(path, &error))
    }

    fn detector(&self) -> Detector {
        let mut detector = Detector::default();
        detector.least_change = self.margin;
        detector
    }
}

/// Add a run to a history store
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  perf-report record results/ --history perf.db
  perf-report record monday.csv tuesday.csv --history perf.db")]
pub(crate) struct Record {
    #[command(flatten)]
    results: Results,
    /// The store, which is made if there is none
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    #[command(flatten)]
    checkout: Checkout,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: output::Format,
}

impl Record {
    pub(crate) fn run(self, decoding: Decoding) -> Result<Answer> {
        let run = self.results.read(Kinds::All, decoding)?;
        run.failures().for_each(output::warn);
        run.duplicates().iter().for_each(output::warn);
        results::refuse_empty(&run)?;
        let mut values = run.rows().flat_map(|(row, _)| row.measurements());
        if !values.any(|measurement| measurement.value().is_finite()) {
            const NONE: &str = "expected a value to record, found none; nothing was written";
            results::refuse_faults(&run, NONE)?;
            bail!(NONE);
        }
        let revisions = self.revisions(&run)?;
        let rows = run.rows().map(|(row, _)| row).zip(&revisions);
        let recorded = Store::create(&self.history).and_then(|mut store| store.record(rows));
        let recorded = recorded.with_context(|| self.history.display().to_string())?;

        let (added, known, not_finite) = (recorded.added, recorded.known, recorded.not_finite);
        if not_finite > 0 {
            output::warn(format_args!(
                "left out the values that are not finite ({not_finite})"
            ));
        }
        match self.format {
            output::Format::Text => output::print(format_args!(
                "{added} values added, {known} already there\n"
            ))?,
            output::Format::Json => output::print_json(
                &json!({ "added": added, "known": known, "not_finite": not_finite }),
            )?,
        }
        results::refuse_faults(&run, "only what could be read was recorded").map(|()| Answer::Yes)
    }

    /// The revision of each row. Runs with no commit would all be one, so their day stands for it.
    fn revisions(&self, run: &Run) -> Result<Vec<Revision>> {
        let current = LazyCell::new(|| self.checkout.revision());
        let revision_of = |(_, own): (_, Option<&Revision>)| match own {
            Some(own) => self.checkout.overriding(own),
            None => current.clone(),
        };
        let mut revisions: Vec<_> = run.rows().map(revision_of).collect();
        let is_unknown = |revision: &Revision| ["", UNKNOWN].contains(&&*revision.commit);
        if revisions.iter().any(is_unknown) {
            let date = run.last_date().map_or_else(environment::date, Ok)?;
            output::warn(format_args!(
                "no commit is known, so the run is called {date}; give --commit"
            ));
            for revision in revisions.iter_mut().filter(|revision| is_unknown(revision)) {
                revision.commit = date.to_string();
            }
        }
        Ok(revisions)
    }
}

/// Write a targets file from the last runs in a history store
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  perf-report propose --history perf.db --last 10 -o targets.toml")]
pub(crate) struct Propose {
    /// The store
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    /// How many of the latest runs to use
    #[arg(long, value_name = "N", value_parser = values::runs, default_value_t = Baseline::default().window)]
    last: usize,
    /// The least margin, for series with little noise
    #[arg(long, value_name = "F", value_parser = values::share, default_value_t = Baseline::default().margin)]
    margin: f64,
    /// The targets file, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    runs: Runs,
}

impl Propose {
    pub(crate) fn run(self) -> Result<Answer> {
        file::keep_apart(&self.history, &self.output)?;
        let mut baseline = Baseline::default();
        (baseline.window, baseline.margin) = (self.last, self.margin);
        let targets = Targets::propose(&self.runs.read(&self.history)?, &baseline);
        ensure!(
            !targets.is_empty(),
            "{}: expected recorded runs, found none",
            input::name(&self.history)
        );
        show::write(&self.output, &targets.to_string())?;
        Ok(Answer::Yes)
    }
}

/// Name the commits at which a level moved
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  perf-report changes perf.db --branch main
  perf-report changes runs.csv.gz --series target,benchmark --value cycles")]
pub(crate) struct Changes {
    #[command(flatten)]
    trends: Trends,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: show::Format,
}

impl Changes {
    pub(crate) fn run(self, decoding: Decoding) -> Result<Answer> {
        let history = self.trends.read(decoding)?;
        self.format
            .print(&self.trends.detector().scan(&history), |changes| {
                changes.table()
            })?;
        Ok(Answer::Yes)
    }
}

/// Write one page that plots every series, the worst regressions first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  perf-report html --history perf.db -o perf.html
  perf-report html runs.csv --title 'Nightly cycles' -o perf.html")]
pub(crate) struct Html {
    #[command(flatten)]
    trends: Trends,
    /// The page's heading
    #[arg(long, default_value_t = Page::default().title)]
    title: String,
    /// The page, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

impl Html {
    pub(crate) fn run(self, decoding: Decoding) -> Result<Answer> {
        file::keep_apart(self.trends.path()?, &self.output)?;
        let mut page = Page::default();
        (page.title, page.detector) = (self.title, self.trends.detector());
        page.baseline.margin = self.trends.margin;
        show::write(&self.output, &page.render(&self.trends.read(decoding)?))?;
        Ok(Answer::Yes)
    }
}
