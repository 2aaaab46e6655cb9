//! Naming a device to IREE's runtime.

use itertools::Itertools;

use super::Release;
use crate::{BaselineGap, Device, baseline_gaps};

/// Gives the value of `--device` that makes `release`'s runtime select `device`. With no release,
/// the newest known is assumed.
///
/// It goes by UUID, since the order of devices changes with drivers and layers.
///
/// # Errors
/// If that runtime would refuse the device, or its UUID is not known.
pub fn device_uri(device: &Device, release: Option<Release>) -> Result<String, NoUri> {
    let release = release.unwrap_or(Release::NEWEST);
    let has_new_runtime = release >= Release::FIRST_WITH_BASELINE;
    let gaps = baseline_gaps(device);
    if has_new_runtime && !gaps.is_empty() {
        let device = device.to_string();
        return Err(NoUri::Baseline {
            device,
            release,
            gaps,
        });
    }
    let Some(uuid) = device.known_uuid() else {
        let device = device.to_string();
        return Err(NoUri::NoUuid { device });
    };
    Ok(if has_new_runtime {
        format!("vulkan://GPU-{:032x}", u128::from_be_bytes(uuid.0))
    } else {
        format!("vulkan://{uuid}")
    })
}

/// Why the runtime cannot be pointed at a device.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoUri {
    /// The device is under the runtime's baseline.
    #[error("the runtime of IREE {release} will refuse {device}, which lacks {}", gaps.iter().format(", "))]
    #[non_exhaustive]
    Baseline {
        /// Its name and ids.
        device: String,
        /// The runtime's release.
        release: Release,
        /// What it lacks.
        gaps: Vec<BaselineGap>,
    },
    /// The report has no UUID, or a blank one.
    #[error(
        "the UUID of {device} was not reported; ask on the machine that has it, or use plain \
         `vulkan` if it is the only device there"
    )]
    #[non_exhaustive]
    NoUuid {
        /// Its name and ids.
        device: String,
    },
}
