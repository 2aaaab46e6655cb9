//! `perf-report shard`

use std::path::PathBuf;

use accelkit::{Answer, input, output};
use anyhow::{Context, Result};
use perf_report::{Date, Key, Metric, Row, Schema};
use perf_workflow::{Workflow, report_date};

use crate::options::Query;
use crate::{show, values};

/// Write tt-metal's shard from profiler files, and print its path
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  perf-report shard run1.csv run2.csv --model resnet50 --setting bf8 --batch 16 \\
      --target 'AVG DEVICE KERNEL SAMPLES/S=4800' --margin 0.03")]
pub(crate) struct Shard {
    /// One profiler file for each iteration
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The model's name
    #[arg(long, value_name = "M")]
    model: String,
    /// What tells this test from others of the model
    #[arg(long, value_name = "S", default_value = "", allow_hyphen_values = true)]
    setting: String,
    /// The samples in one inference
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    batch: u64,
    /// Give a metric thresholds round this value; may be repeated
    #[arg(long, value_name = "METRIC=VALUE", value_parser = values::target)]
    target: Vec<(Metric, f64)>,
    /// The thresholds' distance from each target, as a share of it
    #[arg(long, value_name = "F", value_parser = values::share, default_value_t = 0.03)]
    margin: f64,
    /// The day in the shard's name [default: PERF_REPORT_DATE, or else today]
    #[arg(long, value_name = "YYYY_MM_DD")]
    date: Option<Date>,
    /// The folder or file to write, or - for standard output [default: this folder]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    query: Query,
}

impl Shard {
    pub(crate) fn run(self, workflow: &Workflow) -> Result<Answer> {
        let key = Key::new(&self.model, &self.setting, self.batch)?;
        let query = self.query.resolve();
        let iterations = self
            .files
            .iter()
            .map(|it| workflow.sound_profile(it, &query));
        let mut row = Row::device(key, &iterations.collect::<Result<Vec<_>, _>>()?)?;
        for (metric, value) in &self.target {
            row = (row.with_target(metric, *value, self.margin)).context("--target")?;
        }
        let shard = perf_report::Shard::new(Schema::Device, row);
        let name = shard.name(self.date.map_or_else(report_date, Ok)?);
        let path = match self.output {
            Some(folder) if folder.is_dir() => folder.join(name.to_string()),
            file => file.unwrap_or(name.to_string().into()),
        };
        (self.files.iter()).try_for_each(|file| output::keep_apart(file, &path))?;
        show::write(&path, &shard.to_string())?;
        output::print_lines((!input::is_stdin(&path)).then(|| input::name(&path)))?;
        Ok(Answer::Yes)
    }
}
