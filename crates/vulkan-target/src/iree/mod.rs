//! Arguments for `iree-compile`, and what to know before relying on them.

mod preset;
mod release;
mod triple;

use std::fmt;

use itertools::Itertools;

use crate::{Architecture, BaselineGap, UnknownDevice};

pub use preset::preset_flags;
pub use release::Release;
pub use triple::legacy_flags;

/// All that `iree-compile` needs to target a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flags {
    /// The arguments, unquoted.
    pub arguments: Vec<String>,
    /// The preset or triple that they name.
    pub target: String,
    /// What the user should be told.
    pub caveats: Vec<Caveat>,
}

impl Flags {
    /// Names `target` with the flags that `release` has.
    fn new(target: String, release: Release, caveats: Vec<Caveat>) -> Self {
        let (backend, flag) = if release <= Release::LAST_WITH_TRIPLES {
            (
                "--iree-hal-target-backends=vulkan-spirv",
                "--iree-vulkan-target-triple",
            )
        } else {
            ("--iree-hal-target-device=vulkan", "--iree-vulkan-target")
        };
        let arguments = vec![backend.to_owned(), format!("{flag}={target}")];
        Self {
            arguments,
            target,
            caveats,
        }
    }
}

/// A way in which [`Flags`] may not be true for the device or the compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caveat {
    /// The target is IREE's idea of a family, which most often claims more than a driver offers.
    FamilyTarget,
    /// The release has no target for the device's architecture, so an older one's stands in.
    #[non_exhaustive]
    StandIn {
        /// The device's architecture.
        actual: Architecture,
        /// The target's.
        used: Architecture,
    },
    /// The device never runs the subgroup size that the target plans for.
    #[non_exhaustive]
    SubgroupMismatch {
        /// The target's size.
        planned: u32,
    },
    /// The device may run another subgroup size than the target plans for.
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
    #[non_exhaustive]
    SubgroupUnknown {
        /// The target's size.
        planned: u32,
    },
    /// The runtime will refuse the device.
    Baseline(Vec<BaselineGap>),
    /// No release was named, and those before this one reject the target.
    NeedsAtLeast(Release),
    /// No release was named, and those after this one reject the target.
    NeedsAtMost(Release),
}

impl Caveat {
    /// A stable name for the kind of caveat, such as `subgroup-mismatch`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::FamilyTarget => "family-target",
            Self::StandIn { .. } => "stand-in",
            Self::SubgroupMismatch { .. } => "subgroup-mismatch",
            Self::SubgroupVaries { .. } => "subgroup-varies",
            Self::SubgroupUnknown { .. } => "subgroup-unknown",
            Self::Baseline(_) => "baseline",
            Self::NeedsAtLeast(_) => "needs-newer-iree",
            Self::NeedsAtMost(_) => "needs-older-iree",
        }
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FamilyTarget => f.write_str(
                "this target describes a family of GPUs, and may claim features or limits that \
                 this device's driver lacks",
            ),
            Self::StandIn { actual, used } => {
                write!(
                    f,
                    "this IREE has no target for {actual}, so that of {used} stands in"
                )
            }
            Self::SubgroupMismatch { planned } => write!(
                f,
                "this target plans for subgroups of {planned}, which is not this device's size: \
                 sums and softmax can give wrong numbers without any error"
            ),
            Self::SubgroupVaries { planned, min, max } => write!(
                f,
                "this target plans for subgroups of {planned} and this device runs {min} to {max}: \
                 check the results of sums and softmax"
            ),
            Self::SubgroupUnknown { planned } => write!(
                f,
                "this target plans for subgroups of {planned} and this device's size was not \
                 reported: if it differs, sums and softmax can be wrong"
            ),
            Self::Baseline(gaps) => write!(
                f,
                "the runtime of IREE {} will refuse this device, which lacks {}",
                Release::NEWEST,
                gaps.iter().format(", ")
            ),
            Self::NeedsAtLeast(release) => {
                write!(
                    f,
                    "this target needs IREE {release} or later; older compilers crash on it"
                )
            }
            Self::NeedsAtMost(release) => {
                write!(
                    f,
                    "this triple needs IREE {release} or earlier; later compilers reject it"
                )
            }
        }
    }
}

/// Why there are no flags of the kind that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoTarget {
    /// The device's architecture is not known.
    #[error(transparent)]
    UnknownDevice(#[from] UnknownDevice),
    /// No release has a preset for the architecture.
    #[error("IREE has no preset for {0}, and that of another GPU can give wrong numbers")]
    NoPreset(Architecture),
    /// No release has a triple for the architecture.
    #[error("IREE never had a triple for {0}")]
    NoTriple(Architecture),
    /// The release is older than the first that has a preset for the architecture.
    #[error("IREE {release} has no preset for {architecture}; the first that has is {first}")]
    #[non_exhaustive]
    ReleaseTooOld {
        /// The device's architecture.
        architecture: Architecture,
        /// The release that was named.
        release: Release,
        /// The first that would do.
        first: Release,
    },
    /// The release is newer than the last that takes a triple for the architecture.
    #[error("IREE {release} takes no triple for {architecture}; the last that does is {last}")]
    #[non_exhaustive]
    ReleaseTooNew {
        /// The device's architecture.
        architecture: Architecture,
        /// The release that was named.
        release: Release,
        /// The last that would do.
        last: Release,
    },
}

/// What holds for every preset and triple, given whose it is.
fn family_caveats(actual: Architecture, used: Architecture) -> Vec<Caveat> {
    let mut caveats = vec![Caveat::FamilyTarget];
    caveats.extend((actual != used).then_some(Caveat::StandIn { actual, used }));
    caveats
}

/// `architecture`, then the older ones whose targets can stand in for it: those of the same line
/// that have the same subgroup size and no feature that it lacks.
fn lineage(architecture: Architecture) -> impl Iterator<Item = Architecture> {
    use Architecture::*;
    std::iter::successors(Some(architecture), |newer| match newer {
        Blackwell => Some(Ada),
        Ada | Hopper => Some(Ampere),
        Volta => Some(Pascal),
        Rdna(4) => Some(Rdna(3)),
        Cdna(4) => Some(Cdna(3)),
        Arm5thGen => Some(Valhall(4)),
        _ => None,
    })
}
