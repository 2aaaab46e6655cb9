//! Small traces, composed in code.

use conv_cost::{Counters, Error, Scope, TraceAnalyzer, TraceOptions, TraceReport};

pub(crate) const VERTEX: &str = "__runCodelet_poplin__ConvPartialnx1___half_float";

/// A trace being written, by default for the supervisor of tile 0 at one line a cycle.
#[derive(Clone, Default)]
pub(crate) struct Trace {
    pub(crate) text: String,
    tile: u32,
    context: u8,
    cycle: u64,
}

impl Trace {
    /// A trace whose first line starts a vertex run.
    pub(crate) fn started() -> Self {
        Self::default().wait(1000).start()
    }

    pub(crate) fn start(self) -> Self {
        self.line(VERTEX, 0x100, 0, "add")
    }

    pub(crate) fn on(self, tile: u32, context: u8) -> Self {
        Self {
            tile,
            context,
            ..self
        }
    }

    /// Moves the clock. By -1, it makes the next line the second half of a bundle.
    pub(crate) fn wait(self, cycles: i64) -> Self {
        let cycle = self.cycle.strict_add_signed(cycles);
        Self { cycle, ..self }
    }

    /// Adds a line `offset` bytes past `label`, which is at `base`.
    pub(crate) fn line(mut self, label: &str, base: u64, offset: u64, instruction: &str) -> Self {
        self.cycle += 1;
        let (tile, context, cycle, address) = (self.tile, self.context, self.cycle, base + offset);
        self.text += &format!(
            "t[{tile}.{context}]: {address:#010x} (0x1319315a): {label} + {offset:3}:   \
             {instruction} m @ {cycle}\n"
        );
        self
    }

    /// Adds a line for each offset from `label` and instruction.
    pub(crate) fn lines(self, label: &str, base: u64, lines: &[(u64, &str)]) -> Self {
        lines.iter().fold(self, |trace, (offset, instruction)| {
            trace.line(label, base, *offset, instruction)
        })
    }

    pub(crate) fn report(&self, scope: Scope) -> TraceReport {
        let mut options = strict();
        options.scope = scope;
        analyze(&self.text, options).expect("a valid trace")
    }

    /// The name, cycles and count of each row of the first context, over all splits.
    pub(crate) fn loops(&self) -> Vec<String> {
        let summary = self.report(crate::profiles::ALL_SPLITS).summary();
        let rows = summary.contexts[0].loops.iter();
        rows.map(|row| format!("{} {} x{}", row.name, row.counters.cycles, row.count))
            .collect()
    }
}

pub(crate) fn strict() -> TraceOptions {
    let mut options = TraceOptions::default();
    options.strict = true;
    options
}

pub(crate) fn analyze(text: impl AsRef<[u8]>, options: TraceOptions) -> Result<TraceReport, Error> {
    let mut analyzer = TraceAnalyzer::new(options);
    analyzer.feed(text.as_ref())?;
    analyzer.finish()
}

/// The counters in the order of the table.
pub(crate) fn columns(row: Counters) -> [u64; 6] {
    [
        row.cycles,
        row.stalls,
        row.syncs,
        row.instructions,
        row.bundles,
        row.overlap,
    ]
}
