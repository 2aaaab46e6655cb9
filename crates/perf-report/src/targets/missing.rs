//! What a targets file asks for and a run does not have.

use std::collections::BTreeMap;

use foldhash::HashSet;
use itertools::Itertools;

use super::{Pattern, Target, Targets};
use crate::gate::{Finding, Status};
use crate::import::Tool;
use crate::metric::Metric;
use crate::row::Key;
use crate::run::{Entry, Run};
use crate::schema::Schema;

type Coverage<'a> = BTreeMap<(&'a Key, Option<Tool>), bool>;

impl Targets {
    pub(crate) fn missing(&self, run: &Run) -> Vec<Finding> {
        if self.is_empty() {
            return Vec::new();
        }
        // For each target, whether each key that it matches has its metric, by the key's source.
        let mut coverage = vec![Coverage::new(); self.targets.len()];
        for entry in &run.entries {
            let key = entry.row.key();
            for place in self.places(key) {
                let target = &self.targets[place];
                if target.belongs_in(entry) {
                    let mut metrics = entry.row.measurements().iter().map(|m| m.metric());
                    *coverage[place].entry((key, entry.tool())).or_default() |=
                        metrics.any(|metric| target.is_for(metric));
                }
            }
        }
        let mut missing = self.missing_models(run);
        for (target, keys) in self
            .targets
            .iter()
            .zip(coverage)
            .filter(|(target, _)| target.required)
        {
            let absent = |key, reason| absent(key, Some(target.metric.clone()), reason);
            if keys.is_empty() {
                missing.push(absent(target.key(), "it has a target, and no result"));
            }
            let lacks = |key: &Key| absent(Some(key.clone()), "its result lacks this metric");
            missing.extend(lacking(&keys).map(lacks));
        }
        missing
    }

    fn missing_models(&self, run: &Run) -> Vec<Finding> {
        let models: HashSet<_> = run.rows().map(|(row, _)| row.key().model()).collect();
        let is_present = |pattern: &Pattern| match pattern.wild {
            Some(_) => models.iter().any(|model| pattern.matches(model)),
            None => models.contains(pattern.text.as_str()),
        };
        let gone = self.required.iter().filter(|pattern| !is_present(pattern));
        gone.map(|pattern| Key::with_batch(&pattern.text, "", None).ok())
            .map(|key| absent(key, None, "it is required, and has no result"))
            .collect()
    }
}

impl Target {
    /// Whether the metric is of the kind that `entry` holds.
    fn belongs_in(&self, entry: &Entry) -> bool {
        matches!(self.metric, Metric::Other(_))
            || (entry.tool().is_none()
                && self.metric.is_end_to_end() == (entry.schema == Schema::EndToEnd))
    }

    fn key(&self) -> Option<Key> {
        let setting = self.setting.as_ref().map_or("", |setting| &setting.text);
        Key::with_batch(&self.model.text, setting, self.batch).ok()
    }
}

/// The keys that should have a metric and do not. Where one tool's results have it, it is not asked
/// of another's: Vela's cycles are not missing from a shard of the same model.
fn lacking<'a>(coverage: &Coverage<'a>) -> impl Iterator<Item = &'a Key> {
    let having = coverage.iter().filter(|(_, has_metric)| **has_metric);
    let (keys, tools): (HashSet<_>, HashSet<_>) = having.map(|(&source, _)| source).unzip();
    let lacks = move |(key, tool): &&(&Key, Option<Tool>)| {
        !keys.contains(key) && (tools.is_empty() || tools.contains(tool))
    };
    coverage.keys().filter(lacks).map(|&(key, _)| key).dedup()
}

fn absent(key: Option<Key>, metric: Option<Metric>, reason: &str) -> Finding {
    Finding::new(Status::Missing, key, metric).because(Status::Missing, reason)
}
