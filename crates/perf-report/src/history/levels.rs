//! Segmenting a series into levels, by Bayesian change-point detection.

use std::ops::Range;

use itertools::Itertools;

use super::posterior::Model;
use super::scatter::Noise;
use super::{exact, noise};
use crate::direction::Direction;
use crate::statistics::{median, relative};

/// Before a series is seen, it is taken to have had this many changes in so many commits.
const PRIOR_CHANGES: f64 = 0.5;
const PRIOR_COMMITS: f64 = 50.0;
/// The noise and the rate of change are estimated from the levels, and the levels from those.
const ROUNDS: usize = 3;
/// How far either side of its likeliest point the probability of one change may be spread.
const SPREAD: usize = 4;
/// The least noise that the model works with, as a share of the least change and outright.
const NOISE_FLOOR: f64 = 0.1;
const LEAST_NOISE: f64 = 1e-9;

/// A series as stretches over which only noise moves it.
pub(crate) struct Levels {
    /// The points of each level. They are in order, and cover the series.
    pub(crate) spans: Vec<Range<usize>>,
    /// The step from each level to the next.
    pub(super) steps: Vec<Step>,
    pub(super) noise: Noise,
}

/// The first point of a level, and the values either side of it.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) index: usize,
    pub(super) before: f64,
    pub(super) after: f64,
}

/// What makes a series' noise equal at all its levels.
#[derive(Clone, Copy)]
enum Scale {
    Logarithmic,
    /// A series that is not all positive has no logarithm, and is divided by this unit instead.
    Linear(f64),
}

impl Levels {
    /// `least_change` is the share by which a level must differ from the one before.
    pub(crate) fn of(values: &[f64], direction: Option<Direction>, least_change: f64) -> Self {
        if exact::is_exact(values) {
            let steps = exact::steps(values, direction, least_change);
            return Self::new(steps, values.len(), Noise::default());
        }
        let scale = Scale::of(values);
        let points = values.iter().map(|&value| scale.apply(value)).collect_vec();
        let count = points.len() as f64;
        let least_step = least_change.ln_1p();
        let rough = noise::from_steps(&points);
        let mut changes = PRIOR_CHANGES * count / PRIOR_COMMITS;
        let least_noise = (NOISE_FLOOR * least_step).max(LEAST_NOISE);
        let (mut noise, mut starts) = (rough, Vec::new());
        for _ in 0..ROUNDS {
            let model = Model {
                // Few points may by chance scatter less than the next ones will.
                noise: (noise * (1.0 + 2.0 / count)).max(least_noise),
                hazard: (changes + PRIOR_CHANGES) / (count + PRIOR_COMMITS),
                direction,
            };
            let probabilities = model.change_probabilities(&points);
            changes = probabilities.iter().sum();
            starts = likely_starts(probabilities);
            let levels = spans(&starts, points.len())
                .into_iter()
                .map(|span| &points[span]);
            noise = noise::within(levels, rough.max(noise));
        }
        let noise = Noise {
            share: noise,
            unit: match scale {
                Scale::Logarithmic => None,
                Scale::Linear(unit) => Some(unit),
            },
            freedom: count - 1.0 - starts.len() as f64,
        };
        let starts = large_enough(&starts, &points, least_step);
        Self::new(steps(&starts, values, least_change), values.len(), noise)
    }

    fn new(steps: Vec<Step>, count: usize, noise: Noise) -> Self {
        let starts = steps.iter().map(|step| step.index).collect_vec();
        Self {
            spans: spans(&starts, count),
            steps,
            noise,
        }
    }
}

impl Scale {
    fn of(values: &[f64]) -> Self {
        if values.iter().all(|&value| value > 0.0) {
            return Self::Logarithmic;
        }
        let mean_size = values
            .iter()
            .map(|value| value.abs() / values.len() as f64)
            .sum::<f64>();
        Self::Linear(mean_size.max(f64::MIN_POSITIVE))
    }

    fn apply(self, value: f64) -> f64 {
        match self {
            Self::Logarithmic => value.ln(),
            Self::Linear(unit) => value / unit,
        }
    }
}

fn spans(starts: &[usize], count: usize) -> Vec<Range<usize>> {
    let edges = [0].into_iter().chain(starts.iter().copied()).chain([count]);
    edges
        .tuple_windows()
        .map(|(start, end)| start..end)
        .filter(|span| !span.is_empty())
        .collect()
}

/// The points near which a change is more likely than not. Each, from the likeliest down, takes
/// what it lacks of certainty from its neighbours.
fn likely_starts(mut probabilities: Vec<f64>) -> Vec<usize> {
    let mut candidates = probabilities
        .iter()
        .positions(|&probability| probability > 0.05)
        .collect_vec();
    candidates.sort_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]));
    let mut starts = Vec::new();
    for index in candidates {
        if probabilities[index] == 0.0 {
            continue;
        }
        let mut lacking: f64 = 1.0;
        for near in
            (0..=SPREAD).flat_map(|distance| [index.wrapping_sub(distance), index + distance])
        {
            if let Some(probability) = probabilities.get_mut(near) {
                let taken = lacking.min(*probability);
                *probability -= taken;
                lacking -= taken;
            }
        }
        if lacking < 0.5 {
            starts.push(index);
        }
    }
    starts.sort_unstable();
    starts
}

/// The starts whose level is at least `least_step` from that of the last one kept, so that small
/// steps count once they have added up.
fn large_enough(starts: &[usize], points: &[f64], least_step: f64) -> Vec<usize> {
    let (mut kept, mut level) = (Vec::new(), 0.0);
    for span in spans(starts, points.len()) {
        let middle = median(&points[span.clone()]);
        let step = (middle - level).abs();
        if span.start == 0 || (step > 0.0 && step >= least_step * (1.0 - 1e-9)) {
            kept.extend(Some(span.start).filter(|&start| start > 0));
            level = middle;
        }
    }
    kept
}

/// The steps between the medians of the levels. Levels that have come out alike are joined.
fn steps(starts: &[usize], values: &[f64], least_change: f64) -> Vec<Step> {
    let mut levels = Vec::<(usize, f64)>::new();
    for span in spans(starts, values.len()) {
        let mut level = (span.start, median(&values[span.clone()]));
        let is_alike = |a, b| a == b || relative(a, b).abs() < least_change / 2.0;
        while let Some((start, _)) = levels.pop_if(|last| is_alike(last.1, level.1)) {
            level = (start, median(&values[start..span.end]));
        }
        levels.push(level);
    }
    let step = |&[(_, before), (index, after)]: &[(usize, f64); 2]| Step {
        index,
        before,
        after,
    };
    levels.array_windows().map(step).collect()
}
