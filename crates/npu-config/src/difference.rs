//! The values on which the two readers end up apart.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use crate::{Accelerator, Area, Core, CoreMemory, FrontEnd, Memory};

/// A value that Vela reports one way and compiles with another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "`front_end` and `core` are what each reader has"
)]
pub enum Difference {
    /// The NPU's size.
    #[non_exhaustive]
    Accelerator {
        front_end: Accelerator,
        core: Accelerator,
    },
    /// The memory that an area is in.
    #[non_exhaustive]
    Placement {
        area: Area,
        front_end: Memory,
        core: Memory,
    },
    /// A field of a [`CoreMemory`], for a memory in use.
    #[non_exhaustive]
    Speed {
        memory: Memory,
        field: &'static str,
        front_end: f64,
        core: f64,
    },
}

impl Difference {
    /// What differs: `accelerator`, an [`Area`], or a name such as `Sram.bytes_per_cycle`.
    pub(crate) fn subject(&self) -> String {
        match self {
            Self::Accelerator { .. } => "accelerator".into(),
            Self::Placement { area, .. } => area.to_string(),
            Self::Speed { memory, field, .. } => format!("{memory}.{field}"),
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (front_end, core): (&dyn fmt::Display, &dyn fmt::Display) = match self {
            Self::Accelerator { front_end, core } => (front_end, core),
            Self::Placement {
                front_end, core, ..
            } => (front_end, core),
            Self::Speed {
                front_end, core, ..
            } => (front_end, core),
        };
        write!(
            f,
            "{} is reported as {front_end} but compiled as {core}",
            self.subject()
        )
    }
}

pub(crate) fn between(front_end: &FrontEnd, core: &Core) -> Vec<Difference> {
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
    accelerator
        .into_iter()
        .chain(placements)
        .chain(speeds)
        .collect()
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
