//! `inspect`

use std::path::PathBuf;

use accelkit::output::{self, Format};
use accelkit::setup::{self, BoardArg, SetupArgs, one_of};
use accelkit::{Answer, input, model, units};
use anyhow::{Context, Result, ensure};
use clap::Args;
use npu_config::{CompiledModel, Firmware, Inspection, Options, Profile};

#[derive(Args)]
pub(crate) struct InspectArgs {
    /// A .tflite file that Vela has written, an ExecuTorch .pte, or - for standard input
    #[arg(value_name = "COMPILED")]
    model: PathBuf,

    /// Whose sections the names stand for, where there is no --config
    #[arg(long, default_value_t, ignore_case = true, value_parser = one_of(Profile::ALL))]
    profile: Profile,

    #[command(flatten)]
    board: BoardArg,

    /// The most SRAM, with the whole file if everything is in SRAM, such as 256K
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size, help_heading = "Budget")]
    sram: Option<u64>,

    /// The most flash for the whole file, such as 2M
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size, help_heading = "Budget")]
    flash: Option<u64>,

    /// The most DRAM; without it, --sram and --flash allow only that of a board or a system config
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size, help_heading = "Budget")]
    dram: Option<u64>,

    /// The largest arena, also where it is in DRAM behind a dedicated cache
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size, help_heading = "Budget")]
    arena: Option<u64>,

    /// The firmware has its own kernels or runtime, so pass a model that TFLite Micro cannot run
    #[arg(long, help_heading = "Budget")]
    own_runtime: bool,

    #[command(flatten)]
    setup: SetupArgs,
}

pub(crate) fn run(args: InspectArgs, format: Format) -> Result<Answer> {
    let options = args.setup.load()?;
    let bytes = model::read_compiled(&args.model)?;
    let model = CompiledModel::parse(&bytes).with_context(|| input::name(&args.model))?;
    let firmware = match args.board.board {
        Some(board) => Firmware::on_board(board, &options, &model),
        None => Firmware::stated(args.profile, &options, &model),
    };
    let mut firmware = firmware.map_err(|error| setup::error(&error, &options))?;
    (firmware.sram_bytes, firmware.flash_bytes) = (args.sram, args.flash);
    (firmware.dram_bytes, firmware.arena_bytes) = (args.dram, args.arena);
    firmware.own_runtime = args.own_runtime;

    let report = Inspection::new(&model, firmware);
    ensure!(
        report.matches.is_some() || options == Options::default(),
        "expected something to check, but neither a strategy nor a file alone says what a \
         firmware has; give --accelerator-config, --system-config, --memory-mode or a size"
    );
    accelkit::report::print(&report, format)?;
    model.obstacles.iter().for_each(output::warn);
    report.note().iter().for_each(output::note);
    if options.optimise.is_some() {
        output::note("the strategy makes no difference to a firmware, so it is not checked");
    }
    Ok(report.matches.unwrap_or(true).into())
}
