//! `fit`

use std::path::PathBuf;
use std::time::Duration;

use accelkit::output::{self, Format};
use accelkit::setup::{self, BoardArg, SetupArgs};
use accelkit::{Answer, input, model};
use anyhow::{Context, Result, anyhow};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use npu_config::{Board, Options, Profile};
use npu_fit::{Error, Fit, Progress};
use vela_runner::Vela;

use crate::shared::{BudgetArgs, VelaArgs};

#[derive(Args)]
pub(crate) struct FitArgs {
    /// A quantised .tflite or .tosa file, or - for standard input
    model: PathBuf,

    #[command(flatten)]
    board: BoardArg,

    /// Fail if there is no Vela to compile the leading candidates
    #[arg(long)]
    confirm: bool,

    /// Run no Vela; a setup then fits only if the top of its estimate's range does
    #[arg(long, conflicts_with_all = ["confirm", "VelaArgs"])]
    estimate: bool,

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
    let mut options = args.board.apply(Board::narrow, args.setup.load()?);
    setup::keep_inputs(args.svg.as_deref(), Some(&args.model), &options)?;
    let name = input::name(&args.model);
    let bytes = model::read(&args.model)?;
    let vela = match (!args.estimate).then(|| args.vela.find(&bytes)) {
        Some(found) if args.confirm || args.vela.vela.is_some() => Some(found?),
        Some(found) => found
            .map_err(|it| output::note(format_args!("not confirmed: {it:#}")))
            .ok(),
        None => None,
    };
    if let Some(vela) = &vela {
        options = vela.as_installed(Profile::Vela, options);
    }
    let fit = Fit::search_file(&bytes, &options, &args.budget.budget());
    let mut fit = fit.map_err(|error| match error {
        Error::Config(error) => setup::error(&error, &options),
        Error::Model(_) | Error::NothingOnNpu { .. } => anyhow!("{name}: {error}"),
        other => other.into(),
    })?;
    warn_of_skipped(&fit, &options);

    if let Some(vela) = &vela {
        let compile = |setup: &_| vela.compile(&args.board.job("model", &bytes, setup, &options));
        fit.confirm_with_vela(compile, progress_bar()?)
            .context(name)?;
    }
    let picture = output::save_picture(args.svg.as_deref(), format, || fit.svg())?;

    let mut report = fit.report(&args.model.to_string_lossy(), args.board.board)?;
    report.vela_version = vela.as_ref().map(Vela::version);
    match picture {
        Some(svg) => output::print_raw(svg)?,
        None => accelkit::report::print(&report, format)?,
    }
    if args.board.board.is_none() {
        setup::warn(fit.best().setup.resolution(), &options);
    }
    fit.warnings().iter().for_each(output::warn);
    Ok(fit.winner().is_some().into())
}

/// Shows the runs of Vela on a terminal, until the function is dropped.
fn progress_bar() -> Result<impl Fn(Progress) + Sync> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} runs of Vela, {elapsed}")?;
    let bar = ProgressBar::new(0).with_style(style);
    let bar = bar.with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(250));
    Ok(move |progress| match progress {
        Progress::Started(runs) => bar.inc_length(runs as u64),
        Progress::Ended => bar.inc(1),
        Progress::Warning(warning) => bar.suspend(|| output::warn(warning)),
    })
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
