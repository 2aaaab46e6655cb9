//! Finding columns by name, and reading a row by them.

use csv_dialect::{Cell, Cursor, Numbers, Place, as_whole, unshield};

use super::plain::PlainRow;
use super::spelling;
use crate::column::{Column, Role};
use crate::error::{Error, ErrorKind, excerpt};
use crate::limits::{MAX_COLUMNS, check_name};
use crate::measurement::Measurement;
use crate::metric::Metric;
use crate::print::ABSENT;
use crate::row::{Key, Row};
use crate::schema::Schema;

/// Which cell of a row holds what.
#[derive(Clone, Debug)]
pub(super) struct Header {
    pub(super) separator: u8,
    width: usize,
    model: usize,
    setting: usize,
    batch: usize,
    metrics: Vec<Slots>,
    /// Columns without a name, which spreadsheets leave. They must be empty.
    unnamed: Vec<usize>,
    pub(super) schema: Schema,
    /// What a reader of the file should know about its names.
    pub(super) doubts: Vec<String>,
}

/// The cells of one metric, by [`Role`].
#[derive(Clone, Debug)]
struct Slots {
    metric: Metric,
    is_count: bool,
    cells: [Option<usize>; Role::ALL.len()],
}

/// The cells of one line.
pub(super) struct Line<'a> {
    /// Cells past the most that a header may have are not kept, which bounds the memory.
    cells: Vec<Cell<'a>>,
    width: usize,
    pub(super) separator: u8,
    place: Place,
}

impl<'a> Line<'a> {
    pub(super) fn split(mut line: Cursor<'a>, separator: u8) -> Self {
        let (mut cells, mut width) = (Vec::with_capacity(24), 0);
        let place = line.record(separator, |cell| {
            width += 1;
            if width <= MAX_COLUMNS {
                cells.push(cell);
            }
        });
        Self {
            cells,
            width,
            separator,
            place,
        }
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| trim(&cell.text))
    }

    fn text(&self, index: usize) -> &str {
        trim(&self.cells[index].text)
    }

    fn refuse(&self, index: usize, expected: impl std::fmt::Display) -> Error {
        Error::expected(expected, excerpt(self.text(index))).at(&self.cells[index].place)
    }

    fn check_quotes(&self) -> Result<(), Error> {
        match self.cells.last().filter(|cell| cell.unclosed) {
            Some(cell) => Err(Error::expected("a closing quote", "the line's end").at(&cell.place)),
            None => Ok(()),
        }
    }
}

impl Header {
    pub(super) fn new(line: &Line<'_>) -> Result<Self, Error> {
        line.check_quotes()?;
        if line.width > MAX_COLUMNS {
            let limit = format_args!("at most {MAX_COLUMNS} columns");
            return Err(Error::expected(limit, line.width).at(&line.place));
        }
        let [mut model, mut setting, mut batch] = [None; 3];
        let mut metrics = Vec::with_capacity(line.width);
        let mut unnamed = Vec::new();
        for (index, name) in line.texts().enumerate() {
            check_name(name).map_err(|error| error.at(&line.cells[index].place))?;
            let slot = match Column::named(unshield(name)) {
                Some(Column::Model) => &mut model,
                Some(Column::Setting) => &mut setting,
                Some(Column::Batch) => &mut batch,
                Some(Column::Number(role, metric)) => {
                    &mut Slots::of(metric, &mut metrics).cells[role as usize]
                }
                None => {
                    unnamed.push(index);
                    continue;
                }
            };
            if slot.replace(index).is_some() {
                return Err(line.refuse(index, "a name that no earlier column has"));
            }
        }
        let required = |slot: Option<usize>, column: Column| {
            let expected = format_args!("a column named \"{column}\"");
            slot.ok_or_else(|| Error::expected(expected, "none").at(&line.place))
        };
        for Slots { metric, cells, .. } in &metrics {
            let column = Column::Number(Role::Measured, metric.clone());
            required(cells[Role::Measured as usize], column)?;
        }
        let names: Vec<_> = line.texts().map(unshield).collect();
        if let Some((index, meant)) = spelling::misspelt_target(&names) {
            return Err(line.refuse(index, format_args!("\"{meant}\"")));
        }
        Ok(Self {
            schema: Schema::of(metrics.iter().map(|slots| &slots.metric)),
            doubts: spelling::doubts(&names),
            separator: line.separator,
            width: line.width,
            model: required(model, Column::Model)?,
            setting: required(setting, Column::Setting)?,
            batch: required(batch, Column::Batch)?,
            metrics,
            unnamed,
        })
    }

    /// What can be made out of a line that is no row: its key, and the metric at byte `at`.
    pub(super) fn subject(&self, line: Cursor<'_>, at: usize) -> Option<(Key, Option<Metric>)> {
        let line = Line::split(line, self.separator);
        // A line that ends before its key has no subject.
        line.cells
            .get(self.model.max(self.setting).max(self.batch))?;
        let index = line.cells.iter().position(|it| it.place.span.start == at);
        let holds_it = |slots: &&Slots| index.is_some() && slots.cells.contains(&index);
        let slots = self.metrics.iter().find(holds_it);
        Some((self.key(&line).ok()?, slots.map(|it| it.metric.clone())))
    }

