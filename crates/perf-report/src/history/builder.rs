//! Gathering a history one value at a time, with each series in the unit of its first.

use std::sync::Arc;

use foldhash::HashMap;

use super::{History, Series};
use crate::direction::Direction;
use crate::error::{Error, excerpt};
use crate::limits::check_streamed_name;
use crate::metric::Metric;
use crate::row::Key;
use crate::unit::{Conversion, Unit};

const MAX_ROWS: usize = 20_000_000;
/// Series and commits are held in memory, so a file may name only this many of each.
const MAX_NAMES: usize = 1_000_000;

#[derive(Default)]
pub(crate) struct Builder {
    history: History,
    places: HashMap<String, usize>,
    commits: HashMap<Arc<str>, usize>,
    rows: usize,
}

impl Builder {
    /// Adds a value, and gives the places of its series and commit. `direction` is asked once a series.
    pub(crate) fn add(
        &mut self,
        [name, commit, unit]: [&str; 3],
        value: f64,
        direction: impl FnOnce() -> Option<Direction>,
    ) -> Result<[usize; 2], Error> {
        [name, commit, unit]
            .into_iter()
            .try_for_each(check_streamed_name)?;
        if commit.is_empty() {
            return Err(Error::expected("a commit", "nothing"));
        }
        let History { commits, series } = &mut self.history;
        let place = match self.places.get(name) {
            Some(&place) => place,
            None => {
                let metric = Metric::custom("", unit, direction());
                series.push(Series::new(Key::with_batch(name, "", None)?, metric));
                *self
                    .places
                    .entry(name.to_owned())
                    .or_insert(series.len() - 1)
            }
        };
        let commit = self.commits.get(commit).copied().unwrap_or_else(|| {
            let new = Arc::<str>::from(commit);
            commits.push(Arc::clone(&new));
            *self.commits.entry(new).or_insert(commits.len() - 1)
        });
        let own = series[place].metric().unit();
        let conversion = match own == unit {
            true => Some(Conversion::NONE),
            false => Unit::of(unit).conversion_to(&Unit::of(own)),
        };
        let Some(value) = conversion
            .map(|it| it.apply(value))
            .filter(|it| it.is_finite())
        else {
            let named = |it: &str| match it {
                "" => "no unit".to_owned(),
                _ => excerpt(it).to_string(),
            };
            let (name, own) = (excerpt(name), named(own));
            let expected =
                format_args!("a unit that converts to the earlier one of {name} ({own})");
            return Err(Error::expected(expected, named(unit)));
        };
        series[place].push(Arc::clone(&commits[commit]), value);
        self.rows += 1;
        if self.rows > MAX_ROWS || series.len().max(commits.len()) > MAX_NAMES {
            let limit = format_args!("at most {MAX_ROWS} rows, of {MAX_NAMES} series or commits");
            return Err(Error::expected(limit, "more"));
        }
        Ok([place, commit])
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows == 0
    }

    pub(crate) fn finish(self) -> History {
        self.history
    }
}
