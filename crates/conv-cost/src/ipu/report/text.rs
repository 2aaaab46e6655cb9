//! The plans, for people.

use core::fmt::{self, Display, Formatter};

use plain_text::table;

use super::{PlannedPass, WorkloadReport};
use crate::figure::kibibytes;
use crate::ipu::CostedPlan;
use crate::prelude::*;
use crate::{ErrorKind, Stage};

impl Display for WorkloadReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fits {
                chip,
                estimate,
                passes,
            } => {
                let names = Vec::from_iter(passes.iter().map(|planned| planned.pass.name()));
                writeln!(f, "{chip}, {}\n", names.join(" + "))?;
                estimate.text("of temporary memory on a tile").fmt(f)?;
                passes.iter().try_for_each(|it| write_pass(f, it))?;
                f.write_str(
                    "\nThis predicts PopLibs' simulated cycles, not a measurement on silicon.\n",
                )
            }
            &Self::DoesNotFit {
                pass,
                needed,
                allowed,
                ..
            } => {
                let cause = ErrorKind::DoesNotFit { needed, allowed };
                writeln!(f, "{pass} {cause} on each tile")
            }
        }
    }
}

fn write_pass(f: &mut Formatter<'_>, planned: &PlannedPass) -> fmt::Result {
    let (pass, best) = (planned.pass, &planned.search.best);
    let (cycles, tiles) = (best.cycles().0, best.plan.partition.tiles());
    let memory = kibibytes(best.memory());
    writeln!(f, "\n{pass}: {cycles} cycles on {tiles} tiles, {memory}")?;
    for line in best.plan.to_string().lines() {
        writeln!(f, "  {line}")?;
    }
    let stages = Stage::ALL.map(|stage| (stage, best.stage_cycles(stage).0));
    let busy = stages.iter().filter(|(_, cycles)| *cycles > 0);
    let busy = Vec::from_iter(busy.map(|(stage, cycles)| format!("{stage} {cycles}")));
    writeln!(f, "  cycles: {}", busy.join(", "))?;
    if let Some(front) = &planned.front {
        let header = ["cycles", "bytes", "tiles", "serial steps", "method"];
        let rows = front.best.iter().map(front_row);
        write!(f, "\n{}", table(&header, &[0, 1, 2, 3], rows))?;
    }
    Ok(())
}

fn front_row(point: &CostedPlan) -> [String; 5] {
    [
        point.cycles().0.to_string(),
        point.memory().0.to_string(),
        point.plan.partition.tiles().to_string(),
        point.plan.partition.iterations().to_string(),
        point.plan.method.name().into(),
    ]
}
