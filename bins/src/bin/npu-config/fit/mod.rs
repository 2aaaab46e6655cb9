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
use npu_fit::{Candidate, Error, Fit};
use vela_runner::Vela;

use crate::board::BoardArg;
use crate::budget::BudgetArgs;
use crate::vela::VelaArgs;
use settings::Settings;

#[derive(Args)]
#[command(mut_group("VelaArgs", |group| group.requires("confirm")))]
#[command(mut_arg("timeout", |timeout| timeout.default_value("10m")))]
pub(crate) struct FitArgs {
    /// A quantised .tflite file, or - for standard input
    model: PathBuf,

    #[command(flatten)]
    board: BoardArg,

    /// Compile the leading candidates with Vela, and choose by its figures
    #[arg(long)]
    confirm: bool,

    #[command(flatten)]
    vela: VelaArgs,

    /// Plot the trade-off between SRAM and latency; - prints the plot in place of the report
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,

    #[command(flatten)]
    budget: BudgetArgs,

    #[command(flatten)]
    setup: SetupArgs,
}

pub(crate) fn run(args: FitArgs, format: Format) -> Result<Answer> {
    let options = args.board.narrow(args.setup.load()?);
    setup::keep_inputs(args.svg.as_deref(), Some(&args.model), &options)?;
    let name = input::name(&args.model);
    let bytes = model::read(&args.model)?;
    let model = tflite_graph::Model::parse(&bytes).map_err(conv_cost::Error::from);
    let model = model.context(name.clone())?;
    let budget = args.budget.budget();
    let fit = Fit::search(&model, &options, &budget);
    let mut fit = fit.map_err(|error| match error {
        Error::Config(error) => setup::error(&error, &options),
        Error::Model(_) | Error::NothingOnNpu { .. } => anyhow!("{name}: {error}"),
        other => other.into(),
    })?;
    warn_of_skipped(&fit, &options);

    let vela = args.confirm.then(|| args.vela.find()).transpose()?;
    if let Some(vela) = &vela {
        let compile = |setup: &_| vela.compile(&args.board.job("model", &bytes, setup, &options));
        confirm::run(&mut fit, compile).context(name)?;
    }
    let picture = output::save_picture(args.svg.as_deref(), format, || fit.svg())?;

    let settings = |it: &Candidate| Settings::new(&it.setup, args.board, &args.model, &args.budget);
    let settings = fit.winner().map(settings);
    let (settings, version) = (settings.transpose()?, vela.as_ref().map(Vela::version));
    match format {
        _ if let Some(svg) = picture => output::print_raw(svg)?,
        Format::Text => output::print(text::report(&fit, settings.as_ref(), version))?,
        Format::Json => output::print_json(&json::report(&fit, settings.as_ref(), version))?,
    }
    let best = &fit.best().setup;
    setup::warn(best.resolution(), &options);
    best.caveats().iter().for_each(output::warn);
    args.budget.warn_if_idle(best);
    fit.caveats().iter().for_each(output::warn);
    Ok(settings.is_some().into())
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
