//! A trace's summary as text, in the layout of PopLibs' report.

use core::fmt::{self, Display, Formatter};

use plain_text::printable;

use super::{Activity, ContextReport, Counters, LoopReport, TraceReport};
use crate::figure::{or_na, significant};
use crate::prelude::*;
use crate::stage::TOTAL;
use crate::table::write_table;

const COUNTER_COLUMNS: [&str; 6] = ["Cycles", "Stalls", "Syncs", "Instns", "Bundles", "Overlap"];
const FIGURE_WIDTH: usize = 8;

impl Display for TraceReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let summary = self.summary();
        self.write_headline(f)?;
        write_contexts(f, &summary)?;
        for context in &summary.contexts {
            write_loops(f, context)?;
        }
        write_dimensions(f, &summary)?;
        self.write_notes(f, &summary)
    }
}

impl TraceReport {
    fn write_headline(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let cycles = |activity: &Activity| activity.total().cycles;
        let all: u64 = self.tiles.iter().map(|tile| cycles(&tile.activity)).sum();
        let tiles = self.tiles.len();
        match self.slowest_tile().filter(|_| !self.scope.all_tiles) {
            Some(slowest) => writeln!(
                f,
                "Reporting {} cycles for tile {} ({all} total cycles for {tiles} tiles):",
                cycles(&slowest.activity),
                slowest.tile,
            ),
            None => writeln!(f, "Reporting {all} total cycles for {tiles} tiles:"),
        }
    }

    fn write_notes(&self, f: &mut Formatter<'_>, summary: &Activity) -> fmt::Result {
        let splits = self.tiles.iter().map(|tile| tile.serial_splits).max();
        if let Some(splits @ 2..) = splits {
            let covered = if self.scope.all_splits {
                "all"
            } else {
                "the first of"
            };
            writeln!(f, "\nNote: This covers {covered} {splits} serial splits.")?;
        }
        let bubbles: u64 = summary.contexts.iter().map(|context| context.bubbles).sum();
        if bubbles > 0 {
            writeln!(
                f,
                "\nNote: {bubbles} register bubble(s): six or more stalls in a row."
            )?;
        }
        Ok(())
    }
}

fn write_contexts(f: &mut Formatter<'_>, activity: &Activity) -> fmt::Result {
    let contexts = activity.contexts.iter();
    let rows = contexts.map(|context| cells(&context_name(context), context.counters));
    let rows = rows.chain([cells(TOTAL, activity.total())]);
    writeln!(f, "\nContext breakdown:\n")?;
    write_counters(f, "Context", &[], rows.collect())
}

fn write_loops(f: &mut Formatter<'_>, context: &ContextReport) -> fmt::Result {
    let mut total = LoopReport::empty(TOTAL);
    context.loops.iter().for_each(|row| total.add(row));
    let rows = context.loops.iter().chain([&total]).map(|row| {
        let mut cells = cells(&row.name, row.counters);
        cells.extend([row.count.to_string(), or_na(row.cycles_per_count())]);
        cells
    });
    let (name, labels) = (context_name(context), context.loops.len());
    writeln!(f, "\nLabel breakdown for {name} ({labels} labels):\n")?;
    write_counters(f, "Loop Name", &["Count", "Cyc/Cnt"], rows.collect())
}

fn write_dimensions(f: &mut Formatter<'_>, activity: &Activity) -> fmt::Result {
    let dimensions = activity.dimensions();
    if !dimensions.is_empty() {
        writeln!(f, "\nSimulated dim size and overhead:\n")?;
    }
    for dimension in dimensions {
        let size = or_na(dimension.size.map(|size| significant(size, 5)));
        let overhead = or_na(dimension.overhead_cycles);
        writeln!(f, "  {:<3}={size}, overhead={overhead}", dimension.name)?;
    }
    Ok(())
}

/// Writes a table with the counters' columns between the `first` and any `further` ones.
fn write_counters(
    f: &mut Formatter<'_>,
    first: &str,
    further: &[&str],
    rows: Vec<Vec<String>>,
) -> fmt::Result {
    let figures = COUNTER_COLUMNS.iter().chain(further);
    let mut columns = Vec::from([(first, 0)]);
    columns.extend(figures.map(|&heading| (heading, FIGURE_WIDTH)));
    write_table(f, &columns, &rows, false)
}

fn cells(name: &str, counters: Counters) -> Vec<String> {
    let Counters {
        cycles,
        stalls,
        syncs,
        instructions,
        bundles,
        overlap,
    } = counters;
    let figures = [cycles, stalls, syncs, instructions, bundles, overlap];
    let mut cells = Vec::from([printable(name).to_string()]);
    cells.extend(figures.map(|figure| figure.to_string()));
    cells
}

fn context_name(context: &ContextReport) -> String {
    match context.context {
        0 => "supervisor".into(),
        worker => format!("worker {worker:>3}"),
    }
}
