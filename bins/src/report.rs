//! Printing a result that has both a text and a JSON form.

use std::fmt::Display;

use anyhow::Result;
use serde::Serialize;

use crate::output::{self, Format};

/// Prints `report` in the form that `--format` asks for.
pub fn print(report: &(impl Display + Serialize), format: Format) -> Result<()> {
    match format {
        Format::Text => output::print(report),
        Format::Json => output::print_json(report),
    }
}
