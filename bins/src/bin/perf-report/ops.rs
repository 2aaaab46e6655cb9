//! `perf-report ops`, and the options of every command that reads a profiler file.

use std::io::Read;
use std::path::{Path, PathBuf};

use accelkit::input::{self, Decoding};
use accelkit::{Answer, output};
use anyhow::Result;
use perf_report::{DeviceRule, OpsQuery, Profile};

use crate::{file, show};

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
