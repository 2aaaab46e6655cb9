//! The plans, for programs.

use alloc::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{PlannedPass, WorkloadReport};
use crate::ipu::{CostedPlan, Plan, Search, Stop};
use crate::prelude::*;
use crate::{Cost, Estimate};

impl Serialize for WorkloadReport {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Fits {
                chip,
                estimate,
                passes,
            } => Document {
                target: chip.name(),
                fits: true,
                estimate,
                passes: passes.iter().map(JsonPass::from).collect(),
            }
            .serialize(to),
            Self::DoesNotFit {
                chip,
                pass,
                needed,
                allowed,
            } => json!({
                "target": chip.name(),
                "fits": false,
                "pass": pass.name(),
                "needed_bytes": needed.0,
                "allowed_bytes": allowed.0,
            })
            .serialize(to),
        }
    }
}

#[derive(Serialize)]
struct Document<'a> {
    target: &'static str,
    fits: bool,
    #[serde(flatten)]
    estimate: &'a Estimate,
    passes: Vec<JsonPass>,
}

#[derive(Serialize)]
struct JsonPass {
    pass: &'static str,
    #[serde(flatten)]
    best: JsonPlan,
    stages: BTreeMap<&'static str, Cost>,
    search: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    front: Option<Vec<JsonPlan>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    front_search: Option<Value>,
}

#[derive(Serialize)]
struct JsonPlan {
    cycles: u64,
    memory_bytes: u64,
    tiles: u64,
    serial_split: u64,
    plan: Plan,
}

impl From<&CostedPlan> for JsonPlan {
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

impl From<&PlannedPass> for JsonPass {
    fn from(planned: &PlannedPass) -> Self {
        let (best, front) = (&planned.search.best, planned.front.as_ref());
        let stages = best.estimates.stages.iter().map(|(stage, cost)| {
            let cycles = Some(best.stage_cycles(stage));
            (stage.name(), Cost { cycles, ..*cost })
        });
        Self {
            pass: planned.pass.name(),
            best: best.into(),
            stages: stages.collect(),
            search: effort(&planned.search),
            front: front.map(|front| front.best.iter().map(JsonPlan::from).collect()),
            front_search: front.map(effort),
        }
    }
}

fn effort<T>(search: &Search<T>) -> Value {
    json!({ "complete": search.stop == Stop::Complete, "steps": search.steps })
}
