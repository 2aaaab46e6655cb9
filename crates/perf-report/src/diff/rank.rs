//! The Mann-Whitney test: whether one set of samples tends to lie above another.

use itertools::Itertools;

/// Up to this many samples in all, the p-value is exact: every assignment of ranks is counted.
const MAX_EXACT: usize = 50;

/// U for `old`, and the chance of one as far from its mean if both come from one distribution.
pub(super) fn mann_whitney(old: &[f64], new: &[f64]) -> (f64, f64) {
    let mut all = Vec::from_iter(old.iter().map(|&value| (value, true)));
    all.extend(new.iter().map(|&value| (value, false)));
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Equal values share the mean of their ranks, which is whole when doubled.
    let (mut ranks, mut old_sum) = (Vec::with_capacity(all.len()), 0);
    for tied in all.chunk_by(|a, b| a.0 == b.0) {
        let rank = 2 * ranks.len() + tied.len() + 1;
        ranks.extend(tied.iter().map(|_| rank));
        old_sum += rank * tied.iter().filter(|(_, is_old)| *is_old).count();
    }
    let u = (old_sum - old.len() * (old.len() + 1)) as f64 / 2.0;
    let distance = old_sum.abs_diff(old.len() * (all.len() + 1));
    let chance = if all.len() <= MAX_EXACT {
        exact
    } else {
        approximate
    };
    (u, chance(&ranks, old.len(), distance).min(1.0))
}

/// The share of all choices of `count` ranks whose sum is at least `distance` from the mean.
fn exact(ranks: &[usize], count: usize, distance: usize) -> f64 {
    let total: usize = ranks.iter().sum();
    let mut ways = vec![vec![0.0; total + 1]; count + 1];
    ways[0][0] = 1.0;
    for (&rank, chosen) in ranks.iter().cartesian_product((1..=count).rev()) {
        let (fewer, these) = ways.split_at_mut(chosen);
        for (ways, more) in these[0][rank..].iter_mut().zip(&fewer[chosen - 1]) {
            *ways += more;
        }
    }
    let mean = count * (ranks.len() + 1);
    let far = ways[count]
        .iter()
        .enumerate()
        .filter(|(sum, _)| sum.abs_diff(mean) >= distance);
    far.map(|(_, ways)| ways).sum::<f64>() / ways[count].iter().sum::<f64>()
}

/// Gives the p-value by the normal approximation, with a continuity correction.
fn approximate(ranks: &[usize], count: usize, distance: usize) -> f64 {
    let (all, count) = (ranks.len() as f64, count as f64);
    let squares: f64 = ranks
        .iter()
        .map(|&rank| (rank as f64 - all - 1.0).powi(2))
        .sum();
    let variance = squares * count * (all - count) / (all * (all - 1.0));
    match distance {
        0 | 1 => 1.0,
        _ => libm::erfc((distance - 1) as f64 / (2.0 * variance).sqrt()),
    }
}

/// Whether so many samples could give a p-value below `significance` at all.
pub(super) fn can_be_significant(old: usize, new: usize, significance: f64) -> bool {
    let (few, many) = (old.min(new), old.max(new));
    let ways: f64 = (1..=few).map(|i| (many + i) as f64 / i as f64).product();
    few >= 2 && 2.0 / ways < significance
}
