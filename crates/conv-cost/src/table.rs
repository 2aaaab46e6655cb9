//! The ruled tables of PopLibs' reports: a header, rows, and a last row of totals.
//!
//! They are not `plain_text`'s, because `compare` and `trace` print what PopLibs does, line for line.

use core::fmt::{self, Display};

use crate::prelude::*;

/// A table whose first column is aligned to the left and whose others are aligned to the right.
pub(crate) struct Table<'a> {
    /// Each column's heading and least width.
    pub(crate) columns: &'a [(&'a str, usize)],
    /// The rows, of which the last is ruled off.
    pub(crate) rows: Vec<Vec<String>>,
    /// Whether the header and the rules reach one character past the cells on either side.
    pub(crate) margin: bool,
}

impl Display for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = Vec::from_iter(self.columns.iter().map(|(name, _)| name.to_string()));
        let mut widths = Vec::from_iter(self.columns.iter().map(|&(_, least)| least));
        for row in self.rows.iter().chain([&header]) {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().max(*width);
            }
        }
        let line = |row: &[String]| {
            let cells = row.iter().zip(&widths).enumerate();
            let cells = cells.map(|(column, (cell, width))| {
                let padding = " ".repeat(width - cell.chars().count());
                match column {
                    0 => cell.clone() + &padding,
                    _ => padding + cell,
                }
            });
            Vec::from_iter(cells).join(" | ")
        };
        let rule = Vec::from_iter(widths.iter().map(|&width| "-".repeat(width))).join("-+-");
        let (space, dash) = if self.margin { (" ", "-") } else { ("", "") };

        writeln!(f, "{space}{}{space}", line(&header))?;
        for (index, row) in self.rows.iter().enumerate() {
            let is_last = index + 1 == self.rows.len();
            if index == 0 || is_last {
                writeln!(f, "{dash}{rule}{dash}")?;
            }
            writeln!(f, "{space}{}", line(row))?;
        }
        Ok(())
    }
}
