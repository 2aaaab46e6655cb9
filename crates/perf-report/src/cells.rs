//! Cutting text into cells, in the dialect of Python's `csv.reader(skipinitialspace=True)`.
//!
//! The csv crate does not see a quote that follows `, `, and gives no place for a cell.

use std::borrow::Cow;

use memchr::memchr2;

use crate::error::Place;

/// A cell, less its quotes and the spaces before it.
#[derive(Clone, Debug)]
pub(crate) struct Cell<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) place: Place,
    /// Whether a quote opened the cell and none closed it.
    pub(crate) unclosed: bool,
}

/// `text` as a quoted cell.
pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// A position in a text, which moves on by lines or by records.
#[derive(Clone, Debug)]
pub(crate) struct Cursor<'a> {
    text: &'a str,
    at: usize,
    line: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            line: 1,
        }
    }

    /// The text that is left.
    pub(crate) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Where the text that is left lies.
    pub(crate) fn place(&self) -> Place {
        Place {
            line: self.line,
            span: self.at..self.text.len(),
        }
    }

    /// Moves past a byte-order mark, if one comes next.
    pub(crate) fn skip_mark(&mut self) {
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
    pub(crate) fn line(&mut self) -> Option<Self> {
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
    pub(crate) fn record(&mut self, separator: u8, mut each: impl FnMut(Cell<'a>)) -> Place {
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
        let (text, unclosed) = if self.skip(b'"') {
            let (quoted, closed) = self.quoted();
            ((quoted + self.plain(separator)).into(), !closed)
        } else {
            (self.plain(separator).into(), false)
        };
        place.span.end = self.at;
        Cell {
            text,
            place,
            unclosed,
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
            if self.skip_line_end() {
                text.push('\n');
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
