//! What the earlier runs of a series show, before any margin is applied to them.

use std::ops::Range;

use itertools::Itertools;

use super::levels::Levels;
use super::populations::two_populations;
use super::scatter::{Noise, Suite};
use super::{Baseline, LEAST_RUNS, Series};
use crate::direction::Direction;
use crate::statistics::{last, median};

/// Noise is measured over this many windows.
const NOISE_WINDOWS: usize = 5;
/// How many places are tried as the start of a regression that is still open.
const MOST_STARTS: usize = 4;

pub(super) struct Evidence {
    /// One value for each commit, from the last that was accepted.
    pub(super) values: Vec<f64>,
    pub(super) noise: Noise,
    /// The two levels between which the runs since then keep switching, if they do.
    pub(super) populations: Option<[f64; 2]>,
}

impl Evidence {
    /// That of the first `end` runs of `series`, of which there is at least one.
    pub(super) fn of(series: &Series, end: usize, baseline: Baseline) -> Self {
        let (start, metric) = (series.accepted_before(end), series.metric());
        // A time of zero is that of a run that broke, unless it has never been another.
        let has_positive = series.values[start..end].iter().any(|&it| it > 0.0);
        let counts = |value: f64| value > 0.0 || !(has_positive && metric.is_positive());
        let runs = |range: Range<usize>| {
            let values = series.values[range].iter().copied();
            values.filter(move |&it| counts(it))
        };
        let (mut values, mut at) = (Vec::with_capacity(end - start), start);
        for of_commit in series.commits[start..end].chunk_by(|a, b| a == b) {
            match of_commit.len() {
                1 => values.extend(runs(at..at + 1)),
                count => values.push(median(&runs(at..at + count).collect_vec())),
            }
            at += of_commit.len();
        }
        values.retain(|value| !value.is_nan());

        let recent = baseline.window.max(1).saturating_mul(NOISE_WINDOWS);
        let since = runs(start.max(end.saturating_sub(recent))..end).collect_vec();
        let (noise, populations) = match metric.is_exact() {
            true => (Noise::default(), None),
            false => {
                let all = runs(0..end).collect_vec();
                let open = all.len() - runs(start..end).count()..all.len();
                let noise = healthy_noise(&all, open, recent, metric.direction(), baseline);
                (noise, two_populations(&since))
            }
        };
        Self {
            values,
            noise,
            populations,
        }
    }
}

/// The noise of the `recent` runs before any regression that starts among the `open` ones and still
/// lasts. Its runs would otherwise widen the band until it held them.
fn healthy_noise(
    values: &[f64],
    open: Range<usize>,
    recent: usize,
    direction: Option<Direction>,
    baseline: Baseline,
) -> Noise {
    let before = |end: usize| {
        let mut values = last(&values[..end], recent).to_vec();
        if let Some([low, high]) = two_populations(&values) {
            let side = |value: f64| value < low.midpoint(high);
            let newest = side(values[values.len() - 1]);
            values.retain(|&value| side(value) == newest);
        }
        Levels::of(&values, direction, baseline.margin / 2.0).noise
    };
    let sign = Direction::worsening(direction.or(Some(Direction::Lower)), 1.0);
    // Each start, with the level before it and the best run from it on, which is past that level.
    let (mut starts, mut best) = (Vec::new(), f64::INFINITY);
    for start in ((open.start + 1).max(LEAST_RUNS)..open.end).rev() {
        best = best.min(sign * values[start]);
        let earlier = &values[start - LEAST_RUNS..start];
        let is_past = |&it: &f64| best - sign * it > baseline.margin * it.abs();
        if open.end - start > 1 && earlier.iter().all(is_past) {
            starts.push((start, median(earlier), best));
        }
    }
    let lasting = starts
        .iter()
        .rev()
        .take(MOST_STARTS)
        .find_map(|&(start, level, best)| {
            let noise = before(start);
            let reach = Suite::of(&[]).multiple(noise) * noise.at(level);
            (best - sign * level > reach).then_some(noise)
        });
    lasting.unwrap_or_else(|| before(values.len()))
}
