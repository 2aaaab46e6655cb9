//! A comparison as JSON.

use serde::{Serialize, Serializer};

use super::{Comparison, Quantity, Row};
use crate::prelude::*;
use crate::stage::UNKNOWN;
use crate::{Attribution, Scope, Stage, Warning};

#[derive(Serialize)]
struct Document<'a> {
    pass: &'static str,
    #[serde(flatten)]
    scope: Scope,
    parallel_split: u64,
    serial_split: u64,
    measured: ByRow<Figures>,
    estimate: ByRow<Figures>,
    difference_percent: Percentages,
    impact_percent: ByRow<Percentages>,
    worklist_bytes: u64,
    warnings: &'a [Warning],
}

#[derive(Serialize)]
struct Figures {
    cycles: Option<u64>,
    memory_bytes: Option<u64>,
}

#[derive(Serialize)]
struct Percentages {
    cycles: Option<f64>,
    memory: Option<f64>,
}

/// A map that keeps the order of the table's rows.
struct ByRow<T>(Vec<(&'static str, T)>);

impl<T> ByRow<T> {
    /// Makes each value from the row's cycles and its memory.
    fn new(comparison: &Comparison, value: impl Fn(Row, Row) -> T) -> Self {
        let rows = comparison
            .rows(Quantity::Cycles)
            .zip(comparison.rows(Quantity::Memory));
        Self(
            rows.map(|(cycles, memory)| (cycles.name, value(cycles, memory)))
                .collect(),
        )
    }

    fn without_unknown(mut self) -> Self {
        self.0.retain(|(name, _)| *name != UNKNOWN);
        self
    }
}

impl<T: Serialize> Serialize for ByRow<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let side = |figure: fn(Row) -> Option<u64>| {
            ByRow::new(self, |cycles, memory| Figures {
                cycles: figure(cycles),
                memory_bytes: figure(memory),
            })
        };
        let impact = ByRow::new(self, |cycles, memory| Percentages {
            cycles: cycles.impact_percent,
            memory: memory.impact_percent,
        });
        let document = Document {
            pass: self.pass.name(),
            scope: self.scope,
            parallel_split: self.parallel_split,
            serial_split: self.serial_split,
            measured: side(|row| row.measured),
            estimate: side(|row| row.estimate).without_unknown(),
            difference_percent: Percentages {
                cycles: self.difference_percent(Quantity::Cycles),
                memory: self.difference_percent(Quantity::Memory),
            },
            impact_percent: impact.without_unknown(),
            worklist_bytes: self.worklists.0,
            warnings: &self.warnings,
        };
        document.serialize(serializer)
    }
}

impl Comparison {
    /// The comparison's document, with `programs` added: each one's variables and what they count for.
    pub fn with_variables(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct WithPrograms<'a> {
            #[serde(flatten)]
            comparison: &'a Comparison,
            programs: &'a [Attribution],
        }
        WithPrograms {
            comparison: self,
            programs: &self.programs,
        }
    }
}

#[derive(Serialize)]
struct JsonProgram<'a> {
    name: &'a str,
    stage: &'static str,
    in_loop: bool,
    variables: Vec<JsonVariable<'a>>,
}

#[derive(Serialize)]
struct JsonVariable<'a> {
    name: &'a str,
    bytes: u64,
    always_live: bool,
    counted_as: String,
}

impl Serialize for Attribution {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let variables = self
            .variables
            .iter()
            .map(|(variable, charge)| JsonVariable {
                name: &variable.name,
                bytes: variable.bytes.0,
                always_live: variable.always_live,
                counted_as: charge.to_string(),
            });
        let program = JsonProgram {
            name: &self.name,
            stage: self.stage.map_or(UNKNOWN, Stage::name),
            in_loop: self.in_loop,
            variables: variables.collect(),
        };
        program.serialize(serializer)
    }
}
