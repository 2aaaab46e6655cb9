//! Limits for a new value, from the values before it.

use std::f64::consts::FRAC_PI_2;

use super::levels::Levels;
use crate::direction::Direction;
use crate::gate::{Basis, Limits, Status};
use crate::statistics::{last, median};
use crate::targets::Setpoint;

/// Fewer runs than this say nothing about noise, and do not make a level.
pub(crate) const LEAST_RUNS: usize = 3;
/// Drift is looked for over this many windows.
const DRIFT_WINDOWS: usize = 5;
/// Drift must come to this many times the margin.
const DRIFT_MARGINS: f64 = 2.0;

/// How limits are drawn from earlier runs.
///
/// The band is centred on the median of the latest level. It reaches as far as that level's noise
/// does once in a thousand runs, and never less far than the margin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Baseline {
    /// How many of the latest runs give the centre: 20.
    pub window: usize,
    /// The least half-width, as a share of the centre, so that exact counts have a band too: 0.01.
    pub margin: f64,
    /// The least half-width, in the metric's unit: 0.
    pub floor: f64,
}

impl Default for Baseline {
    fn default() -> Self {
        Self {
            window: 20,
            margin: 0.01,
            floor: 0.0,
        }
    }
}

/// The runs since the last step that was large enough to raise an alarm, and so was accepted.
pub(super) struct Level<'a> {
    values: &'a [f64],
    /// The levels of all the runs that were looked at, because they share their noise.
    levels: Levels,
    runs: usize,
}

impl Baseline {
    pub(crate) fn for_setpoint(self, setpoint: Setpoint) -> Self {
        Self {
            margin: setpoint.margin.unwrap_or(self.margin),
            floor: setpoint.floor.unwrap_or(self.floor),
            ..self
        }
    }

    /// The band for the run after `earlier`.
    pub(crate) fn band(&self, earlier: &[f64], direction: Option<Direction>) -> Option<Limits> {
        (!earlier.is_empty()).then(|| self.latest_band(&self.level(earlier, direction)))
    }

    /// How `value` stands after the runs of `level`.
    pub(super) fn judge(
        &self,
        level: &Level<'_>,
        value: f64,
        direction: Option<Direction>,
    ) -> (Status, Limits) {
        let band = self.latest_band(level);
        match band.judge(value, direction) {
            Status::Pass => self
                .drift(level, value, direction)
                .map_or((Status::Pass, band), |start| (Status::Regression, start)),
            status => (status, band),
        }
    }

    /// How far a run may lie from `centre`, where `noise` is known from so many runs.
    pub(crate) fn half_width(&self, centre: f64, noise: f64, runs: usize) -> f64 {
        // The centre is itself a median of few runs.
        let deviation = noise * (1.0 + FRAC_PI_2 / runs.min(self.window.max(1)) as f64).sqrt();
        let scatter = if runs < LEAST_RUNS {
            0.0
        } else {
            t_quantile(runs) * deviation
        };
        scatter.max(self.margin * centre.abs()).max(self.floor)
    }

    pub(super) fn level<'a>(&self, earlier: &'a [f64], direction: Option<Direction>) -> Level<'a> {
        let values = last(earlier, self.window.max(1).saturating_mul(DRIFT_WINDOWS));
        let levels = Levels::of(values, direction, self.margin / 2.0);
        let runs = values.len();
        let is_accepted_step = |&start: &usize| {
            let (old, new) = (values[start - 1], values[start]);
            runs - start >= LEAST_RUNS
                && (new - old).abs() > self.half_width(old, levels.noise_at(old), runs)
        };
        let starts = levels.spans.iter().map(|span| span.start);
        let start = starts.skip(1).rfind(is_accepted_step);
        Level {
            values: &values[start.unwrap_or(0)..],
            levels,
            runs,
        }
    }

    fn latest_band(&self, level: &Level<'_>) -> Limits {
        let centre = median(last(level.values, self.window.max(1)));
        let half_width = self.half_width(centre, level.levels.noise_at(centre), level.runs);
        Limits::around(centre, half_width, Basis::History)
    }

    /// The band round the start of the level, if the latest runs and `value` are all past it.
    fn drift(&self, level: &Level<'_>, value: f64, direction: Option<Direction>) -> Option<Limits> {
        let count = Some((level.values.len() / 4).min(self.window / 2))
            .filter(|&count| count >= LEAST_RUNS)?;
        let start = median(&level.values[..count]);
        let latest = median(&[last(level.values, count - 1), &[value]].concat());
        let deviation = level.levels.noise_at(start) * (2.0 * FRAC_PI_2 / count as f64).sqrt();
        let half_width = (t_quantile(level.runs) * deviation)
            .max(DRIFT_MARGINS * self.margin * start.abs())
            .max(self.floor);
        let band = Limits::around(start, half_width, Basis::Drift);
        let is_past = |value| band.judge(value, direction) == Status::Regression;
        (is_past(latest) && is_past(value)).then_some(band)
    }
}

/// The 99.9% point of Student's t for so many runs, by the first terms of its series in 1/ν.
fn t_quantile(runs: usize) -> f64 {
    const Z: f64 = 3.0902;
    let freedom = (runs - 1) as f64;
    Z + (Z.powi(3) + Z) / (4.0 * freedom)
        + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * freedom.powi(2))
}
