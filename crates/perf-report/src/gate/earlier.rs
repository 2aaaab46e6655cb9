//! Holding a run to the history.

use foldhash::HashSet;
use itertools::Itertools;
use plain_text::printable;

use super::{Finding, Gate, Limits, Status};
use crate::error::some_of;
use crate::history::{Baseline, History, HistoryIndex, Judgement, LEAST_RUNS, VISIBLE_CHANGE};
use crate::measurement::Measurement;
use crate::metric::Metric;
use crate::number::short;
use crate::row::Key;
use crate::run::Run;
use crate::targets::Setpoint;

/// How many series a warning names.
const NAMED: usize = 3;

/// The history, and the results about which it could say too little.
pub(super) struct Earlier<'a> {
    index: HistoryIndex<'a>,
    baseline: Baseline,
    without_baseline: Vec<String>,
    too_noisy: Vec<String>,
}

/// What the history says of one value.
#[derive(Default)]
pub(super) struct Opinion {
    pub(super) judged: Option<(Status, Limits)>,
    /// Why the series cannot be used.
    pub(super) defect: Option<String>,
    /// Why a pass says little.
    pub(super) doubt: Option<String>,
}

impl<'a> Earlier<'a> {
    pub(super) fn of(gate: &'a Gate, history: &'a History) -> Self {
        let commit = gate.commit.as_deref();
        Self {
            index: HistoryIndex::of(history, &gate.machine, gate.baseline, commit),
            baseline: gate.baseline,
            without_baseline: Vec::new(),
            too_noisy: Vec::new(),
        }
    }

    pub(super) fn opinion(
        &mut self,
        key: &'a Key,
        measurement: &'a Measurement,
        setpoint: Setpoint,
        commit: Option<&'a str>,
    ) -> Opinion {
        let (metric, value) = (measurement.metric(), measurement.value());
        let mut baseline = self.baseline.for_setpoint(setpoint);
        if metric.is_exact() {
            baseline.margin = 0.0;
        }
        let reading = (baseline, setpoint.direction.or(metric.direction()));
        let mut opinion = Opinion::default();
        match self.index.judge((key, metric), reading, commit, value) {
            None if value.is_finite() => self.without_baseline.push(name(key, metric)),
            None => {}
            Some(Judgement::Mixed(levels)) => {
                let [low, high] = levels.map(short);
                opinion.defect = Some(format!(
                    "its earlier runs are two populations, near {low} and near {high}; \
                     record each kind of machine under its own --machine, or `accept` the latest level"
                ));
            }
            Some(Judgement::Judged {
                status,
                limits,
                is_too_noisy,
            }) => {
                opinion.judged = Some((status, limits));
                if is_too_noisy {
                    self.too_noisy.push(name(key, metric));
                    opinion.doubt = Some(too_noisy());
                }
            }
        }
        opinion
    }

    /// What earlier runs had and `run` lacks: one finding for a whole key, or one for each metric.
    pub(super) fn missing(&self, run: &Run) -> Vec<Finding> {
        let (mut keys, mut present, mut failed) = <(HashSet<_>, HashSet<_>, HashSet<_>)>::default();
        for entry in &run.entries {
            let (key, measurements) = (entry.row.key(), entry.row.measurements());
            keys.insert(key);
            present.extend(measurements.iter().map(|it| (key, it.metric())));
            failed.extend(entry.failure().map(|_| key));
        }
        failed.extend(run.faults().iter().filter_map(|fault| fault.key.as_ref()));
        let absent = (self.index.required().map(|it| (it.key(), it.metric())))
            .filter(|series| !present.contains(series) && !failed.contains(series.0))
            .map(|(key, metric)| (key, Some(metric).filter(|_| keys.contains(key))));
        let finding = |(key, metric): (&Key, Option<&Metric>)| {
            let reason = "earlier runs have it; if that is meant, use `forget` or `rename`";
            let finding = Finding::new(Status::Missing, Some(key.clone()), metric.cloned());
            finding.because(Status::Missing, reason)
        };
        absent.dedup().map(finding).collect()
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let too_few =
            format!("not held to the history, which has fewer than {LEAST_RUNS} earlier runs of");
        [
            (too_few, &self.without_baseline),
            (too_noisy(), &self.too_noisy),
        ]
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(what, names)| format!("{what}: {}", some_of(names.iter().unique(), NAMED)))
    }
}

fn too_noisy() -> String {
    format!("too noisy to show a {}% change", VISIBLE_CHANGE * 100.0)
}

fn name(key: &Key, metric: &Metric) -> String {
    printable(format_args!("{key} \"{metric}\"")).to_string()
}
