//! A verdict's values, for services that keep histories of their own.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use crate::direction::Direction;
use crate::error::Error;
use crate::gate::{Finding, Status, Verdict};
use crate::metric::Metric;
use crate::row::Key;

impl Verdict {
    /// Bencher Metric Format: each key is a benchmark, and each metric a measure. Of duplicates,
    /// the gravest is kept.
    pub fn bencher(&self) -> impl Serialize + use<> {
        let mut benchmarks = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (_, key, metric, value) in self.measured() {
            let measures = benchmarks.entry(key.to_string()).or_default();
            measures
                .entry(metric.to_string())
                .or_insert_with(|| json!({ "value": value }));
        }
        benchmarks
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
        let entries = chosen.map(|(finding, key, metric, value)| {
            json!({
                "name": format!("{key}: {metric}"),
                "unit": metric.unit(),
                "value": value,
                "extra": finding.status.to_string(),
            })
        });
        Ok(entries.collect::<Vec<_>>())
    }

    fn measured(&self) -> impl Iterator<Item = (&Finding, &Key, &Metric, f64)> {
        let valid = self
            .findings
            .iter()
            .filter(|finding| finding.status != Status::Invalid);
        valid.filter_map(|finding| {
            Some((
                finding,
                finding.key.as_ref()?,
                finding.metric.as_ref()?,
                finding.value?,
            ))
        })
    }
}
