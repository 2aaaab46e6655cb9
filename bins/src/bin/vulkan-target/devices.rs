//! `devices` and `save`: all of a machine's devices.

use std::fmt;
use std::path::Path;

use accelkit::{Answer, input, output};
use anyhow::Result;
use serde::Serialize;
use vulkan_target::{Choice, Device, baseline_gaps, choose, write_report};

use crate::classify::Placement;
use crate::cli::Cli;
use crate::load;

pub(crate) fn list(cli: &Cli) -> Result<Answer> {
    let devices = load::devices(cli)?;
    let choice = choose(&devices, cli.device.as_ref())?;
    crate::print(cli, &Listing::new(&devices, choice))?;
    Ok(Answer::Yes)
}

pub(crate) fn save(cli: &Cli, file: Option<&Path>) -> Result<Answer> {
    let report = write_report(&match cli.device {
        Some(_) => vec![load::device(cli)?],
        None => load::devices(cli)?,
    });
    match file.filter(|&file| !input::is_stdin(file)) {
        Some(file) => {
            (cli.from.iter()).try_for_each(|from| output::keep_apart(from, file))?;
            output::write_file(file, report.as_bytes())?;
        }
        None => output::print_raw(report)?,
    }
    Ok(Answer::Yes)
}

#[derive(Serialize)]
struct Listing<'a> {
    devices: Vec<Row<'a>>,
    reason: String,
}

#[derive(Serialize)]
struct Row<'a> {
    index: usize,
    name: &'a str,
    #[serde(flatten)]
    placement: Placement,
    chosen: bool,
    vendor_id: Option<String>,
    device_id: Option<String>,
    device_type: Option<String>,
    api_version: Option<String>,
    uuid: Option<String>,
    driver: Option<&'a str>,
    subgroup_size: Option<u32>,
    shared_memory_bytes: Option<u32>,
    local_heap_bytes: Option<u64>,
    baseline_gaps: Vec<String>,
}

impl<'a> Listing<'a> {
    fn new(devices: &'a [Device], choice: Choice) -> Self {
        let hex = |id| format!("{id:#06x}");
        let rows = devices.iter().enumerate().map(|(index, device)| Row {
            index,
            name: &device.name,
            placement: Placement::new(device, None),
            chosen: index == choice.index,
            vendor_id: device.vendor_id.map(hex),
            device_id: device.device_id.map(hex),
            device_type: device.device_type.map(|it| it.to_string()),
            api_version: device.api_version.map(|it| it.to_string()),
            uuid: device.uuid.map(|it| it.to_string()),
            driver: device.driver_name.as_deref(),
            subgroup_size: device.subgroup.size,
            shared_memory_bytes: device.limits.shared_memory_bytes,
            local_heap_bytes: device.local_heap_bytes,
            baseline_gaps: baseline_gaps(device)
                .iter()
                .map(ToString::to_string)
                .collect(),
        });
        Self {
            devices: rows.collect(),
            reason: choice.reason.to_string(),
        }
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = [
            "#",
            "name",
            "architecture",
            "known by",
            "ROCm/CUDA",
            "type",
            "Vulkan",
            "driver",
            "memory",
        ];
        let rows = self.devices.iter().map(Row::cells);
        writeln!(f, "{}", output::table(&header, &[0, 8], rows))?;
        for Row {
            index,
            chosen,
            baseline_gaps,
            ..
        } in &self.devices
        {
            if *chosen {
                writeln!(f, "Device {index} is chosen because {}.", self.reason)?;
            }
            if !baseline_gaps.is_empty() {
                let gaps = baseline_gaps.join(", ");
                writeln!(
                    f,
                    "Device {index} misses IREE's runtime baseline: it lacks {gaps}."
                )?;
            }
        }
        Ok(())
    }
}

impl Row<'_> {
    fn cells(&self) -> Vec<String> {
        let or_dash = |text: Option<&str>| text.unwrap_or("-").to_owned();
        let gibibytes = |bytes| format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30));
        vec![
            format!("{}{}", if self.chosen { "* " } else { "" }, self.index),
            self.name.to_owned(),
            self.placement.architecture.clone(),
            or_dash(self.placement.evidence.as_deref()),
            or_dash(self.placement.rocm_target.or(self.placement.cuda_target)),
            or_dash(self.device_type.as_deref()),
            or_dash(self.api_version.as_deref()),
            or_dash(self.driver),
            or_dash(self.local_heap_bytes.map(gibibytes).as_deref()),
        ]
    }
}
