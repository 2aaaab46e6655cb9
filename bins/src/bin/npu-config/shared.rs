//! The options that several commands share.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use accelkit::units;
use anyhow::{Result, anyhow};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use npu_config::{Board, Budget, Options, Setup};
use vela_runner::{Error, Job, Vela};

/// Takes the name of one of `all`, and lists them in the help.
pub(crate) fn one_of<T>(all: &[T]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: Copy + Into<&'static str> + FromStr<Err = npu_config::Error> + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().map(|&it| it.into())).try_map(|name| name.parse::<T>())
}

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

#[derive(Args)]
#[command(next_help_heading = "Budget")]
pub(crate) struct BudgetArgs {
    /// The most SRAM, with the constants if they are in it, such as 256K
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    sram: Option<u64>,

    /// The most flash for the constants, such as 2M
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    flash: Option<u64>,

    /// The longest time on the NPU, by Vela's estimate, such as 5ms
    #[arg(long, value_name = "TIME", value_parser = units::parse_latency)]
    latency: Option<Duration>,
}

impl BudgetArgs {
    pub(crate) fn budget(&self) -> Budget {
        let mut budget = Budget::default();
        (budget.sram_bytes, budget.flash_bytes) = (self.sram, self.flash);
        budget.latency_s = self.latency.map(|time| time.as_secs_f64());
        budget
    }
}

#[derive(Args)]
pub(crate) struct VelaArgs {
    /// The Vela to run
    #[arg(long, value_name = "PROGRAM", default_value = "vela")]
    vela: PathBuf,

    /// How long each run of Vela may take
    #[arg(long, value_name = "TIME", value_parser = units::parse_time_limit)]
    timeout: Option<Duration>,
}

impl VelaArgs {
    pub(crate) fn find(self) -> Result<Vela> {
        let vela = match self.timeout {
            Some(limit) => Vela::find_within(self.vela, limit),
            None => Vela::find(self.vela),
        };
        vela.map_err(|error| match error {
            Error::Io { .. } | Error::NoAnswer { .. } => anyhow!(error),
            _ => anyhow!(error).context("expected Vela on PATH or at --vela"),
        })
    }
}
