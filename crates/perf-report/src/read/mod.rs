//! Reading shards and reports, a line at a time.

mod header;
mod plain;
mod reader;
mod spelling;

use std::ops::Range;
use std::sync::Arc;

use csv_dialect::{Cursor, Numbers, SEPARATORS, is_blank, is_padding};
use plain_text::printable;

use crate::column::Column;
use crate::error::{Error, excerpt};
use crate::limits::check_name;
use crate::metric::{Metric, Names, split_name};
use crate::revision::Revision;
use crate::row::{Key, Row};
use crate::schema::Schema;

use header::{Header, Line};
pub use reader::Reader;

/// What starts the line that a merge leaves in a report in place of a row that it could not read.
pub(crate) const UNREAD: &str = "not merged: ";
/// Only this many titles and rows may lack a sound header, so that a wrong file is refused quickly.
const MAX_HEADLESS_LINES: usize = 100_000;
pub(crate) const HEADER: &str = "a header with Model, Setting and Batch";

/// The rows of a shard, a report, or several reports one after another.
///
/// A bad line gives an error and reading goes on, so it hides no other row. Columns are found by
/// the letters and digits of their names, in any order and letter case. One that tt-metal does not
/// have gives a [`Metric::Other`](crate::Metric::Other), or [`Row::remarks`] where it holds text.
/// Cells are separated by commas, semicolons, tabs or bars, as the header's are. A byte-order mark, empty
/// rows and a title above the header are passed over. A header may have 256 columns.
#[derive(Debug)]
pub struct Rows<'a> {
    reader: Option<&'a mut Reader>,
    cursor: Cursor<'a>,
    /// The line last read.
    line: Cursor<'a>,
    state: State,
    /// How the rows below the last header write their numbers.
    numbers: Numbers,
    headless_lines: usize,
    /// A branch line that waits for its hash line.
    branch: Option<&'a str>,
    revision: Option<Revision>,
}

#[derive(Debug)]
enum State {
    /// No header has come.
    Start,
    /// Rows are read by this header.
    Under(Arc<Header>),
    /// An error has told of a bad or missing header, and rows mean nothing until the next.
    Lost,
}

#[derive(Clone, Copy)]
enum Preamble {
    Branch,
    Hash,
}

const PREAMBLE: &Names<Preamble> = &[(Preamble::Branch, "branch:"), (Preamble::Hash, "hash:")];

impl<'a> Rows<'a> {
    /// Starts at the top of `text`.
    pub fn new(text: &'a str) -> Self {
        Self::with_reader(text, None)
    }

    fn with_reader(text: &'a str, reader: Option<&'a mut Reader>) -> Self {
        let mut cursor = Cursor::new(text);
        cursor.skip_mark();
        Self {
            reader,
            line: Cursor::new(""),
            cursor,
            state: State::Start,
            numbers: Numbers::of(b',', ""),
            headless_lines: 0,
            branch: None,
            revision: None,
        }
    }

    /// The schema of the last header read.
    pub fn schema(&self) -> Option<Schema> {
        self.header().map(|header| header.schema)
    }

    /// The header that rows are now read by.
    fn header(&self) -> Option<&Header> {
        match &self.state {
            State::Under(header) => Some(header),
            State::Start | State::Lost => None,
        }
    }

    /// The revision of the last preamble read. A shard has none.
    pub fn revision(&self) -> Option<&Revision> {
        self.revision.as_ref()
    }

    /// The bytes of the last line read.
    pub fn span(&self) -> Range<usize> {
        self.line.place().span
    }

    /// What is odd about the names in the last header read.
    pub(crate) fn doubts(&self) -> &[String] {
        self.header().map_or(&[], |header| &header.doubts)
    }

    /// The key and the metric that `error`, which came from the last line read, is about.
    pub(crate) fn subject(&self, error: &Error) -> Option<(Key, Option<Metric>)> {
        self.header()?
            .subject(self.line.clone(), error.span()?.start)
    }

    /// The number of the last line read.
    pub(crate) fn line(&self) -> usize {
        self.line.place().line
    }

    /// An error on the last line read.
    pub(crate) fn refuse(&self, expected: &str, found: &str) -> Error {
        Error::expected(expected, found).at(&self.line.place())
    }

