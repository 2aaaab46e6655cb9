//! The file that one test leaves behind, and its name.

use std::fmt;
use std::str::FromStr;

use crate::column::Column;
use crate::date::Date;
use crate::error::{Error, excerpt};
use crate::number::push_rounded;
use crate::print::Layout;
use crate::read::Rows;
use crate::row::Row;
use crate::schema::Schema;

/// The results of one test: a header and at least one row.
///
/// It prints as tt-metal writes it, which rounds each number to two or four decimals, except that a
/// name which holds a comma or starts with a quote is quoted, and one that a spreadsheet would run as
/// a formula gets an apostrophe. It parses as [`Rows`] reads, up to the
/// first error. Parsing keeps a number but not its spelling: a device figure that was rounded to
/// `500.0000` prints again as `500`.
#[derive(Clone, Debug, PartialEq)]
pub struct Shard {
    schema: Schema,
    rows: Vec<Row>,
}

impl Shard {
    /// A shard of one row.
    pub fn new(schema: Schema, row: Row) -> Self {
        let rows = vec![row];
        Self { schema, rows }
    }

    /// The kind of result.
    pub fn schema(&self) -> Schema {
        self.schema
    }

    /// The rows. tt-metal writes one, but an edited file may have more.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Gives up the rows, as for a [`Report`](crate::Report).
    pub fn into_rows(self) -> Vec<Row> {
        self.rows
    }

    /// The name of this shard's file on `date`. Each `/` in the model or setting becomes `_`.
    pub fn name(&self, date: Date) -> ShardName {
        let key = self.rows[0].key();
        ShardName {
            schema: self.schema,
            label: format!("{}_{}", key.model(), key.setting()).replace('/', "_"),
            date,
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = match self.schema {
            Schema::Device => Vec::new(),
            Schema::EndToEnd => self.schema.columns(),
        };
        let layout = Layout::new(first, &self.rows);
        let (header, rows) = (layout.header(Column::to_string), layout.rows(push_rounded));
        write!(f, "{header}{rows}")
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut reader = Rows::new(text);
        let (schema, rows) = reader.one_table()?;
        if rows.is_empty() {
            return Err(reader.refuse("a row below the header", "none"));
        }
        Ok(Self { schema, rows })
    }
}

/// The whole name of a shard's file, such as `device_perf_resnet50_batch16_2026_03_14.csv`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ShardName {
    /// The kind of result.
    pub schema: Schema,
    /// The model and the setting, joined by `_`. Either may hold more of those.
    pub label: String,
    /// The day on which the test started.
    pub date: Date,
}

impl fmt::Display for ShardName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = self.schema.shard_prefix();
        write!(f, "{prefix}{}_{}.csv", self.label, self.date)
    }
}

impl ShardName {
    /// Whether `name` is the whole name of a shard.
    pub fn fits(name: &str) -> bool {
        Self::split(name).is_some()
    }

    /// The schema, label and date in `name`.
    pub(crate) fn split(name: &str) -> Option<(Schema, &str, Date)> {
        let stem = name.strip_suffix(".csv")?;
        let (start, date) = stem.split_at_checked(stem.len().checked_sub("YYYY_MM_DD".len())?)?;
        let mut schemas = [Schema::Device, Schema::EndToEnd].into_iter();
        let (schema, label) =
            schemas.find_map(|it| Some((it, start.strip_prefix(it.shard_prefix())?)))?;
        Some((schema, label.strip_suffix('_')?, date.parse().ok()?))
    }
}

impl FromStr for ShardName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let expected = "a name like [device_]perf_MODEL_SETTING_YYYY_MM_DD.csv";
        let (schema, label, date) =
            Self::split(name).ok_or_else(|| Error::expected(expected, excerpt(name)))?;
        let label = label.to_owned();
        Ok(Self {
            schema,
            label,
            date,
        })
    }
}
