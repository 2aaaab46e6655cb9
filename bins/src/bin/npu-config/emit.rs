//! `emit`

use std::path::PathBuf;

use accelkit::input;
use accelkit::output::{self, Format};
use accelkit::setup::{self, BoardArg, SetupArgs, one_of};
use anyhow::{Result, bail};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use npu_config::{Board, Consumer, Options, Profile, Settings};

#[derive(Args)]
pub(crate) struct EmitArgs {
    /// Whom to write for
    #[arg(value_parser = consumer())]
    target: Consumer,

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
}

fn consumer() -> impl TypedValueParser<Value = Consumer> {
    let values = [
        ("vela", "Vela's arguments, one a line, without the model"),
        (
            "cmake",
            "CMake arguments for the ML Embedded Evaluation Kit, one a line",
        ),
        ("zephyr", "Lines for prj.conf"),
        ("executorch", "Python that makes an EthosUCompileSpec"),
        (
            "ini",
            "A file for --config; with no setup options, all of the profile's sections",
        ),
    ];
    let values = values.map(|(name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Consumer>())
}

pub(crate) fn run(args: EmitArgs, format: Format) -> Result<()> {
    let (target, profile, board) = (args.target, args.profile, args.board.board);
    let options = args.setup.load()?;
    setup::keep_inputs(args.output.as_deref(), None, &options)?;
    let settings = if target == Consumer::Ini && options == Options::default() {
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
        Settings::new(&setup, target)?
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
