//! Why there is nothing to search, or less than the files hold.

use npu_config::{Accelerator, Family};

/// Why a search has no answer. That nothing fits is an answer.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum Error {
    /// The model is already compiled, or is impossible.
    #[error(transparent)]
    Model(conv_cost::Error),

    /// Every operator would stay on the CPU.
    #[error(
        "every operator would stay on the CPU{}; the NPU needs a model that is quantised to int8 \
         or int16 and has fixed shapes, and `npu-config advise` says what else to change",
        reason.map(|reason| format!(" ({reason})")).unwrap_or_default()
    )]
    #[non_exhaustive]
    NothingOnNpu { reason: Option<&'static str> },

    /// Vela would reject the files, or every setup that the options leave.
    #[error(transparent)]
    Config(npu_config::Error),

    /// The files lack a kind of section.
    #[error(
        "expected a [{kind}.NAME] section in the --config files, found none; for Arm's sections, \
         put --config Arm/vela.ini first"
    )]
    #[non_exhaustive]
    NoSection { kind: &'static str },

    /// Every system config is named for another family than the accelerator's.
    #[error(
        "expected a system config for a {family}, found only names of other families; to use one \
         all the same, give --system-config {first}"
    )]
    #[non_exhaustive]
    OtherFamily { family: Family, first: String },

    /// No memory mode goes with any system config. The first pair stands for all.
    #[error(
        "expected a memory mode that suits a system config, found none; for {} on {}: {}",
        .0.memory_mode, .0.system_config, .0.reason
    )]
    NoPlacement(Box<Skipped>),

    /// A system config's clock gives no latency that could be compared.
    #[error("expected a core_clock from 1 Hz to 1 THz in the system config {name}, found {hz}")]
    #[non_exhaustive]
    Clock { name: String, hz: f64 },

    /// The files hold more setups than a search reads.
    #[error(
        "expected at most {limit} setups to search in files of this size, found {found}; narrow \
         the search with --accelerator-config, --system-config or --memory-mode"
    )]
    #[non_exhaustive]
    TooMany { limit: usize, found: usize },
}

/// The first setup that was left out of a search for some fault of the files.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Skipped {
    /// Its accelerator.
    pub accelerator: Accelerator,
    /// Its system config's name.
    pub system_config: String,
    /// Its memory mode's name.
    pub memory_mode: String,
    /// The fault, which may rule out other setups too.
    pub reason: npu_config::Error,
}
