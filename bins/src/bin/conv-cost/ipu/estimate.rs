//! `estimate`

use std::fmt::{self, Display};
use std::fs;

use accelkit::Answer;
use accelkit::output::{self, Format};
use anyhow::{Context, Result};
use conv_cost::ipu::{Chip, Constraints, CostedPlan, Ipu, Plan, Search, Stop};
use conv_cost::{DataType, Error, ErrorKind, Layer, Pass, Stage};
use serde::Serialize;
use serde_json::{Value, json};

use crate::args;
use crate::explain::{self, EstimateJson, kibibytes};

/// What the searches for one pass found.
struct Planned {
    pass: Pass,
    search: Search<CostedPlan>,
    front: Option<Search<Vec<CostedPlan>>>,
}

pub(crate) fn estimate(args: &args::Estimate, chip: Chip, format: Format) -> Result<Answer> {
    let (layer, flags) = (args.layer.layer(DataType::Half)?, &args.ipu);
    let ipu = flags.ipu(chip)?;
    let mut passes = Vec::new();
    for (pass, constraints) in flags.passes()? {
        match Planned::new(&ipu, &layer, pass, &constraints, flags.front) {
            Ok(planned) => passes.push(planned),
            Err(error) => return refuse(error, chip, pass, format),
        }
    }
    let plans = Vec::from_iter(passes.iter().map(|planned| planned.search.best.clone()));
    let estimate = ipu.combine(&layer, flags.workload(), &plans)?;
    explain::warn_if_unvalidated(estimate.unvalidated);

    if let Some(folder) = &flags.write_estimates {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        for Planned { pass, search, .. } in &passes {
            let path = folder.join(format!("{pass}-plan-estimates.txt"));
            output::write_file(&path, search.best.estimates.to_string().as_bytes())?;
        }
    }
    match format {
        Format::Json => output::print_json(&Json {
            target: chip.name(),
            fits: true,
            estimate: (&estimate).into(),
            passes: passes.iter().map(PassJson::from).collect(),
        })?,
        Format::Text => {
            let names =
                Vec::from_iter(passes.iter().map(|planned| planned.pass.name())).join(" + ");
            let summary = explain::text(&estimate, "of temporary memory on a tile");
            output::print(format_args!("{chip}, {names}\n\n{summary}"))?;
            passes.iter().try_for_each(output::print)?;
            output::print(
                "\nThis predicts PopLibs' simulated cycles, not a measurement on silicon.\n",
            )?;
        }
    }
    Ok(Answer::Yes)
}

/// That a layer does not fit is an answer. Any other failure is an error.
fn refuse(error: Error, chip: Chip, pass: Pass, format: Format) -> Result<Answer> {
    let ErrorKind::DoesNotFit {
        needed, allowed, ..
    } = *error.kind()
    else {
        return Err(error).context(pass);
    };
    match format {
        Format::Text => output::print_lines([format_args!("{pass} {error} on each tile")])?,
        Format::Json => output::print_json(&json!({
            "target": chip.name(),
            "fits": false,
            "pass": pass.name(),
            "needed_bytes": needed.0,
            "allowed_bytes": allowed.0,
        }))?,
    }
    Ok(Answer::No)
}

impl Planned {
    fn new(
        ipu: &Ipu,
        layer: &Layer,
        pass: Pass,
        constraints: &Constraints,
        with_front: bool,
    ) -> Result<Self, Error> {
        let search = ipu.plan(layer, pass, constraints)?;
        let front = with_front
            .then(|| ipu.front(layer, pass, constraints))
            .transpose()?;
        if search.stop != Stop::Complete
            || front
                .as_ref()
                .is_some_and(|front| front.stop != Stop::Complete)
        {
            output::warn(format_args!(
                "a search for {pass} ran out of --budget, so better plans may exist"
            ));
        }
        Ok(Self {
            pass,
            search,
            front,
        })
    }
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

#[derive(Serialize)]
struct Json {
    target: &'static str,
    fits: bool,
    #[serde(flatten)]
    estimate: EstimateJson,
    passes: Vec<PassJson>,
}

#[derive(Serialize)]
struct PassJson {
    pass: &'static str,
    #[serde(flatten)]
    best: PlanJson,
    stages: Value,
    search: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    front: Option<Vec<PlanJson>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    front_search: Option<Value>,
}

#[derive(Serialize)]
struct PlanJson {
    cycles: u64,
    memory_bytes: u64,
    tiles: u64,
    serial_split: u64,
    plan: Plan,
}

impl From<&CostedPlan> for PlanJson {
    fn from(costed: &CostedPlan) -> Self {
        Self {
            cycles: costed.cycles().0,
            memory_bytes: costed.memory().0,
            tiles: costed.plan.partition.tiles(),
            serial_split: costed.plan.partition.iterations(),
            plan: costed.plan,
        }
    }
}

impl From<&Planned> for PassJson {
    fn from(
        Planned {
            pass,
            search,
            front,
        }: &Planned,
    ) -> Self {
        let effort = |stop, steps| json!({ "complete": stop == Stop::Complete, "steps": steps });
        let stages = search.best.estimates.stages.iter().map(|(stage, cost)| {
            let (cycles, memory) = (
                search.best.stage_cycles(stage).0,
                cost.memory.map(|bytes| bytes.0),
            );
            (
                stage.name(),
                json!({ "cycles": cycles, "memory_bytes": memory }),
            )
        });
        Self {
            pass: pass.name(),
            best: (&search.best).into(),
            stages: stages.collect(),
            search: effort(search.stop, search.steps),
            front: front
                .as_ref()
                .map(|front| front.best.iter().map(PlanJson::from).collect()),
            front_search: front.as_ref().map(|front| effort(front.stop, front.steps)),
        }
    }
}
