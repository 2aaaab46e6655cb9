//! Errors that quote their line.

use std::fmt::Display;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::Error;

/// An excerpt is drawn from this many bytes either side of its error, since a line may be a whole file.
const EXCERPT_REACH: usize = 1024;

/// A file's text, with the name that messages call it by.
#[derive(Clone, Debug)]
pub struct Source {
    /// The path as it was typed, or `<stdin>`.
    pub name: String,
    /// The text, without a byte-order mark.
    pub text: String,
}

impl Source {
    /// An error about this file: `NAME:LINE:COLUMN: MESSAGE` and an excerpt that marks the byte
    /// range `span`, or `NAME: MESSAGE` if there is none.
    pub fn error(&self, message: impl Display, span: Option<Range<usize>>) -> Error {
        let Some(span) = span else {
            return Error::new(format_args!("{}: {message}", self.name));
        };
        let start = self.text.floor_char_boundary(span.start);
        let line_start = self.text[..start].rfind('\n').map_or(0, |end| end + 1);
        let number = self.text[..line_start].matches('\n').count() + 1;
        let column = self.text[line_start..start].chars().count() + 1;

        let from = line_start.max(start.saturating_sub(EXCERPT_REACH));
        let from = self.text.floor_char_boundary(from);
        let to = self.text.floor_char_boundary(start + EXCERPT_REACH);
        let line = self.text[from..to].lines().next().unwrap_or_default();
        let in_line = |at: usize| line.floor_char_boundary(at.max(start) - from);
        let snippet = Snippet::source(line)
            .line_start(number)
            .annotation(AnnotationKind::Primary.span(in_line(start)..in_line(span.end)));
        let excerpt = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        Error::new(format_args!(
            "{}:{number}:{column}: {message}\n{excerpt}",
            self.name
        ))
    }
}
