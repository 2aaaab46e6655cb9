//! A plan with its cost.

use super::Plan;
use super::candidate::{Candidate, Layout};
use super::problem::Problem;
use super::stages::Stages;
use crate::{Bytes, Cycles, PlanEstimates, Stage};

/// A plan, and what it costs on the busiest tile.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CostedPlan {
    /// The plan.
    pub plan: Plan,
    /// The cost of each stage. `Display` writes the file that `conv-cost compare` reads.
    pub estimates: PlanEstimates,
}

impl CostedPlan {
    /// `plan` must be valid.
    pub(super) fn new(problem: &Problem<'_>, plan: Plan) -> Self {
        let layout = Layout::new(problem, plan.transform);
        let candidate = Candidate::new(problem, &layout, plan.method, plan.grouping);
        let estimates = Stages::new(&candidate, plan.partition).estimates();
        Self { plan, estimates }
    }

    /// The time of the whole pass.
    pub fn cycles(&self) -> Cycles {
        self.estimates.total.cycles.unwrap_or_default()
    }

    /// The peak of temporary memory. Code and the layer's own tensors come on top.
    pub fn memory(&self) -> Bytes {
        self.estimates.total.memory.unwrap_or_default()
    }

    /// The time of one stage, over all iterations of the serial loop.
    pub fn stage_cycles(&self, stage: Stage) -> Cycles {
        let once = self.estimates.stages[stage].cycles.unwrap_or_default().0;
        let times = if stage.in_serial_loop() {
            self.estimates.serial_split.get()
        } else {
            1
        };
        Cycles(once.saturating_mul(times))
    }
}
