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
        // Most neighbours are equal if the clock is coarse. Its tick is the least step.
        _ => (steps.into_iter().filter(|&step| step > 0.0))
            .reduce(f64::min)
            .map_or(0.0, |tick| tick / 2.0),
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
