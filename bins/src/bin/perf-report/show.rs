//! Printing a result in the format that was asked for.

use std::path::Path;

use accelkit::{Answer, input, output};
use anyhow::{Result, bail};
use perf_report::{Outcome, Table};
use serde::Serialize;

/// The formats of every result that is a table.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON document
    Json,
    /// RFC 4180
    Csv,
    /// For a GitHub step summary
    Markdown,
}

impl Format {
    pub(crate) fn print<T: Serialize>(self, result: T, table: impl Fn(T) -> Table) -> Result<()> {
        match self {
            Self::Text => output::print(table(result)),
            Self::Json => output::print_json(&result),
            Self::Csv => output::print_raw(table(result).display_csv()),
            Self::Markdown => output::print(table(result).markdown()),
        }
    }
}

/// Prints the JSON of another tool's format, which has no `schema_version`.
pub(crate) fn foreign_json(document: &impl Serialize) -> Result<()> {
    output::print_raw(serde_json::to_string_pretty(document)? + "\n")
}

/// The exit code of `outcome`. `summary` explains one that is undecided.
pub(crate) fn answer(outcome: Outcome, summary: &str) -> Result<Answer> {
    match outcome {
        Outcome::Passed => Ok(Answer::Yes),
        Outcome::Failed => Ok(Answer::No),
        Outcome::Undecided => bail!("{summary}"),
    }
}

/// Writes `text` to a file, or for `-` to standard output.
pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
    if input::is_stdin(path) {
        output::print_raw(text)
    } else {
        output::write_file(path, text.as_bytes())
    }
}
