//! What the page says about one series.

use std::cmp::Ordering;
use std::ops::Range;

use foldhash::HashMap;
use itertools::Itertools;

use crate::direction::Direction;
use crate::history::{Baseline, Change, Detector, Series};
use crate::statistics::{median, relative};

/// A series has stopped once it has missed about so many of its runs.
const MISSED_RUNS: f64 = 5.0;

pub(super) struct Trend<'a> {
    pub(super) series: &'a Series,
    pub(super) bands: Vec<Band>,
    pub(super) changes: Vec<Change>,
    pub(super) latest: f64,
    pub(super) standing: Standing,
    /// The rise that earns that standing, as a share.
    pub(super) shift: f64,
}

/// A level, and how far either side of it a run would pass.
pub(super) struct Band {
    pub(super) span: Range<usize>,
    pub(super) centre: f64,
    pub(super) reach: f64,
}

/// How the last level compares with those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// It is worse than the best level.
    Worse,
    /// It is better than the first level.
    Better,
    Steady,
    /// It has had no run for long.
    Stopped,
}

impl Standing {
    pub(super) const ALL: [Self; 4] = [Self::Worse, Self::Better, Self::Steady, Self::Stopped];

    /// Gives its CSS class, and the label of its checkbox.
    pub(super) fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Worse => ("regression", "worse than their best"),
            Self::Better => ("improvement", "improved"),
            Self::Steady => ("steady", "steady"),
            Self::Stopped => ("stopped", "stopped"),
        }
    }
}

impl<'a> Trend<'a> {
    /// `series` has at least one value. `ages` says how many commits followed each one.
    pub(super) fn new(
        series: &'a Series,
        ages: &HashMap<&str, usize>,
        detector: Detector,
        baseline: Baseline,
    ) -> Self {
        let (values, levels) = (series.values(), detector.levels(series));
        let band = |span: &Range<usize>| {
            let centre = median(&values[span.clone()]);
            let reach = baseline.half_width(centre, &levels);
            Band {
                span: span.clone(),
                centre,
                reach,
            }
        };
        let bands: Vec<_> = levels.spans.iter().map(band).collect();
        let now = bands[bands.len() - 1].centre;
        let worsening = |shift: f64| Direction::worsening(series.metric().direction(), shift);
        // A level that one commit had and the next undid is nothing to be held to.
        let lasting = bands.iter().filter(|band| band.span.len() > 1);
        let shifts = lasting.map(|band| relative(band.centre, now));
        let worse = shifts.rev().filter(|&shift| worsening(shift) > 0.0);
        let from_best = worse.max_by(|&a, &b| worsening(a).total_cmp(&worsening(b)));
        let from_best = from_best.unwrap_or(0.0);
        let from_first = relative(bands[0].centre, now);
        let (standing, shift) = if has_stopped(series, ages) {
            (Standing::Stopped, 0.0)
        } else if worsening(from_best) > detector.least_change {
            (Standing::Worse, from_best)
        } else if -worsening(from_first) > detector.least_change {
            (Standing::Better, from_first)
        } else {
            (Standing::Steady, 0.0)
        };
        Self {
            series,
            bands,
            changes: Change::between(&levels, series),
            latest: values[values.len() - 1],
            standing,
            shift,
        }
    }

    pub(super) fn worst_first(&self, other: &Self) -> Ordering {
        self.standing
            .cmp(&other.standing)
            .then(other.shift.abs().total_cmp(&self.shift.abs()))
    }
}

/// Whether it has missed several commits, and far more than it used to between two runs.
fn has_stopped(series: &Series, ages: &HashMap<&str, usize>) -> bool {
    let own = series.commits().dedup().filter_map(|it| ages.get(it));
    let own = own.map(|&age| age as f64).collect_vec();
    let gaps = own
        .array_windows()
        .map(|[a, b]| (a - b).abs())
        .collect_vec();
    let usual = median(&gaps).max(1.0);
    own.last().is_some_and(|&age| age >= MISSED_RUNS * usual)
}

/// The start of a commit's id, which is enough to tell it from others.
pub(super) fn abbreviated(commit: &str) -> &str {
    &commit[..commit.floor_char_boundary(10)]
}
