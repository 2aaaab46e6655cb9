//! How far an estimate may be from Vela's figure.

use npu_config::{Budget, Layout, Resource, Usage};

use crate::candidate::constants_in_sram;
use crate::{Candidate, Doubt};

/// What the cost model seldom errs by more than, as a share of its estimate.
pub(crate) const CONSTANTS_ERROR: f64 = 0.08;
const ARENA_ERROR: f64 = 0.03;
const LATENCY_ERROR: f64 = 0.03;

impl Candidate {
    /// The estimate with all of its usual error taken off (-1) or added on (1).
    pub(crate) fn with_error(&self, direction: f64) -> Usage {
        let shift = |bytes: u64, error: f64| (bytes as f64 * (1.0 + direction * error)) as u64;
        let mut usage = self.estimated;
        let constants = shift(constants_in_sram(&usage), CONSTANTS_ERROR);
        // Vela keeps to a dedicated cache's size whatever the estimate.
        if self.setup.layout() != Layout::Dedicated {
            usage.arena_cache_bytes = shift(usage.arena_cache_bytes, ARENA_ERROR);
        }
        usage.sram_bytes = usage.arena_cache_bytes.saturating_add(constants);
        usage.flash_bytes = shift(usage.flash_bytes, CONSTANTS_ERROR);
        usage.latency_s *= 1.0 + direction * LATENCY_ERROR;
        usage
    }

    /// The budgets that the estimate could be on the wrong side of.
    pub(crate) fn near_limits(&self, budget: &Budget) -> Vec<Doubt> {
        let [least, most] =
            [-1.0, 1.0].map(|it| budget.excesses(&self.with_error(it), &self.setup));
        let open = most.iter().map(|it| it.resource).filter(|&resource| {
            resource != Resource::ArenaCache && least.iter().all(|it| it.resource != resource)
        });
        open.map(Doubt::NearLimit).collect()
    }
}
