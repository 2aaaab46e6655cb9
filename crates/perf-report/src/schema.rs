//! tt-metal's two kinds of result: their files' names and their columns.

use itertools::iproduct;

use crate::column::{Column, Role};
use crate::date::Date;
use crate::metric::{END_TO_END, Group, Metric, QUANTITIES, STATISTICS};

/// A kind of shard and report. Text is read as end-to-end if it has one of that kind's metrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Schema {
    /// Times from the device profiler. A report has 23 columns; a shard has those its test chose.
    Device,
    /// Times taken on the host around whole runs, in 12 columns.
    EndToEnd,
}

impl Schema {
    /// The name that tt-metal gives to the report of `date`.
    pub fn report_name(self, date: Date) -> String {
        match self {
            Self::Device => format!("Models_Device_Perf_{date}.csv"),
            Self::EndToEnd => format!("Models_Perf_{date}.csv"),
        }
    }

    /// What the name of each shard starts with.
    pub fn shard_prefix(self) -> &'static str {
        match self {
            Self::Device => "device_perf_",
            Self::EndToEnd => "perf_",
        }
    }

    pub(crate) fn of<'a>(mut metrics: impl Iterator<Item = &'a Metric>) -> Self {
        if metrics.any(Metric::is_end_to_end) {
            Self::EndToEnd
        } else {
            Self::Device
        }
    }

    /// The columns of tt-metal's report, in order.
    pub(crate) fn columns(self) -> Vec<Column> {
        let mut columns = Column::KEY.to_vec();
        for metric in self.metrics() {
            let roles: &[Role] = match metric {
                Metric::CompileTime | Metric::InferenceTime => &[Role::Measured, Role::Expected],
                _ if metric == Metric::KERNEL_RATE => &[Role::Measured, Role::Lower, Role::Upper],
                _ => &[Role::Measured],
            };
            for &role in roles {
                columns.push(Column::Number(role, metric.clone()));
            }
        }
        columns
    }

    pub(crate) fn metrics(self) -> Vec<Metric> {
        let groups = [Group::Firmware, Group::Kernel, Group::Brisc];
        match self {
            Self::Device => iproduct!(groups, QUANTITIES, STATISTICS)
                .map(|(group, quantity, statistic)| Metric::Device(statistic.0, group, quantity.0))
                .collect(),
            Self::EndToEnd => END_TO_END.iter().map(|entry| entry.0.clone()).collect(),
        }
    }
}
