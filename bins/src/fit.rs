//! The search of `npu-config fit`, with its defaults and its warnings.

use anyhow::{Context, Result, anyhow};
use npu_config::{Budget, Options, Profile};
use npu_fit::{Error, Fit, FitReport, Progress};
use vela_runner::Vela;

use crate::output;
use crate::setup::{self, BoardArg};
use crate::vela::VelaArgs;

/// What to search for.
pub struct Question {
    /// The setups to try, [narrowed](npu_config::Board::narrow) to the board if there is one.
    pub options: Options,
    /// That board.
    pub board: BoardArg,
    /// What the model must stay within.
    pub budget: Budget,
    /// Whether Vela must confirm the answer, or must not. Without this it does if it is installed.
    pub confirm: Option<bool>,
    /// How to run it.
    pub vela: VelaArgs,
}

/// A search that has ended.
pub struct Search {
    /// What it found.
    pub fit: Fit,
    options: Options,
    board: BoardArg,
    vela: Option<Vela>,
}

impl Question {
    /// Searches for `model`, which errors call `name`. `progress` is called before Vela first compiles.
    pub fn search<P: Fn(Progress) + Sync>(
        self,
        name: &str,
        model: &[u8],
        progress: impl FnOnce() -> Result<P>,
    ) -> Result<Search> {
        let (mut options, board) = (self.options, self.board);
        let vela = match self.confirm {
            Some(false) => None,
            None if self.vela.vela.is_none() => (self.vela.find(model))
                .map_err(|it| output::note(format_args!("not confirmed: {it:#}")))
                .ok(),
            _ => Some(self.vela.find(model)?),
        };
        if let Some(vela) = &vela {
            options = vela.as_installed(Profile::Vela, options);
        }
        let fit = Fit::search_file(model, &options, &self.budget);
        let mut fit = fit.map_err(|error| match error {
            Error::Config(error) => setup::error(&error, &options),
            Error::Model(_) | Error::NothingOnNpu { .. } => anyhow!("{name}: {error}"),
            other => other.into(),
        })?;
        warn_of_skipped(&fit, &options);
        (fit.candidates())
            .try_for_each(|it| setup::check_timings(&it.setup, &options, &self.budget))?;

        if let Some(vela) = &vela {
            let compile = |setup: &_| vela.compile(&board.job("model", model, setup, &options));
            let confirmed = fit.confirm_with_vela(compile, progress()?);
            confirmed.context(name.to_owned())?;
        }
        Ok(Search {
            fit,
            options,
            board,
            vela,
        })
    }
}

impl Search {
    /// The report for the model at `path`.
    pub fn report(&self, path: &str) -> Result<FitReport<'_>> {
        let mut report = self.fit.report(path, self.board.board)?;
        report.vela_version = self.vela.as_ref().map(Vela::version);
        Ok(report)
    }

    /// Warns of what may make the answer other than it seems.
    pub fn warn(&self) {
        if self.board.board.is_none() {
            setup::warn(self.fit.best().setup.resolution(), &self.options);
        }
        self.fit.warnings().iter().for_each(output::warn);
    }
}

fn warn_of_skipped(fit: &Fit, options: &Options) {
    for skipped in fit.skipped() {
        output::warn(format_args!(
            "left out {}, {}, {} and every setup with the same fault: {}",
            skipped.accelerator,
            skipped.system_config,
            skipped.memory_mode,
            setup::error(&skipped.reason, options)
        ));
    }
}
