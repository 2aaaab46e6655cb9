//! `advise`

use std::path::PathBuf;

use accelkit::output::{self, Format};
use accelkit::setup::{self, BoardArg, SetupArgs};
use accelkit::{input, model};
use anyhow::{Context, Result, ensure};
use clap::Args;
use conv_cost::ethos_u::{Network, read_graph};
use npu_advice::Report;
use npu_config::{Board, Profile};

#[derive(Args)]
pub(crate) struct AdviseArgs {
    /// A .tflite or .tosa file that Vela has not compiled, or - for standard input
    model: PathBuf,

    #[command(flatten)]
    board: BoardArg,

    /// Add the graph of the model and of each change to the JSON
    #[arg(long)]
    show_graphs: bool,

    #[command(flatten)]
    setup: SetupArgs,
}

pub(crate) fn run(args: AdviseArgs, format: Format) -> Result<()> {
    let needs_json = "expected --format json with --show-graphs";
    ensure!(format == Format::Json || !args.show_graphs, needs_json);
    let options = args.board.apply(Board::complete, args.setup.load()?);
    let setup = setup::checked(Profile::Vela, &options)?;
    let network = read_graph(&model::read(&args.model)?).and_then(Network::new);
    let network = network.context(input::name(&args.model))?;
    let mut report = Report::new(&network, &setup, &options, args.board.board);
    (report.model, report.shows_graphs) = (model::stem(&args.model), args.show_graphs);
    report.warnings().iter().for_each(output::warn);
    accelkit::report::print(&report, format)
}
