//! `inspect`

use std::path::PathBuf;

use accelkit::output::{self, Format};
use accelkit::setup::{self, BoardArg, SetupArgs, one_of};
use accelkit::{Answer, input, model, units};
use anyhow::{Context, Result, ensure};
use clap::Args;
use npu_config::{Board, CompiledModel, Firmware, Inspection, Options, Profile};

#[derive(Args)]
pub(crate) struct InspectArgs {
    /// A .tflite file that Vela has written, or - for standard input
    #[arg(value_name = "COMPILED")]
    model: PathBuf,

    /// Whose sections the names stand for, where there is no --config
    #[arg(long, default_value_t, ignore_case = true, value_parser = one_of(Profile::ALL))]
    profile: Profile,

    #[command(flatten)]
    board: BoardArg,

    /// The most SRAM, with the whole file if --memory-mode has everything in SRAM, such as 256K
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size, help_heading = "Budget")]
    sram: Option<u64>,

    /// The most flash for the whole file, such as 2M
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size, help_heading = "Budget")]
    flash: Option<u64>,

    /// The largest arena, also where it is in DRAM behind a dedicated cache
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size, help_heading = "Budget")]
    arena: Option<u64>,

    #[command(flatten)]
    setup: SetupArgs,
}

pub(crate) fn run(args: InspectArgs, format: Format) -> Result<Answer> {
    let given = args.setup.load()?;
    let options = args.board.apply(Board::state, given.clone());
    let bytes = model::read(&args.model)?;
    let model = CompiledModel::parse(&bytes).with_context(|| input::name(&args.model))?;
    let firmware = Firmware::stated(args.profile, &options, &model);
    let mut firmware = firmware.map_err(|error| setup::error(&error, &options))?;
    (firmware.sram_bytes, firmware.flash_bytes) = (args.sram, args.flash);
    firmware.arena_bytes = args.arena;

    let report = Inspection::new(&model, firmware);
    ensure!(
        report.matches.is_some() || options == Options::default(),
        "expected something to check, but a compiled model records neither its system config nor \
         its strategy; give --accelerator-config, --memory-mode or a size"
    );
    accelkit::report::print(&report, format)?;
    report.warning().iter().for_each(output::warn);
    report.note().iter().for_each(output::note);
    if given.system_config.is_some() || given.optimise.is_some() {
        output::note("the system config and the strategy are not in the file, so are not checked");
    }
    Ok(report.matches.unwrap_or(true).into())
}
