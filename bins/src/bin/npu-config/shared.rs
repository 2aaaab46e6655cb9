//! The options that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use accelkit::units;
use anyhow::{Result, anyhow};
use clap::Args;
use npu_config::Budget;
use vela_runner::{Error, Vela};

#[derive(Args)]
#[command(next_help_heading = "Budget")]
pub(crate) struct BudgetArgs {
    /// The most SRAM, with the constants if they are in it, such as 256K
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    sram: Option<u64>,

    /// The most flash for the constants, such as 2M
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    flash: Option<u64>,

    /// The longest time on the NPU, by Vela's estimate, such as 5ms
    #[arg(long, value_name = "TIME", value_parser = units::parse_latency)]
    latency: Option<Duration>,
}

impl BudgetArgs {
    pub(crate) fn budget(&self) -> Budget {
        let mut budget = Budget::default();
        (budget.sram_bytes, budget.flash_bytes) = (self.sram, self.flash);
        budget.latency_s = self.latency.map(|time| time.as_secs_f64());
        budget
    }
}

#[derive(Args)]
pub(crate) struct VelaArgs {
    /// The Vela to run
    #[arg(long, value_name = "PROGRAM", default_value = "vela")]
    vela: PathBuf,

    /// How long each run of Vela may take
    #[arg(long, value_name = "TIME", value_parser = units::parse_time_limit)]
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
