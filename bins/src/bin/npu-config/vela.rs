//! The options that say how to run Vela.

use std::path::PathBuf;
use std::time::Duration;

use accelkit::units::parse_time_limit;
use anyhow::{Result, anyhow};
use clap::Args;
use vela_runner::{Error, Vela};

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
        let vela = Vela::find(self.vela).map_err(|error| match error {
            Error::Io { .. } => anyhow!(error),
            _ => anyhow!(error).context("expected Vela on PATH or at --vela"),
        })?;
        Ok(match self.timeout {
            Some(limit) => vela.with_time_limit(limit),
            None => vela,
        })
    }
}
