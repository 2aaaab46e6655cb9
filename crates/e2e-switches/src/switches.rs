//! What a command line resolves to.

use crate::{
    Checking, Data, Execution, Extras, Files, Finding, Machine, Selection, Simulator, Timing,
};

/// Whether a remote third-party device (an "XPU") can be reached. Endpoints are named in
/// configuration files, which only the caller can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remote {
    /// No endpoint is configured.
    Absent,
    /// At least one is.
    Configured,
}

/// The settings of a run, with the defaults filled in and every rule met.
///
/// It prints as a summary for people. With the `serde` feature it serializes as one flat map, which
/// leaves out the warnings, the settings that `ttk e2e` lacks and [`Checking::time_remote`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Switches {
    /// What is read and written.
    pub files: Files,
    /// Which cases run.
    pub selection: Selection,
    /// Which legs run, and on what.
    pub execution: Execution,
    /// How inputs are drawn and outputs judged.
    pub checking: Checking,
    /// Which tensors are saved or loaded.
    pub data: Data,
    /// How calls are repeated and timed.
    pub timing: Timing,
    /// Devices and worker processes.
    pub machine: Machine,
    /// The simulator's settings.
    pub simulator: Simulator,
    /// The settings that `ttk e2e` lacks.
    pub extras: Extras,
    /// The settings that had to give way to others.
    pub warnings: Vec<Finding>,
}
