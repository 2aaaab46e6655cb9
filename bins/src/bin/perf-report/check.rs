//! `perf-report check`

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use accelkit::input::Decoding;
use accelkit::{Answer, output};
use anyhow::{Result, anyhow, ensure};
use perf_report::{Baseline, Direction, Gate, Status, Verdict};

use crate::checkout::Checkout;
use crate::load::Kinds;
use crate::results::Results;
use crate::store::Runs;
use crate::{show, values};

/// Room for some 100,000 targets.
const MAX_TARGETS_BYTES: u64 = 16 << 20;
/// With more results than this, the terminal gets only those that do not pass.
const MOST_RESULTS_LISTED: usize = 50;

/// Hold every metric to its limits, in its own direction
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  perf-report check results/ --date today
  perf-report check report.csv --targets targets.toml --format junit > junit.xml
  perf-report check benchmark.json target/criterion --targets targets.toml
  perf-report check results/ --history perf.db --format markdown >> \"$GITHUB_STEP_SUMMARY\"")]
pub(crate) struct Check {
    #[command(flatten)]
    results: Results,
    /// A TOML file of targets and required models
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
    /// Let a result that is better than its limits pass
    #[arg(long)]
    allow_improvement: bool,
    /// Hold compilation to its expected time too
    #[arg(long)]
    compile_time: bool,
    /// Fail a time above this multiple of its Expected column
    #[arg(long, value_name = "F", value_parser = values::not_negative, default_value_t = Gate::default().expected_upper)]
    upper_threshold: f64,
    /// Fail a time below this multiple of its Expected column
    #[arg(long, value_name = "F", value_parser = values::not_negative, default_value_t = Gate::default().expected_lower)]
    lower_threshold: f64,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// List the results that pass as well, however many
    #[arg(long)]
    all: bool,
    /// For github-action-benchmark: only the metrics for which lower, or higher, is better
    #[arg(long, value_name = "lower|higher")]
    direction: Option<Direction>,
    #[command(flatten)]
    past: Past,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Earlier runs")]
struct Past {
    /// Hold results to the earlier runs in this store as well
    #[arg(long, value_name = "DB")]
    history: Option<PathBuf>,
    /// How many of the latest runs give the baseline
    #[arg(long, value_name = "N", requires = "history", value_parser = values::runs, default_value_t = Baseline::default().window)]
    window: usize,
    /// The least distance from the baseline that fails, as a share of it
    #[arg(long, value_name = "F", requires = "history", value_parser = values::share, default_value_t = Baseline::default().margin)]
    margin: f64,
    /// The commit that the results are of [default: git's, or else the CI job's]
    #[arg(long, value_name = "ID", requires = "history", value_parser = values::name)]
    commit: Option<String>,
    #[command(flatten)]
    runs: Runs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON document
    Json,
    /// RFC 4180
    Csv,
    /// For a GitHub step summary
    Markdown,
    /// JUnit XML
    Junit,
    /// GitHub's workflow commands, which become annotations
    Github,
    /// Bencher Metric Format
    #[value(alias = "bencher")]
    Bmf,
    /// The custom JSON of that action
    GithubActionBenchmark,
}

impl Check {
    pub(crate) fn run(self, decoding: Decoding) -> Result<Answer> {
        let gate = self.gate(decoding)?;
        // The process ends soon, so no time goes into freeing each row.
        let run = ManuallyDrop::new(self.results.read(Kinds::All, decoding)?);
        let verdict = ManuallyDrop::new(gate.check(&run));
        verdict
            .warnings
            .iter()
            .skip(run.warnings().len())
            .for_each(output::warn);
        verdict.duplicates.iter().for_each(output::warn);
        self.print(&verdict)?;
        for finding in verdict
            .findings
            .iter()
            .filter(|finding| finding.status == Status::Invalid)
        {
            finding
                .origin
                .iter()
                .for_each(|origin| output::error(format_args!("{origin}: {finding}")));
        }
        let has_only_unchecked = verdict.count(Status::Unchecked) == verdict.findings.len();
        if has_only_unchecked
            && !verdict.findings.is_empty()
            && self.targets.is_none()
            && self.past.history.is_none()
        {
            output::note("these results have no limits of their own; give --targets or --history");
        }
        show::answer(verdict.outcome(), &verdict.summary())
    }

    fn gate(&self, decoding: Decoding) -> Result<Gate> {
        let mut gate = Gate::default();
        gate.allow_improvement = self.allow_improvement;
        gate.compile_time = self.compile_time;
        (gate.expected_lower, gate.expected_upper) = (self.lower_threshold, self.upper_threshold);
        if let Some(path) = &self.targets {
            let source = decoding.read(path, MAX_TARGETS_BYTES)?;
            gate.targets = source
                .text
                .parse()
                .map_err(|error: perf_report::Error| source.error(&error, error.span()))?;
            ensure!(
                !gate.targets.is_empty(),
                "{}: expected a target or a required model, found none",
                source.name
            );
        }
        match &self.past.history {
            Some(path) => {
                gate.history = Some(self.past.runs.read(path)?);
                (gate.baseline.window, gate.baseline.margin) = (self.past.window, self.past.margin);
                gate.commit = Some(
                    Checkout {
                        commit: self.past.commit.clone(),
                        branch: None,
                    }
                    .revision()
                    .commit,
                );
            }
            None => self.past.runs.refuse()?,
        }
        Ok(gate)
    }

    fn print(&self, verdict: &Verdict) -> Result<()> {
        let for_people = |verdict: &Verdict| match verdict.findings.len() {
            count if count > MOST_RESULTS_LISTED && !self.all => verdict.table_without_passes(),
            _ => verdict.table(),
        };
        match self.format {
            Format::Text => show::Format::Text.print(verdict, for_people),
            Format::Markdown => show::Format::Markdown.print(verdict, for_people),
            Format::Json => output::print_json(verdict),
            Format::Csv => output::print_raw(verdict.table().csv()),
            Format::Junit => output::print_raw(verdict.junit()),
            Format::Github => output::print_raw(verdict.annotations()),
            Format::Bmf => output::print_lines([serde_json::to_string_pretty(&verdict.bencher())?]),
            Format::GithubActionBenchmark => {
                let entries = verdict.action_benchmark(self.direction);
                let entries = entries.map_err(|error| {
                    anyhow!("{error}; choose with --direction lower or --direction higher")
                })?;
                output::print_lines([serde_json::to_string_pretty(&entries)?])
            }
        }
    }
}
