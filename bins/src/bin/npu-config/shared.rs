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
    /// The most SRAM: the whole arena or the cache, and the model if it runs from SRAM, such as 256K
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    sram: Option<u64>,

    /// The most flash for the whole compiled file, wherever it runs from, such as 2M
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    flash: Option<u64>,

    /// The most DRAM; without this, only --board or --system-config offers any
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    dram: Option<u64>,

    /// The longest inference: Vela's estimate for the NPU, and --cpu-time, such as 5ms
    #[arg(long, value_name = "TIME", value_parser = units::parse_latency)]
    latency: Option<Duration>,

    /// What all operators on the CPU take together; without it, a model with any meets no --latency
    #[arg(long, value_name = "TIME", value_parser = units::parse_allowance)]
    cpu_time: Option<Duration>,
}

impl BudgetArgs {
    pub(crate) fn budget(&self) -> Budget {
        let mut budget = Budget::default();
        (budget.sram_bytes, budget.flash_bytes) = (self.sram, self.flash);
        budget.dram_bytes = self.dram;
        budget.latency_s = self.latency.map(|time| time.as_secs_f64());
        budget.cpu_time_s = self.cpu_time.map(|time| time.as_secs_f64());
        budget
    }
}

#[derive(Args)]
pub(crate) struct VelaArgs {
    /// The Vela to run [default: vela]
    #[arg(long, value_name = "PROGRAM")]
    pub(crate) vela: Option<PathBuf>,

    /// How long each run of Vela may take [default: 2m, and 30s more for each MiB of the model]
    #[arg(long, value_name = "TIME", value_parser = units::parse_time_limit)]
    timeout: Option<Duration>,
}

impl VelaArgs {
    pub(crate) fn find(&self, model: &[u8]) -> Result<Vela> {
        let limit = self.timeout.unwrap_or(Vela::usual_time_limit(model));
        let vela = Vela::find_within(self.vela.as_deref().unwrap_or("vela".as_ref()), limit);
        vela.map_err(|error| match error {
            Error::Io { .. } | Error::NoAnswer { .. } => anyhow!(error),
            _ => anyhow!(error).context("expected Vela on PATH or at --vela"),
        })
    }
}
