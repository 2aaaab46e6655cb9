//! Listing and parsing the enums that strum names. This stands apart from their definitions, because
//! an [`Error`] holds some of them.

use core::str::FromStr;

use crate::error::unknown;
use crate::{Accelerator, Error};

/// Makes strum's list and names inherent, so that callers need none of its traits. A type that is
/// given a description also parses, in any letter case; strum's own parser could suggest no names.
macro_rules! inherent {
    ($($type:ident $(: $what:literal)?),+) => {$(
        impl crate::$type {
            /// Every value, in listing order.
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

            /// The name that this value prints as.
            pub const fn name(self) -> &'static str {
                <Self as strum::VariantNames>::VARIANTS[self as usize]
            }
        }

        $(impl FromStr for crate::$type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                let all = Self::ALL.iter().copied();
                let known = all.clone().find(|value| value.name().eq_ignore_ascii_case(text));
                known.ok_or_else(|| unknown($what, text, all.map(Self::name)).into())
            }
        })?
    )+};
}

inherent! {
    Area: "a memory area", Board: "a board", Code: "a finding's code",
    Consumer: "a consumer of settings", Family: "an Ethos-U family", Layout: "a memory layout",
    Memory: "a memory", Optimise: "an optimisation strategy", Port: "a port", Profile: "a profile",
    ZephyrPart: "a part of Zephyr's settings",
    Accelerator, Fix, Resource, Severity, SizeOrigin, Verdict
}
#[cfg(feature = "tflite")]
inherent! { Room }

impl FromStr for Accelerator {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let typed = text.replace('_', "-");
        let macs = typed.strip_prefix(['H', 'Y', 'Z', 'h', 'y', 'z']);
        let is_id = macs.is_some_and(|macs| macs.parse::<u32>().is_ok());
        let spell = |known: Self| match is_id {
            true => known.config_id(),
            false => known.name().into(),
        };
        Self::all()
            .find(|&known| spell(known).eq_ignore_ascii_case(&typed))
            .ok_or_else(|| unknown("an accelerator", text, Self::all().map(spell)).into())
    }
}

impl Accelerator {
    /// Reads a name as Vela's command line does: in one spelling only.
    pub(crate) fn from_vela_name(text: &str) -> Result<Self, Error> {
        let meant = text.parse::<Self>();
        match meant {
            Ok(meant) if meant.name() != text => {
                Err(unknown("Vela's name for an accelerator", text, [meant.name()]).into())
            }
            _ => meant,
        }
    }
}
