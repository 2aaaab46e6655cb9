//! The one route by which every source, live or saved, fills in a [`Device`].

use std::collections::BTreeSet;

use super::{Device, DeviceType, Driver, Feature, MatrixShape, SubgroupOperation, Value};
use crate::ParseError;
use crate::names::{Named, same_name};

type Recorder = fn(&mut Device, &Value) -> Result<(), ParseError>;

/// Where each Vulkan field goes, apart from the [`Feature`]s.
#[rustfmt::skip]
const FIELDS: &[(&str, Recorder)] = &[
    ("deviceName", name),
    ("vendorID", |d, v| first(&mut d.vendor_id, v.number())),
    ("deviceID", |d, v| first(&mut d.device_id, v.number())),
    ("deviceType", |d, v| first(&mut d.device_type, device_type(v))),
    ("apiVersion", |d, v| first(&mut d.api_version, v.version())),
    ("deviceUUID", uuid),
    ("driverID", |d, v| first(&mut d.driver, Ok(driver(v)))),
    ("driverName", |d, v| first(&mut d.driver_name, v.text())),
    ("maxComputeSharedMemorySize", |d, v| first(&mut d.limits.shared_memory_bytes, v.number())),
    ("maxComputeWorkGroupInvocations", |d, v| first(&mut d.limits.workgroup_invocations, v.number())),
    ("maxComputeWorkGroupSize", |d, v| first(&mut d.limits.workgroup_size, v.array())),
    ("maxComputeWorkGroupCount", |d, v| first(&mut d.limits.workgroup_count, v.array())),
    ("subgroupSize", |d, v| first(&mut d.subgroup.size, v.number())),
    ("minSubgroupSize", |d, v| first(&mut d.subgroup.min_size, v.number())),
    ("maxSubgroupSize", |d, v| first(&mut d.subgroup.max_size, v.number())),
    ("supportedOperations", operations),
    ("subgroupSupportedOperations", operations),
    ("queueFlags", queue_family),
    ("wavefrontsPerSimd", |d, v| first(&mut d.subgroup.per_core, v.number())),
    ("shaderWarpsPerSM", |d, v| first(&mut d.subgroup.per_core, v.number())),
    // The saved form's names for what is no single field of Vulkan's.
    ("subgroupsPerCore", |d, v| first(&mut d.subgroup.per_core, v.number())),
    ("matrixShapes", |d, v| first(&mut d.matrix_shapes, matrix_shapes(v))),
    ("localHeapBytes", |d, v| first(&mut d.local_heap_bytes, v.number())),
    ("operatingSystem", |d, v| first(&mut d.os, v.text()?.parse())),
];

// Vulkan's constants, each with its name and number.
pub(super) const DEVICE_TYPES: [(DeviceType, &str, u64); 5] = [
    (DeviceType::Other, "OTHER", 0),
    (DeviceType::Integrated, "INTEGRATED_GPU", 1),
    (DeviceType::Discrete, "DISCRETE_GPU", 2),
    (DeviceType::Virtual, "VIRTUAL_GPU", 3),
    (DeviceType::Cpu, "CPU", 4),
];
pub(super) const DRIVERS: [(Driver, &str, u64); 4] = [
    (Driver::Nvidia, "NVIDIA_PROPRIETARY", 4),
    (Driver::Llvmpipe, "MESA_LLVMPIPE", 13),
    (Driver::Venus, "MESA_VENUS", 22),
    (Driver::Dozen, "MESA_DOZEN", 23),
];
pub(super) const OPERATIONS: [(SubgroupOperation, &str, u64); 8] = [
    (SubgroupOperation::Basic, "BASIC", 0x1),
    (SubgroupOperation::Vote, "VOTE", 0x2),
    (SubgroupOperation::Arithmetic, "ARITHMETIC", 0x4),
    (SubgroupOperation::Ballot, "BALLOT", 0x8),
    (SubgroupOperation::Shuffle, "SHUFFLE", 0x10),
    (SubgroupOperation::ShuffleRelative, "SHUFFLE_RELATIVE", 0x20),
    (SubgroupOperation::Clustered, "CLUSTERED", 0x40),
    (SubgroupOperation::Quad, "QUAD", 0x80),
];

