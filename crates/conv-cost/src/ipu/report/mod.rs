//! A whole workload planned pass by pass, as `conv-cost estimate` reports it.

#[cfg(feature = "serde")]
mod json;
mod text;

use super::{Chip, Constraints, CostedPlan, Ipu, Search, Stop, Workload};
use crate::prelude::*;
use crate::{Bytes, Error, ErrorKind, Estimate, Layer, Pass};

/// What planning a workload found. `Display` and `Serialize` give the tool's two reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WorkloadReport {
    /// Every pass has a plan.
    #[non_exhaustive]
    Fits {
        /// The hardware.
        chip: Chip,
        /// The cost of all passes together.
        estimate: Estimate,
        /// The passes, in the order that they run.
        passes: Vec<PlannedPass>,
    },
    /// No plan for a pass stays within the limit on memory.
    #[non_exhaustive]
    DoesNotFit {
        /// The hardware.
        chip: Chip,
        /// The first such pass.
        pass: Pass,
        /// The least memory of any of its plans, on a tile.
        needed: Bytes,
        /// The limit.
        allowed: Bytes,
    },
}

/// What the searches for one pass found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlannedPass {
    /// The pass.
    pub pass: Pass,
    /// Its [best plan](Ipu::plan).
    pub search: Search<CostedPlan>,
    /// Its [Pareto front](Ipu::front), if that was asked for.
    pub front: Option<Search<Vec<CostedPlan>>>,
}

impl Ipu {
    /// Plans each pass of `workload` under its entry in `constraints`, if it has one. That a pass
    /// does not fit is a result; any other failure is an error that names the pass.
    pub fn plan_workload(
        &self,
        layer: &Layer,
        workload: Workload,
        constraints: &[(Pass, Constraints)],
        with_front: bool,
    ) -> Result<WorkloadReport, Error> {
        let (chip, none) = (self.chip, Constraints::default());
        let mut passes = Vec::new();
        for &pass in workload.passes() {
            let own = constraints.iter().find(|entry| entry.0 == pass);
            let own = own.map_or(&none, |entry| &entry.1);
            let planned = self.plan(layer, pass, own).and_then(|search| {
                let front = with_front.then(|| self.front(layer, pass, own));
                Ok(PlannedPass {
                    pass,
                    search,
                    front: front.transpose()?,
                })
            });
            match planned {
                Ok(planned) => passes.push(planned),
                Err(error) if let ErrorKind::DoesNotFit { needed, allowed } = *error.kind() => {
                    return Ok(WorkloadReport::DoesNotFit {
                        chip,
                        pass,
                        needed,
                        allowed,
                    });
                }
                Err(error) => return Err(error.in_pass(pass.name())),
            }
        }
        let plans = Vec::from_iter(passes.iter().map(|planned| planned.search.best.clone()));
        let estimate = self.combine(layer, workload, &plans)?;
        Ok(WorkloadReport::Fits {
            chip,
            estimate,
            passes,
        })
    }
}

impl WorkloadReport {
    /// The reasons to read the report with care.
    pub fn warnings(&self) -> Vec<String> {
        let Self::Fits {
            estimate, passes, ..
        } = self
        else {
            return Vec::new();
        };
        let cut_short = passes.iter().filter(|planned| {
            let front = planned.front.as_ref().map(|front| front.stop);
            planned.search.stop == Stop::Budget || front == Some(Stop::Budget)
        });
        let warning = |PlannedPass { pass, .. }: &_| {
            format!("a search for {pass} ran out of --budget, so better plans may exist")
        };
        cut_short.map(warning).chain(estimate.warning()).collect()
    }
}
