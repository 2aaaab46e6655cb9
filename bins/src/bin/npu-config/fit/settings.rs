//! The build settings of the winner.

use std::path::Path;

use anyhow::Result;
use npu_config::Setup;
use serde::Serialize;

use crate::board::BoardArg;
use crate::budget::BudgetArgs;

/// A list is empty where its consumer does not support the setup.
#[derive(Serialize)]
pub(super) struct Settings {
    pub(super) vela: Vec<String>,
    pub(super) cmake: Vec<String>,
    pub(super) zephyr: Vec<String>,
    /// For a board, the command that writes the file which `vela` names.
    pub(super) ini_command: Option<String>,
    /// The arguments of `npu-config compile` that build the model and hold it to the same budget.
    pub(super) compile: Vec<String>,
}

impl Settings {
    pub(super) fn new(
        setup: &Setup,
        board: BoardArg,
        model: &Path,
        budget: &BudgetArgs,
    ) -> Result<Self> {
        // These choose one of Arm's own platforms.
        let cmake = (setup.cmake_arguments().ok()).filter(|_| board.board.is_none());
        let zephyr = setup.zephyr_config().unwrap_or_default();
        let vela = setup.vela_arguments()?;
        let model = vec![model.display().to_string()];
        Ok(Self {
            compile: [model, board.arguments(&vela), budget.arguments()].concat(),
            vela,
            cmake: cmake.unwrap_or_default(),
            zephyr: zephyr.lines().map(String::from).collect(),
            ini_command: board.ini_command(),
        })
    }
}
