//! Totals from the profiler's `ops_perf_results` files, and from its `cpp_device_perf_report.csv`.

mod align;
mod columns;
mod elapsed;
mod pairing;
mod read;
mod replays;
mod shard;
mod totals;
mod window;

use std::fmt;
use std::str::FromStr;

pub(crate) use columns::is_device_report;

use crate::error::{Error, excerpt};

/// Which rows of a profiler file count, and how. The default adds up the whole file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpsQuery {
    /// How several devices become one figure.
    pub devices: DeviceRule,
    /// Only rows with this `OP CODE`.
    pub op: Option<String>,
    /// Only rows after the first signpost with this label.
    pub from: Option<String>,
    /// Only rows before the next signpost with this label.
    pub to: Option<String>,
}

/// How several devices become one figure. It prints and parses as `sum` or `slowest`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum DeviceRule {
    /// tt-metal's rule, which shards hold: every row is added, corrupt or not.
    #[default]
    Sum,
    /// tt-perf-report's rule: an op takes as long as on its slowest device, or the mean if it is a
    /// collective. Corrupt times are left out.
    Slowest,
}

/// What a profiler file adds up to.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Profile {
    /// The rule that was used.
    #[cfg_attr(feature = "serde", serde(rename = "devices"))]
    pub rule: DeviceRule,
    /// How many devices ran the ops that count.
    #[cfg_attr(feature = "serde", serde(rename = "device_count"))]
    pub devices: usize,
    /// The total.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub times: Times,
    /// The time that the busiest device spent on these ops, with overlap counted once. It is
    /// `None` if the file has no start and end cycles.
    pub elapsed_ns: Option<f64>,
    /// The total for each name, by falling kernel time.
    pub ops: Vec<OpTotal>,
    /// How many of the rows that count are corrupt.
    pub corrupt_count: usize,
    /// The first hundred of them.
    pub corrupt: Vec<CorruptRow>,
    /// The kernel time under [`DeviceRule::Slowest`], if it was read to be compared.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) slowest_ns: Option<f64>,
    /// If this is of one replay of each trace: the ops that ran outside any.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) untraced: Option<Box<Profile>>,
    /// Whether this is of one replay of each trace.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) is_replay: bool,
}

/// The time of some ops.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Times {
    /// How many ops there are.
    pub count: usize,
    /// `DEVICE FW DURATION [ns]`
    pub fw_ns: f64,
    /// `DEVICE KERNEL DURATION [ns]`
    pub kernel_ns: f64,
    /// `DEVICE BRISC KERNEL DURATION [ns]`
    pub brisc_ns: f64,
    /// `OP TO OP LATENCY [ns]`, less what tt-perf-report distrusts.
    pub gap_ns: f64,
}

/// The ops of one name.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct OpTotal {
    /// Their `OP CODE`.
    pub name: String,
    /// Their time.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub times: Times,
    /// How many of their rows on a device lack a kernel time that counts.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) untimed: usize,
}

/// A row whose times cannot be right. It prints as the reason.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CorruptRow {
    /// Its line, counted from 1.
    pub line: usize,
    /// Its `OP CODE`.
    #[cfg_attr(feature = "serde", serde(rename = "name"))]
    pub op: String,
    /// What it gives for the kernel.
    pub kernel_ns: f64,
    /// What it gives for the gap before it.
    pub gap_ns: f64,
}

impl FromStr for DeviceRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "sum" => Ok(Self::Sum),
            "slowest" => Ok(Self::Slowest),
            _ => Err(Error::expected("\"sum\" or \"slowest\"", excerpt(text))),
        }
    }
}

impl Profile {
    /// Itself, unless its times include corrupt rows, which can hide a change or feign one.
    pub fn sound(self) -> Result<Self, Error> {
        match self
            .corrupt
            .first()
            .filter(|_| self.rule == DeviceRule::Sum)
        {
            None => Ok(self),
            Some(row) => Err(Error::expected(
                "sound times",
                format_args!(
                    "that on line {} {row}; in `diff` and `shard`, --devices slowest leaves out such rows",
                    row.line
                ),
            )),
        }
    }
}

impl fmt::Display for CorruptRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (op, kernel_ns, gap_ns) = (excerpt(&self.op), self.kernel_ns, self.gap_ns);
        write!(
            f,
            "{op} is corrupt: its kernel time is {kernel_ns} ns, after a gap of {gap_ns} ns"
        )
    }
}
