//! The budgets of `compile` and `fit`.

use std::time::Duration;

use accelkit::{output, units};
use clap::Args;
use npu_config::{Budget, Memory, Setup};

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

    /// The options that give this budget again.
    pub(crate) fn arguments(&self) -> Vec<String> {
        let given = [
            self.sram.map(|bytes| format!("--sram={bytes}")),
            self.flash.map(|bytes| format!("--flash={bytes}")),
            self.latency
                .map(|time| format!("--latency={}ms", time.as_nanos() as f64 / 1e6)),
        ];
        given.into_iter().flatten().collect()
    }

    pub(crate) fn warn_if_idle(&self, setup: &Setup) {
        let constants = setup.core().areas.constants.memory;
        if self.flash.is_some() && matches!(constants, Memory::Sram | Memory::Dram) {
            output::warn(format_args!(
                "the constants are in {constants}, so --flash limits nothing"
            ));
        }
    }
}
