//! Doubts about a result that do not stop it.

use crate::prelude::*;
use crate::{Error, Pass};

/// A reason to read a report with care.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// No rule matches the program of this name, so its cycles count as `unknown`.
    #[error("no rule matches {0:?}, so it counts as unknown")]
    UnknownProgram(String),
    /// The program of this name neither exchanges nor computes, so its variables do not count.
    #[error("{0:?} is of neither type DoExchange nor OnTileExecute, so its variables do not count")]
    UnmeasuredMemory(String),
    /// The profile has no step of this pass.
    #[error("no step belongs to {0}; {hint}", hint = why_no_steps(.0))]
    NoSteps(Pass),
    /// The plan uses more tiles than the profile has, so they come from different runs.
    #[non_exhaustive]
    #[error(
        "the plan uses {planned} tiles and the profile has {profiled}; are they from the same run?"
    )]
    TooFewTiles {
        /// The plan's parallel split.
        planned: u64,
        /// The profile's tiles.
        profiled: u64,
    },
    /// Lines of a trace could not be read.
    #[non_exhaustive]
    #[error(
        "skipped {count} unreadable line(s), the first at line {}: {first}",
        first.line().unwrap_or_default()
    )]
    SkippedLines {
        /// How many.
        count: u64,
        /// What is wrong with the first.
        first: Error,
    },
    /// This many lines of a trace came before their tile's first vertex run, and were left out.
    #[error("left out {0} line(s) that come before their tile's first vertex run")]
    StartUpLines(u64),
    /// This many tiles never start a convolution vertex, so all of their lines count.
    #[error(
        "{0} tile(s) never start a ConvPartial vertex, so all of their lines count; \
         symbols need the engine option debug.outputAllSymbols"
    )]
    NoVertexRun(usize),
}

impl Warning {
    /// A name for this kind of warning that will not change.
    pub const fn code(&self) -> &'static str {
        match self {
            Self::UnknownProgram(_) => "unknown-program",
            Self::UnmeasuredMemory(_) => "unmeasured-memory",
            Self::NoSteps(_) => "no-steps",
            Self::TooFewTiles { .. } => "too-few-tiles",
            Self::SkippedLines { .. } => "skipped-lines",
            Self::StartUpLines(_) => "start-up-lines",
            Self::NoVertexRun(_) => "no-vertex-run",
        }
    }
}

fn why_no_steps(pass: &Pass) -> String {
    match pass {
        Pass::Backward => "where bwd reuses the code of fwd, both runs are named fwd".into(),
        _ => format!("expected program names such as {pass}/Conv_3x3/Convolve"),
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Warning {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("code", self.code()), ("message", &self.to_string())])
    }
}
