//! `perf-report changes` and `perf-report html`

use std::path::{Path, PathBuf};

use accelkit::input::Decoding;
use accelkit::{Answer, output};
use anyhow::{Context, Result};
use perf_history::Store;
use perf_report::{CsvColumns, Detector, Direction, History, Page};

use crate::store::Runs;
use crate::{file, show, values};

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
        output::keep_apart(self.trends.path()?, &self.output)?;
        let mut page = Page::default();
        (page.title, page.detector) = (self.title, self.trends.detector());
        page.baseline.margin = self.trends.margin;
        show::write(&self.output, &page.render(&self.trends.read(decoding)?))?;
        Ok(Answer::Yes)
    }
}
