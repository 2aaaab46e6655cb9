//! What `npu-config compile` prints.

use std::fmt;

use itertools::Itertools;
use npu_config::{Budget, Excess, Setup, Usage};
use plain_text::printable;

use crate::layers::Layer;
use crate::{Compiled, Job};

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
    /// What the compiled model takes.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub usage: Usage,
    /// Whether they are within the budget and the arena size.
    pub fits: bool,
    /// The limits that they exceed.
    pub excesses: Vec<Excess>,
    peak_layer: Option<Layer>,
    cpu_operators: Vec<Layer>,
    #[cfg_attr(feature = "serde", serde(skip))]
    budget: Budget,
    /// The reasons to read the report with care, for people.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub warnings: Vec<String>,
}

impl<'a> BuildReport<'a> {
    /// Holds `compiled` to `budget`. The report has no paths yet.
    pub(crate) fn new(
        vela_version: &'a str,
        job: &Job<'a>,
        compiled: &Compiled,
        budget: &Budget,
    ) -> Self {
        let usage = compiled.usage(job.setup);
        let excesses = budget.excesses(&usage, job.setup);
        let cpu_operators = Layer::on_cpu(compiled);
        let on_cpu = cpu_warning(&cpu_operators).filter(|_| budget.cpu_time_s.is_none());
        Self {
            output: None,
            summary: None,
            rebuilt: false,
            vela_version,
            setup: job.setup,
            usage,
            fits: excesses.is_empty(),
            excesses,
            peak_layer: Layer::peak(job, compiled),
            warnings: Vec::from_iter(on_cpu.into_iter().chain(compiled.obstacles.clone())),
            budget: *budget,
            cpu_operators,
        }
    }
}

fn cpu_warning(on_cpu: &[Layer]) -> Option<String> {
    let kinds = on_cpu.iter().map(|it| &it.op).sorted().dedup_with_count();
    let kinds = kinds.map(|(count, op)| format!("{count} {}", printable(op)));
    let kinds = kinds.format(", ");
    (!on_cpu.is_empty()).then(|| {
        format!("operators stay on the CPU, and their time is not in the latency: {kinds}")
    })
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
        writeln!(f, "latency  {}", self.usage.time(&self.budget))?;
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
