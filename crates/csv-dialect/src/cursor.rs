//! Cutting text into cells one at a time, for short texts and for those that are not one table.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use memchr::memchr2;

/// A stretch of a text, and the line that it starts on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The line, from 1.
    pub line: usize,
    /// The bytes.
    pub span: Range<usize>,
}

/// A cell that a [`Cursor`] has passed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cell<'a> {
    /// Its text, less its quotes and the spaces before it.
    pub text: Cow<'a, str>,
    /// Where it stands, with its quotes.
    pub place: Place,
    /// Whether a quote opened it and none closed it.
    pub unclosed: bool,
    /// Whether it has several lines and goes on after its closing quote. The opening one was then
    /// most likely a slip, and has swallowed the rows below.
    pub(crate) runs_on: bool,
}

/// The cells of the first record in `text`, unquoted, and how many bytes it takes with its line end.
pub fn split(text: &str, separator: u8) -> (Vec<String>, usize) {
    let (mut cursor, mut cells) = (Cursor::new(text), Vec::new());
    cursor.skip_mark();
    cursor.record(separator, |cell| cells.push(cell.text.into_owned()));
    (cells, cursor.at)
}

/// How many lines end in `text`, whether as on Unix, on Windows or on an old Mac.
pub fn count_line_ends(text: &str) -> usize {
    let bytes = text.as_bytes();
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    let inner =
        pairs.filter(|&(&byte, &next)| (byte == b'\n') | ((byte == b'\r') & (next != b'\n')));
    inner.count() + usize::from(text.ends_with(['\n', '\r']))
}

/// A position in a text, which moves on by lines or by records.
///
/// It reads the dialect of Python's `csv.reader(skipinitialspace=True)`. The csv crate does not see a
/// quote that follows `, `, as in tt-metal's files and in typed ones, and gives no place for a cell.
#[derive(Clone, Debug)]
pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
    line: usize,
}

impl<'a> Cursor<'a> {
    /// Starts at the top of `text`.
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            line: 1,
        }
    }

    /// The text that is left.
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Where the text that is left lies.
    pub fn place(&self) -> Place {
        Place {
            line: self.line,
            span: self.at..self.text.len(),
        }
    }

    /// Moves past a byte-order mark, if one comes next.
    pub fn skip_mark(&mut self) {
        let rest = self.rest();
        self.at += rest.len() - rest.strip_prefix('\u{feff}').unwrap_or(rest).len();
    }

    /// Moves past an ASCII character, if that comes next.
    fn skip(&mut self, ascii: u8) -> bool {
        let found = self.text.as_bytes().get(self.at) == Some(&ascii);
        self.at += usize::from(found);
        found
    }

    /// Moves past a line, and gives a cursor over that line alone, without its end.
    pub fn line(&mut self) -> Option<Self> {
        let rest = Some(self.rest()).filter(|rest| !rest.is_empty())?;
        let end = self.at + memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        let line = Self {
            text: &self.text[..end],
            ..*self
        };
        self.at = end;
        self.skip_line_end();
        Some(line)
    }

    /// Moves past a record, and hands each cell to `each`. An empty line has no cell, and a quoted
    /// cell may run over several lines. `separator` is an ASCII character.
    pub fn record(&mut self, separator: u8, mut each: impl FnMut(Cell<'a>)) -> Place {
        let mut place = self.place();
        if !matches!(self.rest().bytes().next(), None | Some(b'\n' | b'\r')) {
            each(self.cell(separator));
            while self.skip(separator) {
                each(self.cell(separator));
            }
        }
        place.span.end = self.at;
        self.skip_line_end();
        place
    }

    #[inline]
    fn cell(&mut self, separator: u8) -> Cell<'a> {
        while self.skip(b' ') {}
        let mut place = self.place();
        let (text, unclosed, runs_on) = if self.skip(b'"') {
            let ((quoted, closed), after) = (self.quoted(), self.plain(separator));
            let runs_on = self.line > place.line && !after.trim().is_empty();
            ((quoted + after).into(), !closed, runs_on)
        } else {
            (self.plain(separator).into(), false, false)
        };
        place.span.end = self.at;
        Cell {
            text,
            place,
            unclosed,
            runs_on,
        }
    }

    /// Reads to the end of the cell. A quote here is an ordinary character.
    #[inline]
    fn plain(&mut self, separator: u8) -> &'a str {
        let rest = self.rest();
        let ends = |byte| byte == separator || byte == b'\n' || byte == b'\r';
        let length = rest.bytes().position(ends).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Reads what follows an opening quote, and says whether a closing one came.
    fn quoted(&mut self) -> (String, bool) {
        let mut text = String::new();
        loop {
            text.push_str(self.plain(b'"'));
            let start = self.at;
            if self.skip_line_end() {
                text.push_str(&self.text[start..self.at]);
            } else if !self.skip(b'"') {
                return (text, false);
            } else if self.skip(b'"') {
                text.push('"');
            } else {
                return (text, true);
            }
        }
    }

    /// Moves past CR, LF or both.
    fn skip_line_end(&mut self) -> bool {
        let found = self.skip(b'\r') | self.skip(b'\n');
        self.line += usize::from(found);
        found
    }
}
