//! Lines, and what each looks like.

use crate::front_end::python::is_space;
use crate::source::{self, At};

pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';

/// Whether a writer cannot tell `c` from a space, or from nothing.
pub(crate) fn is_invisible(c: char) -> bool {
    is_space(c) || c == BYTE_ORDER_MARK
}

#[derive(Clone)]
pub(crate) struct Line<'a> {
    /// With its line end.
    pub(crate) whole: At,
    pub(crate) indent: &'a str,
    /// Without the blanks round it.
    pub(crate) text: &'a str,
    pub(crate) at: At,
    /// How the lines of its file end.
    pub(crate) newline: &'static str,
}

/// A part of a line.
#[derive(Clone)]
pub(crate) struct Piece<'a> {
    pub(crate) text: &'a str,
    pub(crate) at: At,
}

pub(crate) enum Form<'a> {
    Blank,
    Comment,
    /// With all that lies between the brackets.
    Header(Piece<'a>),
    /// A key, and all that follows its `=` or `:`.
    Pair(Piece<'a>, Piece<'a>),
    Other,
}

/// The lines of the file at `extent`, which end in LF, CRLF or CR.
pub(super) fn lines(text: &str, extent: At) -> impl Iterator<Item = Line<'_>> {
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
    pub(crate) fn form(&self) -> Form<'a> {
        let (text, all) = (self.text, self.piece());
        if text.is_empty() {
            Form::Blank
        } else if text.starts_with([';', '#']) || text.starts_with("//") {
            Form::Comment
        } else if text.starts_with('[') {
            let close = text.find(']').filter(|&close| close > 1);
            close.map_or(Form::Other, |close| Form::Header(all.part(1..close)))
        } else if let Some(mark) = text.find(['=', ':']).filter(|&mark| mark > 0) {
            let (key, value) = all.split(mark..mark + 1);
            Form::Pair(key, value)
        } else {
            Form::Other
        }
    }

    pub(crate) fn piece(&self) -> Piece<'a> {
        Piece {
            text: self.text,
            at: self.at.clone(),
        }
    }
}

impl Piece<'_> {
    /// What lies either side of `gap`, without blanks.
    pub(crate) fn split(&self, gap: At) -> (Self, Self) {
        let (before, after) = (self.part(0..gap.start), self.part(gap.end..self.text.len()));
        (before.trimmed(), after.trimmed())
    }

    pub(crate) fn part(&self, within: At) -> Self {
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
