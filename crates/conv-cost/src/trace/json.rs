//! A trace's report as JSON.

use serde::{Serialize, Serializer};

use super::{Activity, ContextReport, Counters, Dimension, LoopReport, TraceReport};
use crate::prelude::*;
use crate::{Scope, Warning};

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    scope: Scope,
    slowest_tile: Option<u32>,
    summary: JsonActivity<'a>,
    tiles: Vec<JsonTile<'a>>,
    skipped_lines: u64,
    warnings: &'a [Warning],
}

#[derive(Serialize)]
struct JsonTile<'a> {
    tile: u32,
    serial_splits: u64,
    #[serde(flatten)]
    activity: JsonActivity<'a>,
}

#[derive(Serialize)]
struct JsonActivity<'a> {
    cycles: u64,
    contexts: Vec<JsonContext<'a>>,
    dimensions: Vec<Dimension>,
}

#[derive(Serialize)]
struct JsonContext<'a> {
    context: u8,
    #[serde(flatten)]
    counters: &'a Counters,
    bubbles: u64,
    loops: Vec<JsonLoop<'a>>,
}

#[derive(Serialize)]
struct JsonLoop<'a> {
    name: &'a str,
    #[serde(flatten)]
    counters: &'a Counters,
    count: u64,
    cycles_per_count: Option<u64>,
}

impl Serialize for TraceReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let summary = self.summary();
        let tiles = self.tiles.iter().map(|tile| JsonTile {
            tile: tile.tile,
            serial_splits: tile.serial_splits,
            activity: activity(&tile.activity),
        });
        let document = Document {
            scope: self.scope,
            slowest_tile: self.slowest_tile().map(|slowest| slowest.tile),
            summary: activity(&summary),
            tiles: tiles.collect(),
            skipped_lines: self.skipped_lines,
            warnings: &self.warnings,
        };
        document.serialize(serializer)
    }
}

fn activity(activity: &Activity) -> JsonActivity<'_> {
    JsonActivity {
        cycles: activity.total().cycles,
        contexts: activity.contexts.iter().map(context).collect(),
        dimensions: activity.dimensions(),
    }
}

fn context(context: &ContextReport) -> JsonContext<'_> {
    JsonContext {
        context: context.context,
        counters: &context.counters,
        bubbles: context.bubbles,
        loops: context.loops.iter().map(row).collect(),
    }
}

fn row(row: &LoopReport) -> JsonLoop<'_> {
    JsonLoop {
        name: &row.name,
        counters: &row.counters,
        count: row.count,
        cycles_per_count: row.cycles_per_count(),
    }
}
