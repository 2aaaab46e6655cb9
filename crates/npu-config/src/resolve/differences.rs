//! Comparing the values of the two readers.

use crate::prelude::*;
use crate::{Area, Core, CoreMemory, Difference, FrontEnd};

pub(super) fn between(front_end: &FrontEnd, core: &Core) -> Vec<Difference> {
    let accelerator =
        (front_end.accelerator != core.accelerator).then_some(Difference::Accelerator {
            front_end: front_end.accelerator,
            core: core.accelerator,
        });
    let placements = Area::ALL.iter().filter_map(|&area| {
        let (front_end, core) = (front_end.placement(area), core.areas[area].memory);
        (front_end != core).then_some(Difference::Placement {
            area,
            front_end,
            core,
        })
    });
    let speeds = core.memories().flat_map(|core| speeds(front_end, core));
    itertools::chain!(accelerator, placements, speeds).collect()
}

fn speeds(front_end: &FrontEnd, core: &CoreMemory) -> impl Iterator<Item = Difference> {
    let memory = core.memory;
    let stated = front_end.memory(memory);
    let whole = |field, front_end: i64, core: u32| {
        (front_end != i64::from(core)).then_some((field, front_end as f64, f64::from(core)))
    };
    let (reported, used) = (front_end.bytes_per_cycle(memory), core.bytes_per_cycle);
    // The core's figure has single precision and six decimals.
    let agree = reported == used || (reported / used - 1.0).abs() <= 1e-6 * (1.0 + 1.0 / used);
    let fields = [
        (!agree).then_some(("bytes_per_cycle", reported, used)),
        whole("burst_length", stated.burst_length, core.burst_length),
        whole("read_latency", stated.read_latency, core.read_latency),
        whole("write_latency", stated.write_latency, core.write_latency),
    ];
    fields
        .into_iter()
        .flatten()
        .map(move |(field, front_end, core)| Difference::Speed {
            memory,
            field,
            front_end,
            core,
        })
}
