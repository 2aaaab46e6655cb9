//! The plans, for programs.

use conv_cost::Estimate;
use conv_cost::ipu::{Chip, CostedPlan, Plan, Stop};
use serde::Serialize;
use serde_json::{Value, json};

use super::estimate::Planned;

pub(super) fn report(chip: Chip, estimate: &Estimate, passes: &[Planned]) -> impl Serialize {
    Json {
        target: chip.name(),
        fits: true,
        estimate,
        passes: passes.iter().map(PassJson::from).collect(),
    }
}

#[derive(Serialize)]
struct Json<'a> {
    target: &'static str,
    fits: bool,
    #[serde(flatten)]
    estimate: &'a Estimate,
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
