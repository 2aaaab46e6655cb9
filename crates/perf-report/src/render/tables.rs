//! The table of each kind of result.

use super::table::{Cell, Table};
use crate::diff::{Diff, Difference, OpDifference, OpsDiff};
use crate::gate::{Finding, Status, Verdict};
use crate::history::{Change, Changes, Series};
use crate::number::{percent, short};
use crate::ops::{DeviceRule, OpTotal, Profile};
use crate::row::Key;
use crate::statistics::relative;

fn key_cells(key: Option<&Key>) -> [Cell; 3] {
    [
        Cell::text(key.map(Key::model)),
        Cell::text(key.map(Key::setting)),
        Cell::number(key.and_then(Key::batch).map(|batch| batch as f64)),
    ]
}

fn rule_in_words(rule: DeviceRule) -> &'static str {
    match rule {
        DeviceRule::Sum => "rule: sum of all devices",
        DeviceRule::Slowest => "rule: slowest device of each op",
    }
}

impl Verdict {
    /// A row for each finding.
    pub fn table(&self) -> Table {
        self.table_of(|_| true)
    }

    /// A row for each finding that is not a pass.
    pub fn table_without_passes(&self) -> Table {
        self.table_of(|status| status != Status::Pass)
    }

    fn table_of(&self, is_shown: fn(Status) -> bool) -> Table {
        let row = |finding: &Finding| {
            let limits = finding.limits;
            let note = match (&finding.origin, &finding.reason) {
                (Some(origin), Some(reason)) if finding.status == Status::Invalid => {
                    Some(format!("{origin}: {reason}"))
                }
                (_, reason) => reason.clone(),
            };
            let mut cells = vec![Cell::word(finding.status)];
            cells.extend(key_cells(finding.key.as_ref()));
            cells.extend([
                Cell::text(finding.metric.as_ref()),
                Cell::number(finding.value),
                Cell::number(limits.and_then(|limits| limits.lower)),
                Cell::number(limits.and_then(|limits| limits.upper)),
                Cell::share(finding.change()),
                limits.map_or(Cell::Empty, |limits| Cell::word(limits.basis)),
                Cell::text(note),
            ]);
            cells
        };
        Table {
            summary: self.summary(),
            header: &[
                "status", "model", "setting", "batch", "metric", "value", "lower", "upper",
                "change", "basis", "note",
            ],
            rows: self
                .findings
                .iter()
                .filter(|finding| is_shown(finding.status))
                .map(row)
                .collect(),
        }
    }
}

impl Diff {
    /// A row for each difference.
    pub fn table(&self) -> Table {
        let row = |difference: &Difference| {
            let mut cells = vec![Cell::word(difference.status)];
            cells.extend(key_cells(Some(&difference.key)));
            cells.extend([
                Cell::text(Some(&difference.metric)),
                Cell::number(difference.old),
                Cell::number(difference.new),
                Cell::text(Some(difference.metric.unit())),
                Cell::share(difference.change()),
                Cell::number(difference.p_value),
            ]);
            cells
        };
        Table {
            summary: self.summary(),
            header: &[
                "status", "model", "setting", "batch", "metric", "old", "new", "unit", "change",
                "p_value",
            ],
            rows: self.differences.iter().map(row).collect(),
        }
    }
}

impl Profile {
    /// A row for each op's name.
    pub fn table(&self) -> Table {
        let row = |OpTotal { name, times }: &OpTotal| {
            let share =
                Some(times.kernel_ns / self.times.kernel_ns).filter(|share| share.is_finite());
            vec![
                Cell::text(Some(name)),
                Cell::count(times.count),
                Cell::number(times.kernel_ns),
                Cell::number(share.map(|share| (share * 1e3).round() / 10.0)),
                Cell::number(times.fw_ns),
                Cell::number(times.brisc_ns),
                Cell::number(times.gap_ns),
            ]
        };
        let [kernel, fw, brisc] =
            [self.times.kernel_ns, self.times.fw_ns, self.times.brisc_ns].map(short);
        let elapsed = self
            .elapsed_ns
            .map(|ns| format!(", elapsed {} ns", short(ns)))
            .unwrap_or_default();
        let (count, devices, rule) = (self.times.count, self.devices, rule_in_words(self.rule));
        Table {
            summary: format!(
                "kernel {kernel} ns, fw {fw} ns, brisc {brisc} ns{elapsed} (ops: {count}; devices: {devices}; {rule})"
            ),
            header: &[
                "op",
                "count",
                "kernel_ns",
                "percent",
                "fw_ns",
                "brisc_ns",
                "gap_ns",
            ],
            rows: self.ops.iter().map(row).collect(),
        }
    }
}

impl OpsDiff {
    /// A row for each op's name.
    pub fn table(&self) -> Table {
        let row = |op: &OpDifference| {
            vec![
                Cell::text(Some(&op.name)),
                Cell::count(op.old.count),
                Cell::count(op.new.count),
                Cell::number(op.old.kernel_ns),
                Cell::number(op.new.kernel_ns),
                Cell::number(op.change_ns()),
                Cell::share(self.share(op)),
            ]
        };
        let (old, new) = (self.old.kernel_ns, self.new.kernel_ns);
        let (change, rule) = (percent(relative(old, new)), rule_in_words(self.rule));
        Table {
            summary: format!(
                "{}: kernel {} ns to {} ns, {change} ({rule})",
                self.status,
                short(old),
                short(new)
            ),
            header: &[
                "op",
                "old_count",
                "new_count",
                "old_ns",
                "new_ns",
                "change_ns",
                "share",
            ],
            rows: self.ops.iter().map(row).collect(),
        }
    }
}

impl Changes<'_> {
    /// A row for each change.
    pub fn table(&self) -> Table {
        let row = |series: &Series, change: &Change| {
            vec![
                Cell::text(Some(series.name())),
                Cell::count(change.index),
                Cell::text(Some(&change.commit)),
                Cell::number(change.before),
                Cell::number(change.after),
                Cell::share(change.share()),
                Cell::word(change.status),
            ]
        };
        let rows = self
            .series
            .iter()
            .flat_map(|(series, changes)| changes.iter().map(|change| row(series, change)));
        let rows: Vec<_> = rows.collect();
        let moved = self
            .series
            .iter()
            .filter(|(_, changes)| !changes.is_empty())
            .count();
        Table {
            summary: format!(
                "{moved} of {} series moved; changes: {}",
                self.series.len(),
                rows.len()
            ),
            header: &[
                "series", "index", "commit", "before", "after", "change", "status",
            ],
            rows,
        }
    }
}
