//! The options that several commands share.

use std::time::Duration;

use accelkit::units;
use clap::Args;
use npu_config::Budget;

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

    /// The firmware has its own kernels or runtime, so pass a model that TFLite Micro cannot run
    #[arg(long)]
    own_runtime: bool,
}

impl BudgetArgs {
    pub(crate) fn budget(&self) -> Budget {
        let mut budget = Budget::default();
        (budget.sram_bytes, budget.flash_bytes) = (self.sram, self.flash);
        budget.dram_bytes = self.dram;
        budget.latency_s = self.latency.map(|time| time.as_secs_f64());
        budget.cpu_time_s = self.cpu_time.map(|time| time.as_secs_f64());
        budget.own_runtime = self.own_runtime;
        budget
    }
}
