//! Rows as tt-metal writes them.

use std::borrow::Cow;
use std::fmt::{self, Display};

use itertools::Itertools;

use crate::column::{Column, Role};
use crate::metric::Metric;
use crate::row::Row;

/// What stands for a number that was not measured.
pub(crate) const ABSENT: &str = "unknown";

/// `first`, and then every other column that `rows` fill, as first met.
pub(crate) fn columns(first: Vec<Column>, rows: &[Row]) -> Vec<Column> {
    let used = rows.iter().flat_map(cells);
    let used = used.map(|(role, metric, _)| Column::Number(role, metric.clone()));
    first.into_iter().chain(used).unique().collect()
}

/// What a cell after the key holds.
#[derive(Clone, Copy)]
enum Content<'a> {
    Number(f64),
    Remark(&'a str),
}

/// The cells that `row` fills, after its key.
fn cells(row: &Row) -> impl Iterator<Item = (Role, &Metric, Content<'_>)> {
    let numbers = row.measurements().iter().flat_map(|m| {
        let roles = Role::ALL.into_iter();
        roles.filter_map(|role| Some((role, &m.metric, Content::Number(m.number(role)?))))
    });
    let remarks = row.remarks();
    numbers.chain(remarks.map(|(metric, text)| (Role::Measured, metric, Content::Remark(text))))
}

/// A header, without its line end.
pub(crate) fn header(columns: &[Column], name: fn(&Column) -> String) -> impl Display {
    let names = columns.iter().map(name);
    names.format_with(", ", |name, put| put(&quoted(&name)))
}

/// A row, without its line end.
pub(crate) fn row(columns: &[Column], row: &Row) -> impl Display {
    columns
        .iter()
        .format_with(", ", |column, put| match column {
            Column::Model => put(&quoted(row.key.model())),
            Column::Setting => put(&quoted(row.key.setting())),
            Column::Batch => put(&row.key.batch()),
            Column::Number(role, metric) => {
                match cells(row).find(|c| (c.0, c.1) == (*role, metric)) {
                    Some((.., Content::Number(value))) => {
                        put(&fixed(value, decimals(*role, metric, value)))
                    }
                    Some((.., Content::Remark(text))) => put(&quoted(text)),
                    None => put(&ABSENT),
                }
            }
        })
}

fn decimals(role: Role, metric: &Metric, value: f64) -> usize {
    match metric {
        Metric::FirstRun | Metric::SecondRun | Metric::CompileTime => 2,
        _ if role == Role::Measured && !metric.is_end_to_end() && value.fract() == 0.0 => 0,
        _ => 4,
    }
}

/// `value` with so many decimals, spelled as Python spells it.
pub(crate) fn fixed(value: f64, decimals: usize) -> impl Display {
    fmt::from_fn(move |f| {
        if value.is_nan() {
            f.write_str("nan")
        } else {
            write!(f, "{value:.decimals$}")
        }
    })
}

/// tt-metal never quotes, and then misreads such a cell; its checker does understand quotes.
fn quoted(text: &str) -> Cow<'_, str> {
    if text.contains(',') || text.starts_with('"') {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text.into()
    }
}
