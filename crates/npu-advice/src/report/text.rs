//! The report, for people.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use plain_text::printable;

use super::Report;
use crate::costing::LEAST_SHARE;
use crate::wording::{counted, described, listed, share, size};
use crate::{Advice, Change, Code};

const WIDTH: usize = 100;
const INDENT: &str = "    ";
const TITLES: [&str; 3] = [
    "First, the operators on the CPU. Their time is unknown and not in the cycles, and may be the most.",
    "Changes to the model",
    "Changes to the setup",
];
const FOOT: &str = "\
Each change is costed alone, so savings do not add up. They predict the estimate of Vela 5.2.0, not
a measurement on silicon.";

/// The position of its title.
fn section(advice: &Advice) -> usize {
    match advice.change {
        Some(Change::Setup(_)) if advice.saves.cpu_operators > 0 => 0,
        Some(Change::Setup(_)) => 2,
        _ if advice.code == Code::CpuOperator || advice.saves.cpu_operators > 0 => 0,
        _ => 1,
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.setup.names())?;
        self.write_now(f)?;
        for (position, title) in TITLES.into_iter().enumerate() {
            let mut advice =
                Vec::from_iter(self.advice.iter().filter(|it| section(it) == position));
            advice.sort_by_key(|it| -it.saves.cpu_operators);
            if !advice.is_empty() {
                writeln!(f, "\n{title}")?;
            }
            advice
                .into_iter()
                .try_for_each(|it| self.write_advice(f, it))?;
        }
        match self.advice.is_empty() {
            true => writeln!(
                f,
                "\nNo change that was tried saves more than the estimate's error."
            ),
            false => writeln!(f, "\n{FOOT}"),
        }
    }
}

impl Report<'_> {
    fn write_now(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (now, mhz) = (&self.now, self.setup.system_config().core_clock_hz / 1e6);
        writeln!(
            f,
            "cycles  {} ({:.3} ms at {mhz} MHz)",
            now.cycles,
            1e3 * now.latency_s
        )?;
        if let Some(narrow) = self.narrow_latency_s {
            writeln!(
                f,
                "        All figures are by Vela's reading of this system config, with ports twice as wide as"
            )?;
            writeln!(
                f,
                "        a U55's. At the true width the model takes {:.3} ms.",
                1e3 * narrow
            )?;
        }
        writeln!(
            f,
            "SRAM    {}, without the runtime's own, which `fit` adds",
            size(now.sram_bytes)
        )?;
        if let Some(peak) = self.peak {
            let (op, tensor) = (
                printable(&self.graph.nodes()[peak.layer].op_name),
                &self.graph[peak.tensor],
            );
            writeln!(
                f,
                "peak    layer {} ({op}), with {}",
                peak.layer,
                described(tensor)
            )?;
        }
        if now.dram_bytes > 0 {
            writeln!(f, "DRAM    {}", size(now.dram_bytes))?;
        }
        writeln!(
            f,
            "CPU     {} of {}",
            now.cpu_operators,
            counted(self.graph.nodes().len(), "operator")
        )
    }

    fn write_advice(&self, f: &mut Formatter<'_>, advice: &Advice) -> fmt::Result {
        writeln!(f, "\n  {}: {}", advice.code, self.effects(advice))?;
        let layers = listed(advice.layers.iter());
        match advice.layers.len() {
            0 => {}
            1 => writeln!(f, "{INDENT}Layer {layers}")?,
            _ => writeln!(f, "{INDENT}Layers {layers}")?,
        }
        let mut line = String::new();
        for word in printable(&advice.message).to_string().split(' ') {
            if !line.is_empty() && INDENT.len() + line.len() + word.len() > WIDTH {
                writeln!(f, "{INDENT}{}", std::mem::take(&mut line).trim_end())?;
            }
            line.extend([word, " "]);
        }
        writeln!(f, "{INDENT}{}", line.trim_end())
    }

    /// What it saves, and then what it costs.
    fn effects(&self, advice: &Advice) -> String {
        let saves = &advice.saves;
        let cycles = saves.cycles.unsigned_abs();
        let of_all = match self.now.cycles {
            0 => String::new(),
            all => format!(" ({})", share(cycles, all)),
        };
        let is_reclocked = matches!(&advice.change, Some(Change::Setup(other))
            if other.system_config().core_clock_hz != self.setup.system_config().core_clock_hz);
        let time = if is_reclocked { saves.latency_s } else { 0.0 };
        let effects = [
            (
                saves.cpu_operators as f64,
                counted(saves.cpu_operators.unsigned_abs() as usize, "CPU operator"),
            ),
            (time, format!("{:.3} ms", 1e3 * time.abs())),
            (saves.cycles as f64, format!("{cycles} NPU cycles{of_all}")),
            (
                saves.sram_bytes as f64,
                format!("{} of SRAM", size(saves.sram_bytes.unsigned_abs())),
            ),
        ];
        let clause = |(verb, sign): (&str, f64)| {
            let parts = effects
                .iter()
                .filter(|it| it.0 * sign > 0.0)
                .map(|it| &it.1)
                .join(", ");
            (!parts.is_empty()).then(|| format!("{verb} {parts}"))
        };
        let is_unsure =
            cycles == 0 && saves.cycles_error as f64 > LEAST_SHARE * self.now.cycles as f64;
        let unsure =
            is_unsure.then(|| format!("may save or cost some {} NPU cycles", saves.cycles_error));
        match advice.change {
            Some(_) => [("saves", 1.0), ("costs", -1.0)]
                .into_iter()
                .filter_map(clause)
                .chain(unsure)
                .join("; "),
            None => "not costed".into(),
        }
    }
}
