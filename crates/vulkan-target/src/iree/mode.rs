//! Choosing the kind of target at run time.

use strum::{Display, IntoStaticStr, VariantArray};

use super::{Flags, NarrowType, NoTarget, Release, exact, legacy_flags, preset, refusal};
use crate::names::parse_by_name;
use crate::{Device, Preset};

/// A kind of target. It prints as, and parses from, its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// That of [`auto_flags`](crate::auto_flags).
    Auto,
    /// That of [`exact_flags`](crate::exact_flags).
    Exact,
    /// That of [`preset_flags`](crate::preset_flags).
    Preset,
    /// That of [`legacy_flags`].
    Legacy,
}

parse_by_name!(Mode);

impl Mode {
    /// Gives the flags of this kind, or the error of the function that makes them.
    pub fn flags(self, device: &Device, release: Option<Release>) -> Result<Flags, NoTarget> {
        self.flags_without(device, release, &[])
    }

    /// As [`Self::flags`], for a model that has none of the types `unused`.
    pub fn flags_without(
        self,
        device: &Device,
        release: Option<Release>,
        unused: &[NarrowType],
    ) -> Result<Flags, NoTarget> {
        let flags = self
            .flags_to_test(device, release)?
            .for_model_without(unused);
        refusal::check(&flags, unused, |types| {
            match flags.target.parse::<Preset>() {
                Ok(it) => format!("the preset {it} lacks {}", refusal::gaps(&it.claims, types)),
                Err(_) => refusal::blame_device(device, types).unwrap_or_default(),
            }
        })?;
        Ok(flags)
    }

    /// As [`Self::flags`], even where they are known to give wrong numbers, so that a self-test can
    /// show it.
    pub fn flags_to_test(
        self,
        device: &Device,
        release: Option<Release>,
    ) -> Result<Flags, NoTarget> {
        match self {
            Self::Auto => exact::auto(device, release),
            Self::Exact => exact::exact(device, release),
            Self::Preset => preset::preset(device, release),
            Self::Legacy => legacy_flags(device, release),
        }
    }
}
