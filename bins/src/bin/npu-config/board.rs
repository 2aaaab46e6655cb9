//! `--board`

use clap::Args;
use npu_config::{Board, Options, Setup};
use vela_runner::Job;

use crate::values::one_of;

#[derive(Args, Clone, Copy)]
pub(crate) struct BoardArg {
    /// A real chip's NPU and memories, in place of --accelerator-config and --config
    #[arg(
        long,
        value_name = "NAME",
        ignore_case = true,
        value_parser = one_of(Board::ALL),
        conflicts_with_all = ["accelerator_config", "config"]
    )]
    pub(crate) board: Option<Board>,
}

impl BoardArg {
    /// `options` as `change` leaves them for the board, if there is one.
    pub(crate) fn apply(self, change: fn(Board, Options) -> Options, options: Options) -> Options {
        match self.board {
            Some(board) => change(board, options),
            None => options,
        }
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
}
