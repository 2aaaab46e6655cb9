//! Errors and warnings, each with a stable code.

use std::fmt::Display;

use itertools::Itertools;

use crate::names::names;

names! {
    /// What a [`Finding`] is about. The printed names are stable.
    ///
    /// Errors stand in the order in which `ttk e2e` checks them, followed by those that it does not
    /// check. There is no `R8`, which forbade replay on a CPU.
    Code {
        /// an abbreviation fits several options.
        AmbiguousOption = "ambiguous_option",
        /// an option lacks its value.
        MissingValue = "missing_value",
        /// a flag was given a value.
        UnexpectedValue = "unexpected_value",
        /// a value is not a decimal integer.
        InvalidInt = "invalid_int",
        /// a value is not one of the option's choices.
        InvalidChoice = "invalid_choice",
        /// both `--output` and `--append`.
        OutputAndAppend = "output_and_append",
        /// no `--input`.
        MissingInput = "missing_input",
        /// an unknown option, or a word that belongs to no option.
        UnrecognizedArgument = "unrecognized_argument",
        /// `--testcase-index` is malformed.
        BadIndex = "V1",
        /// `--priority` is malformed.
        BadPriority = "V2",
        /// `--dump` has an unknown item.
        BadDumpItem = "V3",
        /// `--devices` is malformed.
        BadDevices = "V4",
        /// `--devices` excludes all that it picks.
        NoDeviceLeft = "V5",
        /// `--run` is below 1.
        NoRepeats = "V6",
        /// `--core-limit` is malformed.
        BadCoreLimit = "V7",
        /// `--super-kernel` with `--binary` turned on.
        SuperKernelWithReuse = "R1",
        /// every leg is off.
        NoLeg = "R2",
        /// `--super-kernel` on a CPU.
        SuperKernelOnCpu = "R3",
        /// `--super-kernel` with no graph leg.
        SuperKernelWithoutGraph = "R4",
        /// a `--clear-*` value is malformed.
        BadFill = "V8",
        /// `--no-prof` on the simulator.
        PrepareOnSimulator = "R5",
        /// replay with a golden mode other than `Enable`.
        ReplayWithGoldenMode = "R6",
        /// replay with `--validate`.
        ReplayWithValidate = "R7",
        /// `--no-prof` dumps no inputs.
        PrepareWithoutInputs = "R9",
        /// `--no-prof` with the dump format `print`.
        PrepareAsPrint = "R10",
        /// `--no-prof` dumps goldens that are disabled.
        PrepareDisabledGolden = "R11",
        /// `--no-prof` with several data folders.
        PrepareIntoSeveralFolders = "R12",
        /// `--no-prof` with several plugins and no data folder.
        PrepareWithSeveralPlugins = "R13",
        /// `--xpu-perf` with no remote endpoint.
        TimingWithoutRemote = "R14",
        /// golden mode `XPU` with no remote endpoint.
        GoldenWithoutRemote = "R15",
        /// a mistyped boolean or a reversed range, which `ttk e2e` would misread.
        Mistyped = "F1",
        /// a count is too small to mean anything, or a stated limit is passed.
        OutOfRange = "out_of_range",
        /// (a warning) `--super-kernel` turned binary reuse off.
        ReuseOffForSuperKernel = "W1",
        /// (a warning) the simulator turned binary reuse off.
        ReuseOffForSimulator = "W2",
        /// (a warning) `xpu` is not dumped, as there is no remote endpoint.
        RemoteDumpDropped = "W3",
    }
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

    pub(crate) fn expected(code: Code, expected: impl Display, found: &str) -> Self {
        Self::new(code, format!("expected {expected}, found {}", quote(found)))
    }

    pub(crate) fn not_among(names: &[impl Display], found: &str) -> Self {
        let names = format!("one of {}", names.iter().join(", "));
        Self::expected(Code::InvalidChoice, names, found)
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
        if self.0.is_empty() {
            Ok(())
        } else {
            Err(Rejection::new(self.0))
        }
    }
}

/// Users' text, cut short for a message.
pub(crate) fn quote(text: &str) -> String {
    const MAX_BYTES: usize = 60;
    let shown = &text[..text.floor_char_boundary(MAX_BYTES)];
    match text.len() {
        0 => "nothing".to_owned(),
        1..=MAX_BYTES => format!("`{}`", visible(shown)),
        _ => format!("`{}...`", visible(shown)),
    }
}

/// Spells out the control characters that would otherwise act on a terminal.
pub(crate) fn visible(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
