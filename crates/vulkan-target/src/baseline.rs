//! What IREE's Vulkan runtime asks of a device before it will use it.

use std::fmt;

use crate::{ApiVersion, Device, Feature};

// From IREE 3.14, runtime/src/iree/hal/drivers/vulkan/physical_device.c.
const API_VERSION: ApiVersion = ApiVersion::new(1, 3, 0);
const FEATURES: [Feature; 3] = [
    Feature::TimelineSemaphore,
    Feature::ScalarBlockLayout,
    Feature::Synchronization2,
];

/// One way in which a device falls short of the runtime's baseline. It prints as what is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BaselineGap {
    /// The device has this version of Vulkan, which is older than 1.3.
    ApiVersion(ApiVersion),
    /// The device lacks this feature.
    Feature(Feature),
    /// No queue runs compute shaders.
    ComputeQueue,
}

impl fmt::Display for BaselineGap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ApiVersion(found) => write!(f, "Vulkan 1.3 (it has {found})"),
            Self::Feature(feature) => write!(f, "{feature}"),
            Self::ComputeQueue => f.write_str("a compute queue"),
        }
    }
}

/// Lists what IREE 3.14's runtime needs and `device` is known to lack. What a report leaves out, as
/// a summary does the features, is not held against the device.
pub fn baseline_gaps(device: &Device) -> Vec<BaselineGap> {
    let version = device.api_version.filter(|&version| version < API_VERSION);
    let features = FEATURES
        .into_iter()
        .filter(|feature| device.features.get(feature) == Some(&false));
    let queue = (device.compute_queue == Some(false)).then_some(BaselineGap::ComputeQueue);
    version
        .map(BaselineGap::ApiVersion)
        .into_iter()
        .chain(features.map(BaselineGap::Feature))
        .chain(queue)
        .collect()
}
