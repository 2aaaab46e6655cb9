//! The reports, for people.

use core::fmt::{self, Display, Formatter};

use npu_config::Layout;
use plain_text::{printable, table};

use super::{LayerReport, NetworkReport};
use crate::RankedLayer;
use crate::figure::{kibibytes, percent};
use crate::prelude::*;

const DISCLAIMER: &str = "This predicts the estimate of Vela 5.2.0, not a measurement on silicon.";
const COLUMNS: [&str; 8] = [
    "layer",
    "op",
    "output",
    "cycles",
    "share",
    "utilisation",
    "SRAM",
    "bottleneck",
];

impl Display for LayerReport<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let text = self.estimate.text("of SRAM");
        writeln!(f, "{}\n\n{text}{DISCLAIMER}", self.setup)
    }
}

impl Display for NetworkReport<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.setup.names())?;
        self.write_totals(f)?;
        self.write_operators(f)?;
        self.write_ranking(f)?;
        self.write_on_cpu(f)?;
        if self.shows_schedule {
            writeln!(f, "{}", self.schedule)?;
        }
        writeln!(f, "{DISCLAIMER}")
    }
}

impl NetworkReport<'_> {
    fn write_totals(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let network = &self.estimate;
        let (cycles, [low, high]) = (network.cycles.0, network.cycles_range.map(|end| end.0));
        let ms = 1e3 * self.latency_s();
        let mhz = self.setup.system_config().core_clock_hz / 1e6;
        writeln!(
            f,
            "cycles     {cycles} ({ms:.3} ms at {mhz} MHz), likely {low} to {high}"
        )?;
        if let Some((cycles, seconds)) = self.narrow_port_cycles.zip(self.narrow_port_latency_s()) {
            let (cycles, ms) = (cycles.0, 1e3 * seconds);
            writeln!(
                f,
                "           {cycles} ({ms:.3} ms) with a U55's real ports; all else is by Vela's reading, \
                 which doubles their width"
            )?;
        }

        let (sram, [low, high]) = (kibibytes(network.sram), network.sram_range.map(kibibytes));
        let peak = network.peak_layer;
        let op = printable(network.layers[peak].op);
        writeln!(
            f,
            "peak SRAM  {sram} at layer {peak} ({op}), likely {low} to {high}"
        )?;

        let stored = match self.setup.layout() {
            Layout::SramOnly => ", which need SRAM as well",
            _ => "",
        };
        writeln!(f, "constants  {}{stored}\n", kibibytes(network.constants))
    }

    fn write_operators(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut totals = self.estimate.by_operator();
        totals.retain(|total| total.cycles.0 > 0);
        if totals.is_empty() {
            return Ok(());
        }
        let rows = totals.iter().map(|total| {
            let (layers, cycles) = (total.count - total.on_cpu, total.cycles.0);
            [
                total.op.into(),
                layers.to_string(),
                cycles.to_string(),
                percent(total.share),
            ]
        });
        let header = ["op", "layers", "cycles", "share"];
        writeln!(f, "{}", table(&header, &[1, 2, 3], rows))
    }

    fn write_ranking(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let ranking = self.estimate.ranking();
        if ranking.is_empty() {
            return Ok(());
        }
        let (shown, rest) = ranking.split_at(self.top.min(ranking.len()));
        table(&COLUMNS, &[0, 3, 4, 5, 6], shown.iter().map(row)).fmt(f)?;
        if !rest.is_empty() {
            let (more, share) = (rest.len(), percent(rest.iter().map(|it| it.share).sum()));
            writeln!(
                f,
                "and {more} more, with {share} of the cycles; --top 0 shows all"
            )?;
        }
        writeln!(f)
    }

    fn write_on_cpu(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let on_cpu = Vec::from_iter(self.estimate.on_cpu());
        if on_cpu.is_empty() {
            return Ok(());
        }
        let rows = on_cpu.iter().map(|&(index, why)| {
            let op = self.estimate.layers[index].op;
            [index.to_string(), op.into(), why.into()]
        });
        let header = ["layer", "on the CPU, not counted", "because"];
        writeln!(f, "{}", table(&header, &[0], rows))
    }
}

fn row(layer: &RankedLayer<'_>) -> [String; 8] {
    let estimate = layer.estimate;
    let shape = layer.output_shape.unwrap_or_default().iter();
    let utilisation = (estimate.macs > 0).then(|| percent(estimate.utilisation()));
    [
        layer.index.to_string(),
        layer.op.into(),
        Vec::from_iter(shape.map(u32::to_string)).join("x"),
        estimate.cycles.0.to_string(),
        percent(layer.share),
        utilisation.unwrap_or_default(),
        kibibytes(estimate.memory),
        estimate.bottleneck().map_or("", |part| part.name).into(),
    ]
}
