//! `op-test model`.

use std::path::PathBuf;
use std::time::Duration;

use accelkit::output::Format;
use accelkit::{Answer, report};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish};
use op_runner::{ModelSource, Status, test_model};

use crate::e2e::start;
use crate::under_test::UnderTest;

/// Run a whole model, and name the first operator that goes wrong in it
#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 it passes; 1 it fails; 2 nothing could be shown.

Examples:
  op-test model net.py:build
  op-test model net.py:build --plugin backend.py --compile-backend mine --format json
  op-test model net.py:build --runtime onnxruntime")]
pub(crate) struct Model {
    /// A function that returns a module and a tuple of example inputs
    #[arg(value_name = "FILE.py:FUNCTION")]
    model: ModelSource,
    /// The folder for the script that shows a fault
    #[arg(short = 'o', long, value_name = "DIR", default_value = "reproducers")]
    reproducers: PathBuf,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    under_test: UnderTest,
}

pub(crate) fn run(arguments: &Model) -> Result<Answer> {
    let settings = arguments.under_test.settings()?;
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(250));
    let show = |step: &str| spinner.set_message(step.to_owned());
    let (model, folder) = (&arguments.model, &arguments.reproducers);
    let tested = test_model(model, &settings, start, folder, &show)?;
    drop(spinner);
    report::print(&tested, arguments.format)?;
    Ok((tested.verdict == Status::Pass).into())
}
