//! Rows as tt-metal writes them.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::iter::zip;

use csv_dialect::{quote, shield};
use itertools::Itertools;

use crate::column::{Column, Role};
use crate::limits::MAX_COLUMNS;
use crate::metric::Metric;
use crate::row::Row;

/// What stands for a number that was not measured.
pub(crate) const ABSENT: &str = "unknown";

/// A way to append a number that tt-metal gives so many decimals.
type PushNumber = fn(&mut String, f64, usize);

/// Rows, and the columns that hold them.
pub(crate) struct Layout<'a> {
    /// These are the columns that follow the model, the setting and the batch.
    columns: Vec<(Role, Metric)>,
    rows: &'a [Row],
}

/// What a cell after the key holds.
#[derive(Clone, Copy)]
enum Content<'a> {
    Number(f64),
    Remark(&'a str),
}

impl<'a> Layout<'a> {
    /// The key, the numbers among `first`, and then every other column that `rows` fill, as first
    /// met.
    pub(crate) fn new(first: Vec<Column>, rows: &'a [Row]) -> Self {
        let mut layout = Self::bare(first, rows);
        rows.iter().for_each(|row| layout.widen(row));
        layout
    }

    /// As [`Layout::new`], unless that has more columns than can be read back.
    pub(crate) fn readable(first: Vec<Column>, rows: &'a [Row]) -> Option<Self> {
        let mut layout = Self::bare(first, rows);
        for row in rows {
            layout.widen(row);
            if Column::KEY.len() + layout.columns.len() > MAX_COLUMNS {
                return None;
            }
        }
        Some(layout)
    }

    fn bare(first: Vec<Column>, rows: &'a [Row]) -> Self {
        let columns = first.into_iter().filter_map(|column| match column {
            Column::Number(role, metric) => Some((role, metric)),
            _ => None,
        });
        let columns = columns.collect();
        Self { columns, rows }
    }

    fn widen(&mut self, row: &Row) {
        let mut next = 0;
        for_each_cell(row, |role, metric, _| {
            if self.find(role, metric, &mut next).is_none() {
                self.columns.push((role, metric.clone()));
            }
        });
    }

    /// The header, without its line end.
    pub(crate) fn header(&self, name: fn(&Column) -> String) -> impl Display {
        let numbers = self.columns.iter().cloned();
        let numbers = numbers.map(|(role, metric)| Column::Number(role, metric));
        let columns = Column::KEY.into_iter().chain(numbers);
        columns.format_with(", ", move |column, put| put(&quoted(&name(&column))))
    }

    /// Every row, each after a line end.
    pub(crate) fn rows(&self, push_number: PushNumber) -> impl Display {
        fmt::from_fn(move |f| {
            let (mut line, mut cells) = (String::new(), vec![None; self.columns.len()]);
            for row in self.rows {
                let mut next = 0;
                for_each_cell(row, |role, metric, content| {
                    if let Some(index) = self.find(role, metric, &mut next) {
                        cells[index] = Some(content);
                    }
                });
                line.clear();
                for ((role, metric), cell) in self.columns.iter().zip(&mut cells) {
                    line.push_str(", ");
                    match cell.take() {
                        Some(Content::Number(value)) => {
                            push_number(&mut line, value, decimals(*role, metric, value));
                        }
                        Some(Content::Remark(text)) => line.push_str(&quoted(text)),
                        None => line.push_str(ABSENT),
                    }
                }
                let key = row.key();
                let (model, setting) = (quoted(key.model()), quoted(key.setting()));
                match key.batch() {
                    Some(batch) => write!(f, "\n{model}, {setting}, {batch}{line}")?,
                    None => write!(f, "\n{model}, {setting}, {ABSENT}{line}")?,
                }
            }
            Ok(())
        })
    }

    /// The index of a column. A row's cells mostly come in the columns' order, so `next` is tried
    /// first, and moved on.
    #[inline]
    fn find(&self, role: Role, metric: &Metric, next: &mut usize) -> Option<usize> {
        let is_it = |column: &(Role, Metric)| column.0 == role && column.1 == *metric;
        let index = match self.columns.get(*next) {
            Some(column) if is_it(column) => *next,
            _ => self.columns.iter().position(is_it)?,
        };
        *next = index + 1;
        Some(index)
    }
}

/// Hands `each` the cells that `row` fills, after its key.
fn for_each_cell<'a>(row: &'a Row, mut each: impl FnMut(Role, &Metric, Content<'a>)) {
    for measurement in row.measurements() {
        let metric = measurement.metric();
        each(Role::Measured, metric, Content::Number(measurement.value()));
        if !measurement.has_limits() {
            continue;
        }
        let limits = [
            measurement.lower(),
            measurement.upper(),
            measurement.expected(),
        ];
        for (role, limit) in zip([Role::Lower, Role::Upper, Role::Expected], limits) {
            if let Some(limit) = limit {
                each(role, metric, Content::Number(limit));
            }
        }
    }
    for (metric, text) in row.remarks() {
        each(Role::Measured, metric, Content::Remark(text));
    }
}

fn decimals(role: Role, metric: &Metric, value: f64) -> usize {
    match metric {
        Metric::FirstRun | Metric::SecondRun | Metric::CompileTime => 2,
        _ if role == Role::Measured && !metric.is_end_to_end() && is_whole(value) => 0,
        _ => 4,
    }
}

/// The same as `fract() == 0.0`, which on most targets is a call into the maths library.
fn is_whole(value: f64) -> bool {
    value as i64 as f64 == value || (value.abs() > 1e18 && value.is_finite())
}

/// tt-metal never quotes, and then misreads such a cell; its checker does understand quotes.
fn quoted(text: &str) -> Cow<'_, str> {
    let text = shield(text);
    if text.contains(',') || text.starts_with('"') {
        quote(&text).into()
    } else {
        text
    }
}