    /// Reads every row, and refuses a text whose rows differ in schema or revision.
    pub(crate) fn one_table(&mut self) -> Result<(Schema, Vec<Row>), Error> {
        let (mut rows, mut first) = (Vec::new(), None);
        while let Some(row) = self.next() {
            rows.push(row?);
            let (schema, revision) =
                first.get_or_insert_with(|| (self.schema(), self.revision.clone()));
            if *schema != self.schema() || *revision != self.revision {
                return Err(self.refuse("rows of one schema and revision", "a row of another"));
            }
        }
        let schema;
        (schema, self.revision) = first.unwrap_or_else(|| (self.schema(), self.revision.take()));
        Ok((schema.ok_or_else(|| self.refuse(HEADER, "none"))?, rows))
    }

    /// Reads a line that is not blank.
    fn read(&mut self, line: &Cursor<'a>) -> Result<Option<Row>, Error> {
        // Trying a row first is quickest, and lets a model have any name at all.
        let not_a_row = match self.header().map(|it| it.row(line.clone(), self.numbers)) {
            Some(Ok(row)) => return Ok(Some(row)),
            other => other.and_then(Result::err),
        };
        if let Some(cause) = line.rest().trim_start_matches('"').strip_prefix(UNREAD) {
            let cause = cause.trim_end_matches(is_padding).replace("\"\"", "\"");
            let found = format!("one that the merge could not read ({})", printable(&cause));
            return Err(self.refuse("a row", &found));
        }
        if self.read_preamble(line.rest())? || self.read_header(line)? {
            return Ok(None);
        }
        self.headless_lines += usize::from(not_a_row.is_none());
        if self.headless_lines > MAX_HEADLESS_LINES {
            (self.state, self.cursor) = (State::Lost, Cursor::new(""));
            let found =
                format!("over {MAX_HEADLESS_LINES} lines without one; the rest is not read");
            return Err(self.refuse(HEADER, &found));
        }
        if matches!(self.state, State::Start) && !is_title(line) {
            self.state = State::Lost;
            return Err(self.refuse(HEADER, &excerpt(line.rest())));
        }
        not_a_row.map_or(Ok(None), Err)
    }

    /// Whether `line` is one of a preamble.
    fn read_preamble(&mut self, line: &'a str) -> Result<bool, Error> {
        let line = line.trim_start_matches(['\u{feff}', '"', ' ']);
        let Some((kind, value)) = split_name(PREAMBLE, line) else {
            return Ok(false);
        };
        // This removes a spreadsheet's padding; tt-metal's final space shields the value itself.
        let value = value.trim_end_matches(is_padding).trim();
        check_name(value).map_err(|error| error.at(&self.line.place()))?;
        match kind {
            Preamble::Branch => self.branch = Some(value),
            Preamble::Hash => {
                // Older reports have no branch line when HEAD is detached.
                let branch = self.branch.take().unwrap_or(Revision::DETACHED);
                self.revision = Some(Revision::new(branch, value));
            }
        }
        Ok(true)
    }

    /// Whether `line` is a header, which is to say that it names two of the key's columns.
    fn read_header(&mut self, line: &Cursor<'a>) -> Result<bool, Error> {
        if let Some(header) = self.reader.as_ref().and_then(|r| r.recall(line.rest())) {
            self.enter(header);
            return Ok(true);
        }
        let is_key = |name: &&str| Column::is_key(name);
        let Some(names) = splits(line).find(|line| line.texts().filter(is_key).nth(1).is_some())
        else {
            return Ok(false);
        };
        self.state = State::Lost;
        let header = Arc::new(Header::new(&names)?);
        if let Some(reader) = &mut self.reader {
            reader.remember(line.rest(), &header);
        }
        self.enter(header);
        Ok(true)
    }

    fn enter(&mut self, header: Arc<Header>) {
        self.numbers = Numbers::of(header.separator, self.cursor.rest());
        self.state = State::Under(header);
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while let Some(line) = self.cursor.line() {
            if is_blank(line.rest()) {
                continue;
            }
            self.line = line.clone();
            if let Some(item) = self.read(&line).transpose() {
                return Some(item);
            }
        }
        matches!(self.state, State::Start).then(|| {
            self.state = State::Lost;
            Err(self.refuse(HEADER, "none"))
        })
    }
}

fn splits<'a>(line: &Cursor<'a>) -> impl Iterator<Item = Line<'a>> {
    let separators = SEPARATORS.into_iter();
    separators.map(|separator| Line::split(line.clone(), separator))
}

/// Whether `line` has too few cells to be a row of results that has lost its header. People
/// put bars in titles.
fn is_title(line: &Cursor<'_>) -> bool {
    let mut splits = splits(line).filter(|line| line.separator != b'|');
    splits.all(|line| line.texts().filter(|text| !text.is_empty()).count() < 3)
}
