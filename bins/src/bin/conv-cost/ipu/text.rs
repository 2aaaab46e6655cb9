//! The plans, for people.

use std::fmt::{self, Display};

use accelkit::output;
use conv_cost::ipu::{Chip, Plan};
use conv_cost::{Estimate, Stage};
use itertools::Itertools;

use super::estimate::Planned;
use crate::explain::{self, kibibytes};

pub(super) fn report(chip: Chip, estimate: &Estimate, passes: &[Planned]) -> String {
    format!(
        "{chip}, {}\n\n{}{}\nThis predicts PopLibs' simulated cycles, not a measurement on silicon.\n",
        passes.iter().map(|planned| planned.pass).format(" + "),
        explain::text(estimate, "of temporary memory on a tile"),
        passes.iter().format(""),
    )
}

impl Display for Planned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let best = &self.search.best;
        let (cycles, tiles) = (best.cycles().0, best.plan.partition.tiles());
        writeln!(
            f,
            "\n{}: {cycles} cycles on {tiles} tiles, {}",
            self.pass,
            kibibytes(best.memory())
        )?;
        for line in best.plan.to_string().lines() {
            writeln!(f, "  {line}")?;
        }
        let busy = Stage::ALL
            .into_iter()
            .filter(|&stage| best.stage_cycles(stage).0 > 0);
        let stages =
            Vec::from_iter(busy.map(|stage| format!("{stage} {}", best.stage_cycles(stage).0)));
        writeln!(f, "  cycles: {}", stages.join(", "))?;
        let Some(front) = &self.front else {
            return Ok(());
        };
        let rows = front.best.iter().map(|point| {
            let Plan {
                method, partition, ..
            } = point.plan;
            let figures = [
                point.cycles().0,
                point.memory().0,
                partition.tiles(),
                partition.iterations(),
            ];
            figures
                .iter()
                .map(u64::to_string)
                .chain([method.name().into()])
                .collect()
        });
        let header = ["cycles", "bytes", "tiles", "serial steps", "method"];
        write!(f, "\n{}", output::table(&header, &[0, 1, 2, 3], rows))
    }
}
