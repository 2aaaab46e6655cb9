//! One cell of a table, as text, CSV or Markdown.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use csv_dialect::{quote, shield};
use plain_text::printable;

use crate::metric::Metric;
use crate::number::{percent, short};

/// It borrows from its result, so that a row can be made each time it is needed. It prints as
/// people read it, but is not yet [`printable`].
#[derive(Clone)]
pub(super) enum Cell<'a> {
    Empty,
    /// A word of our own needs no escaping.
    Word(&'static str),
    /// What a user wrote, or a message that quotes it.
    Text(Cow<'a, str>),
    Metric(&'a Metric),
    Number(f64),
    /// People read it as a percentage.
    Share(f64),
}

impl<'a> Cell<'a> {
    pub(super) fn text(text: impl Into<Cow<'a, str>>) -> Self {
        let text = Some(text.into()).filter(|text| !text.is_empty());
        text.map_or(Self::Empty, Self::Text)
    }

    pub(super) fn number(number: Option<f64>) -> Self {
        number.map_or(Self::Empty, Self::Number)
    }

    pub(super) fn share(share: Option<f64>) -> Self {
        let share = share.filter(|share| share.is_finite());
        share.map_or(Self::Empty, Self::Share)
    }

    pub(super) fn csv(&self) -> impl Display {
        fmt::from_fn(move |f| match self {
            Self::Text(text) => f.write_str(&csv_text(text)),
            Self::Metric(metric) => f.write_str(&csv_text(&metric.to_string())),
            Self::Number(number) | Self::Share(number) => number.fmt(f),
            Self::Empty | Self::Word(_) => self.fmt(f),
        })
    }

    /// A name is set as code, of which GitHub makes no links, mentions or emoji.
    pub(super) fn markdown(&self) -> impl Display {
        fmt::from_fn(move |f| {
            let text = printable(self).to_string();
            if !matches!(self, Self::Text(_) | Self::Metric(_)) {
                return f.write_str(&text);
            }
            if !text.contains(['`', '|', '\\', '<']) {
                return write!(f, "`{text}`");
            }
            // These could end a span or a cell, or start a tag in a renderer that reads tags first.
            f.write_str("<code>")?;
            text.chars()
                .try_for_each(|c| match c.is_ascii_punctuation() {
                    true => write!(f, "&#{};", u32::from(c)),
                    false => f.write_char(c),
                })?;
            f.write_str("</code>")
        })
    }
}

impl Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Word(word) => f.write_str(word),
            Self::Text(text) => f.write_str(text),
            Self::Metric(metric) => metric.fmt(f),
            Self::Number(number) => short(*number).fmt(f),
            Self::Share(share) => percent(*share).fmt(f),
        }
    }
}

/// A CI runner obeys a line that starts with `::`. A quote before it prevents that and changes no
/// value, but after a line end within the name only spelling that end out does.
fn csv_text(text: &str) -> Cow<'_, str> {
    let is_command = |line: &str| line.trim_start().starts_with("::");
    if text
        .bytes()
        .all(|it| !matches!(it, b',' | b';' | b'"' | b'\t' | b'\r' | b'\n'))
        && !is_command(text)
    {
        shield(text)
    } else if text.split(['\r', '\n']).skip(1).any(is_command) {
        quote(&shield(&printable(text).to_string())).into()
    } else {
        quote(&shield(text)).into()
    }
}
