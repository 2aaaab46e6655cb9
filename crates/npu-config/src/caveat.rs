//! What a setup's user may not have meant.

use core::fmt;

use crate::catalog::USUAL_CACHE_BYTES;
use crate::{FrontEnd, Layout, Port, SizeOrigin};

/// Something about a [`Setup`](crate::Setup) that deserves a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caveat {
    /// Nothing gives the dedicated cache a size, so it has 384 KiB.
    AssumedCacheSize,
    /// The evaluation kit's default arena size overrides the one in the file.
    OverriddenArenaSize,
    /// SRAM is not on the port that the evaluation kit's firmware reaches it through.
    SramOnAxi1,
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AssumedCacheSize => write!(
                f,
                "the memory mode gives its cache no size, so {} KiB is assumed; set --arena-cache-size",
                USUAL_CACHE_BYTES / 1024
            ),
            Self::OverriddenArenaSize => f.write_str(
                "the kit's 2 MiB for Shared_Sram overrides the file's arena_cache_size; \
                 set --arena-cache-size",
            ),
            Self::SramOnAxi1 => f.write_str(
                "SRAM is on Axi1, so the firmware must select that port; \
                 the evaluation kit's selects Axi0",
            ),
        }
    }
}

/// `size_is_users` says whether the user asked for the arena size that Vela was given, if any.
pub(crate) fn find(front_end: &FrontEnd, size_is_users: bool) -> impl Iterator<Item = Caveat> {
    let assumed = front_end.layout == Layout::Dedicated
        && front_end.arena_cache_size_from == SizeOrigin::Default;
    let overridden = !size_is_users
        && front_end
            .size_in_file
            .is_some_and(|size| size != i128::from(front_end.arena_cache_size));
    [
        assumed.then_some(Caveat::AssumedCacheSize),
        overridden.then_some(Caveat::OverriddenArenaSize),
        (front_end.areas.cache == Port::Axi1).then_some(Caveat::SramOnAxi1),
    ]
    .into_iter()
    .flatten()
}
