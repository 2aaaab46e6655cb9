//! How far noise may take a run, when a whole suite is to raise few false alarms.

use std::f64::consts::TAU;

use itertools::Itertools;

use crate::direction::Direction;

/// The share of healthy runs of a suite that would fail if noise were known without bias.
const SUITE_ALARMS: f64 = 0.025;
/// The most that one series may have of that.
const SERIES_ALARMS: f64 = 0.001;
/// Fewer series than this say too little about one another.
const LEAST_POOLED: usize = 8;
/// The other series count for at most so many runs.
const MOST_BORROWED: f64 = 200.0;
/// A series whose noise is so many deviations from the others' is judged by its own.
const UNLIKE: f64 = 3.0;

/// What the runs of one series say about its noise.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Noise {
    /// The deviation of a run, as a share of `unit`. It is 0 for exact counts.
    pub(super) share: f64,
    /// The size that it is a share of. Without one, that is the level.
    pub(super) unit: Option<f64>,
    /// The degrees of freedom behind it.
    pub(super) freedom: f64,
}

impl Noise {
    /// The deviation of a run at `level`, in the series' unit.
    pub(super) fn at(self, level: f64) -> f64 {
        self.share * self.unit.unwrap_or(level.abs())
    }

    /// How far so many `deviations` take a run from `level`, for the worse. Noise that multiplies
    /// reaches further up than down.
    pub(super) fn reach(self, level: f64, deviations: f64, direction: Option<Direction>) -> f64 {
        match (self.unit, direction) {
            (Some(_), _) => deviations * self.at(level),
            (None, Some(Direction::Higher)) => -level * (-deviations * self.share).exp_m1(),
            (None, _) => level.abs() * (deviations * self.share).exp_m1(),
        }
    }

    /// The logarithm of the variance, less its bias, and how uncertain that is as a variance.
    fn log_variance(self) -> Option<(f64, f64)> {
        let is_comparable = self.unit.is_none() && self.share > 0.0 && self.freedom >= 2.0;
        let estimate = 2.0 * self.share.ln() + 1.0 / (self.freedom - 1.0 / 3.0);
        is_comparable.then_some((estimate, 2.0 / (self.freedom - 1.0)))
    }
}

/// What the series of a suite share: the allowance of false alarms, and a machine, whose noise many
/// series measure better than one does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Suite {
    /// The point of the normal law that leaves each series its part of the allowance.
    deviations: f64,
    pool: Option<Pool>,
}

/// The law of the series' log variances.
#[derive(Clone, Copy, Debug)]
struct Pool {
    mean: f64,
    /// Their variance beyond what so few runs explain.
    spread: f64,
}

impl Suite {
    pub(super) fn of(noises: &[Noise]) -> Self {
        let noisy = noises.iter().filter(|it| it.share > 0.0).count();
        let logs = noises.iter().filter_map(|it| it.log_variance());
        let logs = logs.collect_vec();
        let pool = (logs.len() >= LEAST_POOLED).then(|| {
            let count = logs.len() as f64;
            let mean = logs.iter().map(|it| it.0).sum::<f64>() / count;
            let seen = logs.iter().map(|it| (it.0 - mean).powi(2)).sum::<f64>() / (count - 1.0);
            let by_chance = logs.iter().map(|it| it.1).sum::<f64>() / count;
            // Few series may by chance be more alike than they are.
            let spread = (seen - by_chance).max(0.0) + by_chance / count.sqrt();
            Pool { mean, spread }
        });
        Self {
            deviations: normal_point(SERIES_ALARMS.min(SUITE_ALARMS / noisy as f64)),
            pool,
        }
    }

    /// Draws `noise` toward that of the suite, the more so the more alike its series are.
    pub(super) fn moderate(&self, noise: Noise) -> Noise {
        let (Some(pool), Some((own, doubt))) = (self.pool, noise.log_variance()) else {
            return noise;
        };
        if (own - pool.mean).abs() > UNLIKE * (pool.spread + doubt).sqrt() {
            return noise;
        }
        let borrowed = (1.0 + 2.0 / pool.spread).min(MOST_BORROWED);
        let usual = (pool.mean - 1.0 / borrowed).exp();
        let freedom = noise.freedom + borrowed;
        let variance = (noise.freedom * noise.share.powi(2) + borrowed * usual) / freedom;
        Noise {
            share: variance.sqrt(),
            unit: None,
            freedom,
        }
    }

    /// How many times `noise` a run may be off: Student's t, by the first terms of its series.
    pub(super) fn multiple(&self, noise: Noise) -> f64 {
        let (z, freedom) = (self.deviations, noise.freedom.max(2.0));
        z + (z.powi(3) + z) / (4.0 * freedom)
            + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * freedom.powi(2))
    }
}

/// The point that a normal draw passes with so small a `chance`, from the tail's asymptotic form.
fn normal_point(chance: f64) -> f64 {
    let start = -2.0 * chance.ln();
    let refine = |square: f64, _| start - (TAU * square).ln() - 2.0 / (square + 2.0);
    (0..5).fold(start, refine).sqrt()
}
