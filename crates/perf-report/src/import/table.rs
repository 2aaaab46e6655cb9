//! The rows of a tool's CSV file.

use super::figures::Figure;
use super::{Imported, Reading};
use crate::error::{Error, excerpt};
use crate::limits::{MAX_FAULTS_IN_FILE, MAX_RESULTS, too_many_results};
use crate::metric::Metric;
use crate::scan::{Header, Record, Scanner};

/// A table that has been read as far as its header.
pub(super) struct Table<'a> {
    scanner: Scanner<&'a [u8]>,
    pub(super) header: Header,
    anchor: &'static str,
}

/// The column of a figure.
pub(super) struct Column {
    pub(super) index: usize,
    pub(super) figure: &'static Figure,
    pub(super) metric: Metric,
}

impl<'a> Table<'a> {
    /// The header is the first row that names the column `anchor`.
    pub(super) fn new(text: &'a str, anchor: &'static str) -> Result<Self, Error> {
        let mut scanner = Scanner::new(text.as_bytes());
        let header = scanner.header(anchor)?;
        Ok(Self {
            scanner,
            header,
            anchor,
        })
    }

    /// The columns of those `figures` that the table has.
    pub(super) fn columns(&self, figures: &'static [Figure]) -> Result<Vec<Column>, Error> {
        let column = |figure: &'static Figure| {
            let found = self.header.find(figure.name).transpose()?;
            Some(found.map(|index| Column {
                index,
                figure,
                metric: figure.metric(),
            }))
        };
        figures.iter().filter_map(column).collect()
    }

    /// Reads every row. The header may come again, as where files were joined with `cat`.
    pub(super) fn rows(
        mut self,
        read: impl Fn(&Record<'_>) -> Result<Imported, Error>,
    ) -> Result<Reading, Error> {
        let anchor = self.header.require(self.anchor)?;
        let (mut reading, mut faults) = (Vec::new(), 0);
        while faults < MAX_FAULTS_IN_FILE {
            let record = match self.scanner.next() {
                Ok(Some(record)) => record,
                Ok(None) => break,
                Err(error) => {
                    reading.push(Err(error));
                    break;
                }
            };
            let result = match self.header.admits(&record) {
                Ok(false) => continue,
                Ok(true) if record.names(anchor, self.anchor) => match self.header.is(&record) {
                    true => continue,
                    false => {
                        let error = record.refuse("the columns of the first header", "others");
                        reading.push(Err(error));
                        break;
                    }
                },
                Ok(true) => read(&record).map_err(|error| error.on_line(record.line)),
                Err(error) => Err(error),
            };
            faults += usize::from(result.is_err());
            reading.push(result);
            if reading.len() > MAX_RESULTS {
                return Err(too_many_results());
            }
        }
        Ok(reading)
    }
}

impl Column {
    /// Its number in `record`, unless the cell is empty.
    pub(super) fn amount(&self, record: &Record<'_>) -> Result<Option<f64>, Error> {
        let name = self.figure.name;
        let expected = match record.number(self.index, name)? {
            Some(number) if number < 0.0 => "a number from 0",
            _ if self.figure.counts_cycles() && record.may_group_thousands(self.index) => {
                "a number with no mark between its thousands"
            }
            number => return Ok(number),
        };
        let found = excerpt(&record.text(self.index)?);
        Err(record.refuse(format_args!("{expected} for {name:?}"), found))
    }
}
