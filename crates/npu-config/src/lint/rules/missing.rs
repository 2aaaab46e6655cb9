//! Keys that a section needs and does not have.

use itertools::{Itertools, iproduct};

use crate::error::Quoted;
use crate::lint::chain::{InheritChain, InheritChains, Ports};
use crate::lint::finding::{Code, Draft, Fix};
use crate::lint::key::{Key, Kind, Meaning};
use crate::prelude::*;
use crate::regor::{self, QUANTITIES};
use crate::{Area, Areas, Family, Memory, Port};

/// Those of `keys` that a section lacks. If it only varies its parent, the finding is the parent's.
fn lacking(chains: &InheritChains, child: &InheritChain, keys: Vec<Key>) -> Vec<Key> {
    let is_stated = |&key: &Key| child.section.entry(key).is_some();
    let mut ancestors = chains.ancestors(child);
    let has_complete_parent =
        (ancestors.next()).is_some_and(|it| it.kind == child.kind && it.is_complete());
    match has_complete_parent && !child.kind.links().iter().any(is_stated) {
        true => Vec::new(),
        false => child.lacks(keys),
    }
}

fn missing(code: Code, chain: &InheritChain, keys: &[Key]) -> Option<Draft> {
    let (section, list) = (chain.section, keys.iter().format(", "));
    let message = format_args!("{} has no {list}", Quoted(section.short_name()));
    (!keys.is_empty()).then(|| code.at(&section.header.at, message))
}

/// Writes each of `keys` with its `value`. That is only offered if an unknown key may be one of them.
fn add(
    draft: Draft,
    fix: Fix,
    chain: &InheritChain,
    keys: &[Key],
    value: impl Fn(Key) -> String,
) -> Draft {
    let section = chain.section;
    let is_meant = |meaning| matches!(meaning, Meaning::Like(key) if keys.contains(&key));
    let in_doubt = section.entries.iter().any(|entry| is_meant(entry.meaning));
    let lines = Vec::from_iter(keys.iter().map(|&key| format!("{key}={}", value(key))));
    let repair = format!("state the true values, or else {}", lines.join(", "));
    let fix = if in_doubt { Fix::Offered } else { fix };
    draft.repair(fix, repair, [section.last_line().follow_with(lines)])
}

pub(super) fn in_links(
    chains: &InheritChains,
    chain: &InheritChain,
    keys: Vec<Key>,
) -> Option<Draft> {
    let keys = lacking(chains, chain, keys);
    let default = match chain.kind {
        Kind::System => Memory::Sram.name(),
        Kind::Mode => Port::Axi0.name(),
    };
    let draft = missing(Code::MissingKey, chain, &keys)?.error(format_args!(
        "Vela reports {default}, but its core has no default, and fails"
    ));
    // A section that lacks several may be meant to go with another file.
    let fix = match chain.lacks(chain.kind.links()).len() {
        1 => Fix::Automatic,
        _ => Fix::Offered,
    };
    Some(add(draft, fix, chain, &keys, |_| default.into()))
}

pub(super) fn clock(chains: &InheritChains, system: &InheritChain) -> Option<Draft> {
    let keys = lacking(chains, system, [Key::CoreClock].into());
    let draft = missing(Code::MissingKey, system, &keys)?;
    let draft = draft.warning("Vela takes 1 Hz, so the times in its summary mean nothing");
    Some(draft.advise("state the NPU's clock in hertz, such as core_clock=400e6"))
}

/// The keys that a system config needs for the memory modes that are `legal` with it.
pub(super) fn in_system(
    chains: &InheritChains,
    system: &InheritChain,
    ports: Ports,
    legal: &[Areas<Port>],
    family: Option<Family>,
) -> Vec<Draft> {
    let used = iproduct!(legal, Area::ALL).map(|(areas, &area)| areas[area]);
    let used = Vec::from_iter(used.sorted().dedup());
    let links = used.iter().copied().map(Key::Port).collect();
    let mut drafts = Vec::from_iter(in_links(chains, system, links));
    for memory in used.iter().map(|&port| ports[port as usize]).dedup() {
        let speeds = |quantities: &[&'static str]| {
            Vec::from_iter(quantities.iter().map(|it| Key::Speed(memory, it)))
        };
        let keys = speeds(&["burst_length", "read_latency", "write_latency"]);
        let keys = lacking(chains, system, keys);
        let is_described = system.lacks(speeds(&QUANTITIES)).len() < QUANTITIES.len();
        drafts.extend(timings(system, &keys, is_described));

        let keys = match memory {
            _ if family != Some(Family::U85) => continue,
            Memory::Sram | Memory::Dram => system.lacks(speeds(&["max_reads", "max_writes"])),
            _ => system.lacks(speeds(&["max_reads"])),
        };
        drafts.extend(missing(Code::MissingU85Key, system, &keys).map(|draft| {
            let consequence =
                "Vela schedules a U85 for one transaction in flight, and never says so";
            let repair = "state how many reads and writes the memory takes at once; \
                          `npu-config emit ini` shows Arm's figures";
            draft.warning(consequence).advise(repair)
        }));
    }
    drafts
}

fn timings(system: &InheritChain, keys: &[Key], is_described: bool) -> Option<Draft> {
    let consequence = match is_described {
        true => "Vela reports a burst length of 1 and latencies of 0, but compiles with 64 and 1",
        false => "Vela's core fails, since no key describes the memory",
    };
    // With these keys alone, a memory would pass for one at a port's full speed.
    let fix = match is_described && system.lacks(Kind::System.links()).len() < 2 {
        true => Fix::Automatic,
        false => Fix::Offered,
    };
    let draft = missing(Code::MissingKey, system, keys)?.error(consequence);
    Some(add(draft, fix, system, keys, |key| match key {
        Key::Speed(_, quantity) => regor::default_of(quantity).to_string(),
        _ => String::new(),
    }))
}
