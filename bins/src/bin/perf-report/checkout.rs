//! `--commit` and `--branch`

use accelkit::output;
use accelkit::perf::environment;
use perf_report::Revision;

use crate::values;

/// What tt-metal writes for a branch or a commit that it cannot find.
pub(crate) const UNKNOWN: &str = "unknown";

/// The revision that the results are of.
#[derive(clap::Args)]
pub(crate) struct Checkout {
    /// The commit that the results are of [default: git's, or else the CI job's]
    #[arg(long, value_name = "ID", value_parser = values::name)]
    pub(crate) commit: Option<String>,
    /// The branch that the results are of [default: git's, or else the CI job's]
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    pub(crate) branch: Option<String>,
}

impl Checkout {
    pub(crate) fn revision(&self) -> Revision {
        let found = environment::revision().unwrap_or_else(|error| {
            if self.commit.is_none() {
                output::warn(format_args!("the commit is {UNKNOWN}: {error:#}"));
            }
            Revision::new(UNKNOWN, UNKNOWN)
        });
        self.overriding(&found)
    }

    pub(crate) fn overriding(&self, found: &Revision) -> Revision {
        Revision::new(
            self.branch.as_ref().unwrap_or(&found.branch),
            self.commit.as_ref().unwrap_or(&found.commit),
        )
    }
}
