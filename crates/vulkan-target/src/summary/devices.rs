//! What a machine's devices are.

use std::fmt::{self, Display};

use itertools::Itertools;
use plain_text::table;
use serde::Serialize;

use crate::{
    ApiVersion, BaselineGap, Choice, Device, DeviceType, Evidence, Reason, Release, Uuid,
    baseline_gaps, classify, cuda_target, rocm_target,
};

/// The answer of `classify`. It prints as the architecture alone, or as `unknown`.
#[derive(Clone, Debug, Serialize)]
pub struct ArchitectureSummary {
    architecture: String,
    evidence: Option<Evidence>,
    rocm_target: Option<&'static str>,
    cuda_target: Option<&'static str>,
}

impl ArchitectureSummary {
    /// Classifies `device`, and looks up what `release` calls it under ROCm and CUDA.
    pub fn new(device: &Device, release: Option<Release>) -> Self {
        let class = classify(device).ok();
        Self {
            architecture: class.map_or("unknown".to_owned(), |it| it.architecture.to_string()),
            evidence: class.map(|class| class.evidence),
            rocm_target: rocm_target(device, release),
            cuda_target: cuda_target(device, release),
        }
    }
}

impl Display for ArchitectureSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.architecture)
    }
}

/// The answer of `devices`. It prints as a table, followed by the reason for the choice.
#[derive(Clone, Debug, Serialize)]
pub struct DeviceList<'a> {
    devices: Vec<Row<'a>>,
    reason: Reason,
}

#[derive(Clone, Debug, Serialize)]
struct Row<'a> {
    index: usize,
    name: &'a str,
    #[serde(flatten)]
    class: ArchitectureSummary,
    chosen: bool,
    vendor_id: Option<String>,
    device_id: Option<String>,
    device_type: Option<DeviceType>,
    api_version: Option<ApiVersion>,
    uuid: Option<Uuid>,
    driver: Option<&'a str>,
    subgroup_size: Option<u32>,
    shared_memory_bytes: Option<u32>,
    local_heap_bytes: Option<u64>,
    baseline_gaps: Vec<BaselineGap>,
}

impl<'a> DeviceList<'a> {
    /// Lists `devices`, and marks the one that [`choose`](crate::choose) took.
    pub fn new(devices: &'a [Device], choice: Choice) -> Self {
        let hex = |id| format!("{id:#06x}");
        let rows = devices.iter().enumerate().map(|(index, device)| Row {
            index,
            name: &device.name,
            class: ArchitectureSummary::new(device, None),
            chosen: index == choice.index,
            vendor_id: device.vendor_id.map(hex),
            device_id: device.device_id.map(hex),
            device_type: device.device_type,
            api_version: device.api_version,
            uuid: device.uuid,
            driver: device.driver_name.as_deref(),
            subgroup_size: device.subgroup.size,
            shared_memory_bytes: device.limits.shared_memory_bytes,
            local_heap_bytes: device.local_heap_bytes,
            baseline_gaps: baseline_gaps(device),
        });
        let (devices, reason) = (rows.collect(), choice.reason);
        Self { devices, reason }
    }
}

impl Display for DeviceList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = "#,name,architecture,known by,ROCm/CUDA,type,Vulkan,driver,memory";
        let rows = self.devices.iter().map(Row::cells);
        let header = header.split(',').collect_vec();
        writeln!(f, "{}", table(&header, &[0, 8], rows))?;
        for (index, row) in self.devices.iter().enumerate() {
            if row.chosen {
                writeln!(f, "Device {index} is chosen because {}.", self.reason)?;
            }
            if !row.baseline_gaps.is_empty() {
                let gaps = row.baseline_gaps.iter().format(", ");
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
    fn cells(&self) -> [String; 9] {
        let gibibytes = |bytes| format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30));
        [
            format!("{}{}", if self.chosen { "* " } else { "" }, self.index),
            self.name.to_owned(),
            self.class.architecture.clone(),
            or_dash(self.class.evidence),
            or_dash(self.class.rocm_target.or(self.class.cuda_target)),
            or_dash(self.device_type),
            or_dash(self.api_version),
            or_dash(self.driver),
            or_dash(self.local_heap_bytes.map(gibibytes)),
        ]
    }
}

fn or_dash(value: Option<impl Display>) -> String {
    value.map_or("-".to_owned(), |it| it.to_string())
}
