//! `emit`

use accelkit::output::{self, Format};
use accelkit::setup;
use anyhow::Result;
use npu_config::{Options, Profile};
use serde::Serialize;

use crate::cli::Target;

#[derive(Serialize)]
struct Emitted {
    target: Target,
    lines: Vec<String>,
}

pub(crate) fn run(
    target: Target,
    profile: Profile,
    options: &Options,
    format: Format,
) -> Result<()> {
    let lines = settings(target, profile, options)?;
    match format {
        Format::Text => output::print_lines(lines),
        Format::Json => output::print_json(&Emitted { target, lines }),
    }
}

fn settings(target: Target, profile: Profile, options: &Options) -> Result<Vec<String>> {
    let lines = |text: String| text.lines().map(String::from).collect();
    if matches!(target, Target::Ini) && *options == Options::default() {
        return Ok(lines(profile.catalog().ini()));
    }
    let setup = setup::checked(profile, options)?;
    let written = match target {
        Target::Vela => setup.vela_arguments(),
        Target::Cmake => setup.cmake_arguments(),
        Target::Zephyr => setup.zephyr_config().map(lines),
        Target::Executorch => setup.executorch_spec().map(lines),
        Target::Ini => Ok(lines(setup.ini())),
    };
    Ok(written?)
}
