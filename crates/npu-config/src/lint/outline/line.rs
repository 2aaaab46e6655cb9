//! Lines, and what each looks like.

use python_numbers::is_space;

use crate::source::{self, TextRange, Token};

pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';

/// Whether a writer cannot tell `c` from a space, or from nothing.
pub(crate) fn is_invisible(c: char) -> bool {
    is_space(c) || c == BYTE_ORDER_MARK
}

#[derive(Clone)]
pub(crate) struct Line<'a> {
    /// The range of the whole line, with its line end.
    pub(crate) whole: TextRange,
    pub(crate) indent: &'a str,
    /// The text without the blanks round it.
    pub(crate) text: &'a str,
    pub(crate) at: TextRange,
    /// How the lines of its file end.
    pub(crate) newline: &'static str,
}

pub(crate) enum LineKind<'a> {
    Blank,
    Comment,
    /// A header, with all that lies between its brackets.
    Header(Token<'a>),
    /// A key, and all that follows its `=` or `:`.
    Pair(Token<'a>, Token<'a>),
    Other,
}

/// The lines of the file at `extent`, which end in LF, CRLF or CR.
pub(super) fn lines(text: &str, extent: TextRange) -> impl Iterator<Item = Line<'_>> {
    let has_pairs = text[extent.clone()].contains("\r\n");
    let newline = if has_pairs { "\r\n" } else { "\n" };
    source::lines(text, extent).map(move |(raw, whole)| {
        let text = raw.trim_end_matches(is_invisible);
        let (indent, text) =
            text.split_at(text.len() - text.trim_start_matches(is_invisible).len());
        let start = whole.start + indent.len();
        Line {
            at: start..start + text.len(),
            whole,
            indent,
            text,
            newline,
        }
    })
}

impl<'a> Line<'a> {
    pub(crate) fn kind(&self) -> LineKind<'a> {
        let (text, all) = (self.text, self.token());
        if text.is_empty() {
            LineKind::Blank
        } else if text.starts_with([';', '#']) || text.starts_with("//") {
            LineKind::Comment
        } else if text.starts_with('[') {
            let close = text.find(']').filter(|&close| close > 1);
            close.map_or(LineKind::Other, |close| {
                LineKind::Header(all.part(1..close))
            })
        } else if let Some(mark) = text.find(['=', ':']).filter(|&mark| mark > 0) {
            let (key, value) = all.split(mark..mark + 1);
            LineKind::Pair(key, value)
        } else {
            LineKind::Other
        }
    }

    pub(crate) fn token(&self) -> Token<'a> {
        Token {
            text: self.text,
            at: self.at.clone(),
        }
    }
}

impl Token<'_> {
    /// What lies either side of `gap`, without blanks.
    pub(crate) fn split(&self, gap: TextRange) -> (Self, Self) {
        let (before, after) = (self.part(0..gap.start), self.part(gap.end..self.text.len()));
        (before.trimmed(), after.trimmed())
    }

    pub(crate) fn part(&self, within: TextRange) -> Self {
        Self {
            at: self.at.start + within.start..self.at.start + within.end,
            text: &self.text[within],
        }
    }

    fn trimmed(&self) -> Self {
        let rest = self.text.trim_start_matches(is_invisible);
        let start = self.text.len() - rest.len();
        self.part(start..start + rest.trim_end_matches(is_invisible).len())
    }
}
