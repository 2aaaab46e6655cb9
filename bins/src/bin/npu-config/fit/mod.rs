//! `fit`

mod confirm;
mod json;
mod settings;
mod text;

use std::path::PathBuf;

use accelkit::output::{self, Format};
use accelkit::setup::{self, SetupArgs};
use accelkit::{Answer, input, model};
use anyhow::{Context, Result, anyhow};
use clap::Args;
use npu_config::Options;
use npu_fit::{Error, Fit};
use vela_runner::Vela;

use crate::board::BoardArg;
use crate::budget::BudgetArgs;
use settings::Settings;

#[derive(Args)]
pub(crate) struct FitArgs {
    /// A quantised .tflite file
    model: PathBuf,

    #[command(flatten)]
    board: BoardArg,

    /// Compile the leading candidates with Vela, and choose by its figures
    #[arg(long)]
    confirm: bool,

    /// The Vela to run for --confirm
    #[arg(
        long,
        value_name = "PROGRAM",
        default_value = "vela",
        requires = "confirm"
    )]
    vela: PathBuf,

    /// Plot the trade-off between SRAM and latency
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,

    #[command(flatten)]
    budget: BudgetArgs,

    #[command(flatten)]
    setup: SetupArgs,
}

pub(crate) fn run(args: FitArgs, format: Format) -> Result<Answer> {
    let options = args.board.narrow(args.setup.load()?);
    let name = input::name(&args.model);
    let bytes = model::read(&args.model)?;
    let model = model::parse(&args.model, &bytes)?;
    let fit = Fit::search(&model, &options, &args.budget.budget());
    let mut fit = fit.map_err(|error| match error {
        Error::Config(error) => setup::error(&error, &options),
        Error::Model(_) | Error::NothingOnNpu { .. } => anyhow!("{name}: {error}"),
        other => other.into(),
    })?;
    warn_of_skipped(&fit, &options);

    let vela = args.confirm.then(|| Vela::find(args.vela)).transpose();
    let vela = vela.context("expected Vela on PATH or at --vela, for --confirm")?;
    if let Some(vela) = &vela {
        let compile = |setup: &_| vela.compile(&args.board.job("model", &bytes, setup, &options));
        confirm::run(&mut fit, compile).context(name)?;
    }
    if let Some(path) = &args.svg {
        output::write_file(path, fit.svg().as_bytes())?;
    }

    let settings = fit.winner().map(|it| Settings::new(&it.setup, args.board));
    let (settings, version) = (settings.transpose()?, vela.as_ref().map(Vela::version));
    match format {
        Format::Text => output::print(text::report(&fit, settings.as_ref(), version))?,
        Format::Json => output::print_json(&json::report(&fit, settings.as_ref(), version))?,
    }
    let best = &fit.best().setup;
    setup::warn(best.resolution(), &options);
    best.caveats().iter().for_each(output::warn);
    args.budget.warn_if_idle(best);
    Ok(settings.is_some().into())
}

fn warn_of_skipped(fit: &Fit, options: &Options) {
    for skipped in fit.skipped() {
        output::warn(format_args!(
            "left out {}, {}: {}",
            skipped.system_config,
            skipped.memory_mode,
            setup::error(&skipped.reason, options)
        ));
    }
}
