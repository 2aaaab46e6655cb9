//! `fit`

use std::path::PathBuf;
use std::time::Duration;

use accelkit::fit::Question;
use accelkit::output::{self, Format};
use accelkit::setup::{self, BoardArg, SetupArgs};
use accelkit::vela::VelaArgs;
use accelkit::{Answer, input, model};
use anyhow::Result;
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use npu_config::Board;
use npu_fit::Progress;

use crate::shared::BudgetArgs;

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
    let question = Question {
        options: args.board.apply(Board::narrow, args.setup.load()?),
        board: args.board,
        budget: args.budget.budget(),
        confirm: (args.confirm || args.estimate).then_some(args.confirm),
        vela: args.vela,
    };
    setup::keep_inputs(args.svg.as_deref(), Some(&args.model), &question.options)?;
    let bytes = model::read(&args.model)?;
    let search = question.search(&input::name(&args.model), &bytes, progress_bar)?;
    let picture = output::save_picture(args.svg.as_deref(), format, || search.fit.svg())?;

    let report = search.report(&args.model.to_string_lossy())?;
    match picture {
        Some(svg) => output::print_raw(svg)?,
        None => accelkit::report::print(&report, format)?,
    }
    search.warn();
    Ok(search.fit.winner().is_some().into())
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
