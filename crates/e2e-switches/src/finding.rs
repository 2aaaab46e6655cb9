//! Errors and warnings, each with a stable code.

use std::fmt::Display;

use itertools::Itertools;
use plain_text::excerpt;

/// What a [`Finding`] is about. The printed names are stable.
///
/// Errors stand in the order in which `ttk e2e` checks them, followed by those that it does not
/// check. There is no `R8`, which forbade replay on a CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(parse_err_ty = Finding, parse_err_fn = Finding::unknown::<Code>)]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    /// `ambiguous_option`: an abbreviation fits several options.
    AmbiguousOption,
    /// `missing_value`: an option lacks its value.
    MissingValue,
    /// `unexpected_value`: a flag was given a value.
    UnexpectedValue,
    /// `invalid_int`: a value is not a decimal integer.
    InvalidInt,
    /// `invalid_choice`: a value is not one of the option's choices.
    InvalidChoice,
    /// `output_and_append`: both `--output` and `--append`.
    OutputAndAppend,
    /// `missing_input`: no `--input`.
    MissingInput,
    /// `unrecognized_argument`: an unknown option, or a word that belongs to no option.
    UnrecognizedArgument,
    /// `V1`: `--testcase-index` is malformed.
    #[strum(serialize = "V1")]
    BadIndex,
    /// `V2`: `--priority` is malformed.
    #[strum(serialize = "V2")]
    BadPriority,
    /// `V3`: `--dump` has an unknown item.
    #[strum(serialize = "V3")]
    BadDumpItem,
    /// `V4`: `--devices` is malformed.
    #[strum(serialize = "V4")]
    BadDevices,
    /// `V5`: `--devices` excludes all that it picks.
    #[strum(serialize = "V5")]
    NoDeviceLeft,
    /// `V6`: `--run` is below 1.
    #[strum(serialize = "V6")]
    NoRepeats,
    /// `V7`: `--core-limit` is malformed.
    #[strum(serialize = "V7")]
    BadCoreLimit,
    /// `R1`: `--super-kernel` with `--binary` turned on.
    #[strum(serialize = "R1")]
    SuperKernelWithReuse,
    /// `R2`: every leg is off.
    #[strum(serialize = "R2")]
    NoLeg,
    /// `R3`: `--super-kernel` on a CPU.
    #[strum(serialize = "R3")]
    SuperKernelOnCpu,
    /// `R4`: `--super-kernel` with no graph leg.
    #[strum(serialize = "R4")]
    SuperKernelWithoutGraph,
    /// `V8`: a `--clear-*` value is malformed.
    #[strum(serialize = "V8")]
    BadFill,
    /// `R5`: `--no-prof` on the simulator.
    #[strum(serialize = "R5")]
    PrepareOnSimulator,
    /// `R6`: replay with a golden mode other than `Enable`.
    #[strum(serialize = "R6")]
    ReplayWithGoldenMode,
    /// `R7`: replay with `--validate`.
    #[strum(serialize = "R7")]
    ReplayWithValidate,
    /// `R9`: `--no-prof` dumps no inputs.
    #[strum(serialize = "R9")]
    PrepareWithoutInputs,
    /// `R10`: `--no-prof` with the dump format `print`.
    #[strum(serialize = "R10")]
    PrepareAsPrint,
    /// `R11`: `--no-prof` dumps goldens that are disabled.
    #[strum(serialize = "R11")]
    PrepareDisabledGolden,
    /// `R12`: `--no-prof` with several data folders.
    #[strum(serialize = "R12")]
    PrepareIntoSeveralFolders,
    /// `R13`: `--no-prof` with several plugins and no data folder.
    #[strum(serialize = "R13")]
    PrepareWithSeveralPlugins,
    /// `R14`: `--xpu-perf` with no remote endpoint.
    #[strum(serialize = "R14")]
    TimingWithoutRemote,
    /// `R15`: golden mode `XPU` with no remote endpoint.
    #[strum(serialize = "R15")]
    GoldenWithoutRemote,
    /// `F1`: a mistyped boolean or a reversed range, which `ttk e2e` would misread.
    #[strum(serialize = "F1")]
    Mistyped,
    /// `out_of_range`: a count is too small to mean anything, or a stated limit is passed.
    OutOfRange,
    /// `W1`: (a warning) `--super-kernel` turned binary reuse off.
    #[strum(serialize = "W1")]
    ReuseOffForSuperKernel,
    /// `W2`: (a warning) the simulator turned binary reuse off.
    #[strum(serialize = "W2")]
    ReuseOffForSimulator,
    /// `W3`: (a warning) `xpu` is not dumped, as there is no remote endpoint.
    #[strum(serialize = "W3")]
    RemoteDumpDropped,
}

/// One error or warning. It prints as `CODE: message`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[error("{code}: {message}")]
#[non_exhaustive]
pub struct Finding {
    /// What programs should match on.
    pub code: Code,
    /// The cause, for people. It names the options concerned.
    pub message: String,
}

impl Finding {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { code, message }
    }

    pub(crate) fn expected(code: Code, expected: impl Display, found: impl Display) -> Self {
        let found = excerpt(found);
        Self::new(code, format!("expected {expected}, found {found}"))
    }

    pub(crate) fn not_among(names: &[impl Display], found: &str) -> Self {
        let names = format!("one of {}", names.iter().join(", "));
        Self::expected(Code::InvalidChoice, names, found)
    }

    /// The error for a name that is not among those of the enum `T`.
    pub(crate) fn unknown<T: strum::VariantNames>(name: &str) -> Self {
        Self::not_among(T::VARIANTS, name)
    }

    /// Names the option whose value is at fault.
    pub(crate) fn at(self, option: &str) -> Self {
        Self::new(self.code, format!("{option}: {}", self.message))
    }

    pub(crate) fn advise(self, advice: impl Display) -> Self {
        Self::new(self.code, format!("{}; {advice}", self.message))
    }
}

/// Why a command line was refused. It prints one error a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[error("{}", errors.iter().format("\n"))]
pub struct Rejection {
    errors: Vec<Finding>,
}

impl Rejection {
    pub(crate) fn new(mut errors: Vec<Finding>) -> Self {
        errors.sort_by_key(|error| error.code);
        Self { errors }
    }

    /// At least one error, in the order of [`Code`].
    pub fn errors(&self) -> &[Finding] {
        &self.errors
    }
}

impl From<Finding> for Rejection {
    fn from(error: Finding) -> Self {
        Self::new(vec![error])
    }
}

/// Gathers errors, so that one mistake does not hide the next.
#[derive(Default)]
pub(crate) struct Errors(Vec<Finding>);

impl Errors {
    pub(crate) fn add(&mut self, error: Finding) {
        self.0.push(error);
    }

    /// Reads the value of `option`, if it was given. A bad one is noted and counts as not given.
    pub(crate) fn read<V, T>(
        &mut self,
        option: &str,
        value: Option<V>,
        read: impl FnOnce(V) -> Result<T, Finding>,
    ) -> Option<T> {
        read(value?)
            .map_err(|error| self.add(error.at(option)))
            .ok()
    }

    pub(crate) fn finish(self) -> Result<(), Rejection> {
        match self.0.is_empty() {
            true => Ok(()),
            false => Err(Rejection::new(self.0)),
        }
    }
}
