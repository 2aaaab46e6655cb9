//! `--board`

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use npu_config::{Board, Options, Setup};
use vela_runner::Job;

#[derive(Args, Clone, Copy)]
pub(crate) struct BoardArg {
    /// A real chip's NPU and memories, in place of --accelerator-config and --config
    #[arg(
        long,
        value_name = "NAME",
        ignore_case = true,
        value_parser = board(),
        conflicts_with_all = ["accelerator_config", "config"]
    )]
    pub(crate) board: Option<Board>,
}

fn board() -> impl TypedValueParser<Value = Board> {
    let names = Board::ALL.iter().map(|board| board.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Board>())
}

impl BoardArg {
    /// `options`, with the board's accelerator and sections.
    pub(crate) fn narrow(self, mut options: Options) -> Options {
        if let Some(own) = self.board.map(Board::options) {
            (options.accelerator, options.config) = (own.accelerator, own.config);
        }
        options
    }

    /// The same, and the board's usual sections where none is named.
    pub(crate) fn complete(self, options: Options) -> Options {
        match self.board {
            Some(board) => board.complete(options),
            None => options,
        }
    }

    /// The same if `options` name a memory mode. Otherwise a board states only its accelerator.
    pub(crate) fn state(self, mut options: Options) -> Options {
        if options.memory_mode.is_some() {
            return self.complete(options);
        }
        if let Some(board) = self.board {
            options.accelerator = Some(board.accelerator().to_string());
            // It would be looked up among Arm's, and a compiled model does not record it anyway.
            options.system_config = None;
        }
        options
    }

    /// A board's sections are in no file that Vela could read.
    pub(crate) fn job<'a>(
        self,
        name: &'a str,
        model: &'a [u8],
        setup: &'a Setup,
        options: &'a Options,
    ) -> Job<'a> {
        match self.board {
            Some(_) => Job::self_contained(name, model, setup),
            None => Job::new(name, model, setup, &options.config),
        }
    }

    /// Vela's arguments for a setup, with the board in place of its accelerator and its file.
    pub(crate) fn arguments(self, vela: &[String]) -> Vec<String> {
        let Some(board) = self.board else {
            return vela.to_vec();
        };
        let is_boards =
            |it: &str| it.starts_with("--accelerator-config=") || it.starts_with("--config=");
        let others = vela.iter().filter(|it| !is_boards(it)).cloned();
        [format!("--board={board}")]
            .into_iter()
            .chain(others)
            .collect()
    }

    /// The command that writes the file to which the board's settings refer.
    pub(crate) fn ini_command(self) -> Option<String> {
        (self.board).map(|board| format!("npu-config emit ini --board {board} > {board}.ini"))
    }
}
