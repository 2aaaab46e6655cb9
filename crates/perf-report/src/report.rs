//! The results of many tests at one commit.

use std::fmt;
use std::str::FromStr;

use csv_dialect::Cursor;

use crate::column::Column;
use crate::error::Error;
use crate::number::push_exact;
use crate::print::Layout;
use crate::read::Rows;
use crate::revision::Revision;
use crate::row::Row;
use crate::schema::Schema;

/// A revision, a header and any number of rows.
///
/// It prints as tt-metal's report does, but with each number under its own name: a column that a row
/// lacks holds `unknown`, and columns that the schema lacks follow the schema's. Nothing is rounded:
/// a number that needs more decimals than tt-metal gives it has them. If all that takes more than 256
/// columns, each row gets a header of its own. It parses as [`Rows`] reads, up to the first error.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The kind of result.
    pub schema: Schema,
    /// The code that was tested.
    pub revision: Revision,
    /// The results, in the order of their lines.
    pub rows: Vec<Row>,
}

impl Report {
    /// A report of `rows`.
    pub fn new(schema: Schema, revision: Revision, rows: impl IntoIterator<Item = Row>) -> Self {
        Self {
            schema,
            revision,
            rows: rows.into_iter().collect(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Revision { branch, commit } = &self.revision;
        writeln!(f, "branch: {branch} \nhash: {commit} ")?;
        let mut table = |layout: Layout<'_>| {
            let header = layout.header(Column::name_in_report);
            writeln!(f, "{header} {}", layout.rows(push_exact))
        };
        match Layout::readable(self.schema.columns(), &self.rows) {
            Some(layout) => table(layout),
            None => self
                .rows
                .chunks(1)
                .try_for_each(|row| table(Layout::new(Vec::new(), row))),
        }
    }
}

impl FromStr for Report {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut reader = Rows::new(text);
        let (schema, rows) = reader.one_table()?;
        let revision = reader.revision().cloned().ok_or_else(|| {
            Error::expected("a \"hash:\" line above the header", "none")
                .at(&Cursor::new("").place())
        })?;
        Ok(Self::new(schema, revision, rows))
    }
}
