//! The options that several commands have.

use std::path::PathBuf;

use perf_history::Selection;
use perf_report::{Days, DeviceRule, OpsQuery};

use crate::values;

/// The results of one run.
#[derive(clap::Args)]
pub(crate) struct Results {
    /// Files of results, folders to search for them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Read only the shards of this day: YYYY_MM_DD, FIRST..LAST or today
    #[arg(long, value_name = "DAYS", value_parser = values::days)]
    pub(crate) date: Option<Days>,
}

/// The revision that the results are of.
#[derive(clap::Args)]
pub(crate) struct Checkout {
    /// The commit that the results are of [default: git's, or else the CI job's]
    #[arg(long, value_name = "ID", value_parser = values::name)]
    commit: Option<String>,
    /// The branch that the results are of [default: git's, or else the CI job's]
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    branch: Option<String>,
}

impl Checkout {
    pub(crate) fn resolve(self) -> perf_workflow::Checkout {
        perf_workflow::Checkout::new(self.branch, self.commit)
    }
}

/// Which runs of a store to read.
#[derive(clap::Args)]
pub(crate) struct Runs {
    /// Read only the store's runs on this branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Read only the store's runs from this commit on
    #[arg(long, value_name = "COMMIT")]
    since: Option<String>,
    /// The kind of machine, which has its own runs and targets
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    machine: Option<String>,
}

impl Runs {
    pub(crate) fn resolve(&self) -> Selection {
        let mut selection = Selection::default();
        (selection.branch, selection.since) = (self.branch.clone(), self.since.clone());
        selection.machine.clone_from(&self.machine);
        selection
    }
}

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
    pub(crate) fn resolve(self) -> OpsQuery {
        let mut query = OpsQuery::default();
        (query.devices, query.op, query.from, query.to) =
            (self.devices, self.op, self.from, self.to);
        query
    }
}
