//! The parts of a trace's report whose JSON adds figures that are worked out from their fields.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{Activity, Counters, LoopReport, TileReport, TraceReport};
use crate::{Scope, Warning};

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    scope: Scope,
    slowest_tile: Option<u32>,
    summary: Activity,
    tiles: &'a [TileReport],
    skipped_lines: u64,
    warnings: &'a [Warning],
}

impl Serialize for TraceReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let document = Document {
            scope: self.scope,
            slowest_tile: self.slowest_tile().map(|slowest| slowest.tile),
            summary: self.summary(),
            tiles: &self.tiles,
            skipped_lines: self.skipped_lines,
            warnings: &self.warnings,
        };
        document.serialize(serializer)
    }
}

impl Serialize for Activity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Activity", 3)?;
        fields.serialize_field("cycles", &self.total().cycles)?;
        fields.serialize_field("contexts", &self.contexts)?;
        fields.serialize_field("dimensions", &self.dimensions())?;
        fields.end()
    }
}

#[derive(Serialize)]
struct JsonLoop<'a> {
    name: &'a str,
    #[serde(flatten)]
    counters: Counters,
    count: u64,
    cycles_per_count: Option<u64>,
}

impl Serialize for LoopReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let row = JsonLoop {
            name: &self.name,
            counters: self.counters,
            count: self.count,
            cycles_per_count: self.cycles_per_count(),
        };
        row.serialize(serializer)
    }
}
