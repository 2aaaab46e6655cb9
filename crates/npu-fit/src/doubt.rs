//! How far an estimate may be from Vela's figure.

use std::fmt;

use npu_config::{Budget, Layout, Resource, Usage};

use crate::Candidate;
use crate::candidate::constants_in_sram;

/// What the cost model seldom errs by more than, as a share of its estimate.
pub(crate) const CONSTANTS_ERROR: f64 = 0.08;
const ARENA_ERROR: f64 = 0.03;
const LATENCY_ERROR: f64 = 0.03;

/// Why a candidate's figures are less sure than usual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// SRAM is so short that layers are cascaded or lose their buffers. A few bytes can tip Vela to
    /// another schedule.
    Tight,
    /// The estimate is within its usual error of a budget, on either side.
    NearLimit(Resource),
    /// A layer is of a kind on which the cost model was not compared with Vela.
    Unvalidated(&'static str),
    /// This many operators stay on the CPU. Neither the estimate nor Vela counts their time.
    OnCpu(usize),
    /// Vela failed on this setup, or went over budget on one like it that was to take no more.
    RuledOut,
}

impl Doubt {
    /// A stable word for programs: `tight`, `near-limit`, `unvalidated`, `on-cpu` or `ruled-out`.
    pub const fn code(self) -> &'static str {
        match self {
            Self::Tight => "tight",
            Self::NearLimit(_) => "near-limit",
            Self::Unvalidated(_) => "unvalidated",
            Self::OnCpu(_) => "on-cpu",
            Self::RuledOut => "ruled-out",
        }
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tight => f.write_str(
                "SRAM is short, so layers are cascaded or lose their buffers, and Vela may choose \
                 otherwise",
            ),
            Self::NearLimit(resource) => {
                let what = match resource {
                    Resource::Flash => "flash",
                    Resource::Latency => "latency",
                    _ => "SRAM",
                };
                write!(f, "the estimate is within its error of the {what} budget")
            }
            Self::Unvalidated(reason) => f.write_str(reason),
            Self::OnCpu(1) => {
                f.write_str("1 operator stays on the CPU, and its time is not in the latency")
            }
            Self::OnCpu(count) => write!(
                f,
                "{count} operators stay on the CPU, and their time is not in the latency"
            ),
            Self::RuledOut => {
                f.write_str("Vela failed on this setup, or went over budget on one like it")
            }
        }
    }
}

impl Candidate {
    /// The estimate with all of its usual error taken off (-1) or added on (1).
    pub(crate) fn shifted(&self, direction: f64) -> Usage {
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
        let [least, most] = [-1.0, 1.0].map(|it| budget.excesses(&self.shifted(it), &self.setup));
        let open = most.iter().map(|it| it.resource).filter(|&resource| {
            resource != Resource::ArenaCache && least.iter().all(|it| it.resource != resource)
        });
        open.map(Doubt::NearLimit).collect()
    }
}
