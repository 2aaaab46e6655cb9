//! What may make the answer other than it seems.

use accelkit::{output, setup};
use npu_config::{Budget, Layout, Options};
use npu_fit::Fit;

pub(super) fn of_skipped(fit: &Fit, options: &Options) {
    for skipped in fit.skipped() {
        output::warn(format_args!(
            "left out {}, {}, {} and every setup with the same fault: {}",
            skipped.accelerator,
            skipped.system_config,
            skipped.memory_mode,
            setup::error(&skipped.reason, options)
        ));
    }
}

/// Only `--arena-cache-size` can give the winner a cache beyond the budget.
pub(super) fn of_reserved_cache(fit: &Fit, budget: &Budget) {
    let setup = fit.winner().map(|it| &it.setup);
    let dedicated = setup.filter(|it| it.layout() == Layout::Dedicated);
    let cache = dedicated.and_then(|it| it.memory_mode().arena_cache_size);
    if let Some((cache, sram)) = cache
        .zip(budget.sram_bytes)
        .filter(|(cache, sram)| cache > sram)
    {
        output::warn(format_args!(
            "the model stays within --sram {sram}, but a firmware with these settings reserves a \
             cache of {cache} bytes; leave out --arena-cache-size"
        ));
    }
}

/// A maker's file is for one NPU, but seldom says which.
pub(super) fn of_unknown_family(fit: &Fit) {
    let best = &fit.best().setup;
    let name = &best.system_config().name;
    let mut setups = fit.candidates().map(|it| &it.setup);
    if setups.any(|it| {
        it.system_config().name == *name && it.accelerator().family() != best.accelerator().family()
    }) {
        output::note(format_args!(
            "{name} names no family, so it was tried with each; give --accelerator-config if it \
             describes one chip"
        ));
    }
}
