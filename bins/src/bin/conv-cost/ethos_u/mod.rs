//! The commands for Ethos-U.

mod batch;
mod chart;
mod estimate;
mod model;

use accelkit::setup;
use anyhow::Result;
use npu_config::{Options, Profile, Setup};

pub(crate) use batch::{KEY_COLUMN, batch};
pub(crate) use estimate::{ContextFlags, estimate};
pub(crate) use model::model;

/// The last line of a report for people.
const DISCLAIMER: &str =
    "This predicts the estimate of Vela 5.2.0, not a measurement on silicon.\n";

fn load(options: &Options) -> Result<Setup> {
    Setup::new(Profile::Vela, options).map_err(|error| setup::error(&error, options))
}

/// Also warns of whatever Vela misreads in the files.
fn load_with_warnings(options: &Options) -> Result<Setup> {
    load(options).inspect(|loaded| setup::warn(loaded.resolution(), options))
}

/// The names that were chosen, by the user or by default.
#[derive(serde::Serialize)]
struct Names<'a> {
    accelerator: &'static str,
    system_config: &'a str,
    memory_mode: &'a str,
}

impl<'a> From<&'a Setup> for Names<'a> {
    fn from(setup: &'a Setup) -> Self {
        Self {
            accelerator: setup.accelerator().name(),
            system_config: &setup.system_config().name,
            memory_mode: &setup.memory_mode().name,
        }
    }
}

impl std::fmt::Display for Names<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}, {}, {}",
            self.accelerator, self.system_config, self.memory_mode
        )
    }
}
