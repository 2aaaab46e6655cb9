//! The family that a system config is for, and the port width that its name gives the core.

use itertools::Itertools;

use crate::error::Quoted;
use crate::lint::chain::{InheritChain, InheritChains};
use crate::lint::edit::Edit;
use crate::lint::finding::{Code, Draft};
use crate::lint::key::{Key, Kind};
use crate::lint::outline::Outline;
use crate::prelude::*;
use crate::{Family, regor};

/// Says which family each system config is for.
pub(super) struct Families<'l> {
    chains: &'l InheritChains<'l>,
    /// The family that the user named.
    asked: Option<Family>,
    /// Whether the files have sections for it by name, as Arm's have for every family.
    is_named_in_files: bool,
}

impl<'l> Families<'l> {
    pub(super) fn new(chains: &'l InheritChains<'l>, asked: Option<Family>) -> Self {
        let mut named = chains.usable(Kind::System).filter_map(in_name);
        Self {
            is_named_in_files: named.any(|family| Some(family) == asked),
            chains,
            asked,
        }
    }

    pub(super) fn of(&self, system: &InheritChain) -> Option<Family> {
        let inherited = || self.chains.ancestors(system).find_map(in_name);
        let by_ports = || has_several_ports(system).then_some(Family::U85);
        match in_name(system) {
            Some(named) if self.is_named_in_files => Some(named),
            named => self.asked.or(named).or_else(inherited).or_else(by_ports),
        }
    }
}

fn in_name(system: &InheritChain) -> Option<Family> {
    let name = system.section.short_name().to_ascii_uppercase();
    let named = Family::ALL.iter().filter(|it| name.contains(it.name()));
    named.min_by_key(|it| name.find(it.name())).copied()
}

/// Of Arm's and the vendors' files, only those for a U85 reach a memory through several ports.
fn has_several_ports(system: &InheritChain) -> bool {
    let mut values = system.values.iter().flatten();
    values.any(|(key, entry)| {
        matches!(key, Key::Speed(_, "ports_used")) && python_numbers::int(entry.bare()) > Some(1)
    })
}

pub(super) fn check(outline: &Outline, chains: &InheritChains, families: &Families) -> Vec<Draft> {
    let check = |system: &InheritChain| {
        let (name, known) = (system.section.short_name(), families.of(system));
        let family = known.unwrap_or(Family::U55);
        let (real, assumed) = (family.port_bytes(), regor::port_bytes(name));
        if real == assumed {
            return None;
        }
        let starts = if family == Family::U55 {
            "does not start"
        } else {
            "starts"
        };
        let draft = Code::PortWidth.at(
            &system.section.written.at,
            format_args!(
                "{} {starts} with `Ethos_U55`, so Vela's core takes ports to be {assumed} bytes wide",
                Quoted(name)
            ),
        );
        let consequence = format!(
            "a {family}'s are {real}, so it is scheduled at {} the bandwidth that Vela reports{}",
            if assumed > real { "twice" } else { "half" },
            bandwidths(system, real, assumed).unwrap_or_default(),
        );
        let (draft, unless) = match known {
            Some(_) => (draft.error(consequence), ""),
            None => (
                draft.warning(consequence),
                "; if this is for a U65 or U85, name the accelerator",
            ),
        };
        let new = renamed(name, family);
        let repair = format!(
            "rename it {}, also in --system-config, unless its clock scales already allow for \
             this; the schedule changes{unless}",
            Quoted(&new)
        );
        Some(draft.offer(repair, renaming(outline, chains, system, &new)))
    };
    chains.usable(Kind::System).filter_map(check).collect()
}

/// Both readings of each memory's bandwidth.
fn bandwidths(system: &InheritChain, real: u32, assumed: u32) -> Option<String> {
    let values = system.values.as_ref()?;
    let both = system.ports()?.into_iter().dedup().map(|memory| {
        let factor = |quantity| match values.get(&Key::Speed(memory, quantity)) {
            Some(entry) => python_numbers::float(entry.bare()),
            None => Some(1.0),
        };
        let share = factor("clock_scale")? * factor("ports_used")?;
        let [reported, used] = [real, assumed].map(|width| (share * f64::from(width)) as f32);
        Some(format!("{memory} {used} for {reported}"))
    });
    let both: Vec<_> = both.collect::<Option<_>>()?;
    Some(format!(" (bytes a cycle: {})", both.join(", ")))
}

fn renamed(name: &str, family: Family) -> String {
    let is_prefix =
        |(start, _): &(&str, &str)| start.replace('-', "_").eq_ignore_ascii_case("Ethos_U55");
    match name.split_at_checked("Ethos_U55".len()).filter(is_prefix) {
        Some((_, rest)) => format!("Ethos_{family}{rest}"),
        None => format!("Ethos_{family}_{name}"),
    }
}

/// The edits to the headers of `system` and to each `inherit` of it. None if the name is taken.
fn renaming(
    outline: &Outline,
    chains: &InheritChains,
    system: &InheritChain,
    new: &str,
) -> Vec<Edit> {
    let full = format!("{}{new}", Kind::System.prefix());
    let is_free = outline.named(&full).next().is_none();
    let headers = outline.named(&system.section.name).map(|it| &it.written.at);
    let links = chains.children(system).filter_map(InheritChain::link);
    let places = headers.chain(links.map(|link| link.value_at()));
    let edits = places.map(|at| Edit::replace(at, &full));
    edits.filter(|_| is_free).collect()
}
