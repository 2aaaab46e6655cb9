//! The keys that Vela knows, and which of them a misspelt one stands for.

use core::fmt;

use itertools::{Itertools, iproduct};

use crate::names::{comparable, edit_distance};
use crate::prelude::*;
use crate::regor::QUANTITIES;
use crate::sections::{MEMORY_MODE, SYSTEM_CONFIG};
use crate::{Area, Memory, Port};

/// A key with at most this many wrong letters is surely a typing error.
const MAX_TYPOS: usize = 2;

/// The two kinds of section that Vela's options select.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    System,
    Mode,
}

impl Kind {
    pub(super) const BOTH: [Self; 2] = [Self::System, Self::Mode];

    pub(super) fn prefix(self) -> &'static str {
        match self {
            Self::System => SYSTEM_CONFIG,
            Self::Mode => MEMORY_MODE,
        }
    }

    /// The keys that lead from an area to its memory.
    pub(super) fn links(self) -> Vec<Key> {
        match self {
            Self::System => Port::BOTH.map(Key::Port).into(),
            Self::Mode => Area::ALL.iter().copied().map(Key::Area).collect(),
        }
    }

    pub(super) fn keys(self) -> Vec<Key> {
        let mut keys = self.links();
        match self {
            Self::System => {
                let speeds = iproduct!(Memory::ALL.iter().copied(), QUANTITIES);
                keys.push(Key::CoreClock);
                keys.extend(speeds.map(|(memory, quantity)| Key::Speed(memory, quantity)));
            }
            Self::Mode => keys.push(Key::ArenaSize),
        }
        keys.push(Key::Inherit);
        keys
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Inherit,
    CoreClock,
    Port(Port),
    /// A memory, and one of [`QUANTITIES`].
    Speed(Memory, &'static str),
    Area(Area),
    ArenaSize,
}

impl Key {
    pub(super) fn is_read_by_core(self) -> bool {
        !matches!(self, Self::CoreClock | Self::ArenaSize)
    }

    pub(super) fn is_read_by_front_end(self) -> bool {
        !matches!(self, Self::Speed(_, "max_reads" | "max_writes"))
    }

    /// Whether the key takes a name, and `value` is one of those.
    fn takes_name(self, value: &str) -> bool {
        match self {
            Self::Port(_) => value.parse::<Memory>().is_ok(),
            Self::Area(_) => value.parse::<Port>().is_ok(),
            _ => false,
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Inherit => "inherit",
            Self::CoreClock => "core_clock",
            Self::Port(port) => port.key(),
            Self::Speed(memory, quantity) => return write!(f, "{memory}_{quantity}"),
            Self::Area(area) => area.key(),
            Self::ArenaSize => "arena_cache_size",
        })
    }
}

/// What a written key stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// It is this key, in some letter case.
    Known(Key),
    /// It is so close to this key that the repair is automatic.
    Misspelt(Key),
    /// It resembles this key, so the repair is only offered.
    Like(Key),
    Unknown,
}

/// The keys that a section can have, each with its name in lower case.
pub(super) struct KnownKeys(Vec<(String, Key)>);

impl KnownKeys {
    pub(super) fn of(kinds: &[Kind]) -> Self {
        let keys = kinds.iter().flat_map(|kind| kind.keys()).sorted().dedup();
        Self(Vec::from_iter(
            keys.map(|key| (comparable(&key.to_string()), key)),
        ))
    }

    pub(super) fn find(&self, written: &str) -> Option<Key> {
        let mut keys = self.0.iter();
        let found = keys.find(|(name, _)| name.eq_ignore_ascii_case(written));
        found.map(|&(_, key)| key)
    }

    /// The meaning of `written=value`, whose key is not known, in a section that sets the keys
    /// `taken` and has the memories `attached`.
    pub(super) fn guess(
        &self,
        (written, value): (&str, &str),
        taken: &[Key],
        attached: &[Memory],
    ) -> Meaning {
        let typed = comparable(written).replace(['-', ' ', '.'], "_");
        let ranked = self.0.iter().filter_map(|(name, key)| {
            let is_part = 2 * typed.len() > name.len()
                && (name.contains(&typed) || has_words_of(name, &typed));
            let reach = (name.len() / 3).max(MAX_TYPOS);
            if !is_part && typed.len().abs_diff(name.len()) > reach {
                return None;
            }
            let distance = edit_distance(typed.as_bytes(), name.as_bytes());
            let is_idle = matches!(key, Key::Speed(memory, _) if !attached.contains(memory));
            let doubt = distance.min(MAX_TYPOS + 1);
            let rank = (doubt, !is_part, is_idle, distance, taken.contains(key));
            (is_part || distance <= reach).then_some((rank, *key))
        });
        match ranked.min_set_by_key(|&(rank, _)| rank)[..] {
            [] => Meaning::Unknown,
            [((doubt, ..), key)]
                if !taken.contains(&key) && (doubt <= MAX_TYPOS || key.takes_name(value)) =>
            {
                Meaning::Misspelt(key)
            }
            [(_, key), ..] => Meaning::Like(key),
        }
    }
}

/// Whether `name` has all the words of `short`, in their order.
fn has_words_of(name: &str, short: &str) -> bool {
    let mut words = name.split('_');
    short.split('_').all(|word| words.any(|it| it == word))
}
