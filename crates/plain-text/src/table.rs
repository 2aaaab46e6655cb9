//! Rows in aligned columns.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display, Write};
use core::iter::repeat_n;

use unicode_width::UnicodeWidthStr;

use crate::escape::Printable;

const GAP: usize = 2;
/// A wider cell pushes its own row out of line. Otherwise one huge name would widen every row.
const MAX_WIDTH: usize = 200;

/// Lays `rows` out under `header`, which may be empty. Columns whose index is in `numeric` are
/// aligned to the right, every cell is made [`printable`](crate::printable), and every line is ended.
///
/// The rows are walked twice, to measure and then to print, so memory does not grow with their number.
pub fn table(
    header: &[&str],
    numeric: &[usize],
    rows: impl IntoIterator<IntoIter: Clone, Item: IntoIterator<Item: Display>>,
) -> impl Display {
    let rows = rows.into_iter();
    fmt::from_fn(move |f| {
        let mut layout = Layout {
            numeric,
            ..Layout::default()
        };
        layout.measure(header)?;
        rows.clone().try_for_each(|row| layout.measure(row))?;
        if !header.is_empty() {
            layout.write(f, header)?;
        }
        rows.clone().try_for_each(|row| layout.write(f, row))
    })
}

#[derive(Default)]
struct Layout<'a> {
    numeric: &'a [usize],
    widths: Vec<usize>,
    /// The buffers are reused, so that a row allocates nothing.
    cell: String,
    line: String,
}

impl Layout<'_> {
    /// Puts `cell` in its buffer, and returns its width on a terminal.
    fn load(&mut self, cell: impl Display) -> Result<usize, fmt::Error> {
        self.cell.clear();
        write!(Printable(&mut self.cell), "{cell}")?;
        Ok(match self.cell.is_ascii() {
            true => self.cell.len(),
            false => self.cell.width(),
        })
    }

    fn measure(&mut self, row: impl IntoIterator<Item: Display>) -> fmt::Result {
        for (column, cell) in row.into_iter().enumerate() {
            let width = self.load(cell)?.min(MAX_WIDTH);
            match self.widths.get_mut(column) {
                Some(widest) => *widest = width.max(*widest),
                None => self.widths.push(width),
            }
        }
        Ok(())
    }

    fn write(
        &mut self,
        out: &mut impl Write,
        row: impl IntoIterator<Item: Display>,
    ) -> fmt::Result {
        self.line.clear();
        for (column, cell) in row.into_iter().enumerate() {
            let width = self.load(cell)?;
            let spare = self.widths.get(column).unwrap_or(&0).saturating_sub(width);
            let before = if self.numeric.contains(&column) {
                spare
            } else {
                0
            };
            self.line.extend(repeat_n(' ', before));
            self.line.push_str(&self.cell);
            self.line.extend(repeat_n(' ', spare - before + GAP));
        }
        writeln!(out, "{}", self.line.trim_end())
    }
}
