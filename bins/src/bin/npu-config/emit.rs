//! `emit`

use std::path::PathBuf;

use accelkit::input;
use accelkit::output::{self, Format};
use accelkit::setup::{self, SetupArgs};
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use npu_config::{Board, Options, Profile};
use serde::Serialize;

use crate::board::BoardArg;

#[derive(Args)]
pub(crate) struct EmitArgs {
    /// Whom to write for
    target: Target,

    /// Write the settings to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Whose defaults fill in what is not given
    ///
    /// With any profile but vela, `emit vela` and `emit executorch` need --config.
    #[arg(long, default_value_t, ignore_case = true, value_parser = crate::cli::profile())]
    profile: Profile,

    #[command(flatten)]
    board: BoardArg,

    #[command(flatten)]
    setup: SetupArgs,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Target {
    /// Vela's arguments, one a line, without the model
    Vela,
    /// CMake arguments for the ML Embedded Evaluation Kit, one a line
    Cmake,
    /// Lines for prj.conf
    Zephyr,
    /// Python that makes an EthosUCompileSpec
    Executorch,
    /// A file for --config; with no setup options, all of the profile's sections
    Ini,
}

#[derive(Serialize)]
struct Emitted {
    target: Target,
    lines: Vec<String>,
}

pub(crate) fn run(args: EmitArgs, format: Format) -> Result<()> {
    let target = args.target;
    let options = args.setup.load()?;
    setup::keep_inputs(args.output.as_deref(), None, &options)?;
    let lines = settings(target, args.profile, args.board, options)?;
    let text = String::from_iter(lines.iter().flat_map(|line| [line, "\n"]));
    match (format, args.output.filter(|path| !input::is_stdin(path))) {
        (_, Some(path)) => output::write_file(&path, text.as_bytes())?,
        (Format::Text, None) => output::print(text)?,
        (Format::Json, None) => {}
    }
    if format == Format::Json {
        output::print_json(&Emitted { target, lines })?;
    }
    Ok(())
}

fn settings(
    target: Target,
    profile: Profile,
    board: BoardArg,
    options: Options,
) -> Result<Vec<String>> {
    let lines = |text: String| text.lines().map(String::from).collect();
    if matches!(target, Target::Ini) && options == Options::default() {
        let catalog = board
            .board
            .map_or_else(|| profile.catalog(), Board::catalog);
        return Ok(lines(catalog.ini()));
    }
    let setup = setup::checked(profile, &board.complete(options))?;
    if let (Target::Vela | Target::Executorch, Some(command)) = (target, board.ini_command()) {
        output::note(format_args!(
            "these settings need the file that this writes: {command}"
        ));
    }
    ensure!(
        !matches!(target, Target::Cmake) || board.board.is_none(),
        "the CMake arguments are for Arm's own platforms; leave out --board"
    );
    let written = match target {
        Target::Vela => setup.vela_arguments(),
        Target::Cmake => setup.cmake_arguments(),
        Target::Zephyr => setup.zephyr_config().map(lines),
        Target::Executorch => setup.executorch_spec().map(lines),
        Target::Ini => Ok(lines(setup.ini())),
    };
    Ok(written?)
}