impl Device {
    /// Takes note of one field of a Vulkan structure.
    ///
    /// `field` is Vulkan's name for it, in any letter case, with or without underscores. A field
    /// that a `Device` has no place for is passed over. Where a field comes twice the first value
    /// stands, since later structures repeat it or describe the device under a layered driver;
    /// only `queueFlags` adds up, one call for each queue family.
    ///
    /// ```
    /// let mut device = vulkan_target::Device::default();
    /// device.record("vendorID", "0x10de")?;
    /// device.record("max_compute_work_group_size", [1024_u32, 1024, 64])?;
    /// assert_eq!(device.vendor_id, Some(4318));
    /// assert_eq!(device.limits.workgroup_size, Some([1024, 1024, 64]));
    /// # Ok::<(), vulkan_target::ParseError>(())
    /// ```
    ///
    /// # Errors
    /// If the value does not suit the field.
    pub fn record(&mut self, field: &str, value: impl Into<Value>) -> Result<(), ParseError> {
        let recorded = if let Some(recorder) = recorder(field) {
            recorder(self, &value.into())
        } else if let Some(feature) = Feature::named(field) {
            value.into().boolean().map(|present| {
                self.features.entry(feature).or_insert(present);
            })
        } else {
            Ok(())
        };
        recorded.map_err(|error| error.for_field(field))
    }

    /// Takes note of one `VkMemoryHeap`.
    ///
    /// # Errors
    /// If `size` is not a number.
    pub fn record_heap(
        &mut self,
        size: impl Into<Value>,
        flags: impl Into<Value>,
    ) -> Result<(), ParseError> {
        let size = size.into().number();
        let size = size.map_err(|error| error.for_field("a heap's size"))?;
        if flags.into().has("MEMORY_HEAP_", "DEVICE_LOCAL", 1) {
            self.local_heap_bytes = self.local_heap_bytes.max(Some(size));
        }
        Ok(())
    }
}

/// Whether [`Device::record`] has a place for `field`.
pub(crate) fn is_recorded(field: &str) -> bool {
    recorder(field).is_some() || Feature::named(field).is_some()
}

fn recorder(field: &str) -> Option<Recorder> {
    let found = FIELDS.iter().find(|(name, _)| same_name(field, name));
    found.map(|&(_, recorder)| recorder)
}

fn first<T>(slot: &mut Option<T>, value: Result<T, ParseError>) -> Result<(), ParseError> {
    slot.get_or_insert(value?);
    Ok(())
}

fn name(device: &mut Device, value: &Value) -> Result<(), ParseError> {
    let name = value.text()?;
    if device.name.is_empty() {
        device.name = name;
    }
    Ok(())
}

/// People blot out the UUID before they share a report, so one that does not parse is absent.
fn uuid(device: &mut Device, value: &Value) -> Result<(), ParseError> {
    device.uuid = device.uuid.or(value.uuid().ok());
    Ok(())
}

fn queue_family(device: &mut Device, flags: &Value) -> Result<(), ParseError> {
    *device.compute_queue.get_or_insert(false) |= flags.has("QUEUE_", "COMPUTE", 2);
    Ok(())
}

fn device_type(value: &Value) -> Result<DeviceType, ParseError> {
    enumerant(value, "PHYSICAL_DEVICE_TYPE_", &DEVICE_TYPES)
        .ok_or_else(|| value.is_not("DISCRETE_GPU, INTEGRATED_GPU, VIRTUAL_GPU, CPU or OTHER"))
}

fn driver(value: &Value) -> Driver {
    enumerant(value, "DRIVER_ID_", &DRIVERS).unwrap_or(Driver::Other)
}

fn enumerant<T: Copy>(value: &Value, prefix: &str, known: &[(T, &str, u64)]) -> Option<T> {
    known
        .iter()
        .find(|&&(_, name, number)| value.is(prefix, name, number))
        .map(|&(found, ..)| found)
}

fn operations(device: &mut Device, flags: &Value) -> Result<(), ParseError> {
    let supported: BTreeSet<_> = OPERATIONS
        .into_iter()
        .filter(|&(_, name, bit)| flags.has("SUBGROUP_FEATURE_", name, bit))
        .map(|(operation, ..)| operation)
        .collect();
    first(&mut device.subgroup.operations, Ok(supported))
}

fn matrix_shapes(value: &Value) -> Result<BTreeSet<MatrixShape>, ParseError> {
    let Value::List(shapes) = value else {
        return Err(value.is_not("a list"));
    };
    let shape = |[m, n, k, bits]: [u32; 4]| MatrixShape::new([m, n, k], bits);
    shapes.iter().map(|it| it.array().map(shape)).collect()
}
