//! Why the core does not read what the front end reads.

use alloc::collections::BTreeSet;
use core::fmt;

use itertools::{Itertools, iproduct};

use crate::front_end::{Entry, InheritChain, Reading};
use crate::prelude::*;
use crate::regor::{QUANTITIES, Scan, Settings};
use crate::source::{Sources, TextRange};
use crate::{Area, Cause, Core, Port, Span};

/// Something in the selected sections that the core drops, or reads its own way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Misreading {
    /// Why the readers differ.
    pub cause: Cause,
    /// The text to blame, if it is in a user's file.
    pub span: Option<Span>,
    /// The keys that the front end sees and the core loses through this, in their right spelling.
    pub dropped: Vec<String>,
}

/// The cause alone, or with the first keys that it loses.
impl fmt::Display for Misreading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = self.cause;
        match self.dropped.as_slice() {
            [] => write!(f, "{cause}"),
            [first, second, _, _, ..] => {
                let more = self.dropped.len() - 2;
                write!(f, "{cause} (lost: {first}, {second} and {more} more)")
            }
            few => write!(f, "{cause} (lost: {})", few.iter().format(", ")),
        }
    }
}

/// A cause, the text to blame, and the key that it loses.
type Finding = (Cause, TextRange, Option<String>);

/// Compares where each reader took each key from. The result is in the order of the text.
pub(super) fn find(
    sources: &Sources,
    front_end: &Reading,
    scan: &Scan,
    core: Option<&Core>,
) -> Vec<Misreading> {
    let asked = front_end.values.accelerator;
    let memories = Area::ALL.iter().map(|&it| front_end.values.placement(it));
    let memories = BTreeSet::from_iter(memories);
    let system_keys = Port::BOTH.iter().map(|port| port.key().into()).chain(
        iproduct!(memories, QUANTITIES).map(|(memory, quantity)| format!("{memory}_{quantity}")),
    );
    let mode_keys = Area::ALL.iter().map(|area| area.key().into());

    let blame = |entry: &Entry, key: &str| blame(entry, key, sources, scan);
    let mut findings = lost_keys(&front_end.system, &scan.system, system_keys, blame);
    findings.extend(lost_keys(&front_end.mode, &scan.mode, mode_keys, blame));
    findings.extend(joined_lines(sources, scan).map(|at| (Cause::JoinedFiles, at, None)));
    if scan.port_bytes() != asked.family().port_bytes() {
        findings.push((Cause::PortWidth, front_end.system.header().clone(), None));
    }
    if let Some(at) = scan.architecture()
        && core.is_some_and(|core| core.accelerator != asked)
    {
        findings.push((Cause::Architecture, at.clone(), None));
    }

    findings.sort_by_key(|(cause, at, _)| (at.start, *cause));
    let alike = findings.chunk_by(|a, b| (a.0, &a.1) == (b.0, &b.1));
    alike
        .map(|group| Misreading {
            cause: group[0].0,
            span: sources.span(&group[0].1),
            dropped: group.iter().filter_map(|(_, _, key)| key.clone()).collect(),
        })
        .collect()
}

fn lost_keys(
    chain: &InheritChain,
    kept: &Settings,
    keys: impl Iterator<Item = String>,
    blame: impl Fn(&Entry, &str) -> Option<(Cause, TextRange)>,
) -> Vec<Finding> {
    // Past the first link that breaks, the core never looks, so no line there is to blame.
    let broken_link = chain.links().find_map(|link| blame(link, "inherit"));
    let lost = keys.filter_map(|key| {
        let (cause, at) = match (chain.entry(&key), kept.at(&key)) {
            (Some(entry), at) if at != Some(&entry.key_at) => {
                blame(entry, &key).or(broken_link.clone())?
            }
            (None, Some(at)) if chain.has_in_a_value(at) => {
                return Some((Cause::Continuation, at.clone(), None));
            }
            _ => return None,
        };
        Some((cause, at, Some(key)))
    });
    lost.collect()
}

/// What keeps the core from reading `entry` as `key`.
fn blame(entry: &Entry, key: &str, sources: &Sources, scan: &Scan) -> Option<(Cause, TextRange)> {
    let start = entry.key_at.start;
    let before = sources.text[..start].trim_end_matches([' ', '\t']);
    let cause = match scan.losses.iter().find(|loss| loss.lost.contains(&start)) {
        Some(loss) => return Some((loss.cause, loss.at.clone())),
        None if entry.is_default => Cause::DefaultSection,
        None if entry.key != key => Cause::KeyCase,
        None if before.ends_with('\r') => {
            // One warning for the line as the core sees it, however many keys it holds.
            let line = before.rfind('\n').map_or(0, |newline| newline + 1);
            let first = line + before[line..].find('\r')?;
            return Some((Cause::CarriageReturn, first..first + 1));
        }
        None => return None,
    };
    Some((cause, entry.key_at.clone()))
}

/// The last lines of files that swallow a header, or take a comment into their value.
fn joined_lines(sources: &Sources, scan: &Scan) -> impl Iterator<Item = TextRange> {
    let files = sources.extents().filter(|file| !file.is_empty());
    files.tuple_windows().filter_map(|(file, next)| {
        let last = sources.text[file.clone()].rsplit('\n').next()?;
        let first = sources.text[next.clone()].lines().next()?;
        let harmed = match first.trim_start().chars().next()? {
            '[' => !scan.has_header_in(&(next.start..next.start + first.len())),
            _ => !last.trim_start().starts_with([';', '[']),
        };
        (harmed && !last.trim().is_empty()).then(|| file.end - last.len()..file.end)
    })
}
