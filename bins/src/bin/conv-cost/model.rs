//! `model`

use std::path::PathBuf;

use accelkit::output::{self, Format};
use accelkit::setup::{self, BoardArg, SetupArgs};
use accelkit::{input, model};
use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use conv_cost::ErrorKind;
use conv_cost::ethos_u::schedule::Schedule;
use conv_cost::ethos_u::{Network, NetworkReport, read_graph};
use npu_config::{Board, Profile};

use crate::load;

/// A step takes some hundred bytes.
const MAX_SCHEDULE_BYTES: u64 = 256 << 20;

#[derive(Args)]
pub(crate) struct ModelArgs {
    /// A quantised .tflite or .tosa file of at most 2 GiB that Vela has not compiled, or - for standard input
    #[arg(value_name = "MODEL")]
    file: PathBuf,
    /// Show this many of the costliest layers; 0 shows all
    #[arg(long, value_name = "N", default_value_t = model::TOP_LAYERS)]
    top: usize,
    /// Also draw those layers as a chart; - prints the chart in place of the report
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Also print the schedule: each operation's stripes, weight buffers and memory
    #[arg(long)]
    show_schedule: bool,
    /// Write the schedule to this file, as JSON
    #[arg(long, value_name = "FILE")]
    save_schedule: Option<PathBuf>,
    /// Check and cost the schedule in this file instead of searching for one
    #[arg(long, value_name = "FILE")]
    schedule: Option<PathBuf>,
    #[command(flatten)]
    board: BoardArg,
    #[command(flatten)]
    setup: SetupArgs,
}

pub(crate) fn run(args: ModelArgs, format: Format) -> Result<()> {
    let options = args.board.apply(Board::complete, args.setup.load()?);
    for written in [&args.svg, &args.save_schedule] {
        setup::keep_inputs(written.as_deref(), Some(&args.file), &options)?;
    }
    for other in [&args.schedule, &args.save_schedule] {
        if let (Some(schedule), Some(svg)) = (other, &args.svg) {
            let clash = "expected one file for the chart and another for the schedule";
            ensure!(schedule != svg, clash);
            output::keep_apart(schedule, svg)?;
        }
    }
    let setup = setup::new(Profile::Vela, &options)?;
    let network = read_graph(&model::read(&args.file)?).and_then(Network::new);
    let network = network.context(input::name(&args.file))?;
    let pinned = args.schedule.as_ref();
    let schedule = pinned.map(|path| load::file(path, MAX_SCHEDULE_BYTES, Schedule::from_json));

    let report = NetworkReport::new(&setup, &network, schedule.transpose()?);
    let mut report = report.map_err(|error| match (error.kind(), pinned) {
        (ErrorKind::InvalidPlan(_), Some(path)) => anyhow!("{}: {error}", input::name(path)),
        _ => anyhow!("{}: {error}", input::name(&args.file)),
    })?;
    report.model = model::stem(&args.file);
    report.top = if args.top == 0 { usize::MAX } else { args.top };
    report.shows_schedule = args.show_schedule;

    if let Some(path) = &args.save_schedule {
        let is_no_file = "expected a file for --save-schedule, found -; --show-schedule prints it";
        ensure!(!input::is_stdin(path), is_no_file);
        let json = serde_json::to_string_pretty(&report.schedule)? + "\n";
        output::write_file(path, json.as_bytes())?;
    }
    let picture = output::save_picture(args.svg.as_deref(), format, || report.svg())?;
    report.warnings().iter().for_each(output::warn);
    if pinned.is_some() {
        output::note("the figures and their ranges are this schedule's; Vela chooses its own");
    }
    match picture {
        Some(svg) => output::print_raw(svg),
        None => accelkit::report::print(&report, format),
    }
}
