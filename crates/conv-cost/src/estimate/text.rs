//! Any model's estimate, for people.

use core::fmt::{self, Display};

use plain_text::table;

use super::{Estimate, Part, Timing};
use crate::figure::{kibibytes, percent};
use crate::prelude::*;

const BAR_WIDTH: f64 = 30.0;

impl Estimate {
    /// The totals, and then each part with its share of the time. `memory` follows the size of the
    /// memory and says what the model counts, such as `of SRAM`.
    pub fn text(&self, memory: &str) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "cycles       {}", self.cycles.0)?;
            if let Some([low, high]) = self.cycles_range {
                write!(f, ", likely {} to {}", low.0, high.0)?;
            }
            let bottleneck = self.bottleneck().map_or("none", |part| part.name);
            writeln!(f, "\nbottleneck   {bottleneck}")?;
            let (macs, peak) = (self.macs, self.peak_macs_per_cycle);
            let used = percent(self.utilisation());
            writeln!(
                f,
                "utilisation  {used} ({macs} MACs, at most {peak} a cycle)"
            )?;
            writeln!(f, "memory       {} {memory}\n", kibibytes(self.memory))?;
            let rows = self.parts.iter().map(|part| self.row(part));
            writeln!(
                f,
                "{}",
                table(&["part", "cycles", "share", ""], &[1, 2], rows)
            )?;
            f.write_str(match self.timing {
                Timing::Overlapped => {
                    "The parts work at once: the layer takes as long as the slowest, plus the \
                     time to start and end.\n"
                }
                Timing::Sequential => "The parts follow one another: the layer takes their sum.\n",
            })
        })
    }

    /// A warning for people, if the layer lies outside what the model was validated on.
    pub fn warning(&self) -> Option<String> {
        self.unvalidated.map(unvalidated_warning)
    }

    fn row(&self, part: &Part) -> [String; 4] {
        let share = part.cycles.0 as f64 / self.cycles.0.max(1) as f64;
        let bar = "#".repeat(libm::round(share * BAR_WIDTH) as usize);
        let cycles = part.cycles.0.to_string();
        [part.name.into(), cycles, percent(share), bar]
    }
}

pub(crate) fn unvalidated_warning(why: &str) -> String {
    format!("outside what was validated: {why}")
}
