//! A result as a table, in text, CSV or Markdown.

use std::fmt::{self, Display};

use itertools::Itertools;
use plain_text::printable;

use super::cell::Cell;
use super::rows::Rows;
use crate::gate::Status;

/// GitHub refuses a step's summary of over 1 MiB. This leaves room for others in the same step.
const MAX_MARKDOWN_BYTES: usize = 900_000;

/// A result laid out in rows, with a line that sums it up.
///
/// It prints as aligned text. Each row is made as it is written, so printing takes no more memory
/// for a long table than for a short one.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub(super) summary: String,
    pub(super) rows: Rows,
}

impl Table {
    /// One line about the whole result.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// Leaves out the findings of a check that pass. The summary still counts them.
    #[must_use]
    pub fn without_passes(mut self) -> Self {
        if let Rows::Findings(findings) = &mut self.rows {
            findings.retain(|finding| finding.status != Status::Pass);
        }
        self
    }

    /// The name of each column that has anything in it, and whether it holds numbers.
    pub fn columns(&self) -> Vec<(&str, bool)> {
        self.named(&self.kinds())
    }

    /// The cells of those columns, with numbers rounded and control characters spelt out.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Vec<String>> {
        let (kinds, spell) = (self.kinds(), |cell| printable(cell).to_string());
        (self.rows.iter()).map(move |row| shown(row, &kinds).map(spell).collect())
    }

    /// RFC 4180, with every column and unrounded numbers. Text that a spreadsheet would run as a
    /// formula gets an apostrophe before it.
    pub fn csv(&self) -> String {
        self.display_csv().to_string()
    }

    /// What [`Table::csv`] gives, written a row at a time.
    pub fn display_csv(&self) -> impl Display {
        fmt::from_fn(|f| {
            write!(f, "{}\r\n", self.rows.header())?;
            (self.rows.iter())
                .try_for_each(|row| write!(f, "{}\r\n", row.iter().map(Cell::csv).format(",")))
        })
    }

    /// GitHub's Markdown. Rows that would not fit a step's summary are counted and left out.
    pub fn markdown(&self) -> String {
        let (mut text, kinds) = (format!("### {}\n\n", self.summary), self.kinds());
        let (columns, mut rows) = (self.named(&kinds), self.rows.iter());
        if !columns.is_empty() {
            let names = columns.iter().map(|(name, _)| name).format(" | ");
            let rules = columns.iter().map(|it| if it.1 { "--:" } else { "---" });
            text += &format!("| {names} |\n| {} |\n", rules.format(" | "));
        }
        while let Some(row) = rows.next() {
            let cells = shown(&row, &kinds).map(Cell::markdown);
            let line = format!("| {} |\n", cells.format(" | "));
            if text.len() + line.len() > MAX_MARKDOWN_BYTES {
                return text + &format!("\n{} more rows are left out.\n", rows.len() + 1);
            }
            text += &line;
        }
        text
    }

    /// For each column, whether it holds numbers, or `None` if it is empty and so is not shown.
    fn kinds(&self) -> Vec<Option<bool>> {
        let mut kinds = vec![None; self.rows.header().split(',').count()];
        for row in self.rows.iter() {
            let cells = kinds.iter_mut().zip(&row);
            for (kind, cell) in cells.filter(|(_, cell)| !matches!(cell, Cell::Empty)) {
                *kind = Some(matches!(cell, Cell::Number(_) | Cell::Share(_)));
            }
        }
        kinds
    }

    fn named(&self, kinds: &[Option<bool>]) -> Vec<(&str, bool)> {
        let names = shown(self.rows.header().split(','), kinds);
        names.zip(kinds.iter().flatten().copied()).collect()
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = self.kinds();
        let (header, is_numeric): (Vec<_>, Vec<_>) = self.named(&kinds).into_iter().unzip();
        if !header.is_empty() {
            let numeric = is_numeric.into_iter().positions(|it| it).collect_vec();
            let rows = self.rows.iter().map(|row| shown(row, &kinds));
            writeln!(f, "{}", plain_text::table(&header, &numeric, rows))?;
        }
        writeln!(f, "{}", self.summary)
    }
}

fn shown<T>(row: impl IntoIterator<Item = T>, kinds: &[Option<bool>]) -> impl Iterator<Item = T> {
    let cells = row.into_iter().zip(kinds);
    cells.filter_map(|(cell, kind)| kind.map(|_| cell))
}
