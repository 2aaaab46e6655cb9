//! `emit`

use std::path::PathBuf;

use accelkit::output::{self, Format};
use accelkit::setup::{self, BoardArg, SetupArgs, one_of};
use accelkit::{input, units};
use anyhow::{Result, bail, ensure};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use npu_config::{Board, Consumer, Options, Profile, Settings, Zephyr, ZephyrPart};

use crate::tflm::TflmArgs;

#[derive(Args)]
pub(crate) struct EmitArgs {
    /// Whom to write for
    #[arg(value_parser = consumer())]
    target: Consumer,

    #[command(flatten)]
    tflm: TflmArgs,

    /// Write the settings to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Whose defaults fill in what is not given
    ///
    /// With any profile but vela, `emit vela` and `emit executorch` need --config.
    #[arg(long, default_value_t, ignore_case = true, value_parser = one_of(Profile::ALL))]
    profile: Profile,

    #[command(flatten)]
    board: BoardArg,

    #[command(flatten)]
    setup: SetupArgs,

    #[command(flatten)]
    zephyr: ZephyrArgs,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Zephyr")]
struct ZephyrArgs {
    /// Write only what goes into prj.conf, app.overlay or CMakeLists.txt
    #[arg(long, ignore_case = true, value_parser = one_of(ZephyrPart::ALL))]
    part: Option<ZephyrPart>,

    /// Where a dedicated cache starts in the board's SRAM, such as 0x31000000
    #[arg(long, value_name = "ADDRESS", value_parser = units::parse_address)]
    cache_address: Option<u64>,

    /// The label of the NPU's node in the board's devicetree [default: ethosu0]
    #[arg(long, value_name = "LABEL")]
    npu_label: Option<String>,
}

impl ZephyrArgs {
    fn settings(self, setup: &npu_config::Setup) -> Result<Settings> {
        let mut zephyr = Zephyr::default();
        zephyr.cache_address = self.cache_address;
        zephyr.npu_label = self.npu_label.unwrap_or(zephyr.npu_label);
        let settings = zephyr.settings(setup, self.part)?;
        (zephyr.warnings(setup, self.part).iter()).for_each(output::warn);
        Ok(settings)
    }
}

fn consumer() -> impl TypedValueParser<Value = Consumer> {
    let values = [
        ("vela", "Vela's arguments, one a line, without the model"),
        (
            "cmake",
            "CMake arguments for the ML Embedded Evaluation Kit, one a line",
        ),
        (
            "zephyr",
            "Lines for prj.conf, with the overlay and the port selection in comments",
        ),
        ("executorch", "Python that makes an EthosUCompileSpec"),
        (
            "ini",
            "A file for --config; with no setup options, all of the profile's sections",
        ),
        (
            "tflm",
            "A C++ header with the arena and the resolver for COMPILED",
        ),
    ];
    let values = values.map(|(name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Consumer>())
}

pub(crate) fn run(args: EmitArgs, format: Format) -> Result<()> {
    let (target, profile, board) = (args.target, args.profile, args.board.board);
    ensure!(
        target == Consumer::Zephyr || args.zephyr == ZephyrArgs::default(),
        "--part, --cache-address and --npu-label are for `emit zephyr`"
    );
    ensure!(
        target == Consumer::Tflm || args.tflm == TflmArgs::default(),
        "a compiled model and --namespace are for `emit tflm`"
    );
    let (options, model) = (args.setup.load()?, args.tflm.model.as_deref());
    setup::keep_inputs(args.output.as_deref(), model, &options)?;
    let settings = if let Some(model) = model {
        args.tflm.settings(model, profile, args.board, &options)?
    } else if target == Consumer::Ini && options == Options::default() {
        board
            .map_or_else(|| profile.catalog(), Board::catalog)
            .into()
    } else {
        let setup = setup::checked(profile, &args.board.apply(Board::complete, options))?;
        match (target, board.map(Board::ini_command)) {
            (Consumer::Vela | Consumer::Executorch, Some(command)) => output::note(format_args!(
                "these settings need the file that this writes: {command}"
            )),
            (Consumer::Cmake, Some(_)) => {
                bail!("the CMake arguments are for Arm's own platforms; leave out --board")
            }
            _ => {}
        }
        match target {
            Consumer::Zephyr => args.zephyr.settings(&setup)?,
            _ => Settings::new(&setup, target)?,
        }
    };
    match (format, args.output.filter(|path| !input::is_stdin(path))) {
        (_, Some(path)) => output::write_file(&path, settings.to_string().as_bytes())?,
        (Format::Text, None) => output::print_raw(&settings)?,
        (Format::Json, None) => {}
    }
    if format == Format::Json {
        output::print_json(&settings)?;
    }
    Ok(())
}
