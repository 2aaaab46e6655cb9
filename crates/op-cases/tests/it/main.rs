//! The crate through its public interface.

#![cfg(test)]

mod chains;
mod inputs;
mod literals;
mod tables;

use op_cases::{Row, Table};

/// The rows of a table whose cells are separated by bars.
fn rows(lines: &[&str]) -> Vec<Row> {
    Row::read_all(&[Table::from_csv("t", &lines.join("\n")).unwrap()])
}
