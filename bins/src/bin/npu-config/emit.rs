//! `emit`

use accelkit::output::{self, Format};
use accelkit::setup;
use anyhow::{Result, ensure};
use npu_config::{Board, Options, Profile};
use serde::Serialize;

use crate::board::BoardArg;
use crate::cli::Target;

#[derive(Serialize)]
struct Emitted {
    target: Target,
    lines: Vec<String>,
}

pub(crate) fn run(
    target: Target,
    profile: Profile,
    board: BoardArg,
    options: Options,
    format: Format,
) -> Result<()> {
    let lines = settings(target, profile, board, options)?;
    match format {
        Format::Text => output::print_lines(lines),
        Format::Json => output::print_json(&Emitted { target, lines }),
    }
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
