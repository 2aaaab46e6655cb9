//! A verdict's values, for services that keep histories of their own.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::direction::Direction;
use crate::error::Error;
use crate::gate::{Finding, Status, Verdict};
use crate::metric::Metric;
use crate::row::Key;

/// Each benchmark's name, a metric and its value, in order. A map for each would take ten times the room.
struct Benchmarks(Vec<(String, String, Measure)>);

#[derive(Serialize)]
struct Measure {
    value: f64,
}

impl Serialize for Benchmarks {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.chunk_by(|a, b| a.0 == b.0).map(|measures| {
            let by_metric = measures.iter().map(|(_, metric, value)| (metric, value));
            (&measures[0].0, BTreeMap::from_iter(by_metric))
        }))
    }
}

#[derive(Serialize)]
struct ActionEntry {
    extra: Status,
    name: String,
    unit: String,
    value: f64,
}

impl Verdict {
    /// Bencher Metric Format: each key is a benchmark, and each metric a measure. Of duplicates,
    /// the gravest is kept.
    pub fn bencher(&self) -> impl Serialize + use<> {
        let entry = |(_, key, metric, value): (_, &Key, &Metric, _)| {
            (key.to_string(), metric.to_string(), Measure { value })
        };
        let mut measures: Vec<_> = self.measured().map(entry).collect();
        measures.sort_by(|a, b| (&a.0, &a.1).cmp(&(&b.0, &b.1)));
        measures.dedup_by(|a, b| (&a.0, &a.1) == (&b.0, &b.1));
        Benchmarks(measures)
    }

    /// The array that github-action-benchmark reads. Its files have one direction each, so if the
    /// metrics have both, it is an error unless `only` picks one.
    pub fn action_benchmark(
        &self,
        only: Option<Direction>,
    ) -> Result<impl Serialize + use<>, Error> {
        let has = |direction| {
            self.measured()
                .any(|(finding, ..)| finding.direction == Some(direction))
        };
        if only.is_none() && has(Direction::Lower) && has(Direction::Higher) {
            return Err(Error::expected("metrics of one direction", "both"));
        }
        let chosen = self
            .measured()
            .filter(|(finding, ..)| only.is_none() || finding.direction == only);
        let entries = chosen.map(|(finding, key, metric, value)| ActionEntry {
            extra: finding.status,
            name: format!("{key}: {metric}"),
            unit: metric.unit().to_owned(),
            value,
        });
        Ok(entries.collect::<Vec<_>>())
    }

    fn measured(&self) -> impl Iterator<Item = (&Finding, &Key, &Metric, f64)> {
        let findings = self.findings.iter();
        let valid = findings.filter(|it| it.status != Status::Invalid);
        valid.filter_map(|it| Some((it, it.key.as_ref()?, it.metric.as_ref()?, it.value?)))
    }
}
