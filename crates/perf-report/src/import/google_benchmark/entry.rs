//! One item of `benchmarks`: a repetition, or an aggregate of several.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::limits::MAX_COLUMNS;

/// The fields that hold a number and are no counter.
const BOOKKEEPING: [&str; 10] = [
    "family_index",
    "per_family_instance_index",
    "repetitions",
    "repetition_index",
    "threads",
    "iterations",
    "real_coefficient",
    "cpu_coefficient",
    "complexity_n",
    "rms",
];

#[derive(Default)]
pub(super) struct Entry {
    /// All repetitions and aggregates of a benchmark share this name.
    pub(super) name: String,
    pub(super) aggregate: Option<String>,
    pub(super) has_failed: bool,
    pub(super) is_skipped: bool,
    pub(super) error_message: Option<String>,
    pub(super) real_time: Option<f64>,
    pub(super) cpu_time: Option<f64>,
    pub(super) unit: Unit,
    pub(super) counters: Vec<(String, f64)>,
}

impl Entry {
    /// Whether it is the fit of a family's complexity, or that fit's error. Old files say so only
    /// in the name.
    pub(super) fn is_fit(&self) -> bool {
        let by_name = || {
            self.name
                .rsplit_once('_')
                .filter(|_| self.real_time.is_none() && !self.has_failed)
        };
        let kind = self.aggregate.as_deref().or_else(|| Some(by_name()?.1));
        matches!(kind, Some("BigO" | "RMS"))
    }
}

/// Each is worth so many nanoseconds.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Unit {
    #[default]
    Ns = 1,
    Us = 1_000,
    Ms = 1_000_000,
    S = 1_000_000_000,
}

// Counters stand among the other fields. `serde(flatten)` would hold whatever else stands there in
// memory, at many times its size.
impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Entry {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a benchmark")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        let (mut name, mut run_name) = (None, None);
        while let Some(field) = fields.next_key::<String>()? {
            match &*field {
                "name" => name = fields.next_value()?,
                "run_name" => run_name = fields.next_value()?,
                "aggregate_name" => self.aggregate = fields.next_value()?,
                "error_occurred" => self.has_failed = fields.next_value()?,
                "skipped" => self.is_skipped = fields.next_value()?,
                "error_message" => self.error_message = fields.next_value()?,
                "real_time" => self.real_time = fields.next_value()?,
                "cpu_time" => self.cpu_time = fields.next_value()?,
                "time_unit" => self.unit = fields.next_value()?,
                _ => {
                    let json = fields.next_value::<&RawValue>()?.get();
                    let is_number = json.starts_with(|c: char| c == '-' || c.is_ascii_digit());
                    if is_number && !BOOKKEEPING.contains(&&*field) {
                        let too_large = |_| de::Error::custom("number out of range");
                        let number = serde_json::from_str(json).map_err(too_large)?;
                        self.counters.push((field, number));
                    }
                }
            }
            if self.counters.len() > MAX_COLUMNS {
                let excess = format_args!("over {MAX_COLUMNS} counters");
                return Err(de::Error::custom(excess));
            }
        }
        let name: Option<String> = run_name.or(name);
        self.name = name.ok_or_else(|| de::Error::missing_field("name"))?;
        Ok(self)
    }
}
