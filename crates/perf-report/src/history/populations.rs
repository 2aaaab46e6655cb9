//! Series that mix the runs of two kinds of machine.

use itertools::Itertools;

use crate::statistics::{median, relative};

/// Each population has at least this many runs, and one in so many.
const LEAST_RUNS: usize = 3;
const LEAST_PART: usize = 5;
/// They change sides so often, and at one run in `LEAST_PART`. Regressions and their fixes do not.
const LEAST_SWITCHES: usize = 5;
/// The populations are apart by this share, and by so many times the spread of their facing ends.
const LEAST_DISTANCE: f64 = 0.05;
const SPREADS: f64 = 25.0;
/// Two values alone that are nearer than this are a coarse clock's.
const MOST_TICK: f64 = 0.1;

/// The medians of two tight and distant groups between which `values` keep switching.
pub(super) fn two_populations(values: &[f64]) -> Option<[f64; 2]> {
    let sorted = values.iter().copied().sorted_by(f64::total_cmp);
    let sorted = sorted.collect_vec();
    let least = LEAST_RUNS.max(values.len().div_ceil(LEAST_PART));
    let gap = |at: usize| sorted[at] - sorted[at - 1];
    let splits = least..=values.len().checked_sub(least)?;
    let split = splits.max_by(|&a, &b| gap(a).total_cmp(&gap(b)))?;
    let (low, high) = sorted.split_at(split);
    let end = |values: &[f64]| {
        let middle = median(values);
        let distances = values.iter().map(|it| (it - middle).abs()).collect_vec();
        (middle, median(&distances))
    };
    let (below, above) = (end(&low[split - least..]), end(&high[..least]));
    let (distance, share) = (above.0 - below.0, relative(below.0, above.0));
    let is_clock = share < MOST_TICK && low.iter().all_equal() && high.iter().all_equal();
    let sides = values.iter().map(|&value| value < high[0]).dedup();
    let is_plain = share >= LEAST_DISTANCE
        && distance > SPREADS * below.1.max(above.1)
        && gap(split) > distance / 3.0
        && sides.count() > LEAST_SWITCHES.max(values.len() / LEAST_PART);
    (is_plain && !is_clock).then(|| [median(low), median(high)])
}
