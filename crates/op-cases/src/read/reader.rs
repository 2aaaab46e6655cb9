//! Reading the cells of one row.

use crate::literal::Parser;
use crate::problem::Flaw;
use crate::table::Record;
use crate::{Literal, Problem, Reason, Table};

/// Reads one row, noting each problem and going on.
pub(super) struct Reader<'a> {
    pub(super) table: &'a Table,
    pub(super) record: &'a Record,
    pub(super) problems: Vec<Problem>,
    /// What all rows so far have used of the limit on values.
    pub(super) used: &'a mut usize,
}

impl<'a> Reader<'a> {
    pub(super) fn place(&self) -> String {
        format!("{}:{}", self.table.name, self.record.line)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = (&'a String, &'a String)> + use<'a> {
        let cells = self.table.columns.iter().zip(&self.record.cells);
        cells.filter(|(_, text)| !text.is_empty())
    }

    pub(super) fn cell(&self, column: &str) -> Option<&'a str> {
        let (_, text) = self.cells().find(|(name, _)| *name == column)?;
        Some(text)
    }

    pub(super) fn note(&mut self, column: &str, flaw: Flaw) {
        self.problems.push(flaw.at(column));
    }

    pub(super) fn require(&mut self, column: &str) {
        if self.cell(column).is_none() {
            let message = "expected a value, found none".into();
            self.note(column, Flaw(Reason::Cell, message));
        }
    }

    /// What `read` makes of a cell, unless that is empty or wrong.
    pub(super) fn text<T>(
        &mut self,
        column: &str,
        read: impl FnOnce(&str) -> Result<T, Flaw>,
    ) -> Option<T> {
        read(self.cell(column)?)
            .map_err(|flaw| self.note(column, flaw))
            .ok()
    }

    pub(super) fn value<T>(
        &mut self,
        column: &str,
        read: impl FnOnce(&Literal) -> Result<T, Flaw>,
    ) -> Option<T> {
        self.parsed(column, |_, parser| match parser.cell() {
            Ok(literal) => read(&literal),
            Err(error) => Err(Flaw(Reason::Cell, error.message)),
        })
    }

    /// The same as [`text`](Self::text), counting the values that the parser reads and makes.
    pub(super) fn parsed<T>(
        &mut self,
        column: &str,
        read: impl FnOnce(&str, &mut Parser) -> Result<T, Flaw>,
    ) -> Option<T> {
        let mut parser = Parser::new(self.cell(column)?);
        let value = self.text(column, |text| read(text, &mut parser));
        *self.used += parser.values();
        value
    }
}
