//! A history as a gate consults it. What many rows of one series share is worked out once.

use foldhash::HashMap;

use super::baseline::Level;
use super::{Baseline, History, LEAST_RUNS, Series};
use crate::direction::Direction;
use crate::gate::{Limits, Status};
use crate::metric::Metric;
use crate::row::Key;

/// Each series of a history, by its key and metric.
pub(crate) struct HistoryIndex<'a> {
    history: &'a History,
    cached: HashMap<(&'a Key, &'a Metric), CachedSeries<'a>>,
}

/// A series, with what was last worked out from it.
pub(crate) struct CachedSeries<'a> {
    series: &'a Series,
    cutoff: Option<Cutoff<'a>>,
    level: Option<(LevelKey, Level<'a>)>,
}

/// What a level depends on: how many of the runs count, and how they are read.
type LevelKey = (usize, Baseline, Option<Direction>);

/// Where the runs end that a value of `commit` is held to. They are those of the earlier commits,
/// so that running a slow one again and again does not make it the baseline. If those are too few,
/// its own earlier runs count.
struct Cutoff<'a> {
    commit: Option<&'a str>,
    end: usize,
    /// Where its own runs count: the place of each, by the bits of its value.
    own: HashMap<u64, usize>,
}

impl<'a> HistoryIndex<'a> {
    pub(crate) fn of(history: &'a History) -> Self {
        let mut cached = HashMap::default();
        for series in &history.series {
            let entry = CachedSeries {
                series,
                cutoff: None,
                level: None,
            };
            cached.insert((series.key(), series.metric()), entry);
        }
        Self { history, cached }
    }

    pub(crate) fn series(
        &mut self,
        key: &'a Key,
        metric: &'a Metric,
    ) -> Option<&mut CachedSeries<'a>> {
        self.cached.get_mut(&(key, metric))
    }

    /// The watched series that no value was held to, though the last run of another commit than
    /// `commit` has them.
    pub(crate) fn vanished(&self, commit: Option<&str>) -> impl Iterator<Item = &'a Series> {
        let is_other = move |at: &&str| Some(*at) != commit;
        let last = self.history.commits.iter().map(|at| &**at).rfind(is_other);
        self.history.series.iter().filter(move |series| {
            series.metric().is_primary()
                && self.cached[&(series.key(), series.metric())]
                    .cutoff
                    .is_none()
                && last.is_some()
                && series.commits().rfind(is_other) == last
        })
    }
}

impl<'a> CachedSeries<'a> {
    /// How `value`, which is of `commit`, stands after the earlier runs, if there are enough.
    pub(crate) fn judge(
        &mut self,
        baseline: Baseline,
        commit: Option<&'a str>,
        value: f64,
        direction: Option<Direction>,
    ) -> Option<(Status, Limits)> {
        let series = self.series;
        self.cutoff.take_if(|cutoff| cutoff.commit != commit);
        let cutoff = self
            .cutoff
            .get_or_insert_with(|| Cutoff::of(series, commit));
        let end = *cutoff.own.get(&value.to_bits()).unwrap_or(&cutoff.end);
        if end < LEAST_RUNS {
            return None;
        }
        let key = (end, baseline, direction);
        self.level.take_if(|(cached, _)| *cached != key);
        let find = || (key, baseline.level(&series.values[..end], direction));
        let (_, level) = self.level.get_or_insert_with(find);
        Some(baseline.judge(level, value, direction))
    }
}

impl<'a> Cutoff<'a> {
    fn of(series: &Series, commit: Option<&'a str>) -> Self {
        let runs = series.commits().enumerate();
        let mut own_runs = runs.filter(|&(_, at)| Some(at) == commit).peekable();
        let (end, own) = match own_runs.peek() {
            Some(&(first, _)) if first >= LEAST_RUNS => (first, HashMap::default()),
            _ => {
                // The runs are taken backwards, so that of equal values the first is kept.
                let own = own_runs.rev();
                let own = own.map(|(place, _)| (series.values[place].to_bits(), place));
                (series.values.len(), own.collect())
            }
        };
        Self { commit, end, own }
    }
}
