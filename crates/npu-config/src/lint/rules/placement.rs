//! Which system configs go with which memory modes.
//!
//! Even Arm's own file has pairs that Vela rejects. So a section is at fault only if it
//! goes with no other.

use itertools::iproduct;

use super::missing;
use super::port_width::Families;
use crate::front_end;
use crate::lint::chain::{InheritChain, InheritChains, Ports};
use crate::lint::finding::{Code, Draft};
use crate::lint::key::{Key, Kind};
use crate::prelude::*;
use crate::{Area, Areas, ErrorKind, Memory, Port};

pub(super) fn check(chains: &InheritChains, families: &Families) -> Vec<Draft> {
    let systems = Vec::from_iter(chains.usable(Kind::System).map(|it| (it, it.ports())));
    let modes = Vec::from_iter(chains.usable(Kind::Mode).map(|it| (it, it.areas())));
    let any_ports = [[Memory::Sram, Memory::Dram], [Memory::Dram, Memory::Sram]];
    let any_areas = iproduct!(Port::BOTH, Port::BOTH, Port::BOTH);
    let any_areas = any_areas.map(|(constants, arena, cache)| Areas {
        constants,
        arena,
        cache,
    });
    let all_ports = choices(&systems, any_ports);
    let all_areas = choices(&modes, any_areas);

    let mut drafts = Vec::new();
    let mut any_mode_fits = modes.is_empty();
    for (mode, areas) in modes {
        let Some(areas) = areas else { continue };
        let faults = all_ports.iter().map(|&ports| place(ports, areas).err());
        match faults.collect::<Option<Vec<_>>>() {
            Some(faults) => drafts.extend(faults.first().map(|fault| illegal_mode(mode, fault))),
            None => any_mode_fits = true,
        }
        drafts.extend(missing::in_links(chains, mode, Kind::Mode.links()));
    }
    for (system, ports) in systems {
        drafts.extend(missing::clock(chains, system));
        let Some(ports) = ports else { continue };
        let legal = all_areas.iter().filter(|&&it| place(ports, it).is_ok());
        let legal = Vec::from_iter(legal.copied());
        if legal.is_empty() && any_mode_fits {
            drafts.push(illegal_system(system, ports));
        }
        let family = families.of(system);
        drafts.extend(missing::in_system(chains, system, ports, &legal, family));
    }
    drafts
}

/// The values that the sections have, or `any` if there are none or one is not known.
fn choices<T: Copy + PartialEq>(
    sections: &[(&InheritChain, Option<T>)],
    any: impl IntoIterator<Item = T>,
) -> Vec<T> {
    let known: Option<Vec<_>> = sections.iter().map(|&(_, value)| value).collect();
    let known = known.filter(|known| !known.is_empty());
    known.unwrap_or_else(|| any.into_iter().collect())
}

fn place(ports: Ports, areas: Areas<Port>) -> Result<Areas<Memory>, (Area, ErrorKind)> {
    front_end::placement(ports.map(Memory::name), areas)
}

const RULE: &str = "keep constants in DRAM or flash, the arena in SRAM or DRAM and the cache in SRAM, or all on the SRAM's port";

fn illegal_mode(mode: &InheritChain, (area, fault): &(Area, ErrorKind)) -> Draft {
    let entry = mode.section.entry(Key::Area(*area));
    let at = entry.map_or(&mode.section.header.at, |entry| entry.value_at());
    Code::Placement
        .at(at, fault)
        .error("Vela rejects this memory mode with every system config here")
        .advise(RULE)
}

fn illegal_system(system: &InheritChain, [first, second]: Ports) -> Draft {
    let message = format_args!("no memory mode suits {first} on Axi0 and {second} on Axi1");
    Code::Placement
        .at(&system.section.header.at, message)
        .error("Vela rejects this system config with every memory mode here")
        .advise(RULE)
}
