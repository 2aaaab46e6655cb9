//! Limits for a new value, from the values before it.

use std::f64::consts::FRAC_PI_2;

use super::Series;
use super::evidence::Evidence;
use super::levels::Levels;
use super::scatter::{Noise, Suite};
use crate::direction::Direction;
use crate::gate::{Basis, Limits, Status};
use crate::statistics::{last, median};
use crate::targets::Setpoint;

/// Fewer runs than this say nothing about noise, and do not make a level.
pub(crate) const LEAST_RUNS: usize = 3;
/// A run that is so many deviations from a level is not of it.
const OUTLYING: f64 = 3.0;
/// Drift must come to this many times the margin.
const DRIFT_MARGINS: f64 = 2.0;

/// How limits are drawn from earlier runs.
///
/// The baseline follows a series to a better level, and to a worse one only if that is
/// [accepted](Series::accept). The band round it reaches as far as noise does, and never less far
/// than the margin.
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

/// What the next run of a series is held to.
pub(super) struct Standard {
    band: Limits,
    /// How much of the band's half-width noise asks for.
    pub(super) scatter: f64,
    /// The band round the best stretch, and the runs that must be past it with the next one.
    drift: Option<(Limits, Vec<f64>)>,
}

/// The runs that a baseline is made of.
struct Level {
    /// Those since the last lasting improvement that were no worse than the level of their time.
    runs: Vec<f64>,
    /// The median of each stretch of such runs, at this level or an earlier one.
    stretches: Vec<f64>,
}

impl Baseline {
    /// Where the level of the last run of `series` starts. Accepting that run accepts the level.
    pub fn latest_level(&self, series: &Series) -> Option<usize> {
        let (values, &newest) = (series.values(), series.values().last()?);
        let noise = Evidence::of(series, values.len(), *self).noise;
        let usual = median(last(values, LEAST_RUNS));
        let is_usual = (newest - usual).abs() <= self.reach(usual, noise) / 2.0;
        let centre = if is_usual { usual } else { newest };
        let (reach, distance) = (self.reach(centre, noise), |value: f64| {
            (value - centre).abs()
        });
        let before = values.iter().rposition(|&it| distance(it) > reach);
        // The baseline starts from that run, so it must be near the middle.
        let mut level = before.map_or(0, |index| index + 1)..values.len();
        level
            .find(|&at| distance(values[at]) <= reach / OUTLYING)
            .or(Some(values.len() - 1))
    }

    pub(crate) fn for_setpoint(self, setpoint: Setpoint) -> Self {
        Self {
            margin: setpoint.margin.unwrap_or(self.margin),
            floor: setpoint.floor.unwrap_or(self.floor),
            ..self
        }
    }

    /// The band of the latest level that has lasted, be it better or worse than those before it.
    pub(crate) fn latest_band(
        &self,
        values: &[f64],
        direction: Option<Direction>,
    ) -> Option<Limits> {
        let levels = Levels::of(values, direction, self.margin / 2.0);
        let reach = |centre| self.half_width(centre, &levels);
        let lasting = levels.steps.iter().rfind(|step| {
            values.len() - step.index >= LEAST_RUNS
                && (step.after - step.before).abs() > reach(step.before)
        });
        let centre = median(&values[lasting.map_or(0, |step| step.index)..]);
        (!values.is_empty()).then(|| Limits::around(centre, reach(centre), Basis::History))
    }

    /// How far a run of a series that is judged alone may lie from `centre`.
    pub(crate) fn half_width(&self, centre: f64, levels: &Levels) -> f64 {
        let runs = levels.spans.last().map_or(0, |span| span.end);
        let scatter =
            self.deviations(runs, levels.noise, &Suite::of(&[])) * levels.noise.at(centre);
        self.tolerance(centre)
            .max(if runs < LEAST_RUNS { 0.0 } else { scatter })
    }

