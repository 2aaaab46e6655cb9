//! `compile`

mod report;

use std::path::{Path, PathBuf};

use accelkit::output::{self, Format};
use accelkit::setup::{self, SetupArgs};
use accelkit::{Answer, input, model};
use anyhow::{Context, Result};
use clap::Args;
use npu_config::Profile;
use vela_runner::Build;

use crate::board::BoardArg;
use crate::budget::BudgetArgs;
use crate::vela::VelaArgs;
use report::Report;

#[derive(Args)]
pub(crate) struct CompileArgs {
    /// A quantised .tflite file, or - for standard input
    model: PathBuf,

    /// Where to put the compiled model and Vela's reports [default: the model's folder]
    #[arg(short, long, alias = "output", value_name = "DIR")]
    output_dir: Option<PathBuf>,

    #[command(flatten)]
    vela: VelaArgs,

    /// Whose defaults fill in what is not given; any but vela needs --config
    #[arg(long, default_value_t, ignore_case = true, value_parser = crate::cli::profile())]
    profile: Profile,

    #[command(flatten)]
    board: BoardArg,

    #[command(flatten)]
    budget: BudgetArgs,

    #[command(flatten)]
    setup: SetupArgs,
}

pub(crate) fn run(args: CompileArgs, format: Format) -> Result<Answer> {
    let options = args.board.complete(args.setup.load()?);
    let setup = setup::checked(args.profile, &options)?;
    let budget = args.budget.budget();

    let model = model::read(&args.model)?;
    let name = match input::is_stdin(&args.model) {
        true => "model".into(),
        false => args.model.file_stem().unwrap_or_default().to_string_lossy(),
    };
    let job = args.board.job(&name, &model, &setup, &options);
    let folder = args.output_dir.as_deref().or(args.model.parent());
    let folder = folder.unwrap_or(Path::new(""));
    let vela = args.vela.find()?;
    let build = Build::new(folder, &vela, &job)?;

    let kept = build.load();
    let rebuilt = kept.is_none();
    let compiled = kept.map_or_else(|| vela.compile(&job), Ok);
    let compiled = compiled.with_context(|| input::name(&args.model))?;
    let mut report = Report::new(&vela, &setup, &compiled, &budget, rebuilt);
    if report.fits {
        report.output = Some(build.model_path().display().to_string());
        report.summary = Some(build.summary_path().display().to_string());
    }
    if report.fits && rebuilt {
        output::create_folder(folder)?;
        for (path, bytes) in build.files(&compiled) {
            output::write_file(&path, &bytes)?;
        }
    }

    match format {
        Format::Text => output::print(report.text())?,
        Format::Json => output::print_json(&report)?,
    }
    report.warn();
    args.budget.warn_if_idle(&setup);
    if !report.fits && build.model_path().exists() {
        let path = build.model_path();
        output::warn(format_args!(
            "{} is left from an earlier build, and so are its reports",
            path.display()
        ));
    }
    Ok(report.fits.into())
}
