//! How inputs are drawn and outputs judged.

use std::path::PathBuf;

use crate::Finding;
use crate::values::choice::one_of;
use crate::values::{integer, list};

#[derive(clap::Args, Clone, Debug, PartialEq, Eq)]
pub(crate) struct CheckingOptions {
    /// How floats are compared with the golden [default: the plugin's choice, else scaled]
    /// [one of: scaled, close, stat_rel_err, mixed, cosine, binary, requant, cross_check]
    #[arg(
        long,
        value_name = "METHOD",
        verbatim_doc_comment,
        hide_possible_values = true
    )]
    #[arg(value_parser = one_of::<CompareMethod>())]
    compare: Option<CompareMethod>,

    /// Compute the golden on the CPU (Enable), not at all (Disable), on the CPU from wider
    /// floats (Promote), or on the remote device (XPU) [default: Enable]
    #[arg(long, value_name = "MODE", verbatim_doc_comment)]
    #[arg(value_parser = one_of::<GoldenMode>())]
    golden_mode: Option<GoldenMode>,

    /// How inputs spread over their ranges [default: uniform]
    #[arg(long, value_name = "NAME")]
    #[arg(value_parser = one_of::<InputDistribution>())]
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

/// A way to compare a float output with its golden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(parse_err_ty = Finding, parse_err_fn = Finding::unknown::<CompareMethod>)]
#[strum(serialize_all = "snake_case")]
pub enum CompareMethod {
    /// `close`: all but a small share of elements are within tolerance.
    Close,
    /// `stat_rel_err`: the mean and the largest relative error are small.
    #[strum(serialize = "stat_rel_err")]
    RelativeError,
    /// `mixed`: 99% of elements are within tolerance, and none is far out.
    Mixed,
    /// `cosine`: the two tensors point the same way.
    Cosine,
    /// `binary`: the bits are the same.
    Binary,
    /// `requant`: elements differ by at most one step.
    Requant,
    /// `cross_check`: the errors are not much larger than a third party's.
    CrossCheck,
    /// `scaled`, which `ttk` lacks: no element is further off than the computation's rounding explains.
    Scaled,
}

/// Where the golden comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(parse_err_ty = Finding, parse_err_fn = Finding::unknown::<GoldenMode>)]
pub enum GoldenMode {
    /// `Enable`: the CPU.
    Enable,
    /// `Disable`: nowhere; outputs are not judged.
    Disable,
    /// `Promote`: the CPU, with inputs widened first.
    Promote,
    /// `XPU`: the remote device.
    #[strum(serialize = "XPU")]
    Remote,
}

/// How inputs spread over their range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(parse_err_ty = Finding, parse_err_fn = Finding::unknown::<InputDistribution>)]
#[strum(serialize_all = "snake_case")]
pub enum InputDistribution {
    /// `uniform`: evenly.
    Uniform,
    /// `normal`: in a bell around the middle, cut off at the ends.
    Normal,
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
