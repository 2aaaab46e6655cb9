//! A comparison as text, in the layout of PopLibs' report.

use core::fmt::{self, Display, Formatter};

use plain_text::printable;

use super::{Comparison, Quantity, Row};
use crate::Stage;
use crate::figure::{or_na, significant};
use crate::prelude::*;
use crate::stage::{TOTAL, UNKNOWN};
use crate::table::write_table;

const COLUMNS: [(&str, usize); 4] = [
    ("Category", 20),
    ("Measured", 12),
    ("Estimate", 12),
    ("% Impact", 8),
];

const MEMORY_NOTE: &str = "\
Note: The memory totals follow different rules. Measured: broadcast + rearrangement +
      tileLevelTransform + the largest other stage, casts and addInPlace aside. Planned:
      broadcast + rearranged weights + addInPlace + the largest of transform, reduction,
      tileLevelTransform + compute, and the rearrangement's scratch.";

impl Comparison {
    /// The totals, then a table for each quantity whose totals differ. With `verbose`, both tables
    /// with all of their rows, and the work-lists.
    pub fn text(&self, verbose: bool) -> impl Display {
        fmt::from_fn(move |f| {
            self.write_summary(f)?;
            let is_shown = |quantity| {
                let (measured, estimate) = self.totals(quantity);
                verbose || measured != estimate
            };
            if is_shown(Quantity::Cycles) {
                writeln!(f, "\nCycles breakdown:\n")?;
                self.write_rows(f, Quantity::Cycles, verbose)?;
            }
            if is_shown(Quantity::Memory) {
                writeln!(f, "\nMemory breakdown:\n")?;
                self.write_rows(f, Quantity::Memory, verbose)?;
                writeln!(f, "\n{MEMORY_NOTE}")?;
            }
            if verbose {
                let worklists = self.worklists.0;
                writeln!(
                    f,
                    "Note: Work-lists take {worklists} B more, which is in no total."
                )?;
                writeln!(f, "Note: Steps that overlap in time each count in full.")?;
            }
            Ok(())
        })
    }

    /// Each program that ran, with its variables and what they count for.
    pub fn variables_text(&self) -> impl Display {
        fmt::from_fn(move |f| {
            writeln!(f, "\nVariables (bytes over all tiles, counted as, name):")?;
            for program in &self.programs {
                let name = printable(&program.name);
                let stage = program.stage.map_or(UNKNOWN, Stage::name);
                let place = if program.in_loop { ", in the loop" } else { "" };
                writeln!(f, "\n{name} ({stage}{place})")?;
                for (variable, charge) in &program.variables {
                    let (bytes, name) = (variable.bytes.0, printable(&variable.name));
                    let life = if variable.always_live {
                        " (always live)"
                    } else {
                        ""
                    };
                    writeln!(f, "{bytes:>12}  {charge:<18}  {name}{life}")?;
                }
            }
            Ok(())
        })
    }

    fn write_summary(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (pass, tiles) = (self.pass, self.parallel_split);
        if self.scope.all_tiles {
            writeln!(f, "\n{pass}: Summary for {tiles} tiles:\n")?;
        } else {
            writeln!(
                f,
                "\n{pass}: Summary for the slowest tile (of {tiles} tiles):\n"
            )?;
        }
        for (heading, quantity) in [
            ("Cycles", Quantity::Cycles),
            ("Memory (B)", Quantity::Memory),
        ] {
            let (measured, estimate) = self.totals(quantity);
            writeln!(f, "  {heading}:")?;
            writeln!(f, "    measured: {}", or_na(measured))?;
            write!(f, "    estimate: {}", or_na(estimate))?;
            match self.difference_percent(quantity) {
                Some(percent) => writeln!(f, " ({}% different)", significant(percent, 3))?,
                None => writeln!(f, " (difference n/a)")?,
            }
        }
        Ok(())
    }

    fn write_rows(&self, f: &mut Formatter<'_>, quantity: Quantity, verbose: bool) -> fmt::Result {
        let is_shown = |row: &Row| {
            let has_figure = [row.measured, row.estimate]
                .iter()
                .any(|&side| side > Some(0));
            verbose || has_figure || row.name == TOTAL
        };
        let cells = |row: Row| {
            let impact = row.impact_percent.map(|percent| significant(percent, 5));
            vec![
                row.name.to_string(),
                or_na(row.measured),
                or_na(row.estimate),
                or_na(impact),
            ]
        };
        let rows = Vec::from_iter(self.rows(quantity).filter(is_shown).map(cells));
        write_table(f, &COLUMNS, &rows, true)
    }
}
