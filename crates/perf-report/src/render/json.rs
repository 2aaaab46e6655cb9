//! The JSON of the results whose form differs too much from their type's to be derived.
//! A number that is not finite is `null`.

use std::fmt::Display;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use strum::VariantArray;

use crate::diff::{Diff, Difference, OpDifference, OpsDiff};
use crate::gate::{Finding, Status, Verdict};
use crate::history::{Change, Changes, Series};
use crate::metric::Metric;
use crate::row::Key;
use crate::run::Duplicate;

/// Gives a type the form of an object with these fields, in this order.
macro_rules! object {
    ($type:ty, |$this:ident| { $($name:literal: $value:expr,)* }) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let ($this, mut map) = (self, serializer.serialize_map(None)?);
                $(map.serialize_entry($name, &$value)?;)*
                map.end()
            }
        }
    };
}

/// What is written as the string that it prints as.
struct Text<T>(T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

fn texts<T: Display>(items: &[T]) -> Vec<Text<&T>> {
    items.iter().map(Text).collect()
}

struct Counts<'a>(&'a Verdict);

impl Serialize for Counts<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entry = |&status| (status, self.0.count(status));
        serializer.collect_map(Status::VARIANTS.iter().map(entry))
    }
}

object!(Verdict, |verdict| {
    "outcome": Text(verdict.outcome()),
    "counts": Counts(verdict),
    "dates": texts(&verdict.dates),
    "results": verdict.findings,
    "duplicates": verdict.duplicates,
    "warnings": verdict.warnings,
});

object!(Finding, |finding| {
    "model": finding.key.as_ref().map(Key::model),
    "setting": finding.key.as_ref().map(Key::setting),
    "batch": finding.key.as_ref().and_then(Key::batch),
    "metric": finding.metric.as_ref().map(Text),
    "value": finding.value,
    "status": finding.status,
    "unit": finding.metric.as_ref().map(Metric::unit),
    "direction": finding.direction.map(Text),
    "lower": finding.limits.and_then(|limits| limits.lower),
    "upper": finding.limits.and_then(|limits| limits.upper),
    "target": finding.limits.map(|limits| limits.target),
    "basis": finding.limits.map(|limits| Text(limits.basis)),
    "reason": finding.reason,
    "file": finding.origin.as_ref().map(|origin| &*origin.file),
    "line": finding.origin.as_ref().and_then(|origin| origin.line),
    "column": finding.origin.as_ref().and_then(|origin| origin.column),
});

object!(Duplicate, |duplicate| {
    "model": duplicate.key.model(),
    "setting": duplicate.key.setting(),
    "batch": duplicate.key.batch(),
    "places": texts(&duplicate.origins),
});

object!(Diff, |diff| {
    "outcome": Text(diff.outcome()),
    "results": diff.differences,
});

object!(Difference, |difference| {
    "model": difference.key.model(),
    "setting": difference.key.setting(),
    "batch": difference.key.batch(),
    "metric": Text(&difference.metric),
    "status": difference.status,
    "unit": difference.metric.unit(),
    "direction": difference.metric.direction().map(Text),
    "old": difference.old,
    "new": difference.new,
    "change": difference.change(),
    "old_samples": difference.samples[0],
    "new_samples": difference.samples[1],
    "u": difference.u,
    "p_value": difference.p_value,
    "reason": difference.reason,
});

struct OpIn<'a>(&'a OpDifference, &'a OpsDiff);

object!(OpsDiff, |diff| {
    "devices": diff.rule,
    "status": diff.status,
    "old_ns": diff.old.kernel_ns,
    "new_ns": diff.new.kernel_ns,
    "change_ns": diff.change_ns(),
    "one_replay": diff.is_replay,
    "figures": diff.figures,
    "lost": diff.lost,
    "ops": diff.ops.iter().map(|op| OpIn(op, diff)).collect::<Vec<_>>(),
});

object!(OpIn<'_>, |op| {
    "name": op.0.name,
    "old_count": op.0.old.count,
    "new_count": op.0.new.count,
    "old_ns": op.0.old.kernel_ns,
    "new_ns": op.0.new.kernel_ns,
    "change_ns": op.0.change_ns(),
    "share": op.1.share(op.0),
});

struct Moved<'a>(&'a Series, &'a [Change]);

object!(Changes<'_>, |all| {
    "series": all.series.iter().map(|(series, changes)| Moved(series, changes)).collect::<Vec<_>>(),
});

object!(Moved<'_>, |moved| {
    "name": moved.0.name(),
    "unit": moved.0.metric().unit(),
    "direction": moved.0.metric().direction().map(Text),
    "points": moved.0.values().len(),
    "changes": moved.1,
});
