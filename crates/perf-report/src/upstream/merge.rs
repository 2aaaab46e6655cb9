//! Which files the scripts take for shards, and how they join them.

use csv_dialect::Cursor;
use memchr::memmem::Finder;

use crate::date::Date;
use crate::report::Report;
use crate::revision::Revision;
use crate::schema::Schema;

use super::python;

/// A test of whether the scripts take a file's name for that of a shard of `date`.
///
/// Any one character may stand for the dot of `.csv`, and anything may follow, so backups pass too.
pub fn shard_filter(schema: Schema, date: Date) -> impl Fn(&str) -> bool {
    let date = Finder::new(&format!("_{date}")).into_owned();
    move |name| {
        // No part of the scripts' pattern matches a line feed.
        let name = name.split_once('\n').map_or(name, |(start, _)| start);
        name.strip_prefix(schema.shard_prefix())
            .is_some_and(|rest| {
                date.find_iter(rest.as_bytes()).any(|at| {
                    let mut after = rest[at + date.needle().len()..].chars();
                    after.next().is_some() && after.as_str().starts_with("csv")
                })
            })
    }
}

/// A report as the scripts put it together. They add shards in the order of their names.
#[derive(Clone, Debug)]
pub struct Merge {
    text: String,
}

impl Merge {
    /// A report with its preamble and header, and no row yet.
    pub fn new(schema: Schema, revision: Revision) -> Self {
        let text = Report::new(schema, revision, []).to_string();
        Self { text }
    }

    /// Adds the second line of `shard`, trimmed, and returns it. Without one, the line is empty.
    pub fn add<'a>(&mut self, shard: &'a str) -> &'a str {
        let mut lines = Cursor::new(shard);
        lines.line();
        let row = lines.line().map_or("", |line| python::strip(line.rest()));
        self.text.extend([row, "\n"]);
        row
    }

    /// The report so far.
    pub fn text(&self) -> &str {
        &self.text
    }
}