    /// The standard after `values`, of which there is at least one, and the first is accepted.
    pub(super) fn standard(
        &self,
        values: &[f64],
        direction: Option<Direction>,
        noise: Noise,
        suite: &Suite,
    ) -> Standard {
        let Level { runs, stretches } = self.follow(values, direction, noise);
        let centre = self.centre(&runs);
        let scatter = noise.reach(centre, self.deviations(runs.len(), noise, suite), direction);
        // No noise excuses twice the time, or half the rate.
        let most = match (noise.unit, direction) {
            (Some(_), _) => f64::INFINITY,
            (None, Some(Direction::Higher)) => centre.abs() / 2.0,
            (None, _) => centre.abs(),
        };
        let half_width = scatter.min(most).max(self.tolerance(centre));

        let worsening = |a: &f64, b: &f64| Direction::worsening(direction, a - b).total_cmp(&0.0);
        let best = match direction {
            Some(_) => stretches.iter().copied().min_by(worsening),
            None => stretches.first().copied(),
        };
        let drift = best.map(|best| {
            // The best of many stretches is a lucky one.
            let luck = (2.0 * (stretches.len() as f64).ln()).sqrt();
            let deviation = noise.at(best) * (FRAC_PI_2 / self.stretch() as f64).sqrt();
            let half_width = ((suite.multiple(noise) * 2_f64.sqrt() + luck) * deviation)
                .max(DRIFT_MARGINS * self.margin * best.abs())
                .max(self.floor);
            let latest = last(values, self.stretch() - 1).to_vec();
            (Limits::around(best, half_width, Basis::Drift), latest)
        });
        Standard {
            band: Limits::around(centre, half_width, Basis::History),
            scatter,
            drift,
        }
    }

    /// Goes through `values`, and leaves out each that is worse than the level of its time.
    fn follow(&self, values: &[f64], direction: Option<Direction>, noise: Noise) -> Level {
        let (mut runs, mut stretches, mut better) = (Vec::new(), Vec::new(), 0);
        let mut was_worse = false;
        let mut centre = *values.first().unwrap_or(&0.0);
        for &value in values {
            let reach = self.reach(centre, noise);
            let worsening = Direction::worsening(direction, value - centre);
            better = if worsening < -reach { better + 1 } else { 0 };
            // Among the runs of a worse level, one that is within reach is only lucky.
            let follows_worse = std::mem::replace(&mut was_worse, worsening > reach);
            if was_worse || (follows_worse && runs.len() >= LEAST_RUNS && better == 0) {
                continue;
            }
            runs.push(value);
            if better == LEAST_RUNS {
                runs.drain(..runs.len() - LEAST_RUNS);
                better = 0;
            }
            let ends_stretch = runs.len() % self.stretch() == 0;
            if ends_stretch {
                stretches.push(median(last(&runs, self.stretch())));
            }
            if ends_stretch || (LEAST_RUNS..self.window).contains(&runs.len()) {
                centre = self.centre(&runs);
            }
        }
        Level { runs, stretches }
    }

    fn centre(&self, runs: &[f64]) -> f64 {
        median(last(runs, self.window.max(1)))
    }

    /// How many runs are taken together to look for drift.
    fn stretch(&self) -> usize {
        (self.window / 2).max(LEAST_RUNS)
    }

    fn tolerance(&self, centre: f64) -> f64 {
        (self.margin * centre.abs()).max(self.floor)
    }

    /// How far from `centre` the runs of its level lie.
    fn reach(&self, centre: f64, noise: Noise) -> f64 {
        (OUTLYING * noise.at(centre)).max(self.tolerance(centre))
    }

    /// How many times `noise` a run may be from a centre that is the median of so many `runs`.
    fn deviations(&self, runs: usize, noise: Noise, suite: &Suite) -> f64 {
        let runs = runs.min(self.window).max(1) as f64;
        suite.multiple(noise) * (1.0 + FRAC_PI_2 / runs).sqrt()
    }
}

impl Standard {
    pub(super) fn centre(&self) -> f64 {
        self.band.target
    }

    pub(super) fn judge(&self, value: f64, direction: Option<Direction>) -> (Status, Limits) {
        let status = self.band.judge(value, direction);
        let has_crept = |(band, latest): &&(Limits, Vec<f64>)| {
            let is_past = |value| band.judge(value, direction) == Status::Regression;
            is_past(value) && is_past(median(&[latest, &[value][..]].concat()))
        };
        let drift = self.drift.as_ref().filter(|_| status != Status::Regression);
        match drift.filter(has_crept) {
            Some((band, _)) => (Status::Regression, *band),
            None => (status, self.band),
        }
    }
}
