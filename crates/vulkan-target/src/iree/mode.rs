//! Choosing the kind of target at run time.

use strum::{Display, IntoStaticStr, VariantArray};

use super::{Flags, NoTarget, Release, auto_flags, exact_flags, legacy_flags, preset_flags};
use crate::Device;
use crate::names::parse_by_name;

/// A kind of target. It prints as, and parses from, its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// That of [`auto_flags`].
    Auto,
    /// That of [`exact_flags`].
    Exact,
    /// That of [`preset_flags`].
    Preset,
    /// That of [`legacy_flags`].
    Legacy,
}

parse_by_name!(Mode);

impl Mode {
    /// Gives the flags of this kind, or the error of the function that makes them.
    pub fn flags(self, device: &Device, release: Option<Release>) -> Result<Flags, NoTarget> {
        match self {
            Self::Auto => auto_flags(device, release),
            Self::Exact => exact_flags(device, release),
            Self::Preset => preset_flags(device, release),
            Self::Legacy => legacy_flags(device, release),
        }
    }
}
