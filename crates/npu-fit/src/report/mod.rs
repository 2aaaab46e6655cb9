//! What `npu-config fit` prints.

#[cfg(feature = "serde")]
mod json;
pub(crate) mod text;

use npu_config::{Board, Consumer, Error, Settings, Setup};

use crate::{Candidate, Fit};

/// A search with the build settings of its winner. `Display` and `Serialize` give the tool's two
/// reports.
#[derive(Debug)]
#[non_exhaustive]
pub struct FitReport<'a> {
    fit: &'a Fit,
    /// The version of the Vela that confirmed the search. At first there is none.
    pub vela_version: Option<&'a str>,
    /// The winner's settings, if there is a winner.
    pub settings: Option<BuildSettings>,
}

/// How to build with a setup. A list is empty where its consumer does not support the setup.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct BuildSettings {
    /// Vela's arguments.
    pub vela: Vec<String>,
    /// The arguments for the evaluation kit's CMake build.
    pub cmake: Vec<String>,
    /// The lines for Zephyr's `prj.conf`.
    pub zephyr: Vec<String>,
    /// For a board, the command that writes the file which `vela` names.
    pub ini_command: Option<String>,
    /// The arguments of `npu-config compile` that build the model and hold it to the same budget.
    pub compile: Vec<String>,
}

impl Fit {
    /// The report for the model at `path`. `board` is the one that the search was narrowed to, if any.
    ///
    /// # Errors
    /// If the winner has no [arguments for Vela](Setup::vela_arguments).
    pub fn report(&self, path: &str, board: Option<Board>) -> Result<FitReport<'_>, Error> {
        let settings = |it: &Candidate| self.settings(&it.setup, path, board);
        Ok(FitReport {
            fit: self,
            vela_version: None,
            settings: self.winner().map(settings).transpose()?,
        })
    }

    fn settings(
        &self,
        setup: &Setup,
        path: &str,
        board: Option<Board>,
    ) -> Result<BuildSettings, Error> {
        let lines = |target| Settings::new(setup, target).map_or(Vec::new(), |it| it.lines);
        let vela = setup.vela_arguments()?;
        let mut budget = *self.budget();
        budget.dram_bytes = budget.dram_bytes.filter(|&bytes| bytes > 0);
        let mut compile = [&[path.into()][..], &vela, &budget.arguments()].concat();
        let mut cmake = lines(Consumer::Cmake);
        if let Some(board) = board {
            // The board stands for its accelerator and its file, and is none of Arm's platforms.
            compile.retain(|it| {
                !it.starts_with("--accelerator-config=") && !it.starts_with("--config=")
            });
            compile.insert(1, format!("--board={board}"));
            cmake.clear();
        }
        Ok(BuildSettings {
            vela,
            cmake,
            zephyr: lines(Consumer::Zephyr),
            ini_command: board.map(Board::ini_command),
            compile,
        })
    }
}
