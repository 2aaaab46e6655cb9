//! What IREE's Vulkan runtime asks of a device before it will use it.

use itertools::chain;

use crate::{ApiVersion, Device, Feature};

// From IREE 3.14, runtime/src/iree/hal/drivers/vulkan/physical_device.c.
const API_VERSION: ApiVersion = ApiVersion::new(1, 3, 0);
const FEATURES: [Feature; 3] = [
    Feature::TimelineSemaphore,
    Feature::ScalarBlockLayout,
    Feature::Synchronization2,
];

/// One way in which a device falls short of the runtime's baseline. It prints as what is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
pub enum BaselineGap {
    /// The device has this version of Vulkan, which is older than 1.3.
    #[strum(to_string = "Vulkan 1.3 (it has {0})")]
    ApiVersion(ApiVersion),
    /// The device lacks this feature.
    #[strum(to_string = "{0}")]
    Feature(Feature),
    /// No queue runs compute shaders.
    #[strum(to_string = "a compute queue")]
    ComputeQueue,
}

/// Lists what IREE 3.14's runtime needs and `device` is known to lack. What a report leaves out, as
/// a summary does the features, is not held against the device.
pub fn baseline_gaps(device: &Device) -> Vec<BaselineGap> {
    let version = device.api_version.filter(|&version| version < API_VERSION);
    let features = FEATURES
        .into_iter()
        .filter(|feature| device.features.get(feature) == Some(&false));
    let queue = (device.compute_queue == Some(false)).then_some(BaselineGap::ComputeQueue);
    let version = version.map(BaselineGap::ApiVersion);
    chain!(version, features.map(BaselineGap::Feature), queue).collect()
}
