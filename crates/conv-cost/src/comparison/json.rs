//! A comparison as JSON.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{Comparison, Quantity};
use crate::prelude::*;
use crate::stage::UNKNOWN;
use crate::{Attribution, Bytes, Cost, Scope, Stage, Warning};

#[derive(Serialize)]
struct Document<'a> {
    pass: &'static str,
    #[serde(flatten)]
    scope: Scope,
    parallel_split: u64,
    serial_split: u64,
    measured: ByRow<Cost>,
    estimate: ByRow<Cost>,
    difference_percent: Percentages,
    impact_percent: ByRow<Percentages>,
    worklist_bytes: Bytes,
    warnings: &'a [Warning],
}

#[derive(Serialize)]
struct Percentages {
    cycles: Option<f64>,
    memory: Option<f64>,
}

/// A map that keeps the order of the table's rows.
struct ByRow<T>(Vec<(&'static str, T)>);

impl<T> ByRow<T> {
    /// Only the measured side has a row for unknown programs.
    fn without_unknown(rows: impl Iterator<Item = (&'static str, T)>) -> Self {
        Self(rows.filter(|(name, _)| *name != UNKNOWN).collect())
    }
}

impl<T: Serialize> Serialize for ByRow<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rows = self.rows(Quantity::Cycles).zip(self.rows(Quantity::Memory));
        let impact = rows.map(|(time, space)| {
            let (cycles, memory) = (time.impact_percent, space.impact_percent);
            (time.name, Percentages { cycles, memory })
        });
        let document = Document {
            pass: self.pass.name(),
            scope: self.scope,
            parallel_split: self.parallel_split,
            serial_split: self.serial_split,
            measured: ByRow(self.measured.rows().collect()),
            estimate: ByRow::without_unknown(self.estimate.rows()),
            difference_percent: Percentages {
                cycles: self.difference_percent(Quantity::Cycles),
                memory: self.difference_percent(Quantity::Memory),
            },
            impact_percent: ByRow::without_unknown(impact),
            worklist_bytes: self.worklists,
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
struct JsonVariable<'a> {
    name: &'a str,
    bytes: Bytes,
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
                bytes: variable.bytes,
                always_live: variable.always_live,
                counted_as: charge.to_string(),
            });
        let mut fields = serializer.serialize_struct("Attribution", 4)?;
        fields.serialize_field("name", &self.name)?;
        fields.serialize_field("stage", self.stage.map_or(UNKNOWN, Stage::name))?;
        fields.serialize_field("in_loop", &self.in_loop)?;
        fields.serialize_field("variables", &Vec::from_iter(variables))?;
        fields.end()
    }
}