    pub(super) fn row(&self, line: Cursor<'_>, numbers: Numbers) -> Result<Row, Error> {
        if numbers.are_plain()
            && let Some(row) = self.plain_row(line.rest())
        {
            return Ok(row);
        }
        let line = Line::split(line, self.separator);
        line.check_quotes()?;
        if line.width != self.width {
            let (expected, found) = (self.width, line.width);
            return Err(Error::from(ErrorKind::Width { expected, found }).at(&line.place));
        }
        if let Some(&index) = self.unnamed.iter().find(|&&i| !line.text(i).is_empty()) {
            return Err(line.refuse(index, "nothing in a column that has no name"));
        }
        let mut row = Row::new(self.key(&line)?);
        row.measurements.reserve_exact(self.metrics.len());
        for slots in &self.metrics {
            slots.read(&line, numbers, &mut row)?;
        }
        Ok(row)
    }

    /// What [`Header::row`] gives for a row as tt-metal writes it, only faster.
    fn plain_row(&self, line: &str) -> Option<Row> {
        if [self.model, self.setting, self.batch] != [0, 1, 2] || !self.unnamed.is_empty() {
            return None;
        }
        let cells = PlainRow::split(line, self.separator, self.width)?;
        let [model, setting, batch] = cells.key.map(str::trim);
        let batch = Some(batch.parse().ok()?);
        let mut row = Row::new(Key::with_batch(unshield(model), unshield(setting), batch).ok()?);
        row.measurements.reserve_exact(self.metrics.len());
        for slots in &self.metrics {
            let measurement = |value| Measurement::new(slots.metric.clone(), value);
            match slots.cells.map(|column| cells.number(column)) {
                [None, None, None, None] => {}
                [Some(value), None, None, None] => row.measurements.push(measurement(value)),
                [value, lower, upper, expected] => row
                    .measurements
                    .push(measurement(value?).with_targets(lower, upper, expected)),
            }
        }
        Some(row)
    }

    fn key(&self, line: &Line<'_>) -> Result<Key, Error> {
        let batch = match &*as_whole(line.text(self.batch)) {
            ABSENT => Ok(None),
            digits => digits.parse().map(Some),
        };
        let batch = batch.map_err(|_| line.refuse(self.batch, "a whole number for \"Batch\""))?;
        let [model, setting] = [self.model, self.setting].map(|index| unshield(line.text(index)));
        Key::with_batch(model, setting, batch)
            .map_err(|error| error.at(&line.cells[self.model].place))
    }
}

impl Slots {
    /// The slots of `metric` among `all`, added if it is new.
    fn of(metric: Metric, all: &mut Vec<Self>) -> &mut Self {
        let known = all.iter().rposition(|slots| slots.metric == metric);
        let index = known.unwrap_or_else(|| {
            all.push(Self {
                is_count: metric.is_count(),
                metric,
                cells: Default::default(),
            });
            all.len() - 1
        });
        &mut all[index]
    }

    /// Adds this metric's cells to `row`. A value may be absent only if nothing is asked of it.
    fn read(&self, line: &Line<'_>, numbers: Numbers, row: &mut Row) -> Result<(), Error> {
        let cell = |role: Role| self.cells[role as usize].map(|index| (index, line.text(index)));
        let number = |role: Role, (index, text): (usize, &str)| {
            let read = if !numbers.are_plain() && self.is_count {
                Numbers::count
            } else {
                Numbers::real
            };
            read(numbers, index, text).map_err(|expected| {
                let column = Column::Number(role, self.metric.clone());
                line.refuse(index, format_args!("{expected} for \"{column}\""))
            })
        };
        let target = |role: Role| match cell(role) {
            Some(cell) if !is_absent(cell.1) => number(role, cell).map(Some),
            _ => Ok(None),
        };
        let lower = target(Role::Lower)?;
        let upper = target(Role::Upper)?;
        let expected = target(Role::Expected)?;
        let has_target = lower.or(upper).or(expected).is_some();
        let Some(cell) = cell(Role::Measured).filter(|cell| has_target || !is_absent(cell.1))
        else {
            return Ok(());
        };
        let metric = self.metric.clone();
        match number(Role::Measured, cell) {
            Ok(value) => row
                .measurements
                .push(Measurement::new(metric, value).with_targets(lower, upper, expected)),
            // A doubtful `1.250` is meant as a value, so it must not pass as a remark.
            Err(_)
                if !has_target
                    && matches!(metric, Metric::Other { .. })
                    && cell.1.parse::<f64>().is_err() =>
            {
                row.remarks.push((metric, unshield(cell.1).to_owned()));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// `str::trim`, with no decoding in the usual case that there is nothing to remove.
fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}

fn is_absent(text: &str) -> bool {
    text.is_empty() || text.eq_ignore_ascii_case(ABSENT)
}
