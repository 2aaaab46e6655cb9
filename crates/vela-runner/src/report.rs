//! What `npu-config compile` prints.

use std::fmt;

use itertools::Itertools;
use npu_config::{Budget, Excess, LayerReport, Setup, Usage};
use plain_text::printable;

use crate::Compiled;

/// The result of [`Build::update`](crate::Build::update). `Display` and `Serialize` give the two
/// reports of `npu-config compile`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct BuildReport<'a> {
    /// The path of the compiled model, unless it is over budget.
    pub output: Option<String>,
    /// The path of Vela's summary, likewise.
    pub summary: Option<String>,
    /// Whether Vela compiled the model just now.
    pub rebuilt: bool,
    vela_version: &'a str,
    #[cfg_attr(feature = "serde", serde(flatten))]
    setup: &'a Setup,
    /// Vela's figures.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub usage: Usage,
    /// Whether they are within the budget and the arena size.
    pub fits: bool,
    /// The limits that they exceed.
    pub excesses: Vec<Excess>,
    peak_layer: Option<Layer>,
    cpu_operator_count: usize,
    cpu_operators: Vec<Layer>,
    /// The reasons to read the report with care, for people.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
struct Layer {
    op: String,
    name: String,
}

impl<'a> BuildReport<'a> {
    /// Holds `compiled` to `budget`. The report has no paths yet.
    pub(crate) fn new(
        vela_version: &'a str,
        setup: &'a Setup,
        compiled: &Compiled,
        budget: &Budget,
    ) -> Self {
        let usage = Usage::reported(&compiled.summary, setup.layout());
        let excesses = budget.excesses(&usage, setup);
        let layer = |it: &LayerReport| Layer {
            op: it.operator.clone(),
            name: it.name.clone(),
        };
        let on_cpu = Vec::from_iter(compiled.layers.iter().filter(|it| it.on_cpu).map(layer));
        let warnings = [
            cpu_warning(compiled.cpu_operator_count, &on_cpu),
            budget.warning(setup),
        ];
        Self {
            output: None,
            summary: None,
            rebuilt: false,
            vela_version,
            setup,
            usage,
            fits: excesses.is_empty(),
            excesses,
            peak_layer: compiled.peak_layer().map(layer),
            cpu_operator_count: compiled.cpu_operator_count,
            cpu_operators: on_cpu,
            warnings: warnings.into_iter().flatten().collect(),
        }
    }
}

/// Vela's legacy core gives only the `count`, and lists no operator.
fn cpu_warning(count: usize, listed: &[Layer]) -> Option<String> {
    let kinds = listed.iter().map(|it| &it.op).sorted().dedup_with_count();
    let mut kinds = kinds.map(|(count, op)| format!("{count} {}", printable(op)));
    let which = match count {
        0 => return None,
        _ if listed.is_empty() => format!("{count} in all"),
        _ => kinds.join(", "),
    };
    Some(format!(
        "operators stay on the CPU, and their time is not in the latency: {which}"
    ))
}

impl fmt::Display for BuildReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.output.as_ref().map(printable) {
            Some(path) if self.rebuilt => writeln!(f, "Wrote {path}\n")?,
            Some(path) => writeln!(f, "{path} is up to date\n")?,
            None => writeln!(f, "Over budget, so nothing was written\n")?,
        }
        let (names, version) = (self.setup.names(), self.vela_version);
        writeln!(f, "setup    {names}; Vela {version}")?;
        let (milliseconds, cycles) = (self.usage.latency_s * 1e3, self.usage.cycles);
        writeln!(f, "latency  {milliseconds:.3} ms, {cycles} cycles")?;
        for (memory, bytes) in self.usage.memories() {
            writeln!(f, "{memory:9}{bytes} bytes")?;
        }
        for excess in &self.excesses {
            writeln!(f, "over     {excess}")?;
        }
        if let Some(Layer { op, name }) = &self.peak_layer
            && self.excesses.iter().any(|it| it.resource.is_sram())
        {
            writeln!(f, "peak     at {} `{}`", printable(op), printable(name))?;
        }
        let mut summary = self.summary.iter().map(printable);
        summary.try_for_each(|path| writeln!(f, "summary  {path}, which perf-report reads"))
    }
}
