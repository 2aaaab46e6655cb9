//! What can go wrong, and where.

use core::fmt::{self, Write};

use itertools::Itertools;

use crate::prelude::*;
use crate::{Accelerator, Area, Cause, Difference, Profile, Span, names};

/// A failure. The message leaves out the position, which [`span`](Self::span) gives.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{kind}")]
pub struct Error {
    kind: Box<ErrorKind>,
    span: Option<Span>,
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The text at fault, if it is in a user's file.
    pub fn span(&self) -> Option<&Span> {
        self.span.as_ref()
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        kind.at(None)
    }
}

/// The kinds of [`Error`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum ErrorKind {
    /// A name that stands for nothing.
    #[error("expected {what}, found {}; {}", Quoted(found), suggest(nearest))]
    #[non_exhaustive]
    UnknownName {
        what: String,
        found: String,
        nearest: Vec<String>,
    },

    /// Two configs of one collection are for the same accelerator.
    #[error("expected one config for {0}, found two")]
    RepeatedAccelerator(Accelerator),

    /// A `--config` path that leads Vela to no file.
    #[error("{}: expected {expected}", path.escape_debug())]
    #[non_exhaustive]
    Path {
        path: String,
        expected: &'static str,
    },

    /// `--config` was given without a section's name.
    #[error("expected {0} as well: with --config, Vela has no default for it")]
    MissingOption(&'static str),

    /// A section was left to the profile, whose choice the files do not have.
    #[error(
        "expected {option}, since the files have no {}, which is the {profile} profile's default; {}",
        Quoted(default),
        suggest(nearest)
    )]
    #[non_exhaustive]
    NoDefault {
        option: &'static str,
        profile: Profile,
        default: String,
        nearest: Vec<String>,
    },

    /// A line that the front end cannot parse.
    #[error("expected {expected}, found {found}")]
    #[non_exhaustive]
    Syntax {
        expected: &'static str,
        found: String,
    },

    /// A section or key stands twice in one file.
    #[error(
        "expected {} once, found it here and on line {first_line}",
        Quoted(name)
    )]
    #[non_exhaustive]
    Repeated { name: String, first_line: usize },

    /// A value that its key cannot take.
    #[error(
        "expected {key} to be {expected}, found {}{}",
        Quoted(found),
        hint(found)
    )]
    #[non_exhaustive]
    Value {
        key: String,
        expected: &'static str,
        found: String,
    },

    /// An area in a memory that cannot hold it.
    #[error("expected {} to lead to {expected}, found {found}", area.key())]
    #[non_exhaustive]
    Placement {
        area: Area,
        expected: &'static str,
        found: String,
    },

    /// An arena size outside the accelerator's address space.
    #[error("expected an arena cache size from 0 to {largest} bytes, found {found}")]
    #[non_exhaustive]
    ArenaSize { found: i128, largest: u64 },

    /// The core lacks a key that leads it to an area's memory.
    #[error(
        "{}Vela's core has no memory for the {area} area: expected {missing}, found none",
        cause.iter().map(|cause| format!("{cause}; so ")).format("")
    )]
    #[non_exhaustive]
    NotConfigured {
        area: Area,
        missing: String,
        cause: Option<Cause>,
    },

    /// A value, with what it substitutes, is past this crate's limit. Vela's verdict is not known.
    #[error("expected a value of at most {0} bytes with its `%(key)s` substitutions, found more")]
    TooLarge(usize),

    /// A file without the header of the report that it should be.
    #[error("{}: expected {expected}", path.escape_debug())]
    #[non_exhaustive]
    NotAReport { path: String, expected: String },

    /// A fault in one of Vela's CSV files, with this message.
    #[error("{0}")]
    Report(String),

    /// The files are past one of the limits of a [`Linter`](crate::Linter).
    #[error("expected at most {limit} {what} to check, found more")]
    #[non_exhaustive]
    TooMany { what: &'static str, limit: usize },

    /// Vela would compile for other hardware than it reports, so no firmware settings would match.
    #[error("expected Vela's two readers to agree on the hardware, found that {0}")]
    Inconsistent(Difference),

    /// A profile has no setup for an accelerator.
    #[error(
        "the {profile} profile has no setup for {accelerator}; expected one that has: {}",
        Profile::ALL.iter().filter(|other| other.section_names(*accelerator).is_some()).format(", ")
    )]
    #[non_exhaustive]
    NotInProfile {
        profile: Profile,
        accelerator: Accelerator,
    },

    /// A profile other than [`Profile::Vela`] was given no file to say what its section names mean.
    #[error(
        "expected --config with the {0} profile, since section names mean other things in other \
         files; `npu-config emit ini --profile {0} > {0}.ini` writes one"
    )]
    NeedsConfig(Profile),

    /// A build system cannot express the setup.
    #[error("{consumer} has no setting for {what}")]
    #[non_exhaustive]
    Unsupported {
        consumer: &'static str,
        what: String,
    },

    /// TFLite Micro's settings follow from a compiled model, and not from a setup.
    #[error(
        "expected a compiled model, whose arena and operators make the header; give the file that \
         Vela wrote: npu-config emit tflm MODEL_vela.tflite"
    )]
    NeedsModel,
}

impl ErrorKind {
    pub(crate) fn at(self, span: Option<Span>) -> Error {
        Error {
            kind: Box::new(self),
            span,
        }
    }

    pub(crate) fn unsupported(consumer: &'static str, what: impl ToString) -> Self {
        let what = what.to_string();
        Self::Unsupported { consumer, what }
    }

    pub(crate) fn value(key: &str, expected: &'static str, found: impl Into<String>) -> Self {
        Self::Value {
            key: key.into(),
            expected,
            found: found.into(),
        }
    }
}

/// The error for a name that is not among `valid`.
pub(crate) fn unknown(
    what: &str,
    found: &str,
    valid: impl IntoIterator<Item: AsRef<str>>,
) -> ErrorKind {
    ErrorKind::UnknownName {
        what: what.into(),
        found: found.into(),
        nearest: names::nearest(found, valid),
    }
}

fn suggest(nearest: &[String]) -> String {
    let names = nearest.iter().map(|name| Quoted(name)).format(", ");
    match nearest {
        [] => "there are none".into(),
        _ => format!("nearest: {names}"),
    }
}

/// Names the habits from other .ini dialects that spoil a value.
fn hint(value: &str) -> &'static str {
    if value.contains('\n') {
        "; a line indented deeper than its key continues the value"
    } else if value.contains([';', '#']) {
        "; a comment needs a line of its own"
    } else {
        ""
    }
}

/// A user's text in a message: short, and on one line. Unlike `plain_text::excerpt` it also spells out
/// invisible characters, which are a common fault in .ini files.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("nothing");
        }
        let mut rest = self.0.chars();
        f.write_char('`')?;
        for c in rest.by_ref().take(80) {
            match c {
                '"' | '\'' | '\\' => f.write_char(c)?,
                _ => write!(f, "{}", c.escape_debug())?,
            }
        }
        f.write_str(if rest.next().is_some() { "...`" } else { "`" })
    }
}
