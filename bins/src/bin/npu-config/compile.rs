//! `compile`

use std::path::{Path, PathBuf};

use accelkit::output::{self, Format};
use accelkit::setup::{self, BoardArg, SetupArgs, one_of};
use accelkit::vela::VelaArgs;
use accelkit::{Answer, input, model};
use anyhow::{Result, anyhow, ensure};
use clap::Args;
use npu_config::{Board, Profile, Setup};
use vela_runner::{Build, Error};

use crate::shared::BudgetArgs;

#[derive(Args)]
pub(crate) struct CompileArgs {
    /// A quantised .tflite or .tosa file, or - for standard input
    model: PathBuf,

    /// Where to put the compiled model and Vela's reports [default: the model's folder]
    #[arg(short, long, alias = "output", value_name = "DIR")]
    output_dir: Option<PathBuf>,

    #[command(flatten)]
    vela: VelaArgs,

    /// Whose defaults fill in what is not given; any but vela needs --config
    #[arg(long, default_value_t, ignore_case = true, value_parser = one_of(Profile::ALL))]
    profile: Profile,

    #[command(flatten)]
    board: BoardArg,

    #[command(flatten)]
    budget: BudgetArgs,

    #[command(flatten)]
    setup: SetupArgs,
}

pub(crate) fn run(args: CompileArgs, format: Format) -> Result<Answer> {
    let mut options = args.board.apply(Board::complete, args.setup.load()?);
    let (bytes, stem) = (model::read(&args.model)?, model::stem(&args.model));
    let vela = args.vela.find(&bytes);
    if let Ok(vela) = &vela {
        options = vela.as_installed(args.profile, options);
    }
    // The report explains all that Vela misreads in a board's file.
    let setup = match args.board.board {
        Some(_) => Setup::new(args.profile, &options).map_err(|it| setup::error(&it, &options))?,
        None => setup::checked(args.profile, &options)?,
    };
    let budget = args.budget.budget();
    setup::check_timings(&setup, &options, &budget)?;
    let job = (args.board).job(stem.as_deref().unwrap_or("model"), &bytes, &setup, &options);
    let folder = args.output_dir.as_deref().or(args.model.parent());
    let folder = folder.unwrap_or(Path::new(""));
    ensure!(
        !input::is_stdin(folder),
        "expected a folder to write into, found -"
    );

    let vela = vela?;
    let report = Build::update(folder, &vela, &job, &budget);
    let report = report.map_err(|error| match error {
        Error::Config(_) | Error::Io { .. } => anyhow!(error),
        _ => anyhow!("{}: {error}", input::name(&args.model)),
    })?;
    accelkit::report::print(&report, format)?;
    report.warnings.iter().for_each(output::warn);
    Ok(report.fits.into())
}
