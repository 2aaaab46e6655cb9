//! The last guard before a whole report reaches a terminal or the log of a CI job.

use alloc::string::String;
use core::fmt::{self, Display, Write};

use crate::escape::Printable;

/// `report` with nothing in it that a terminal or a CI runner would act on. Line ends and tabs stay,
/// so each name within it still needs [`printable`](crate::printable).
///
/// GitHub obeys a line that starts with `::`, and GitHub and Azure obey `##[` and `##vso[` anywhere
/// in a line. A backslash breaks each of these.
pub fn inert(report: impl Display) -> impl Display {
    fmt::from_fn(move |out| {
        let mut lines = Lines {
            out,
            line: String::new(),
        };
        write!(lines, "{report}")?;
        lines.flush()
    })
}

/// Holds one line at a time, because a command may arrive in several pieces.
struct Lines<'a, W> {
    out: &'a mut W,
    line: String,
}

impl<W: Write> Write for Lines<'_, W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for piece in text.split_inclusive('\n') {
            self.line.push_str(piece);
            if piece.ends_with('\n') {
                self.flush()?;
            }
        }
        Ok(())
    }
}

impl<W: Write> Lines<'_, W> {
    fn flush(&mut self) -> fmt::Result {
        let line = &mut self.line;
        if line.trim_start().starts_with("::") {
            line.insert(line.len() - line.trim_start().len(), '\\');
        }
        if line.contains("##") {
            *line = line.replace("##[", r"##\[").replace("##vso[", r"##vso\[");
        }
        let (text, end) = line.split_at(line.lines().next().map_or(0, str::len));
        for (index, field) in text.split('\t').enumerate() {
            self.out.write_str(if index == 0 { "" } else { "\t" })?;
            Printable(self.out).write_str(field)?;
        }
        self.out.write_str(end)?;
        line.clear();
        Ok(())
    }
}
