//! The ruled tables of PopLibs' reports: a header, rows, and a last row of totals.
//!
//! They are not `plain_text`'s, because `compare` and `trace` print what PopLibs does, line for line.

use core::fmt;

use crate::prelude::*;

/// A table whose first column is aligned to the left and whose others are aligned to the right.
///
/// `columns` has each one's heading and least width. The last of `rows` is ruled off. With a
/// `margin`, the header and the rules reach one character past the cells on either side.
pub(crate) fn write_table(
    f: &mut fmt::Formatter<'_>,
    columns: &[(&str, usize)],
    rows: &[Vec<String>],
    margin: bool,
) -> fmt::Result {
    let header = Vec::from_iter(columns.iter().map(|(name, _)| name.to_string()));
    let mut widths = Vec::from_iter(columns.iter().map(|&(_, least)| least));
    for row in rows.iter().chain([&header]) {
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
    let (space, dash) = if margin { (" ", "-") } else { ("", "") };

    writeln!(f, "{space}{}{space}", line(&header))?;
    for (index, row) in rows.iter().enumerate() {
        let is_last = index + 1 == rows.len();
        if index == 0 || is_last {
            writeln!(f, "{dash}{rule}{dash}")?;
        }
        writeln!(f, "{space}{}", line(row))?;
    }
    Ok(())
}
