//! What is measured, and what tt-metal calls it.

use std::fmt;
use std::sync::Arc;

use itertools::iproduct;

use crate::direction::Direction;
use crate::import::figures::{Figure, OPERATORS_ON_CPU};
use crate::unit::{Unit, split_brackets};

/// Something that is measured, with its unit and direction. It prints as the name of its column in a shard, and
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
    /// Any other. Make one with [`Metric::custom`], or by parsing its name.
    Other(Custom),
}

/// The name, unit and direction of a metric that tt-metal does not have.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Custom(Arc<Definition>);

impl Custom {
    pub(crate) fn name(&self) -> &str {
        &self.0.name
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Definition {
    name: String,
    unit: String,
    direction: Option<Direction>,
    /// What more is known of it, if it is another tool's.
    figure: Option<&'static Figure>,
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

/// The end-to-end metrics, in the order of their columns.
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

    /// The metric of this name, unit and direction, which is one of tt-metal's if all three fit.
    pub fn custom(name: &str, unit: &str, direction: Option<Direction>) -> Self {
        let fits = |known: &Self| known.unit() == unit && known.direction() == direction;
        Self::built_in(name).filter(fits).unwrap_or_else(|| {
            Self::Other(Custom(Arc::new(Definition {
                name: name.to_owned(),
                unit: unit.to_owned(),
                direction,
                figure: Figure::find(name, unit, direction),
            })))
        })
    }

    /// Whether its values are so large that `84.604` more likely means thousands.
    pub(crate) fn is_count(&self) -> bool {
        names_a_count(self.unit()) || names_a_count(&self.to_string())
    }

    /// The unit of its values, which is empty if that is not known.
    pub fn unit(&self) -> &str {
        match self {
            Self::Device(_, _, Quantity::DurationNs) => "ns",
            Self::Device(..) | Self::Throughput | Self::CpuThroughput => "samples/s",
            Self::Other(custom) => &custom.0.unit,
            _ => "s",
        }
    }

    /// Which way is better, if that is known.
    pub fn direction(&self) -> Option<Direction> {
        match self {
            Self::Other(custom) => custom.0.direction,
            _ if self.unit() == "samples/s" => Some(Direction::Higher),
            _ => Some(Direction::Lower),
        }
    }

    /// Whether it is watched without being asked for. The extremes of a few runs, compilation and
    /// the host's figures are too noisy for that, and throughput repeats the inference time.
    pub(crate) fn is_primary(&self) -> bool {
        match self {
            Self::Other(custom) => custom.0.figure.is_none_or(|figure| figure.is_primary),
            _ => matches!(self, Self::Device(Statistic::Avg, ..) | Self::InferenceTime),
        }
    }

    /// Whether any change counts, however small a share it is and however the past has varied.
    pub(crate) fn is_exact(&self) -> bool {
        matches!(self, Self::Other(custom) if custom.0.figure == Some(&OPERATORS_ON_CPU))
    }

    /// A count of one's own may be 0, but no model runs in no time or at no rate.
    pub(crate) fn is_positive(&self) -> bool {
        match self {
            Self::Other(custom) => match custom.0.figure {
                Some(figure) => figure.is_positive,
                None => Unit::of(&custom.0.unit).is_timed(),
            },
            _ => *self != Self::CompileTime,
        }
    }

    /// The metric of a column. Where tt-metal has none of that name, the name tells what it can.
    pub(crate) fn named(name: &str) -> Self {
        Self::built_in(name)
            .unwrap_or_else(|| Self::custom(name, unit_in(name), Direction::implied_by(name)))
    }

    fn built_in(name: &str) -> Option<Self> {
        let device = || {
            let (statistic, rest) = split_name(STATISTICS, name)?;
            let (group, rest) = split_name(GROUPS, rest)?;
            Some(Self::Device(statistic, group, lookup(QUANTITIES, rest)?))
        };
        device().or_else(|| lookup(END_TO_END, name))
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

impl Figure {
    pub(crate) fn metric(&self) -> Metric {
        Metric::custom(self.name, self.unit, Some(self.direction))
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
            Self::Other(custom) => f.write_str(custom.name()),
            end_to_end => f.write_str(name_of(END_TO_END, end_to_end)),
        }
    }
}

/// Whether a unit or a name says that its values are cycles, bytes or nanoseconds.
pub(crate) fn names_a_count(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphanumeric());
    let counts = ["cycle", "cycles", "byte", "bytes", "B", "ns", "nanoseconds"];
    words.any(|word| counts.iter().any(|it| it.eq_ignore_ascii_case(word)))
}

/// What stands in brackets at the end of `name`.
fn unit_in(name: &str) -> &str {
    split_brackets(name).map_or("", |(_, unit)| unit)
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
