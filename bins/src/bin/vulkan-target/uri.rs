//! `uri`: the value of `--device` for IREE's runtime.

use std::fmt;

use accelkit::{Answer, output};
use anyhow::Result;
use serde::Serialize;
use vulkan_target::device_uri;

use crate::cli::{Cli, Compiler};
use crate::load;

pub(crate) fn run(cli: &Cli, compiler: &Compiler) -> Result<Answer> {
    let (device, release) = (load::device(cli)?, load::release(compiler));
    let uri = device_uri(&device, release).inspect_err(|why| output::error(why));
    let address = Address {
        device: &device.name,
        iree: release.map(|release| release.to_string()),
        uri: uri.as_deref().ok(),
        error: uri.as_ref().err().map(ToString::to_string),
    };
    crate::print(cli, &address)?;
    Ok(uri.is_ok().into())
}

#[derive(Serialize)]
struct Address<'a> {
    device: &'a str,
    iree: Option<String>,
    uri: Option<&'a str>,
    error: Option<String>,
}

impl fmt::Display for Address<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.uri.map_or(Ok(()), |uri| writeln!(f, "{uri}"))
    }
}
