//! Making a table, with its summary, of each kind of result.

use super::rows::Rows;
use super::table::Table;
use crate::diff::{Diff, OpsDiff};
use crate::gate::Verdict;
use crate::history::Changes;
use crate::number::{percent, short};
use crate::ops::{DeviceRule, Profile};
use crate::statistics::relative;

impl Verdict {
    /// A row for each finding.
    pub fn table(&self) -> Table {
        self.clone().into_table()
    }

    /// A row for each finding that is not a pass.
    pub fn table_without_passes(&self) -> Table {
        self.table().without_passes()
    }

    /// As [`Verdict::table`], without a copy of the findings.
    pub fn into_table(self) -> Table {
        let (summary, rows) = (self.summary(), Rows::Findings(self.findings));
        Table { summary, rows }
    }
}

impl Diff {
    /// A row for each difference.
    pub fn table(&self) -> Table {
        self.clone().into_table()
    }

    /// As [`Diff::table`], without a copy of the differences.
    pub fn into_table(self) -> Table {
        let (summary, rows) = (self.summary(), Rows::Differences(self.differences));
        Table { summary, rows }
    }
}

impl Profile {
    /// A row for each op's name.
    pub fn table(&self) -> Table {
        let times = self.times;
        let [kernel, fw, brisc] = [times.kernel_ns, times.fw_ns, times.brisc_ns].map(short);
        let elapsed = self
            .elapsed_ns
            .map(|it| format!(", elapsed {} ns", short(it)));
        let (count, devices, rule) = (times.count, self.devices, rule_in_words(self.rule));
        let summary = format!(
            "kernel {kernel} ns, fw {fw} ns, brisc {brisc} ns{} (ops: {count}; devices: {devices}; {rule})",
            elapsed.unwrap_or_default()
        );
        let rows = Rows::Ops(self.clone());
        Table { summary, rows }
    }
}

impl OpsDiff {
    /// A row for each op's name.
    pub fn table(&self) -> Table {
        let figure = |name: &str, old, new| {
            let change = percent(relative(old, new));
            format!("{name} {} ns to {} ns, {change}", short(old), short(new))
        };
        let mut figures = vec![figure("kernel", self.old.kernel_ns, self.new.kernel_ns)];
        figures.extend(
            self.figures
                .iter()
                .map(|it| figure(&it.name, it.old_ns, it.new_ns)),
        );
        let (status, rule) = (self.status, rule_in_words(self.rule));
        let replay = if self.is_replay {
            "; one replay of each trace"
        } else {
            ""
        };
        let summary = format!("{status}: {} ({rule}{replay})", figures.join("; "));
        let rows = Rows::OpDifferences(self.clone());
        Table { summary, rows }
    }
}

impl Changes<'_> {
    /// A row for each change.
    pub fn table(&self) -> Table {
        let (mut rows, mut moved) = (Vec::new(), 0);
        for (series, changes) in &self.series {
            rows.extend(changes.iter().map(|it| (series.name(), it.clone())));
            moved += usize::from(!changes.is_empty());
        }
        let (all, count) = (self.series.len(), rows.len());
        let summary = format!("{moved} of {all} series moved; changes: {count}");
        let rows = Rows::Changes(rows);
        Table { summary, rows }
    }
}

fn rule_in_words(rule: DeviceRule) -> &'static str {
    match rule {
        DeviceRule::Sum => "rule: sum of all devices",
        DeviceRule::Slowest => "rule: slowest device of each op",
    }
}
