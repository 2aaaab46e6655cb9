//! What to know before relying on a target.

use itertools::Itertools;

use super::Release;
use crate::{Architecture, BaselineGap, Overclaim};

/// A way in which [`Flags`](crate::Flags) may not be true for the device or the compiler.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr, thiserror::Error)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Caveat {
    /// The target is IREE's idea of a family, which most often claims more than a driver offers.
    #[error(
        "this target describes a family of GPUs, and may claim features or limits that this \
         device's driver lacks"
    )]
    FamilyTarget,
    /// The preset claims these, and the device lacks them.
    #[error("this preset claims what the device lacks: {}", .0.iter().format(", "))]
    Overclaims(Vec<Overclaim>),
    /// The device's limits were not reported, so the target has only what is certain without them.
    #[error(
        "the report lacks this device's limits, so the target is a conservative one with no \
         subgroup operations; save plain `vulkaninfo` for an exact one"
    )]
    Conservative,
    /// The target lacks 8-bit integers, storage or dot products. IREE emulates them, and gets
    /// negative numbers wrong.
    #[strum(serialize = "emulated-i8")]
    #[error(
        "this target lacks 8-bit integers, storage or dot products, so it is only for models \
         without i8: IREE gets those wrong"
    )]
    EmulatedBytes,
    /// The target lacks 16-bit integers or storage, with the same result for i16.
    #[strum(serialize = "emulated-i16")]
    #[error(
        "this target lacks 16-bit integers or storage, so it is only for models without i16: IREE \
         gets those wrong"
    )]
    EmulatedShorts,
    /// The target lacks both 16-bit floats and their storage. IREE emulates them, wrongly.
    #[strum(serialize = "emulated-f16")]
    #[error(
        "this target lacks 16-bit floats and storage, so it is only for models without f16: IREE \
         gets those wrong"
    )]
    EmulatedHalves,
    /// The release loses the sign of i8 in most matrix products that widen it.
    #[strum(serialize = "widened-i8")]
    #[error(
        "this IREE gets matrix products wrong that widen i8, but for a plain matmul into i32; if \
         the model has none, say so with --no-widening"
    )]
    WidenedBytes,
    /// The release loses the sign of i16 in matrix products that widen it.
    #[strum(serialize = "widened-i16")]
    #[error(
        "this IREE gets matrix products wrong that widen i16; if the model has none, say so with \
         --no-widening"
    )]
    WidenedShorts,
    /// The release has no target for the device's architecture, so an older one's stands in.
    #[error("this IREE has no target for {actual}, so that of {used} stands in")]
    #[non_exhaustive]
    StandIn {
        /// The device's architecture.
        actual: Architecture,
        /// The target's.
        used: Architecture,
    },
    /// The device never runs the subgroup size that the target plans for.
    #[error(
        "this target plans for subgroups of {planned}, which is not this device's size: sums and \
         softmax can give wrong numbers without any error"
    )]
    #[non_exhaustive]
    SubgroupMismatch {
        /// The target's size.
        planned: u32,
    },
    /// The device may run another subgroup size than the target plans for.
    #[error(
        "this target plans for subgroups of {planned} and this device runs {min} to {max}: check \
         the results of sums and softmax"
    )]
    #[non_exhaustive]
    SubgroupVaries {
        /// The target's size.
        planned: u32,
        /// The device's least.
        min: u32,
        /// The device's greatest.
        max: u32,
    },
    /// The device's subgroup size was not reported, as in a summary.
    #[error(
        "this target plans for subgroups of {planned} and this device's size was not reported: if \
         it differs, sums and softmax can be wrong"
    )]
    #[non_exhaustive]
    SubgroupUnknown {
        /// The target's size.
        planned: u32,
    },
    /// The runtime will refuse the device.
    #[error(
        "the runtime of IREE {first} and later will refuse this device, which lacks {gaps}",
        first = Release::FIRST_WITH_BASELINE,
        gaps = .0.iter().format(", ")
    )]
    Baseline(Vec<BaselineGap>),
    /// No release was named, and those before this one reject the target.
    #[strum(serialize = "needs-newer-iree")]
    #[error("this target needs IREE {0} or later; older compilers crash on it")]
    NeedsAtLeast(Release),
    /// No release was named, and those after this one reject the target.
    #[strum(serialize = "needs-older-iree")]
    #[error("this triple needs IREE {0} or earlier; later compilers reject it")]
    NeedsAtMost(Release),
}

impl Caveat {
    /// A stable name for the kind of caveat, such as `subgroup-mismatch`.
    pub fn code(&self) -> &'static str {
        self.into()
    }
}
