//! `perf-report check`

use std::mem;
use std::path::PathBuf;

use accelkit::{Answer, output};
use anyhow::{Result, anyhow, ensure};
use perf_report::{Baseline, Direction, Gate, Verdict};
use perf_workflow::{Checkout, Workflow};

use crate::options::{Results, Runs};
use crate::{show, values};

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
    /// A second run of some models. A result then fails only if it does in both
    #[arg(long, value_name = "PATH")]
    again: Vec<PathBuf>,
    /// Let a result that is better than its fixed limits pass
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
    earlier: EarlierRuns,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Earlier runs")]
struct EarlierRuns {
    /// Hold results to their commit's ancestors in this store as well
    #[arg(long, value_name = "DB")]
    history: Option<PathBuf>,
    /// Exit with 0 while there is no store yet, or it has too few runs to check anything
    #[arg(long, requires = "history")]
    allow_no_baseline: bool,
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
    /// The models to run again, one a line
    Failing,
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
    pub(crate) fn run(self, workflow: &Workflow) -> Result<Answer> {
        let mut gate = Gate::default();
        (gate.allow_improvement, gate.compile_time) = (self.allow_improvement, self.compile_time);
        (gate.expected_lower, gate.expected_upper) = (self.lower_threshold, self.upper_threshold);
        if let Some(path) = &self.targets {
            gate.targets = workflow.targets(path)?;
        }
        let (earlier, selection) = (&self.earlier, self.earlier.runs.resolve());
        let is_whole = selection.branch.is_none() && selection.since.is_none();
        ensure!(
            is_whole || earlier.history.is_some(),
            "--branch and --since need a history store"
        );
        gate.machine = selection.machine.clone().unwrap_or_default();
        gate.allow_no_baseline = earlier.allow_no_baseline;
        (gate.baseline.window, gate.baseline.margin) = (earlier.window, earlier.margin);

        let run = workflow.gather(&self.results.paths, self.results.date)?;
        if let Some(path) = &earlier.history {
            let checkout = Checkout::new(None, earlier.commit.clone());
            workflow.hold_to_history(&mut gate, &run, path, (&selection, &checkout))?;
        }
        let verdict = match self.again.is_empty() {
            true => workflow.check(&gate, &run),
            false => workflow.check_again(&gate, &run, &workflow.gather(&self.again, None)?),
        };
        // Freeing each row takes time, which is worth it only where the output needs the room.
        match self.format {
            Format::Junit | Format::Bmf | Format::GithubActionBenchmark => drop(run),
            _ => mem::forget(run),
        }
        let (outcome, summary) = (verdict.outcome(), verdict.summary());
        self.print(verdict)?;
        show::answer(outcome, &summary)
    }

    fn print(&self, verdict: Verdict) -> Result<()> {
        let for_people = |it: Verdict| match self.all || it.findings.len() <= MOST_RESULTS_LISTED {
            true => it.into_table(),
            false => it.into_table().without_passes(),
        };
        match self.format {
            Format::Text => show::Format::Text.print(verdict, for_people),
            Format::Markdown => show::Format::Markdown.print(verdict, for_people),
            Format::Json => output::print_json(&verdict),
            Format::Failing => output::print_lines(verdict.failing_models()),
            Format::Csv => show::Format::Csv.print(verdict, Verdict::into_table),
            Format::Junit => output::print_raw(verdict.junit()),
            Format::Github => output::print_raw(verdict.annotations()),
            Format::Bmf => show::foreign_json(&verdict.bencher()),
            Format::GithubActionBenchmark => {
                let advice = "choose with --direction lower or --direction higher";
                let entries = verdict.action_benchmark(self.direction);
                show::foreign_json(&entries.map_err(|error| anyhow!("{error}; {advice}"))?)
            }
        }
    }
}
