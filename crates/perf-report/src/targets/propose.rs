//! Targets drawn from earlier runs.

use foldhash::HashSet;

use super::{Pattern, Setpoint, Target, Targets};
use crate::history::{Baseline, History, LEAST_RUNS, Series};
use crate::metric::Metric;
use crate::number::significant;
use crate::row::Key;
use crate::statistics::last;

/// Rounding the value and the margin takes up to 15% of the half-width.
const HEADROOM: f64 = 1.2;

impl Targets {
    /// Targets from the last `baseline.window` runs of `history`: the median of each series' latest
    /// level, with a margin that holds its noise.
    ///
    /// A series that is in none of those runs, or is forgotten, gets no target. Nor do a model's other figures from
    /// tt-metal, if it has a kernel rate or an inference time.
    pub fn propose(history: &History, baseline: &Baseline) -> Self {
        let recent = last(&history.commits, baseline.window);
        let recent: HashSet<&str> = recent.iter().map(|commit| &**commit).collect();
        let is_headline =
            |metric: &Metric| matches!(*metric, Metric::KERNEL_RATE | Metric::InferenceTime);
        let headlines = history.series.iter().filter(|it| is_headline(it.metric()));
        let with_headline: HashSet<&Key> = headlines.map(Series::key).collect();
        let is_wanted = |series: &&Series| match series.metric() {
            _ if !series.is_required(series.values().len()) => false,
            Metric::Other(_) => true,
            metric => is_headline(metric) || !with_headline.contains(series.key()),
        };
        let by_machine = history.series.iter().any(|it| !it.machine().is_empty());
        let target = |series: &Series| {
            let newest_first = series.commits().rev();
            let in_recent = newest_first.take_while(|it| recent.contains(it)).count();
            propose(
                series,
                last(series.values(), in_recent),
                baseline,
                by_machine,
            )
        };
        let targets = history.series.iter().filter(is_wanted).filter_map(target);
        Self::new(Vec::new(), targets.collect(), Setpoint::default(), None)
    }
}

fn propose(
    series: &Series,
    values: &[f64],
    baseline: &Baseline,
    by_machine: bool,
) -> Option<Target> {
    let (key, metric) = (series.key(), series.metric());
    let limits = baseline.latest_band(values, metric.direction())?;
    let mut half_width = limits.upper? - limits.target;
    // Too few runs give no noise, and still each of them must pass.
    if values.len() < LEAST_RUNS {
        let distances = values.iter().map(|value| (value - limits.target).abs());
        half_width = half_width.max(HEADROOM * distances.fold(0.0, f64::max));
    }
    let share = Some(half_width / limits.target.abs()).filter(|share| share.is_finite());
    // An exact count with no margin must not be rounded off itself.
    let rounded = Some(significant(limits.target, 6));
    let rounded = rounded.filter(|rounded| (rounded - limits.target).abs() <= half_width / 10.0);
    Some(Target {
        model: Pattern::exact(key.model()),
        setting: Some(Pattern::exact(key.setting())),
        machine: Some(Pattern::exact(series.machine())).filter(|_| by_machine),
        batch: key.batch(),
        metric: metric.clone(),
        setpoint: Setpoint {
            value: rounded.or(Some(limits.target)),
            margin: share.map(|share| significant(share, 2).min(0.99)),
            floor: (share.is_none() && half_width > 0.0).then_some(half_width),
            direction: metric.direction(),
        },
        required: true,
    })
}
