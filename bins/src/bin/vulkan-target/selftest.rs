//! `selftest`: a target proven by running it.

use std::fmt;

use accelkit::{Answer, output};
use anyhow::{Result, ensure};
use iree_runner::{Iree, Kernel, Verdict};
use itertools::Itertools;
use serde::Serialize;
use vulkan_target::{Device, Flags, Release, device_uri};

use crate::cli::{Cli, Selftest};
use crate::load;

pub(crate) fn run(cli: &Cli, test: &Selftest) -> Result<Answer> {
    let device = load::device(cli)?;
    let release = load::release(&test.compiler).unwrap_or(Release::NEWEST);
    let flags = match &test.target {
        Some(target) => Flags::unchecked(target, release),
        None => test.mode.flags(&device, Some(release))?,
    };
    flags.caveats.iter().for_each(output::warn);
    let host = (!test.compile_only)
        .then(|| host(cli, &device))
        .transpose()?;
    let uri = host
        .as_ref()
        .map(|host| device_uri(host, Some(release)))
        .transpose()?;

    let iree = Iree::on_path().with_time_limit(test.timeout);
    let mut kernels = Vec::new();
    for kernel in Kernel::all().filter(|it| test.kernel.is_empty() || test.kernel.contains(it)) {
        let verdict = match &uri {
            _ if !kernel.suits(&device) => None,
            Some(uri) => Some(iree.test(kernel, &flags.arguments, uri)?),
            None => Some(iree.compile(kernel, &flags.arguments)?),
        };
        kernels.push(Row::new(kernel, verdict.as_ref()));
    }
    let was_tried = kernels.iter().any(|row| row.passed.is_some());
    ensure!(
        was_tried,
        "expected a kernel that suits {device}, found none"
    );

    let results = Results {
        device: host.unwrap_or(device).name,
        iree: release.to_string(),
        arguments: flags.arguments,
        uri,
        passed: kernels.iter().all(|row| row.passed != Some(false)),
        kernels,
    };
    crate::print(cli, &results)?;
    Ok(results.passed.into())
}

/// The device to run on. A saved report's own may be on another machine.
fn host(cli: &Cli, device: &Device) -> Result<Device> {
    if cli.from.is_none() {
        return Ok(device.clone());
    }
    let live = vulkan_probe::probe()?;
    if let Some(same) = live.iter().find(|it| it.uuid == device.uuid) {
        return Ok(same.clone());
    }
    let other = load::pick(live, None)?;
    output::warn(format_args!(
        "{} is not on this machine, so its target runs on {}",
        device.name, other.name
    ));
    Ok(other)
}

#[derive(Serialize)]
struct Results {
    device: String,
    iree: String,
    arguments: Vec<String>,
    uri: Option<String>,
    passed: bool,
    kernels: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    result: &'static str,
    passed: Option<bool>,
    details: String,
}

impl Row {
    fn new(kernel: Kernel, verdict: Option<&Verdict>) -> Self {
        let skipped = || "the device is not known to have its type".to_owned();
        Self {
            name: kernel.to_string(),
            result: verdict.map_or("skipped", Verdict::code),
            passed: verdict.map(Verdict::passed),
            details: verdict.map_or_else(skipped, Verdict::to_string),
        }
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = |row: &Row| vec![row.name.clone(), row.result.into(), row.details.clone()];
        let rows = self.kernels.iter().map(cells);
        writeln!(
            f,
            "{}",
            output::table(&["kernel", "result", "details"], &[], rows)
        )?;

        let Self { device, iree, .. } = self;
        let failed = self.kernels.iter().filter(|row| row.passed == Some(false));
        match failed.map(|row| &row.name).join(", ") {
            names if !self.passed => writeln!(f, "Failed with IREE {iree} for {device}: {names}."),
            _ if self.uri.is_none() => {
                writeln!(f, "Compiled with IREE {iree} for {device}; not run.")
            }
            _ => writeln!(f, "Passed with IREE {iree} on {device}."),
        }
    }
}
