//! `perf-report changes` and `perf-report html`

use std::path::{Path, PathBuf};

use accelkit::{Answer, output};
use anyhow::{Context, Result};
use perf_report::{CsvColumns, Detector, Direction, History, Page};
use perf_workflow::Workflow;

use crate::options::Runs;
use crate::{show, values};

/// A store or a CSV file, and how to find its changes.
#[derive(clap::Args)]
struct Trends {
    /// A history store, github-action-benchmark's data.js, or a CSV file with the columns series, commit and value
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
    /// In a CSV file or a data.js, which way is better [default: by each series' unit]
    #[arg(long, value_name = "lower|higher")]
    direction: Option<Direction>,
}

impl Trends {
    fn path(&self) -> Result<&Path> {
        (self.source.as_deref().or(self.history.as_deref())).context("expected a history")
    }

    fn read(self, workflow: &Workflow) -> Result<(History, Detector)> {
        let (path, mut columns) = (self.path()?.to_owned(), CsvColumns::default());
        (columns.series, columns.value) = (self.series, self.value);
        columns.is_direction_fixed = self.direction.is_some();
        columns.direction = self.direction.unwrap_or(columns.direction);
        let history = workflow.history(&path, &self.runs.resolve(), &columns)?;
        let mut detector = Detector::default();
        detector.least_change = self.margin;
        Ok((history, detector))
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
    pub(crate) fn run(self, workflow: &Workflow) -> Result<Answer> {
        let (history, detector) = self.trends.read(workflow)?;
        (self.format).print(detector.scan(&history), |it| it.table())?;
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
    pub(crate) fn run(self, workflow: &Workflow) -> Result<Answer> {
        output::keep_apart(self.trends.path()?, &self.output)?;
        let (history, detector) = self.trends.read(workflow)?;
        let mut page = Page::default();
        (page.title, page.detector) = (self.title, detector);
        page.baseline.margin = detector.least_change;
        show::write(&self.output, &page.render(&history))?;
        Ok(Answer::Yes)
    }
}
