//! The options that `ttk e2e` lacks.

use std::path::PathBuf;
use std::time::Duration;

use crate::finding::Errors;
use crate::values::choice::one_of;
use crate::{Code, Finding, Runtime};

#[derive(clap::Args, Clone, Debug, PartialEq, Eq)]
pub(crate) struct ExtraOptions {
    /// The Python to test [default: $OP_TEST_PYTHON, else that of op-test's wheel, else python3]
    #[arg(long, value_name = "PATH")]
    python: Option<String>,

    /// Run only the rows of this framework [default: that of the chosen rows]
    #[arg(long, value_name = "NAME", value_parser = one_of::<Framework>())]
    framework: Option<Framework>,

    /// The backend of -c and -d: torch.compile's, or xla [default: inductor; torchair on npu]
    #[arg(long, value_name = "NAME")]
    pub(crate) compile_backend: Option<String>,

    /// Add a leg that exports the call to ONNX and runs it there; --backend becomes cpu
    #[arg(long, value_name = "NAME", value_parser = one_of::<Runtime>())]
    pub(crate) runtime: Option<Runtime>,

    /// The GPU of iree-vulkan, by index, UUID, vendor or part of its name [default: the best]
    #[arg(long, value_name = "DEVICE")]
    vulkan_device: Option<String>,

    /// Run the legs on this type of device, such as cuda or xpu, whatever --backend says
    #[arg(long, value_name = "NAME")]
    torch_device: Option<String>,

    /// Run the Kth of N equal parts of the chosen cases, with K from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<String>,

    /// Give mixed and close the tolerances of torch.testing.assert_close, and allow no mismatch
    #[arg(long)]
    strict: bool,

    /// Give up on a case after this long, such as 90s or 5m, whatever --proc-timeout says
    #[arg(long, value_name = "TIME")]
    pub(crate) timeout: Option<String>,

    /// The encoding of CSV files with no byte-order mark, such as gb18030 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// Print a summary for people, or one JSON document [default: text]
    #[arg(long, value_name = "FORMAT", value_parser = ["text", "json"])]
    format: Option<String>,

    /// Also write the results to this file, as JUnit XML (- is standard output)
    #[arg(long, value_name = "FILE")]
    junit: Option<String>,

    /// The folder for the scripts of `op-test shrink` [default: reproducers]
    #[arg(long, value_name = "FOLDER")]
    reproducers: Option<String>,
}

/// What a row's API belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(parse_err_ty = Finding, parse_err_fn = Finding::unknown::<Framework>)]
#[strum(serialize_all = "lowercase")]
pub enum Framework {
    /// `pytorch`.
    PyTorch,
    /// `tensorflow`.
    TensorFlow,
}

/// The settings that `ttk e2e` lacks, but for the compiler and the runtime of [`Execution`](crate::Execution).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extras {
    /// The Python to test, if it is named.
    pub python: Option<PathBuf>,
    /// The framework whose rows alone are run, if it is named.
    pub framework: Option<Framework>,
    /// The type of device, if it is not left to the backend.
    pub torch_device: Option<String>,
    /// The device of [`Runtime::IreeVulkan`], as `vulkan-target --device` names one.
    pub vulkan_device: Option<String>,
    /// `(k, n)` for the `k`th of `n` parts, with `k` from 1 to `n`.
    pub shard: Option<(u32, u32)>,
    /// Whether the tolerances are those of `torch.testing.assert_close`.
    pub strict: bool,
    /// A case's time limit with its unit, as typed. Its value has taken the place of
    /// [`Machine::timeout`](crate::Machine).
    pub timeout: Option<String>,
    /// The name of the encoding of CSV files.
    pub encoding: Option<String>,
    /// Whether the results are printed as JSON.
    pub json: bool,
    /// The JUnit file to write.
    pub junit: Option<PathBuf>,
    /// The folder for reproducers, if it is named.
    pub reproducers: Option<PathBuf>,
}

impl ExtraOptions {
    pub(crate) fn resolve(&self, errors: &mut Errors) -> Extras {
        let path = |text: &Option<String>| text.as_ref().map(PathBuf::from);
        Extras {
            python: path(&self.python),
            framework: self.framework,
            torch_device: self.torch_device.clone(),
            vulkan_device: self.vulkan_device.clone(),
            shard: errors.read("--shard", self.shard.as_deref(), shard),
            strict: self.strict,
            timeout: self.timeout.clone(),
            encoding: self.encoding.clone(),
            json: self.format.as_deref() == Some("json"),
            junit: path(&self.junit),
            reproducers: path(&self.reproducers),
        }
    }
}

/// Reads the value of `--shard`.
///
/// # Errors
/// Unless it is `K/N`, with K from 1 to N.
pub fn shard(text: &str) -> Result<(u32, u32), Finding> {
    let parts = text.split_once('/');
    let numbers = parts.and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
    numbers
        .filter(|&(k, n)| (1..=n).contains(&k))
        .ok_or_else(|| Finding::expected(Code::OutOfRange, "K/N with K from 1 to N", text))
}

/// Reads a time with its unit, or a number of seconds.
pub(crate) fn time_limit(text: &str) -> Result<Duration, Finding> {
    let time = text.parse::<jiff::SignedDuration>();
    let time = time.or_else(|_| format!("{text}s").parse()).ok();
    // `1,500s` would be read as 1.5s, where its writer may have meant thousands.
    let time =
        time.filter(|time| time.is_positive() && time.as_hours() < 24 && !text.contains(','));
    let expected = "a time under a day, such as 20s or 500ms";
    let refusal = || Finding::expected(Code::OutOfRange, expected, text);
    time.map(|time| time.unsigned_abs()).ok_or_else(refusal)
}
