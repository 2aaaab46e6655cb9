//! What `compile` prints.

use accelkit::output;
use itertools::Itertools;
use npu_config::{Budget, Excess, LayerReport, Resource, Setup, Usage};
use serde::Serialize;
use vela_runner::{Compiled, Vela};

#[derive(Serialize)]
pub(super) struct Report<'a> {
    /// Null if the model is over budget.
    pub(super) output: Option<String>,
    /// The path of Vela's summary, or null likewise.
    pub(super) summary: Option<String>,
    rebuilt: bool,
    vela_version: &'a str,
    #[serde(flatten)]
    setup: &'a Setup,
    #[serde(flatten)]
    usage: Usage,
    pub(super) fits: bool,
    excesses: Vec<Excess>,
    peak_layer: Option<Layer<'a>>,
    cpu_operator_count: usize,
    cpu_operators: Vec<Layer<'a>>,
}

#[derive(Serialize)]
struct Layer<'a> {
    op: &'a str,
    name: &'a str,
}

impl<'a> Report<'a> {
    pub(super) fn new(
        vela: &'a Vela,
        setup: &'a Setup,
        compiled: &'a Compiled,
        budget: &Budget,
        rebuilt: bool,
    ) -> Self {
        let usage = Usage::reported(&compiled.summary, setup.layout());
        let excesses = budget.excesses(&usage, setup);
        let layer = |it: &'a LayerReport| Layer {
            op: &it.operator,
            name: &it.name,
        };
        let on_cpu = compiled.layers.iter().filter(|it| it.on_cpu);
        Self {
            output: None,
            summary: None,
            rebuilt,
            vela_version: vela.version(),
            setup,
            usage,
            fits: excesses.is_empty(),
            excesses,
            peak_layer: compiled.peak_layer().map(layer),
            cpu_operator_count: compiled.cpu_operator_count,
            cpu_operators: on_cpu.map(layer).collect(),
        }
    }

    pub(super) fn text(&self) -> String {
        let (names, usage) = (self.setup.names(), self.usage);
        let verdict = match &self.output {
            Some(path) if self.rebuilt => format!("Wrote {path}"),
            Some(path) => format!("{path} is up to date"),
            None => "Over budget, so nothing was written".into(),
        };
        let sizes = [
            ("SRAM", usage.sram_bytes),
            ("flash", usage.flash_bytes),
            ("DRAM", usage.dram_bytes),
        ];
        let sizes = (sizes.iter().filter(|(_, bytes)| *bytes > 0))
            .map(|(name, bytes)| format!("{name:9}{bytes} bytes\n"));
        let excesses = self.excesses.iter().map(|it| format!("over     {it}\n"));
        let is_sram = |it: &Excess| matches!(it.resource, Resource::Sram | Resource::ArenaCache);
        let peak = self
            .peak_layer
            .iter()
            .filter(|_| self.excesses.iter().any(is_sram));
        let peak = peak.map(|it| format!("peak     at {} `{}`\n", it.op, it.name.escape_debug()));
        let summary = self.summary.iter();
        let summary = summary.map(|path| format!("summary  {path}, which perf-report reads\n"));
        format!(
            "{verdict}\n\n\
             setup    {names}; Vela {}\n\
             latency  {:.3} ms, {} cycles\n{}",
            self.vela_version,
            usage.latency_s * 1e3,
            usage.cycles,
            sizes.chain(excesses).chain(peak).chain(summary).format(""),
        )
    }

    pub(super) fn warn(&self) {
        let kinds = self.cpu_operators.iter().map(|it| it.op).sorted();
        let kinds = kinds
            .dedup_with_count()
            .map(|(count, op)| format!("{count} {op}"));
        let which = match self.cpu_operator_count {
            0 => return,
            count if self.cpu_operators.is_empty() => format!("{count} in all"),
            _ => kinds.format(", ").to_string(),
        };
        output::warn(format_args!(
            "operators stay on the CPU, and their time is not in the latency: {which}"
        ));
    }
}
