//! Finding Vela.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::Args;
use vela_runner::{Error, Vela};

use crate::units;

/// The options that say how to run Vela.
#[derive(Args, Default)]
pub struct VelaArgs {
    /// The Vela to run [default: that of this tool's Python environment, else vela on PATH]
    #[arg(long, value_name = "PROGRAM")]
    pub vela: Option<PathBuf>,

    /// How long each run of Vela may take [default: 2m, and 30s more for each MiB of the model]
    #[arg(long, value_name = "TIME", value_parser = units::parse_time_limit)]
    pub timeout: Option<Duration>,

    /// The default, for a caller that is not installed as the tools are.
    #[arg(skip)]
    pub usual: Option<PathBuf>,
}

impl VelaArgs {
    /// The Vela that is to compile `model`.
    pub fn find(&self, model: &[u8]) -> Result<Vela> {
        let limit = self.timeout.unwrap_or(Vela::usual_time_limit(model));
        let program = self.vela.clone().or_else(|| self.usual.clone());
        let vela = Vela::find_within(program.unwrap_or_else(Vela::usual_program), limit);
        vela.map_err(|error| match error {
            Error::Io { .. } | Error::NoAnswer { .. } => anyhow!(error),
            _ => anyhow!(error).context("expected Vela on PATH or at --vela"),
        })
    }
}
