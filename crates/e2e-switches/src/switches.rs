//! What a command line resolves to.

use crate::command::Options;
use crate::finding::Errors;
use crate::groups::extras::ExtraOptions;
use crate::{
    Checking, Data, Execution, Extras, Files, Finding, Machine, Rejection, Selection, Simulator,
    Timing, rules,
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

impl Switches {
    pub(crate) fn resolve(
        options: &Options,
        extras: &ExtraOptions,
        remote: Remote,
    ) -> Result<Self, Rejection> {
        let mut errors = Errors::default();
        let backend = options.execution.backend();
        let mut switches = Self {
            files: options.files.resolve(),
            selection: options.selection.resolve(&mut errors),
            execution: options.execution.resolve(&mut errors),
            checking: options.checking.resolve(),
            data: options.data.resolve(&mut errors),
            timing: options.timing.resolve(backend, &mut errors),
            machine: options.machine.resolve(backend, &mut errors),
            simulator: options.simulator.resolve(),
            extras: extras.resolve(&mut errors),
            warnings: Vec::new(),
        };
        switches.execution.compile_backend = extras.compile_backend.clone();
        rules::check(&switches, options, remote, &mut errors);
        errors.finish()?;
        rules::give_way(&mut switches, remote);
        switches.data.default_folder(&switches.checking.plugins);
        Ok(switches)
    }
}
