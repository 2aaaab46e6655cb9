//! The day in the name of a shard or a report.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use jiff::civil;

use crate::error::{Error, excerpt};

/// A day of the calendar. It prints as `YYYY_MM_DD`, and parses from that or from `YYYY-MM-DD`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(civil::Date);

impl Date {
    /// The given day, if it exists and its year is from 0 to 9999.
    pub fn new(year: i16, month: i8, day: i8) -> Result<Self, Error> {
        match civil::Date::new(year, month, day) {
            Ok(date) if year >= 0 => Ok(Self(date)),
            _ => Err(Error::expected(
                "a day of the calendar",
                format_args!("year {year}, month {month}, day {day}"),
            )),
        }
    }

    /// The days from `earlier` to this one.
    pub fn days_since(self, earlier: Self) -> i64 {
        self.0.duration_since(earlier.0).as_hours() / 24
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (year, month, day) = (self.0.year(), self.0.month(), self.0.day());
        write!(f, "{year:04}_{month:02}_{day:02}")
    }
}

impl FromStr for Date {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (year, month, day) = text
            .split(['_', '-'])
            .collect_tuple()
            .and_then(|(y, m, d)| Some((digits(y, 4)?, digits(m, 2)?, digits(d, 2)?)))
            .ok_or_else(|| Error::expected("a date as YYYY_MM_DD", excerpt(text)))?;
        Self::new(year, month, day)
    }
}

fn digits<T: FromStr>(text: &str, count: usize) -> Option<T> {
    let fits = text.len() == count && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| fits)
}

/// The days from one to another, both included. It parses from `DAY` or `FIRST..LAST`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Days {
    first: Date,
    last: Date,
}

impl Days {
    /// Whether `date` is one of them.
    pub fn contains(self, date: Date) -> bool {
        (self.first..=self.last).contains(&date)
    }
}

impl From<Date> for Days {
    fn from(date: Date) -> Self {
        Self {
            first: date,
            last: date,
        }
    }
}

impl FromStr for Days {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        let (first, last) = (first.parse()?, last.parse()?);
        if first > last {
            return Err(Error::expected("the earlier day first", excerpt(text)));
        }
        Ok(Self { first, last })
    }
}
