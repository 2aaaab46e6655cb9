//! Where one program's cycles and variables are counted.
//!
//! A profile has sizes over all tiles. Without `--all-tiles` they are divided by the step's active
//! tiles, so the figure is a mean. A step inside the loop raises its stage; one outside adds to it.
//!
//! | Step | Variable, first match | Counts for |
//! |---|---|---|
//! | `DoExchange` | `partialReduceOut`, `mergedVars` | transform, the largest step |
//! | | `zeroPadding#` | tileLevelTransform, the largest step |
//! | | `message`, or not always live | exchange, or broadcast if the program's name has `tileLevelActs` |
//! | `OnTileExecute` | `worklist` | the work-lists, which are in no total |
//! | | `tileLevelActs`, `zeroPadding#`, `mergedVars`, `partialReduceOut` | nothing |
//! | | any other | the stage that the rules give |
//! | Any other | any | nothing, with a warning |
//!
//! The measured total is broadcast + rearrangement + tileLevelTransform + the largest of compute,
//! exchange, transform, reduction, dynamicSlice, dynamicUpdate and unknown. The planner's total follows
//! another rule, which the report states.

use core::fmt;

use super::{Program, ProgramKind, Rules, Variable};
use crate::prelude::*;
use crate::stage::UNKNOWN;
use crate::{Pass, Stage};

/// Programs that carry a pass's name but are no part of its convolution.
const NOT_CONVOLUTION: [&str; 2] = ["UpdateWeights", "loopIncrement"];

/// Variables that are counted where they are exchanged, and so not where they are computed on.
const COUNTED_IN_EXCHANGE: [&str; 4] = [
    "tileLevelActs",
    "zeroPadding#",
    "mergedVars",
    "partialReduceOut",
];

/// How one program of a pass was counted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attribution {
    /// The program's name.
    pub name: String,
    /// What it does.
    pub kind: ProgramKind,
    /// The stage that its cycles count for, if a rule matches.
    pub stage: Option<Stage>,
    /// Whether it lies under a `Repeat`.
    pub in_loop: bool,
    /// Its variables, and what each counts for.
    pub variables: Vec<(Variable, Charge)>,
}

/// What a variable's bytes count for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Charge {
    /// This stage's memory: added to it, or from inside the loop, raising it.
    Stage(Stage),
    /// This stage's memory, which the largest step sets, in the loop or not.
    Peak(Stage),
    /// The memory of programs that no rule matches.
    Unknown,
    /// The work-lists, which are in no total.
    WorkList,
    /// Nothing: it is not temporary, or another step counts it.
    Nothing,
}

impl Attribution {
    /// Whether the program has variables, but is of a kind whose memory is not measured.
    pub(crate) fn has_unmeasured_memory(&self) -> bool {
        let is_measured = matches!(self.kind, ProgramKind::Exchange | ProgramKind::Compute);
        !is_measured && !self.variables.is_empty()
    }

    /// How `program` counts, or `None` if it is no part of `pass`.
    pub(super) fn of(program: &Program, in_loop: bool, pass: Pass, rules: &Rules) -> Option<Self> {
        let name = &program.name;
        let in_pass = name.split('/').any(|part| part == pass.name());
        if !in_pass || contains_any(name, &NOT_CONVOLUTION) {
            return None;
        }
        let stage = rules.stage(name, in_loop);
        let exchange_stage = if name.contains("tileLevelActs") {
            Stage::Broadcast
        } else {
            Stage::Exchange
        };
        let charge = |variable| match program.kind {
            ProgramKind::Exchange => charge_exchanged(variable, exchange_stage),
            ProgramKind::Compute => charge_computed(variable, stage),
            ProgramKind::Repeat | ProgramKind::Other => Charge::Nothing,
        };
        let variables = program.variables.iter();
        Some(Self {
            name: name.clone(),
            kind: program.kind,
            stage,
            in_loop,
            variables: variables.map(|var| (var.clone(), charge(var))).collect(),
        })
    }
}

fn charge_exchanged(variable: &Variable, stage: Stage) -> Charge {
    let name = &variable.name;
    if contains_any(name, &["partialReduceOut", "mergedVars"]) {
        Charge::Peak(Stage::Transform)
    } else if name.contains("zeroPadding#") {
        Charge::Peak(Stage::TileLevelTransform)
    } else if name.contains("message") || !variable.always_live {
        Charge::Stage(stage)
    } else {
        Charge::Nothing
    }
}

fn charge_computed(variable: &Variable, stage: Option<Stage>) -> Charge {
    if variable.name.contains("worklist") {
        Charge::WorkList
    } else if contains_any(&variable.name, &COUNTED_IN_EXCHANGE) {
        Charge::Nothing
    } else {
        stage.map_or(Charge::Unknown, Charge::Stage)
    }
}

fn contains_any(name: &str, texts: &[&str]) -> bool {
    texts.iter().any(|text| name.contains(text))
}

impl fmt::Display for Charge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Stage(stage) | Self::Peak(stage) => stage.name(),
            Self::Unknown => UNKNOWN,
            Self::WorkList => "worklist",
            Self::Nothing => "nothing",
        })
    }
}
