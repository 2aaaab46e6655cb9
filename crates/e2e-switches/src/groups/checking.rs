//! How inputs are drawn and outputs judged.

use std::path::PathBuf;

use crate::names::{names, one_of};
use crate::values::{integer, list};

#[derive(clap::Args, Clone, Debug, PartialEq, Eq)]
pub(crate) struct CheckingOptions {
    /// How float outputs are compared with the golden [default: the plugin's choice, else mixed]
    #[arg(long, value_name = "METHOD")]
    #[arg(value_parser = one_of::<CompareMethod>(CompareMethod::NAMES))]
    compare: Option<CompareMethod>,

    /// Compute the golden on the CPU (Enable), not at all (Disable), on the CPU from wider
    /// floats (Promote), or on the remote device (XPU) [default: Enable]
    #[arg(long, value_name = "MODE", verbatim_doc_comment)]
    #[arg(value_parser = one_of::<GoldenMode>(GoldenMode::NAMES))]
    golden_mode: Option<GoldenMode>,

    /// How inputs spread over their ranges [default: uniform]
    #[arg(long, value_name = "NAME")]
    #[arg(value_parser = one_of::<InputDistribution>(InputDistribution::NAMES))]
    input_dist: Option<InputDistribution>,

    /// Draw the same inputs on every run; any integer is a seed, 0 too
    #[arg(long, visible_alias = "random-seed", value_name = "N", value_parser = integer::parse)]
    seed: Option<i128>,

    /// Check the table and run nothing
    #[arg(long)]
    validate: bool,

    /// Python files or folders with hooks for goldens, inputs, tolerances, comparison and shapes
    #[arg(long, value_name = "PATHS")]
    plugin: Option<String>,

    /// Use only this provider among the remote endpoints
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,

    /// Time the call on the remote device too
    #[arg(long)]
    xpu_perf: bool,
}

names! {
    /// A way to compare a float output with its golden.
    CompareMethod {
        /// all but a small share of elements are within tolerance.
        Close = "close",
        /// the mean and the largest relative error are small.
        RelativeError = "stat_rel_err",
        /// 99% of elements are within tolerance, and none is far out.
        Mixed = "mixed",
        /// the two tensors point the same way.
        Cosine = "cosine",
        /// the bits are the same.
        Binary = "binary",
        /// elements differ by at most one step.
        Requant = "requant",
        /// the errors are not much larger than a third party's.
        CrossCheck = "cross_check",
    }
}

names! {
    /// Where the golden comes from.
    GoldenMode {
        /// the CPU.
        Enable = "Enable",
        /// nowhere; outputs are not judged.
        Disable = "Disable",
        /// the CPU, with inputs widened first.
        Promote = "Promote",
        /// the remote device.
        Remote = "XPU",
    }
}

names! {
    /// How inputs spread over their range.
    InputDistribution {
        /// evenly.
        Uniform = "uniform",
        /// in a bell around the middle, cut off at the ends.
        Normal = "normal",
    }
}

/// How inputs are drawn and outputs judged.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checking {
    /// The method for float outputs, if it is not left to the plugin and the dtype.
    pub compare: Option<CompareMethod>,
    /// Where the golden comes from.
    pub golden_mode: GoldenMode,
    /// How inputs spread over their range.
    pub input_distribution: InputDistribution,
    /// The seed of the inputs. `Some(0)` is a seed like any other.
    pub seed: Option<i128>,
    /// Whether the table is only checked.
    pub validate_only: bool,
    /// Python files or folders with hooks.
    pub plugins: Vec<PathBuf>,
    /// The remote provider to use, if not all.
    pub provider: Option<String>,
    /// Whether the remote device is timed.
    pub time_remote: bool,
}

impl CheckingOptions {
    pub(crate) fn resolve(&self) -> Checking {
        Checking {
            compare: self.compare,
            golden_mode: self.golden_mode.unwrap_or(GoldenMode::Enable),
            input_distribution: self.input_dist.unwrap_or(InputDistribution::Uniform),
            seed: self.seed,
            validate_only: self.validate,
            plugins: list::owned(self.plugin.as_deref()),
            provider: self.provider.clone(),
            time_remote: self.xpu_perf,
        }
    }
}
