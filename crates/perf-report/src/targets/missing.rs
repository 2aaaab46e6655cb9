//! What a targets file asks for and a run does not have.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use itertools::{Itertools, chain};
use plain_text::printable;

use super::{Pattern, Target, Targets};
use crate::error::{excerpt, some_of};
use crate::gate::{Finding, Status};
use crate::import::Tool;
use crate::kinship::Kinship;
use crate::limits::MAX_RESULTS;
use crate::metric::Metric;
use crate::row::Key;
use crate::run::{Entry, Run};
use crate::schema::Schema;

/// How many of the metrics that a result does have are named.
const METRICS_NAMED: usize = 5;

/// What a run has for one target.
#[derive(Clone, Default)]
struct Coverage {
    has_rows: bool,
    /// These are the tools whose results have the metric. Shards and reports have no tool.
    tools: Vec<Option<Tool>>,
}

impl Targets {
    pub(crate) fn missing(&self, run: &Run) -> Vec<Finding> {
        if self.is_empty() {
            return Vec::new();
        }
        let models = Models::of(run);
        let gone = self.required.iter().filter(|pattern| !models.has(pattern));
        let gone = gone.map(|pattern| {
            let reason = format!("it is required, and has no result{}", models.hint(pattern));
            absent(Key::with_batch(&pattern.text, "", None).ok(), None, reason)
        });

        let coverage = self.coverage(run);
        let unmet = self.targets.iter().enumerate();
        let unmet = unmet.filter(|(place, target)| target.required && !coverage[*place].has_rows);
        let unmet = unmet.map(|(place, target)| {
            let hint = models.hint(&target.model);
            let reason = format!("it has a target, and no result{hint}");
            (place, absent(target.key(), Some(&target.metric), reason))
        });
        let by_target = unmet.chain(self.lacking(run, &coverage));
        let by_target = by_target.sorted_by_key(|&(place, _)| place);
        gone.chain(by_target.map(|(_, finding)| finding)).collect()
    }

    fn coverage(&self, run: &Run) -> Vec<Coverage> {
        let mut coverage = vec![Coverage::default(); self.targets.len()];
        for entry in &run.entries {
            for place in self.places(entry.row.key()) {
                let (target, coverage) = (&self.targets[place], &mut coverage[place]);
                coverage.has_rows |= target.belongs_in(entry) || target.is_met_by(entry);
                if !coverage.tools.contains(&entry.tool()) && target.is_met_by(entry) {
                    coverage.tools.push(entry.tool());
                }
            }
        }
        coverage
    }

    /// The keys that should have a target's metric and do not, each with the target's place. Where
    /// one tool's results have it, it is not asked of another's: Vela's cycles are not missing from
    /// a shard of the same model.
    fn lacking(&self, run: &Run, coverage: &[Coverage]) -> Vec<(usize, Finding)> {
        let mut by_key = BTreeMap::<&Key, Vec<&Entry>>::new();
        for entry in &run.entries {
            by_key.entry(entry.row.key()).or_default().push(entry);
        }
        let lack = |place: usize, entries: &[&Entry]| {
            let (target, tools) = (&self.targets[place], &coverage[place].tools);
            if !target.required || entries.iter().any(|entry| target.is_met_by(entry)) {
                return None;
            }
            let is_asked = |entry: &&&Entry| {
                target.belongs_in(entry) && (tools.is_empty() || tools.contains(&entry.tool()))
            };
            let entry = entries.iter().find(is_asked)?;
            let key = Some(entry.row.key().clone());
            let finding = absent(key, Some(&target.metric), lacks(entry));
            let mut metrics = entry.row.measurements().iter().map(|it| it.metric());
            Some(
                match metrics.find(|it| target.metric.kinship(it) == Kinship::Misfit) {
                    Some(it) if entry.failure().is_none() => (
                        place,
                        finding.because(Status::Invalid, target.metric.misfit(it)),
                    ),
                    _ => (place, finding),
                },
            )
        };
        let all = by_key.iter().flat_map(|(key, entries)| {
            self.places(key)
                .filter_map(move |place| lack(place, entries))
        });
        // The gate has failed with the first, and patterns times rows has no other bound.
        all.take(MAX_RESULTS).collect()
    }
}

impl Target {
    /// Whether the metric is of the kind that `entry` holds.
    fn belongs_in(&self, entry: &Entry) -> bool {
        matches!(self.metric, Metric::Other(_))
            || (entry.tool().is_none()
                && self.metric.is_end_to_end() == (entry.schema == Schema::EndToEnd))
    }

    fn is_met_by(&self, entry: &Entry) -> bool {
        let mut measurements = entry.row.measurements().iter();
        measurements.any(|it| self.conversion_to(it.metric()).is_some())
    }

    fn key(&self) -> Option<Key> {
        let setting = self.setting.as_ref().map_or("", |setting| &setting.text);
        Key::with_batch(&self.model.text, setting, self.batch).ok()
    }
}

/// The models of a run.
struct Models<'a> {
    names: HashSet<&'a str>,
    /// A mistyped model is looked up by its name in lower case, or by what stands before a `/` in it.
    alike: HashMap<String, &'a str>,
}

impl<'a> Models<'a> {
    fn of(run: &'a Run) -> Self {
        let names = || run.entries.iter().map(|entry| entry.row.key().model());
        let forms = |name: &'a str| {
            let start = name.split_once('/').map(|(start, _)| start);
            chain(start, [name]).map(move |form| (form.to_lowercase(), name))
        };
        Self {
            names: names().collect(),
            alike: names().flat_map(forms).collect(),
        }
    }

    fn has(&self, pattern: &Pattern) -> bool {
        match pattern.wild {
            Some(_) => self.names.iter().any(|name| pattern.matches(name)),
            None => self.names.contains(&*pattern.text),
        }
    }

    /// Names a model that `pattern` may have been meant for.
    fn hint(&self, pattern: &Pattern) -> String {
        let alike = self.alike.get(&pattern.text.to_lowercase());
        let alike = alike.filter(|_| !self.has(pattern));
        alike.map_or_else(String::new, |name| format!("; there is {}", excerpt(name)))
    }
}

/// Another tool's metrics are named, as a target may have guessed at them.
fn lacks(entry: &Entry) -> String {
    let lacks = "its result lacks this metric";
    if entry.tool().is_none() || entry.failure().is_some() {
        return lacks.to_owned();
    }
    let metrics = entry.row.measurements().iter().map(|it| it.metric());
    let metrics = printable(some_of(metrics, METRICS_NAMED));
    format!("{lacks}; it has {metrics}")
}

fn absent(key: Option<Key>, metric: Option<&Metric>, reason: String) -> Finding {
    Finding::new(Status::Missing, key, metric.cloned()).because(Status::Missing, reason)
}
