//! What can go wrong, and what to do about it.

use std::io;
use std::time::Duration;

use plain_text::printable;

/// Why there is no compiled model. Each message is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum Error {
    /// The program does not start.
    #[error("cannot run {program}: {reason}; install Vela with `pip install ethos-u-vela`")]
    #[non_exhaustive]
    NotInstalled { program: String, reason: io::Error },

    /// The program starts, but does not answer `--version` as Vela does.
    #[error("expected `{program} --version` to print Vela's version, found other output: {found}")]
    #[non_exhaustive]
    NotVela { program: String, found: String },

    /// The program was stopped at the time limit before it gave its version.
    #[error("`{program} --version` did not end within {limit:?}; allow it more time")]
    #[non_exhaustive]
    NoAnswer { program: String, limit: Duration },

    /// The model is some other kind of file.
    #[error(
        "expected a TensorFlow Lite model or a TOSA file, found no `TFL3` or `TOSA` mark; convert \
         the model to .tflite or .tosa"
    )]
    NotTflite,

    /// Vela cannot load the model.
    #[error("the model is cut short or damaged; copy or export it again")]
    Damaged,

    /// The model is Vela's output.
    #[error("Vela has already compiled this model; give the original")]
    AlreadyCompiled,

    /// Every operator stays on the CPU.
    #[error(
        "Vela leaves every operator to the CPU{}; the NPU needs a model that is quantised to int8 \
         or int16, and `npu-config advise` says what else to change",
        reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default()
    )]
    #[non_exhaustive]
    NothingOnNpu { reason: Option<String> },

    /// Vela failed, with this in place of its traceback.
    #[error("Vela failed: {0}")]
    Failed(String),

    /// Vela was stopped at the time limit.
    #[error(
        "Vela did not end within {0:?}; allow it more time, or change an arena size of only a few \
         KiB, on which it may never end"
    )]
    TimedOut(Duration),

    /// The setup has no arguments, or Vela's reports cannot be read.
    #[error("{}{}", .0.span().map(|at| format!("{}:{}: ", printable(&at.path), at.line)).unwrap_or_default(), .0)]
    Config(npu_config::Error),

    /// A temporary file or one of the build cannot be written, or Vela left no result.
    #[error("cannot {}: {reason}", printable(action))]
    #[non_exhaustive]
    Io { action: String, reason: io::Error },

    /// The model that Vela wrote cannot be read, so its sizes are unknown.
    #[error("cannot read the model that Vela wrote: {0}")]
    Output(npu_config::ModelError),
}

impl Error {
    pub(crate) fn io(action: impl Into<String>) -> impl FnOnce(io::Error) -> Self {
        let action = action.into();
        |reason| Self::Io { action, reason }
    }
}
