//! What may make the answer other than it seems.

use std::fmt;

use npu_config::Layout;

use crate::Fit;

/// Something about a whole search that deserves a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caveat {
    /// The winner's dedicated cache, whose size was given, is larger than the budget.
    #[non_exhaustive]
    ReservedCache {
        /// What the firmware sets aside.
        cache_bytes: u64,
        /// The budget.
        sram_bytes: u64,
    },
    /// A maker's file is for one NPU, but seldom says which.
    #[non_exhaustive]
    UnknownFamily {
        /// That of the best setup, which was tried with other families too.
        system_config: String,
    },
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ReservedCache {
                cache_bytes,
                sram_bytes,
            } => write!(
                f,
                "the model stays within --sram {sram_bytes}, but a firmware with these settings \
                 reserves a cache of {cache_bytes} bytes; leave out --arena-cache-size"
            ),
            Self::UnknownFamily { system_config } => write!(
                f,
                "{system_config} names no family, so it was tried with each; give \
                 --accelerator-config if it describes one chip"
            ),
        }
    }
}

impl Fit {
    /// What the user may not have meant.
    pub fn caveats(&self) -> Vec<Caveat> {
        let found = [self.reserved_cache(), self.unknown_family()];
        found.into_iter().flatten().collect()
    }

    fn reserved_cache(&self) -> Option<Caveat> {
        let setup = &self.winner()?.setup;
        let cache_bytes = setup.memory_mode().arena_cache_size?;
        let sram_bytes = self.budget().sram_bytes?;
        let is_over = setup.layout() == Layout::Dedicated && cache_bytes > sram_bytes;
        is_over.then_some(Caveat::ReservedCache {
            cache_bytes,
            sram_bytes,
        })
    }

    fn unknown_family(&self) -> Option<Caveat> {
        let best = &self.best().setup;
        let (name, family) = (&best.system_config().name, best.accelerator().family());
        let mut setups = self.candidates().map(|it| &it.setup);
        let is_shared = setups
            .any(|it| it.system_config().name == *name && it.accelerator().family() != family);
        is_shared.then(|| Caveat::UnknownFamily {
            system_config: name.clone(),
        })
    }
}
