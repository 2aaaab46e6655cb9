//! Warnings about the rows of a table.

use std::collections::BTreeMap;

use accelkit::output;

use crate::table::Row;

/// Each warning once: with the first row that it is about, and how many there are.
#[derive(Default)]
pub(crate) struct Remarks<'a>(BTreeMap<String, (Row<'a>, usize)>);

impl<'a> Remarks<'a> {
    pub(crate) fn add(&mut self, message: String, row: Row<'a>) {
        self.0.entry(message).or_insert((row, 0)).1 += 1;
    }

    pub(crate) fn print(self) {
        for (message, (row, count)) in self.0 {
            match count - 1 {
                0 => output::warn(row.error(message)),
                more => output::warn(row.error(format_args!("{message} (and {more} more)"))),
            }
        }
    }
}
