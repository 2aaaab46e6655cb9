//! The subgroup rule.
//!
//! IREE's reductions are right only when the device runs the very subgroup size that they were
//! planned for, and they do not ask the driver for it. So a target may use subgroup operations only
//! where the device has one size.

use std::fmt;

use crate::Architecture::{self, *};
use crate::{Device, SubgroupOperation};

/// The least and the greatest subgroup size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SubgroupSizes {
    pub(crate) min: u32,
    pub(crate) max: u32,
}

impl SubgroupSizes {
    pub(super) const fn only(size: u32) -> Self {
        Self {
            min: size,
            max: size,
        }
    }

    /// The sizes that `device` may run, if its report settles them. A driver without size control
    /// gives only its default, which is all there is on hardware of one width.
    pub(crate) fn of(device: &Device, architecture: Option<Architecture>) -> Option<Self> {
        let subgroup = &device.subgroup;
        let default = subgroup.size.filter(|&size| size > 0);
        match subgroup.min_size.zip(subgroup.max_size) {
            Some((min, max)) if 0 < min && min <= max => Some(Self {
                min: min.min(default.unwrap_or(min)),
                max: max.max(default.unwrap_or(max)),
            }),
            _ if architecture.is_some_and(has_one_width) => default.map(Self::only),
            _ => None,
        }
    }

    /// A size to tile by, for a target that uses no subgroup operations and so depends on none.
    pub(super) fn assumed(device: &Device, architecture: Option<Architecture>) -> Self {
        let usual = match architecture {
            Some(Gcn(_) | Cdna(_) | Adreno(_)) => 64,
            Some(Valhall(_) | Arm5thGen | VideoCore(_)) => 16,
            Some(Bifrost | Llvmpipe) => 8,
            _ => 32,
        };
        let default = device.subgroup.size.filter(|&size| size > 0);
        Self::only(default.unwrap_or(usual))
    }

    /// Whether reductions can be planned. Drivers without real subgroups report a size of 1.
    pub(crate) fn is_fixed(self) -> bool {
        self.min == self.max && self.min > 1
    }

    pub(crate) fn contains(self, size: u32) -> bool {
        (self.min..=self.max).contains(&size)
    }
}

impl fmt::Display for SubgroupSizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { min, max } if min == max => write!(f, "{min}"),
            Self { min, max } => write!(f, "{min} to {max}"),
        }
    }
}

fn has_one_width(architecture: Architecture) -> bool {
    super::sm_name(architecture).is_some()
        || matches!(
            architecture,
            Gcn(_) | Cdna(_) | Bifrost | Valhall(_) | Arm5thGen | VideoCore(_)
        )
        || matches!(architecture, Llvmpipe | SwiftShader)
}

/// Whether `device` has all that IREE's reductions use. Given shuffles alone, IREE still reaches for
/// the arithmetic, and fails to compile.
pub(super) fn has_operations(device: &Device) -> bool {
    use SubgroupOperation::{Arithmetic, Shuffle, ShuffleRelative};
    let needed = [Shuffle, ShuffleRelative, Arithmetic].into();
    let operations = device.subgroup.operations.as_ref();
    operations.is_some_and(|operations| operations.is_superset(&needed))
}
