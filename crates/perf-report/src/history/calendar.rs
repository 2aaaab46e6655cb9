//! Putting the rows of a history in the order of their dates.

use std::sync::Arc;

use csv_dialect::{Header, Record};
use itertools::Itertools;

use super::History;
use super::moment::{Moment, moment};
use crate::error::{Error, excerpt};

/// The names of a column of dates, in the order of preference.
const NAMES: [&str; 7] = [
    "date",
    "datetime",
    "timestamp",
    "run date",
    "commit date",
    "day",
    TIME,
];
/// This column may also hold a duration, or the time of day beside a date.
const TIME: &str = "time";

/// The date of every row that was read.
pub(super) struct Calendar {
    column: usize,
    clock: Option<usize>,
    /// The last cell and its moment, since the rows of a run share one.
    last: Option<(String, Moment)>,
    of_series: Vec<Vec<Moment>>,
    /// When each commit was first run.
    of_commits: Vec<Moment>,
    /// Whether every date so far can be read with its day first, and with its month first.
    readings: [bool; 2],
    /// The first date that can be read both ways, and its line.
    doubt: Option<(String, usize)>,
}

impl Calendar {
    /// The columns that may hold dates, and that of times. Those that are `taken` hold something else.
    pub(super) fn columns(header: &Header, taken: &[usize]) -> Result<[Option<usize>; 2], Error> {
        let found: Vec<_> = NAMES.iter().map(|it| header.column(it)).try_collect()?;
        let free = |column: &Option<usize>| column.filter(|it| !taken.contains(it));
        Ok([found.iter().find_map(free), found.last().and_then(free)])
    }

    /// A calendar, unless the `first` row shows that the column holds no dates.
    pub(super) fn new([date, time]: [Option<usize>; 2], first: &Record<'_>) -> Option<Self> {
        let (column, cell) = (date?, first.text(date?).ok()?);
        let is_number = cell
            .parse::<f64>()
            .is_ok_and(|it| !(1e9..2e9).contains(&it));
        if date == time && (is_number || moment(&cell).is_none()) {
            return None;
        }
        let is_clock = |it: &usize| first.cell(*it).contains(&b':') && !cell.contains(':');
        Some(Self {
            column,
            clock: time.filter(is_clock),
            last: None,
            of_series: Vec::new(),
            of_commits: Vec::new(),
            readings: [true; 2],
            doubt: None,
        })
    }

    /// Notes the date of `record`, whose series and commit are at these places.
    pub(super) fn add(
        &mut self,
        record: &Record<'_>,
        [series, commit]: [usize; 2],
    ) -> Result<(), Error> {
        let mut text = record.text(self.column)?;
        if let Some(clock) = self.clock {
            text = format!("{text} {}", record.text(clock)?).into();
        }
        let moment = match &self.last {
            Some((last, moment)) if *last == text => *moment,
            _ => self.read(record, &text)?,
        };
        if series == self.of_series.len() {
            self.of_series.push(Vec::new());
        }
        self.of_series[series].push(moment);
        match self.of_commits.get_mut(commit) {
            Some(first) => *first = [0, 1].map(|it| first[it].min(moment[it])),
            None => self.of_commits.push(moment),
        }
        Ok(())
    }

    fn read(&mut self, record: &Record<'_>, text: &str) -> Result<Moment, Error> {
        let refuse = |expected| record.cell_error(self.column, expected);
        // A column that is empty throughout orders nothing.
        let is_blank = text.is_empty();
        if self
            .last
            .as_ref()
            .is_some_and(|it| it.0.is_empty() != is_blank)
        {
            return Err(refuse("a date in every row or in none").into());
        }
        let moment = moment(text).or(is_blank.then_some([0.0; 2]));
        let moment = moment.ok_or_else(|| refuse("a date such as 2026-03-14"))?;
        self.readings = [0, 1].map(|it| self.readings[it] && moment[it].is_finite());
        if self.readings == [false; 2] {
            return Err(refuse("day and month in the order of the rows above").into());
        }
        if moment[0] != moment[1] {
            self.doubt
                .get_or_insert_with(|| (text.to_owned(), record.line));
        }
        self.last = Some((text.to_owned(), moment));
        Ok(moment)
    }

    /// Sorts `history`. It is an error if its order depends on which of day and month comes first.
    pub(super) fn sort(self, history: &mut History) -> Result<(), Error> {
        let reading = usize::from(!self.readings[0]);
        let order = self.order(reading);
        if let (Some((text, line)), [true, true]) = (&self.doubt, self.readings) {
            let other = self.order(1);
            if self.of_series.iter().any(|it| order(it) != other(it)) {
                let found = format!("{}, whose day and month are ambiguous", excerpt(text));
                return Err(Error::expected("a date such as 2026-03-14", found).on_line(*line));
            }
        }
        let commits = |all: &[Arc<str>], order: &[usize]| {
            order.iter().map(|&at| Arc::clone(&all[at])).collect()
        };
        history.commits = commits(&history.commits, &order(&self.of_commits));
        for (series, moments) in history.series.iter_mut().zip(&self.of_series) {
            let order = order(moments);
            series.commits = commits(&series.commits, &order);
            series.values = order.iter().map(|&at| series.values[at]).collect();
        }
        Ok(())
    }

    /// What gives the places of moments, the earliest first. In a file that starts with its newest
    /// rows, so do those of one day.
    fn order(&self, reading: usize) -> impl Fn(&[Moment]) -> Vec<usize> {
        let steps = self.of_series.iter().flat_map(|it| it.windows(2));
        let rises: i64 = steps
            .map(|it| it[1][reading].total_cmp(&it[0][reading]) as i64)
            .sum();
        move |moments| {
            let mut places = (0..moments.len()).collect_vec();
            if rises < 0 {
                places.reverse();
            }
            places.sort_by(|&a, &b| moments[a][reading].total_cmp(&moments[b][reading]));
            places
        }
    }
}
