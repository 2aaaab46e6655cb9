//! `perf-report ops` and `perf-report shard`

use std::io::Read;
use std::path::{Path, PathBuf};

use accelkit::input::{self, Decoding};
use accelkit::perf::environment;
use accelkit::{Answer, output};
use anyhow::{Context, Result};
use perf_report::{Date, DeviceRule, Key, Metric, OpsQuery, Profile, Row, Schema};

use crate::{file, show, values};

const MOST_CORRUPT_ROWS_NAMED: usize = 5;

/// Which rows of a profiler file count, and how.
#[derive(clap::Args)]
#[command(next_help_heading = "Profiler files")]
pub(crate) struct Query {
    /// Add all devices as tt-metal does, or take each op's slowest as tt-perf-report does
    #[arg(long, value_name = "sum|slowest", default_value_t)]
    devices: DeviceRule,
    /// Only the ops with this OP CODE
    #[arg(long, value_name = "NAME")]
    op: Option<String>,
    /// Start after the first signpost with this label
    #[arg(long, value_name = "LABEL")]
    from: Option<String>,
    /// End at the next signpost with this label
    #[arg(long, value_name = "LABEL")]
    to: Option<String>,
}

impl Query {
    pub(crate) fn is_default(&self) -> bool {
        self.query() == OpsQuery::default()
    }

    /// Reads `stream`, which is the file at `path`, and warns of its corrupt rows.
    pub(crate) fn read(&self, path: &Path, stream: impl Read) -> Result<Profile> {
        let profile = self
            .query()
            .read(stream)
            .map_err(|error| file::located(path, &error))?;
        let name = input::name(path);
        for row in profile.corrupt.iter().take(MOST_CORRUPT_ROWS_NAMED) {
            output::warn(format_args!("{name}:{}: {row}", row.line));
        }
        if profile.corrupt_count > 0 {
            let fate = match profile.rule {
                DeviceRule::Sum => "counted, as tt-metal does; --devices slowest leaves them out",
                _ => "left out",
            };
            output::warn(format_args!(
                "{name}: corrupt rows ({}) are {fate}",
                profile.corrupt_count
            ));
        }
        Ok(profile)
    }

    fn query(&self) -> OpsQuery {
        let mut query = OpsQuery::default();
        (query.devices, query.op) = (self.devices, self.op.clone());
        (query.from, query.to) = (self.from.clone(), self.to.clone());
        query
    }
}

/// Add up the ops in a profiler file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  perf-report ops ops_perf_results.csv --from start --to stop
  perf-report ops ops_perf_results.csv.gz --devices slowest --format json")]
pub(crate) struct Ops {
    /// An ops_perf_results CSV file, plain or gzipped
    file: PathBuf,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: show::Format,
    #[command(flatten)]
    query: Query,
}

impl Ops {
    pub(crate) fn run(self, decoding: Decoding) -> Result<Answer> {
        let profile = self
            .query
            .read(&self.file, file::stream(&self.file, decoding)?)?;
        self.format.print(&profile, Profile::table)?;
        Ok(Answer::Yes)
    }
}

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
    pub(crate) fn run(self, decoding: Decoding) -> Result<Answer> {
        let key = Key::new(&self.model, &self.setting, self.batch)?;
        let read = |path: &PathBuf| self.query.read(path, file::stream(path, decoding)?);
        let iterations = self.files.iter().map(read).collect::<Result<Vec<_>>>()?;
        let mut row = Row::device(key, &iterations)?;
        for (metric, value) in &self.target {
            row = row
                .with_target(metric, *value, self.margin)
                .context("--target")?;
        }
        let shard = perf_report::Shard::new(Schema::Device, row);
        let name = shard
            .name(self.date.map_or_else(environment::date, Ok)?)
            .to_string();
        let path = match self.output {
            Some(folder) if folder.is_dir() => folder.join(name),
            file => file.unwrap_or(name.into()),
        };
        self.files
            .iter()
            .try_for_each(|file| file::keep_apart(file, &path))?;
        show::write(&path, &shard.to_string())?;
        output::print_lines(Some(path.display()).filter(|_| path != Path::new("-")))?;
        Ok(Answer::Yes)
    }
}
