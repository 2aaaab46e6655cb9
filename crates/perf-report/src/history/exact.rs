//! Series of exact counts, in which every step is the code's doing.

use itertools::Itertools;

use super::levels::Step;
use crate::direction::Direction;
use crate::statistics::{extremes, relative};

/// In an exact series, at least this share of the commits leave the value as it was.
const LEAST_TIES: f64 = 0.3;
/// A coarse clock's steps are of one tick or two.
const TICKS: f64 = 2.1;

/// Whether equal code gave equal values. A coarse clock gives many equal values too, but it keeps
/// coming back to them, by steps that are mostly as fine as any that it has.
pub(super) fn is_exact(values: &[f64]) -> bool {
    let moves = values.iter().copied().dedup().collect_vec();
    let ties = values.len() - moves.len();
    if (ties as f64) < LEAST_TIES * values.len().saturating_sub(1) as f64 {
        return false;
    }
    let steps = moves.array_windows().map(|[a, b]| (b - a).abs());
    let (tick, _) = extremes(steps.clone());
    let ticks = steps.filter(|&step| step <= TICKS * tick).count();
    let returns = moves.len() - moves.iter().unique_by(|it| it.to_bits()).count();
    returns < 3 || returns * 12 < values.len() || ticks * 2 < moves.len()
}

/// Each step of at least `least_change`, and each smaller one with which such steps add up to that.
///
/// Round values may be equal only for their rounding. One worse run among those, which is undone or
/// is the latest, may have been disturbed, and is no level.
pub(super) fn steps(values: &[f64], direction: Option<Direction>, least_change: f64) -> Vec<Step> {
    let differ = |a, b| a != b && relative(a, b).abs() >= least_change * (1.0 - 1e-9);
    let Some(&first) = values.first() else {
        return Vec::new();
    };
    let (mut steps, mut level, mut previous) = (Vec::new(), first, first);
    for (index, &after) in values.iter().enumerate() {
        let Some(before) = [previous, level].into_iter().find(|&it| differ(it, after)) else {
            previous = after;
            continue;
        };
        let is_undone = (values.get(index + 1)).is_none_or(|&next| !differ(previous, next));
        let is_spike = is_undone
            && is_round(previous)
            && differ(previous, after)
            && Direction::worsening(direction, after - previous) > 0.0;
        if !is_spike {
            steps.push(Step {
                index,
                before,
                after,
            });
            (level, previous) = (after, after);
        }
    }
    steps
}

/// Noise would show in a value that had more than three digits.
fn is_round(value: f64) -> bool {
    format!("{value:.2e}").parse() == Ok(value)
}
