//! What a repair does to the values that Vela compiles with.

use core::fmt;

use super::key::{Key, Kind};
use super::outline::{Outline, Section};
use crate::Error;
use crate::error::Quoted;
use crate::prelude::*;
use crate::regor::{self, Scan};
use crate::source::Sources;

/// A value that Vela compiles with, before and after a repair. Models may be scheduled differently.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Change {
    /// The section's full name after the repair.
    pub section: String,
    /// A key, or `port_bytes` for the width that the section's name implies.
    pub key: String,
    /// The old value, or `None` if Vela had not even a default.
    pub before: Option<String>,
    /// The new value, or `None` if Vela has not even a default.
    pub after: Option<String>,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] =
            [&self.before, &self.after].map(|value| Quoted(value.as_deref().unwrap_or_default()));
        let Self { section, key, .. } = self;
        write!(
            f,
            "{key} of {} was {before} and is {after}",
            Quoted(section)
        )
    }
}

/// Compares two versions of the files. No repair adds, moves or removes a selectable section.
pub(super) fn between(old: &Sources, new: &Sources) -> Result<Vec<Change>, Error> {
    let (old, new) = (Version::of(old)?, Version::of(new)?);
    let mut changes = Vec::new();
    for ((_, was), (kind, is)) in old.outline.selectable().zip(new.outline.selectable()) {
        // What the core never reached has no schedule to change.
        let Some((before, after)) = old.values(kind, was).zip(new.values(kind, is)) else {
            continue;
        };
        let differing = before.into_iter().zip(after).filter(|(a, b)| a != b);
        changes.extend(differing.map(|((key, before), (_, after))| Change {
            section: is.name.clone(),
            key,
            before,
            after,
        }));
    }
    Ok(changes)
}

struct Version<'a> {
    outline: Outline<'a>,
    scan: Scan<'a>,
}

impl<'a> Version<'a> {
    fn of(sources: &'a Sources) -> Result<Self, Error> {
        Ok(Self {
            outline: Outline::read(sources)?,
            scan: Scan::unselected(&sources.text),
        })
    }

    /// Each value of `section` that shapes a schedule.
    fn values(&self, kind: Kind, section: &Section) -> Option<Vec<(String, Option<String>)>> {
        let settings = self.scan.section(section.written.text)?;
        let value = |key: Key| {
            let name = key.to_string();
            let value = match key {
                Key::Inherit | Key::CoreClock => return None,
                Key::ArenaSize => self
                    .outline
                    .substituted(section, &name)
                    .and_then(Result::ok),
                Key::Speed(_, quantity) => {
                    let default = || regor::default_of(quantity).to_string();
                    Some(settings.shown(&name).unwrap_or_else(default))
                }
                Key::Port(_) | Key::Area(_) => settings.shown(&name),
            };
            Some((name, value))
        };
        let mut values = Vec::from_iter(kind.keys().into_iter().filter_map(value));
        if kind == Kind::System {
            let width = regor::port_bytes(section.short_name());
            values.push(("port_bytes".into(), Some(width.to_string())));
        }
        Some(values)
    }
}
