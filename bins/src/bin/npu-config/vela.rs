//! The options that say how to run Vela.

use std::path::PathBuf;
use std::time::Duration;

use accelkit::units::parse_time_limit;
use anyhow::{Context, Result};
use clap::Args;
use vela_runner::Vela;

#[derive(Args)]
pub(crate) struct VelaArgs {
    /// The Vela to run
    #[arg(long, value_name = "PROGRAM", default_value = "vela")]
    vela: PathBuf,

    /// How long each run of Vela may take
    #[arg(long, value_name = "TIME", value_parser = parse_time_limit)]
    timeout: Option<Duration>,
}

impl VelaArgs {
    pub(crate) fn find(self) -> Result<Vela> {
        let vela = Vela::find(self.vela).context("expected Vela on PATH or at --vela")?;
        Ok(match self.timeout {
            Some(limit) => vela.with_time_limit(limit),
            None => vela,
        })
    }
}
