//! A table, as plain cells, CSV or Markdown.

use std::fmt::Display;

use csv_dialect::{quote, shield};
use itertools::Itertools;

use super::printable;
use crate::number::{percent, short};

/// GitHub refuses a step's summary of over 1 MiB. This leaves room for others in the same step.
const MAX_MARKDOWN_BYTES: usize = 900_000;

/// A result laid out in rows, with a line that sums it up.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub(super) summary: String,
    pub(super) header: &'static [&'static str],
    pub(super) rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cell {
    Empty,
    /// Our own word.
    Word(String),
    /// What a user wrote, or a message that quotes it.
    Text(String),
    Number(f64),
    /// People read it as a percentage.
    Share(f64),
}

impl Cell {
    pub(super) fn word(word: impl Display) -> Self {
        Self::Word(word.to_string())
    }

    pub(super) fn text(text: Option<impl Display>) -> Self {
        text.map(|text| text.to_string())
            .filter(|text| !text.is_empty())
            .map_or(Self::Empty, Self::Text)
    }

    pub(super) fn number(number: impl Into<Option<f64>>) -> Self {
        number.into().map_or(Self::Empty, Self::Number)
    }

    pub(super) fn count(count: usize) -> Self {
        Self::Number(count as f64)
    }

    pub(super) fn share(share: impl Into<Option<f64>>) -> Self {
        share
            .into()
            .filter(|share| share.is_finite())
            .map_or(Self::Empty, Self::Share)
    }

    fn plain(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Word(text) | Self::Text(text) => printable(text).into_owned(),
            Self::Number(number) => short(*number),
            Self::Share(share) => percent(*share),
        }
    }

    fn csv(&self) -> String {
        match self {
            Self::Text(text) if text.contains([',', ';', '\t', '"', '\r', '\n']) => {
                quote(&shield(text))
            }
            Self::Text(text) => shield(text).into_owned(),
            Self::Number(number) | Self::Share(number) => number.to_string(),
            Self::Empty | Self::Word(_) => self.plain(),
        }
    }

    /// A name is set as code, of which GitHub makes no links, mentions or emoji.
    fn markdown(&self) -> String {
        let Self::Text(text) = self else {
            return self.plain();
        };
        let text = printable(text);
        if !text.contains(['`', '|', '\\', '<']) {
            return format!("`{text}`");
        }
        // These could end a span or a cell, or start a tag in a renderer that reads tags first.
        let spell = |c: char| {
            if c.is_ascii_punctuation() {
                format!("&#{};", u32::from(c))
            } else {
                c.to_string()
            }
        };
        format!("<code>{}</code>", text.chars().map(spell).join(""))
    }
}

impl Table {
    /// One line about the whole result.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// The name of each column that has anything in it, and whether it holds numbers.
    pub fn columns(&self) -> Vec<(&str, bool)> {
        let is_numeric = |index: usize| {
            self.rows
                .iter()
                .any(|row| matches!(row[index], Cell::Number(_) | Cell::Share(_)))
        };
        self.filled()
            .into_iter()
            .map(|index| (self.header[index], is_numeric(index)))
            .collect()
    }

    /// The cells of those columns, with numbers rounded and control characters spelt out.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Vec<String>> {
        let filled = self.filled();
        self.rows
            .iter()
            .map(move |row| filled.iter().map(|&index| row[index].plain()).collect())
    }

    /// RFC 4180, with every column and unrounded numbers. Text that a spreadsheet would run as a
    /// formula gets an apostrophe before it.
    pub fn csv(&self) -> String {
        let rows = self
            .rows
            .iter()
            .map(|row| row.iter().map(Cell::csv).join(","));
        [self.header.join(",")]
            .into_iter()
            .chain(rows)
            .map(|line| line + "\r\n")
            .collect()
    }

    /// GitHub's Markdown. Rows that would not fit a step's summary are counted and left out.
    pub fn markdown(&self) -> String {
        let mut text = format!("### {}\n\n", self.summary);
        if self.rows.is_empty() {
            return text;
        }
        let (columns, filled) = (self.columns(), self.filled());
        let line = |cells: String| format!("| {cells} |\n");
        text += &line(columns.iter().map(|(name, _)| name).join(" | "));
        text += &line(
            columns
                .iter()
                .map(|&(_, is_numeric)| if is_numeric { "--:" } else { "---" })
                .join(" | "),
        );
        for (shown, row) in self.rows.iter().enumerate() {
            let row = line(
                filled
                    .iter()
                    .map(|&index| row[index].markdown())
                    .join(" | "),
            );
            if text.len() + row.len() > MAX_MARKDOWN_BYTES {
                return text + &format!("\n{} more rows are left out.\n", self.rows.len() - shown);
            }
            text += &row;
        }
        text
    }

    fn filled(&self) -> Vec<usize> {
        (0..self.header.len())
            .filter(|&index| self.rows.iter().any(|row| row[index] != Cell::Empty))
            .collect()
    }
}
