//! What Vulkan says about a device.

mod fields;
mod record;
mod uuid;
mod value;
mod version;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use itertools::Itertools;
use plain_text::printable;
use strum::{Display, IntoStaticStr, VariantArray};

use crate::names::parse_by_name;

pub(crate) use record::is_recorded;
pub use uuid::Uuid;
pub use value::Value;
pub use version::ApiVersion;

/// A physical device: its identity, and the features and limits that a compiler target rests on.
///
/// Sources differ in how much they tell, so whatever was not reported is `None`. To describe a
/// device yourself, start from `Device::default()` and assign fields or call [`Device::record`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Device {
    /// `deviceName`, which can be empty or spoofed.
    pub name: String,
    /// `vendorID`.
    pub vendor_id: Option<u32>,
    /// `deviceID`.
    pub device_id: Option<u32>,
    /// `deviceType`.
    pub device_type: Option<DeviceType>,
    /// `apiVersion`: the device's, which need not be the loader's.
    pub api_version: Option<ApiVersion>,
    /// `deviceUUID`.
    pub uuid: Option<Uuid>,
    /// `driverID`.
    pub driver: Option<Driver>,
    /// `driverName`.
    pub driver_name: Option<String>,
    /// The operating system of the machine that holds the device.
    pub os: Option<Os>,
    /// The features that were reported, whether present or absent.
    pub features: BTreeMap<Feature, bool>,
    /// The limits of compute shaders.
    pub limits: Limits,
    /// Subgroup sizes and operations.
    pub subgroup: Subgroup,
    /// The shapes of f16 cooperative matrices, which only the live loader lists.
    pub matrix_shapes: Option<BTreeSet<MatrixShape>>,
    /// Whether any queue family can run compute shaders.
    pub compute_queue: Option<bool>,
    /// The size of the largest device-local memory heap.
    pub local_heap_bytes: Option<u64>,
}

impl Device {
    /// Whether `feature` is known to be present.
    pub fn has(&self, feature: Feature) -> bool {
        self.features.get(&feature) == Some(&true)
    }

    /// Whether both are known to be one physical device, which only a UUID can show.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.known_uuid().is_some() && self.uuid == other.uuid
    }

    /// A UUID of zeros identifies nothing, because people blank it before they share a report.
    pub(crate) fn known_uuid(&self) -> Option<Uuid> {
        self.uuid.filter(|uuid| uuid.0 != [0; 16])
    }

    /// Whether the driver is a layer over another. Both such layers also sign the name, which is
    /// all that an old report has.
    pub(crate) fn is_layered(&self) -> bool {
        matches!(self.driver, Some(Driver::Dozen | Driver::Venus))
            || self.name.starts_with("Microsoft Direct3D12")
            || self.name.starts_with("Virtio-GPU Venus")
    }
}

/// The name and ids, as in `Quadro K620 (vendor 0x10de, device 0x13bb)`.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ids = [("vendor", self.vendor_id), ("device", self.device_id)]
            .into_iter()
            .filter_map(|(label, id)| Some(format!("{label} {:#06x}", id?)))
            .join(", ");
        match (self.name.as_str(), ids.as_str()) {
            ("", "") => f.write_str("a device with no name or ids"),
            (only, "") | ("", only) => write!(f, "{}", printable(only)),
            (name, ids) => write!(f, "{} ({ids})", printable(name)),
        }
    }
}

/// The limits of a device's compute shaders.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// `maxComputeSharedMemorySize`.
    pub shared_memory_bytes: Option<u32>,
    /// `maxComputeWorkGroupInvocations`.
    pub workgroup_invocations: Option<u32>,
    /// `maxComputeWorkGroupSize`.
    pub workgroup_size: Option<[u32; 3]>,
    /// `maxComputeWorkGroupCount`.
    pub workgroup_count: Option<[u32; 3]>,
}

impl Limits {
    /// Whether the report was a full one. Every device has all four.
    pub(crate) fn are_known(&self) -> bool {
        self.shared_memory_bytes.is_some()
            && self.workgroup_invocations.is_some()
            && self.workgroup_size.is_some()
            && self.workgroup_count.is_some()
    }
}

/// A product of f16 matrices that a subgroup can work out together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MatrixShape {
    sizes: [u32; 3],
    accumulator_bits: u32,
}

impl MatrixShape {
    /// The product of sizes M, N and K that sums into floats of `accumulator_bits`.
    pub const fn new(sizes: [u32; 3], accumulator_bits: u32) -> Self {
        Self {
            sizes,
            accumulator_bits,
        }
    }

    fn numbers(self) -> [u32; 4] {
        let [m, n, k] = self.sizes;
        [m, n, k, self.accumulator_bits]
    }
}

/// How a device groups invocations into subgroups (warps, wavefronts).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subgroup {
    /// `subgroupSize`: the default size.
    pub size: Option<u32>,
    /// `minSubgroupSize`.
    pub min_size: Option<u32>,
    /// `maxSubgroupSize`.
    pub max_size: Option<u32>,
    /// `subgroupSupportedOperations`.
    pub operations: Option<BTreeSet<SubgroupOperation>>,
    /// How many a core holds at once: AMD's `wavefrontsPerSimd` or NVIDIA's `shaderWarpsPerSM`.
    pub per_core: Option<u32>,
}

/// The kind of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
#[derive(Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum DeviceType {
    Discrete,
    Integrated,
    Virtual,
    Cpu,
    Other,
}

/// The drivers that bear on what a device is, or on whether to choose it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
#[derive(Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Driver {
    /// NVIDIA's own, not NVK.
    Nvidia,
    /// Mesa's software renderer, also called lavapipe.
    Llvmpipe,
    /// A layer over a virtual machine's host.
    Venus,
    /// A layer over Direct3D 12.
    Dozen,
    Other,
}

/// An operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
#[derive(Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Os {
    Linux,
    Windows,
    MacOs,
    Android,
}

/// A Vulkan feature that IREE's compiler or runtime can depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
#[derive(Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum Feature {
    ShaderFloat64,
    ShaderFloat16,
    ShaderInt64,
    ShaderInt16,
    ShaderInt8,
    StorageBuffer16BitAccess,
    UniformAndStorageBuffer16BitAccess,
    StoragePushConstant16,
    StorageBuffer8BitAccess,
    UniformAndStorageBuffer8BitAccess,
    StoragePushConstant8,
    ShaderIntegerDotProduct,
    SubgroupSizeControl,
    /// The feature of `VK_KHR_cooperative_matrix`, not that of NVIDIA's older extension.
    CooperativeMatrix,
    TimelineSemaphore,
    ScalarBlockLayout,
    Synchronization2,
    BufferDeviceAddress,
}

/// A class of operations across a subgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
#[derive(Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum SubgroupOperation {
    Basic,
    Vote,
    Arithmetic,
    Ballot,
    Shuffle,
    ShuffleRelative,
    Clustered,
    Quad,
}

parse_by_name!(DeviceType, Driver, Os, Feature, SubgroupOperation);
