//! Results as they are printed. The fields of these structs are the JSON interface.

use std::fmt;

use accelkit::output;
use serde::Serialize;
use vulkan_target::{Choice, Classification, Device, Flags, NoTarget, baseline_gaps, classify};

use crate::cli::Mode;

/// The result of `classify`.
#[derive(Serialize)]
pub(crate) struct Placement {
    pub(crate) architecture: String,
    evidence: Option<String>,
}

impl Placement {
    pub(crate) fn new(class: Option<Classification>) -> Self {
        Self {
            architecture: class
                .map_or("unknown".to_owned(), |class| class.architecture.to_string()),
            evidence: class.map(|class| class.evidence.to_string()),
        }
    }
}

/// The result of `devices`.
#[derive(Serialize)]
pub(crate) struct Listing<'a> {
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
    pub(crate) fn new(devices: &'a [Device], choice: Choice) -> Self {
        let hex = |id| format!("{id:#06x}");
        let rows = devices.iter().enumerate().map(|(index, device)| Row {
            index,
            name: &device.name,
            placement: Placement::new(classify(device).ok()),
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
            "type",
            "Vulkan",
            "driver",
            "memory",
        ];
        let rows = self.devices.iter().map(Row::cells);
        writeln!(f, "{}", output::table(&header, &[0, 6], rows))?;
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
            or_dash(self.device_type.as_deref()),
            or_dash(self.api_version.as_deref()),
            or_dash(self.driver),
            or_dash(self.local_heap_bytes.map(gibibytes).as_deref()),
        ]
    }
}

/// The result of `flags`.
#[derive(Serialize)]
pub(crate) struct Outcome<'a> {
    device: &'a str,
    architecture: String,
    mode: Mode,
    target: Option<&'a str>,
    pub(crate) arguments: &'a [String],
    warnings: Vec<Warning>,
    error: Option<String>,
}

#[derive(Serialize)]
struct Warning {
    code: &'static str,
    message: String,
}

impl<'a> Outcome<'a> {
    pub(crate) fn new(device: &'a Device, mode: Mode, flags: &'a Result<Flags, NoTarget>) -> Self {
        let caveats = flags.iter().flat_map(|flags| &flags.caveats);
        Self {
            device: &device.name,
            architecture: Placement::new(classify(device).ok()).architecture,
            mode,
            target: flags.as_ref().ok().map(|flags| flags.target.as_str()),
            arguments: flags.as_ref().map_or(&[], |flags| &flags.arguments),
            warnings: caveats
                .map(|caveat| Warning {
                    code: caveat.code(),
                    message: caveat.to_string(),
                })
                .collect(),
            error: flags.as_ref().err().map(ToString::to_string),
        }
    }
}
