//! A history as a gate consults it. What many rows of one series share is worked out once.

use foldhash::HashMap;
use itertools::Itertools;

use super::baseline::Standard;
use super::evidence::Evidence;
use super::scatter::Suite;
use super::{Baseline, History, LEAST_RUNS, Series};
use crate::direction::Direction;
use crate::gate::{Limits, Status};
use crate::metric::{Metric, Quantity};
use crate::revision::Revision;
use crate::row::Key;

/// A series whose noise alone asks for a wider band than this is too noisy.
pub(crate) const VISIBLE_CHANGE: f64 = 0.05;

/// Each series of one machine, by its key and metric.
pub(crate) struct HistoryIndex<'a> {
    cached: HashMap<(&'a Key, &'a Metric), CachedSeries<'a>>,
    baseline: Baseline,
    suite: Suite,
}

/// What the history says of a value.
pub(crate) enum Judgement {
    Judged {
        status: Status,
        limits: Limits,
        is_too_noisy: bool,
    },
    /// The series switches between these two levels.
    Mixed([f64; 2]),
}

/// A series, with what was last worked out from it.
struct CachedSeries<'a> {
    series: &'a Series,
    cutoff: Cutoff<'a>,
    /// What the runs before an end show.
    evidence: Option<(usize, Evidence)>,
    standard: Option<(StandardKey, Standard)>,
}

/// What a standard depends on: how many of the runs count, and how they are read.
type StandardKey = (usize, Baseline, Option<Direction>);

/// Where the runs end that a value of `commit` is held to. They are those of the earlier commits,
/// and its own if one of those is accepted. If that makes too few, its own earlier runs count.
struct Cutoff<'a> {
    commit: Option<&'a str>,
    end: usize,
    /// Where its own runs count: the place of each, by the bits of its value.
    own: HashMap<u64, usize>,
}

impl<'a> HistoryIndex<'a> {
    pub(crate) fn of(
        history: &'a History,
        machine: &str,
        baseline: Baseline,
        commit: Option<&'a str>,
    ) -> Self {
        let (mut cached, mut noises) = (HashMap::default(), Vec::new());
        for series in history.series.iter().filter(|it| it.machine() == machine) {
            let mut entry = CachedSeries {
                series,
                cutoff: Cutoff::of(series, commit),
                evidence: None,
                standard: None,
            };
            let end = entry.cutoff.end;
            // A device's rate repeats its duration, and so raises no alarms of its own.
            let is_repeat = matches!(
                series.metric(),
                Metric::Device(.., Quantity::SamplesPerSecond)
            );
            if end >= LEAST_RUNS && series.is_required(end) && !is_repeat {
                noises.push(evidence(&mut entry.evidence, series, end, baseline).noise);
            }
            cached.insert((series.key(), series.metric()), entry);
        }
        let suite = Suite::of(&noises);
        Self {
            cached,
            baseline,
            suite,
        }
    }

    /// How `value`, which is of `commit`, stands after the earlier runs, if there are enough.
    pub(crate) fn judge(
        &mut self,
        series: (&'a Key, &'a Metric),
        (baseline, direction): (Baseline, Option<Direction>),
        commit: Option<&'a str>,
        value: f64,
    ) -> Option<Judgement> {
        let cached = self.cached.get_mut(&series)?;
        let (series, suite) = (cached.series, &self.suite);
        if cached.cutoff.commit != commit {
            cached.cutoff = Cutoff::of(series, commit);
        }
        let cutoff = &cached.cutoff;
        let end = *cutoff.own.get(&value.to_bits()).unwrap_or(&cutoff.end);
        if end < LEAST_RUNS {
            return None;
        }
        let evidence = evidence(&mut cached.evidence, series, end, self.baseline);
        if let Some(levels) = evidence.populations {
            return Some(Judgement::Mixed(levels));
        }
        let (key, noise) = ((end, baseline, direction), suite.moderate(evidence.noise));
        cached.standard.take_if(|(cached, _)| *cached != key);
        let find = || {
            (
                key,
                baseline.standard(&evidence.values, direction, noise, suite),
            )
        };
        let (_, standard) = cached.standard.get_or_insert_with(find);
        let (status, limits) = standard.judge(value, direction);
        Some(Judgement::Judged {
            status,
            limits,
            is_too_noisy: standard.scatter > VISIBLE_CHANGE * standard.centre().abs(),
        })
    }

    /// The series that a run must have, in the order of their keys.
    pub(crate) fn required(&self) -> impl Iterator<Item = &'a Series> {
        let required = (self.cached.values()).filter(|it| it.series.is_required(it.cutoff.end));
        (required.map(|it| it.series)).sorted_by_key(|it| (it.key(), it.metric()))
    }
}

fn evidence<'a>(
    cache: &'a mut Option<(usize, Evidence)>,
    series: &Series,
    end: usize,
    baseline: Baseline,
) -> &'a Evidence {
    cache.take_if(|(cached, _)| *cached != end);
    &cache
        .get_or_insert_with(|| (end, Evidence::of(series, end, baseline)))
        .1
}

impl<'a> Cutoff<'a> {
    fn of(series: &Series, commit: Option<&'a str>) -> Self {
        let is_own = |at| commit.is_some_and(|commit| Revision::is_same_commit(commit, at));
        let own_runs = series.commits().positions(is_own).collect_vec();
        let is_accepted = own_runs.iter().any(|it| series.accepted.contains(it));
        let (end, own) = match (own_runs.first(), own_runs.last()) {
            (_, Some(&last)) if is_accepted => (last + 1, HashMap::default()),
            (Some(&first), _) if first >= LEAST_RUNS => (first, HashMap::default()),
            (_, last) => {
                // The runs are taken backwards, so that of equal values the first is kept.
                let own = own_runs.iter().rev();
                let own = own.map(|&place| (series.values[place].to_bits(), place));
                (last.map_or(series.values.len(), |it| it + 1), own.collect())
            }
        };
        Self { commit, end, own }
    }
}
