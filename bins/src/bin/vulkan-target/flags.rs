//! `flags`: the arguments for `iree-compile`.

use std::fmt;

use accelkit::{Answer, output};
use anyhow::Result;
use serde::Serialize;
use vulkan_target::{
    Caveat, Device, Flags, NoTarget, Release, auto_flags, exact_flags, legacy_flags, preset_flags,
};

use crate::classify::Placement;
use crate::cli::{Cli, Mode, Target};
use crate::load;

pub(crate) fn run(cli: &Cli, target: &Target) -> Result<Answer> {
    let mut device = load::device(cli)?;
    device.os = target.os.or(device.os);
    let release = match target.mode {
        // Whoever asks for a triple means an old compiler, whatever is installed.
        Mode::Legacy => target.compiler.iree,
        _ => load::release(&target.compiler),
    };
    let flags = target.mode.flags(&device, release);
    let outcome = Outcome {
        device: &device.name,
        placement: Placement::new(&device, release),
        mode: target.mode,
        iree: release.map(|release| release.to_string()),
        flags: Arguments::announce(flags.as_ref()),
    };
    crate::print(cli, &outcome)?;
    Ok(flags.is_ok().into())
}

impl Mode {
    pub(crate) fn flags(
        self,
        device: &Device,
        release: Option<Release>,
    ) -> Result<Flags, NoTarget> {
        match self {
            Self::Auto => auto_flags(device, release),
            Self::Exact => exact_flags(device, release),
            Self::Preset => preset_flags(device, release),
            Self::Legacy => legacy_flags(device, release),
        }
    }
}

#[derive(Serialize)]
struct Outcome<'a> {
    device: &'a str,
    #[serde(flatten)]
    placement: Placement,
    mode: Mode,
    iree: Option<String>,
    #[serde(flatten)]
    flags: Arguments<'a>,
}

impl fmt::Display for Outcome<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.flags.fmt(f)
    }
}

/// Flags, or why there are none. They print one a line.
#[derive(Serialize)]
pub(crate) struct Arguments<'a> {
    target: Option<&'a str>,
    arguments: &'a [String],
    warnings: Vec<Warning>,
    error: Option<String>,
}

impl<'a> Arguments<'a> {
    /// Also puts the caveats, or the error, on standard error.
    pub(crate) fn announce(flags: Result<&'a Flags, &NoTarget>) -> Self {
        match flags {
            Ok(flags) => flags.caveats.iter().for_each(output::warn),
            Err(why) => output::error(why),
        }
        let caveats = flags.iter().flat_map(|flags| &flags.caveats);
        Self {
            target: flags.ok().map(|flags| flags.target.as_str()),
            arguments: flags.map_or(&[], |flags| &flags.arguments),
            warnings: caveats.map(Warning::new).collect(),
            error: flags.err().map(ToString::to_string),
        }
    }
}

impl fmt::Display for Arguments<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.arguments.iter().try_for_each(|it| writeln!(f, "{it}"))
    }
}

#[derive(Serialize)]
pub(crate) struct Warning {
    code: &'static str,
    pub(crate) message: String,
}

impl Warning {
    pub(crate) fn new(caveat: &Caveat) -> Self {
        Self {
            code: caveat.code(),
            message: caveat.to_string(),
        }
    }
}
