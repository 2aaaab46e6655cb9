//! What may make the answer other than it seems.

use npu_config::Layout;
use plain_text::printable;

use crate::Fit;

impl Fit {
    /// What the user may not have meant, by the best setup or by the search as a whole.
    pub fn warnings(&self) -> Vec<String> {
        let best = &self.best().setup;
        let of_setup = best.caveats().iter().map(ToString::to_string);
        let obstacles = self
            .estimator
            .runtime
            .obstacles(best.accelerator().family());
        let of_setup = of_setup.chain(obstacles.iter().map(ToString::to_string));
        let others = [
            self.unoffered_dram(),
            self.reserved_cache(),
            self.unknown_family(),
        ];
        of_setup.chain(others.into_iter().flatten()).collect()
    }

    fn unoffered_dram(&self) -> Option<String> {
        let advice = "setups that need DRAM were left out; if your board has some, give --dram";
        (self.lacks_dram && self.winner().is_none()).then(|| advice.into())
    }

    /// A dedicated cache whose size was given can be larger than the budget that the model meets.
    fn reserved_cache(&self) -> Option<String> {
        let setup = &self.winner()?.setup;
        let cache_bytes = setup.memory_mode().arena_cache_size?;
        let sram_bytes = self.budget().sram_bytes?;
        (setup.layout() == Layout::Dedicated && cache_bytes > sram_bytes).then(|| {
            format!(
                "the model stays within --sram {sram_bytes}, but a firmware with these settings \
                 reserves a cache of {cache_bytes} bytes; leave out --arena-cache-size"
            )
        })
    }

    /// A maker's file is for one NPU, but seldom says which.
    fn unknown_family(&self) -> Option<String> {
        let best = &self.best().setup;
        let (name, family) = (&best.system_config().name, best.accelerator().family());
        let mut setups = self.candidates().map(|it| &it.setup);
        let is_shared = setups
            .any(|it| it.system_config().name == *name && it.accelerator().family() != family);
        let advice = "give --accelerator-config if it describes one chip";
        let name = printable(name);
        is_shared.then(|| format!("{name} names no family, so it was tried with each; {advice}"))
    }
}
