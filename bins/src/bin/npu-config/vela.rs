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
        let vela = match self.timeout {
            Some(limit) => Vela::find_within(self.vela, limit),
            None => Vela::find(self.vela),
        };
        vela.map_err(|error| match error {
            Error::Io { .. } | Error::NoAnswer { .. } => anyhow!(error),
            _ => anyhow!(error).context("expected Vela on PATH or at --vela"),
        })
    }
}
