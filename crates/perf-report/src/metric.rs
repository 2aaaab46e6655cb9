//! What is measured, and what tt-metal calls it.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use itertools::iproduct;

use crate::column::{Column, Role};
use crate::error::{Error, excerpt};

/// Something that a model's test measures. It prints as the name of its column in a shard, and
/// parses from that name, of which only the letters and digits count, in either case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// A figure from the device profiler, such as `AVG DEVICE KERNEL SAMPLES/S`.
    Device(Statistic, Group, Quantity),
    /// Seconds for the first run: compilation and inference.
    FirstRun,
    /// Seconds for the second run: inference alone.
    SecondRun,
    /// The first run less the second, in seconds.
    CompileTime,
    /// Seconds for one batch.
    InferenceTime,
    /// Samples a second.
    Throughput,
    /// Seconds for one batch on the host's processor.
    CpuInferenceTime,
    /// Samples a second on the host's processor.
    CpuThroughput,
    /// A column of the test's own. Make one by parsing its name.
    #[non_exhaustive]
    Other {
        /// The name as it was written.
        name: Arc<str>,
    },
}

/// How the runs of a test become one figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Statistic {
    /// `AVG`: the mean duration, or the rate that it gives.
    Avg,
    /// `MIN`
    Min,
    /// `MAX`
    Max,
}

/// The part of an operation's time on the device that is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Group {
    /// `DEVICE FW`
    Firmware,
    /// `DEVICE KERNEL`
    Kernel,
    /// `DEVICE BRISC KERNEL`
    Brisc,
    /// `DEVICE NCRISC KERNEL`
    Ncrisc,
    /// `DEVICE TRISC0 KERNEL`
    Trisc0,
    /// `DEVICE TRISC1 KERNEL`
    Trisc1,
    /// `DEVICE TRISC2 KERNEL`
    Trisc2,
    /// `DEVICE ERISC KERNEL`
    Erisc,
}

/// Whether a device figure is a rate or a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Quantity {
    /// `SAMPLES/S`
    SamplesPerSecond,
    /// `DURATION [ns]`
    DurationNs,
}

/// Values and their names. A name that others follow ends in the space between them.
pub(crate) type Names<T> = [(T, &'static str)];

pub(crate) const STATISTICS: &Names<Statistic> = &[
    (Statistic::Avg, "AVG "),
    (Statistic::Min, "MIN "),
    (Statistic::Max, "MAX "),
];

const GROUPS: &Names<Group> = &[
    (Group::Firmware, "DEVICE FW "),
    (Group::Kernel, "DEVICE KERNEL "),
    (Group::Brisc, "DEVICE BRISC KERNEL "),
    (Group::Ncrisc, "DEVICE NCRISC KERNEL "),
    (Group::Trisc0, "DEVICE TRISC0 KERNEL "),
    (Group::Trisc1, "DEVICE TRISC1 KERNEL "),
    (Group::Trisc2, "DEVICE TRISC2 KERNEL "),
    (Group::Erisc, "DEVICE ERISC KERNEL "),
];

pub(crate) const QUANTITIES: &Names<Quantity> = &[
    (Quantity::SamplesPerSecond, "SAMPLES/S"),
    (Quantity::DurationNs, "DURATION [ns]"),
];

/// In the order of their columns.
pub(crate) const END_TO_END: &Names<Metric> = &[
    (Metric::FirstRun, "First Run (sec)"),
    (Metric::SecondRun, "Second Run (sec)"),
    (Metric::CompileTime, "Compile Time (sec)"),
    (Metric::InferenceTime, "Inference Time (sec)"),
    (Metric::Throughput, "Throughput (batch*inf/sec)"),
    (Metric::CpuInferenceTime, "Inference Time CPU (sec)"),
    (Metric::CpuThroughput, "Throughput CPU (batch*inf/sec)"),
];

impl Metric {
    /// `AVG DEVICE KERNEL SAMPLES/S`, the one metric with thresholds in tt-metal's device report.
    pub const KERNEL_RATE: Self =
        Self::Device(Statistic::Avg, Group::Kernel, Quantity::SamplesPerSecond);

    pub(crate) fn named(name: &str) -> Self {
        let device = || {
            let (statistic, rest) = split_name(STATISTICS, name)?;
            let (group, rest) = split_name(GROUPS, rest)?;
            Some(Self::Device(statistic, group, lookup(QUANTITIES, rest)?))
        };
        device()
            .or_else(|| lookup(END_TO_END, name))
            .unwrap_or_else(|| Self::Other { name: name.into() })
    }

    /// Every metric but those of a test's own.
    pub(crate) fn known() -> impl Iterator<Item = Self> {
        iproduct!(STATISTICS, GROUPS, QUANTITIES)
            .map(|(statistic, group, quantity)| Self::Device(statistic.0, group.0, quantity.0))
            .chain(END_TO_END.iter().map(|entry| entry.0.clone()))
    }

    pub(crate) fn is_end_to_end(&self) -> bool {
        !matches!(self, Self::Device(..) | Self::Other { .. })
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Device(statistic, group, quantity) => {
                f.write_str(name_of(STATISTICS, statistic))?;
                f.write_str(name_of(GROUPS, group))?;
                f.write_str(name_of(QUANTITIES, quantity))
            }
            Self::Other { name } => f.write_str(name),
            end_to_end => f.write_str(name_of(END_TO_END, end_to_end)),
        }
    }
}

impl FromStr for Metric {
    type Err = Error;

    /// Refuses the names of the columns that hold a key, a threshold or an expected value.
    fn from_str(text: &str) -> Result<Self, Error> {
        match Column::named(text.trim()) {
            Some(Column::Number(Role::Measured, metric)) if !text.contains(['\r', '\n']) => {
                Ok(metric)
            }
            _ => Err(Error::expected("the name of a metric", excerpt(text))),
        }
    }
}

pub(crate) fn name_of<T: PartialEq>(names: &Names<T>, value: &T) -> &'static str {
    let entry = names.iter().find(|(known, _)| known == value);
    entry.map_or("", |(_, name)| name)
}

/// The value whose name `text` starts with, in any letter case, and the rest of `text`.
pub(crate) fn split_name<'a, T: Clone>(names: &Names<T>, text: &'a str) -> Option<(T, &'a str)> {
    names.iter().find_map(|(value, name)| {
        let (start, rest) = text.split_at_checked(name.len())?;
        start
            .eq_ignore_ascii_case(name)
            .then(|| (value.clone(), rest))
    })
}

/// The value whose name is `text`, in any letter case.
pub(crate) fn lookup<T: Clone>(names: &Names<T>, text: &str) -> Option<T> {
    split_name(names, text).and_then(|(value, rest)| rest.is_empty().then_some(value))
}
