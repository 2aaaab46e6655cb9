//! The commands for Ethos-U.

mod estimate;
mod model;

use accelkit::setup;
use anyhow::Result;
use npu_config::{Options, Profile, Setup};

pub(crate) use estimate::{ContextFlags, estimate};
pub(crate) use model::model;

/// The last line of a report for people.
const DISCLAIMER: &str =
    "This predicts the estimate of Vela 5.2.0, not a measurement on silicon.\n";

/// The setup, with a warning for whatever Vela misreads in the files.
fn load(options: &Options) -> Result<Setup> {
    let loaded = Setup::new(Profile::Vela, options).map_err(|it| setup::error(&it, options))?;
    setup::warn(loaded.resolution(), options);
    Ok(loaded)
}
