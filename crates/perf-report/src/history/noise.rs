//! How much a series scatters about its levels.

use itertools::Itertools;

use crate::statistics::median;

/// For normal noise, the standard deviation is this many times the median absolute difference of
/// two draws.
const PER_MEDIAN_STEP: f64 = 1.4826 / std::f64::consts::SQRT_2;
/// A point this many deviations from its level is taken for an outlier.
const OUTLYING: f64 = 3.5;

/// The deviation as the steps between neighbours show it, which needs no knowledge of the levels.
pub(super) fn from_steps(points: &[f64]) -> f64 {
    let steps = Vec::from_iter(points.array_windows().map(|[a, b]| (b - a).abs()));
    match median(&steps) {
        step if step > 0.0 => step * PER_MEDIAN_STEP,
        _ => from_flicker(points, &steps),
    }
}

/// Where most neighbours are equal, the series is either exact or comes from a coarse clock. Only
/// the clock keeps flicking to the next value and back, and it has no finer step than that tick.
fn from_flicker(points: &[f64], steps: &[f64]) -> f64 {
    let flicks = points.array_windows().filter(|[a, b, c]| a == c && a != b);
    let flicks = flicks.map(|[a, b, _]| (b - a).abs()).collect_vec();
    let tick = median(&flicks);
    let is_frequent = flicks.len() >= 2 && flicks.len() * 25 >= points.len();
    let has_finer_step = steps.iter().any(|&step| step > 0.0 && step < tick / 2.0);
    if is_frequent && !has_finer_step {
        tick / 2.0
    } else {
        0.0
    }
}

/// The deviation of the points about their levels, which is less uncertain than `rough` and not
/// swollen by the changes.
pub(super) fn within<'a>(levels: impl Iterator<Item = &'a [f64]>, rough: f64) -> f64 {
    let (mut squares, mut freedom) = (0.0, 0);
    for level in levels {
        let middle = median(level);
        let near = level
            .iter()
            .map(|point| point - middle)
            .filter(|rise| rise.abs() <= OUTLYING * rough)
            .collect_vec();
        let mean = near.iter().sum::<f64>() / near.len() as f64;
        squares += near.iter().map(|rise| (rise - mean).powi(2)).sum::<f64>();
        freedom += near.len().saturating_sub(1);
    }
    if freedom == 0 {
        rough
    } else {
        (squares / freedom as f64).sqrt()
    }
}
