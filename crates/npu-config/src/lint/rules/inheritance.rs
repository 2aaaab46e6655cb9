//! `inherit`, which the front end follows anywhere and the core only upwards.

use itertools::Itertools;

use super::values::restated;
use crate::error::{Quoted, unknown};
use crate::lint::chain::{InheritChain, InheritChains};
use crate::lint::finding::{Code, Draft};
use crate::lint::key::Key;
use crate::lint::outline::{Entry, Outline, Section};
use crate::prelude::*;

const FAILS: &str = "Vela fails when the section is selected";
/// Only so many unknown parents get suggestions, since each is compared with every section's name.
const MOST_SUGGESTED: usize = 16;

pub(super) fn check(outline: &Outline, chains: &InheritChains) -> Vec<Draft> {
    let mut drafts = Vec::from_iter(outline.sections.iter().filter_map(late));
    let mut unknown_parents = 0;
    for child in chains.iter() {
        let Some(link) = child.link().filter(|link| !link.bare().contains('%')) else {
            continue;
        };
        let is_child = |other: &InheritChain| other.section.name == child.section.name;
        let Some(parent) = chains.ancestors(child).next() else {
            let suggests = unknown_parents < MOST_SUGGESTED;
            drafts.push(unknown_parent(outline, link, suggests));
            unknown_parents += 1;
            continue;
        };
        if chains.ancestors(child).any(is_child) {
            let draft = Code::UnknownParent
                .at(link.value_at(), "`inherit` leads back to this section")
                .error(FAILS);
            drafts.push(draft.advise("inherit from another section, or from none"));
        } else {
            drafts.extend(misspelt(link, parent.section));
            drafts.extend(unseen(outline, chains, child, parent, link));
        }
    }
    drafts
}

fn late(section: &Section) -> Option<Draft> {
    section.kind?;
    let link = section.entry(Key::Inherit)?;
    let above = section.known().take_while(|(key, _)| *key != Key::Inherit);
    let wiped = above.map(|(key, _)| key).filter(|it| it.is_read_by_core());
    let wiped = wiped.sorted().dedup().join(", ");
    (!wiped.is_empty()).then(|| {
        let mut header = section.header.clone();
        header.indent = section.entries[0].line.indent;
        let moved = [header.follow_with([link.line.text]), link.line.remove()];
        Code::LateInherit
            .at(&link.written.at, "`inherit` stands below other keys")
            .error(format_args!(
                "Vela reports those keys, but its core wipes them: {wiped}"
            ))
            .autofix("put `inherit` first", moved)
    })
}

fn unknown_parent(outline: &Outline, link: &Entry, suggests: bool) -> Draft {
    let (what, found) = ("the full name of a section", link.bare());
    let names = outline.selectable().map(|(_, section)| &section.name);
    let message = match suggests {
        true => unknown(what, found, names).to_string(),
        false => format!("expected {what}, found {}", Quoted(found)),
    };
    Code::UnknownParent
        .at(link.value_at(), message)
        .error("Vela fails when the section is selected, unless another file has the parent")
        .advise("correct the name, or check this file together with the parent's")
}

fn misspelt(link: &Entry, parent: &Section) -> Option<Draft> {
    let names = [parent.name.as_str(), link.value.text];
    (names[0] != names[1]).then(|| Code::ValueSpelling.misspelt(link.value_at(), names, FAILS))
}

fn unseen(
    outline: &Outline,
    chains: &InheritChains,
    child: &InheritChain,
    parent: &InheritChain,
    link: &Entry,
) -> Option<Draft> {
    let (name, header) = (Quoted(&parent.section.name), &parent.section.header.at);
    let why = match parent.kind == child.kind {
        true if header.start < child.section.header.at.start => return None,
        true => "comes after the section that inherits from it",
        false => "is of another kind than the section that inherits from it",
    };
    // A built-in section's `inherit` cannot be shown, so the user's section takes the blame.
    let is_users = outline.sources.span(&link.line.at).is_some();
    let at = if is_users { link.value_at() } else { header };
    let inherited = child.values.iter().flatten();
    let inherited = inherited.filter(|(key, _)| !child.own.contains_key(key));
    let lines = inherited.map(|(&key, entry)| {
        let ancestor = chains
            .ancestors(child)
            .find(|it| it.own.contains_key(&key))?;
        restated(outline, ancestor.section, key, entry)
    });
    // With this `inherit` gone, the front end would follow one in another file.
    let links = outline.named(&child.section.name);
    let is_only = links.filter_map(|it| it.entry(Key::Inherit)).count() == 1;
    let lines: Option<Vec<_>> = lines.collect();
    let lines = lines.filter(|_| is_only && child.values.is_some());
    let edit = lines.map(|lines| link.line.comment_out_for(lines));
    let draft = Code::UnseenParent
        .at(at, format_args!("{name} {why}"))
        .error("Vela reports that section's values, but its core does not inherit them");
    Some(draft.autofix("state the inherited keys in place of `inherit`", edit))
}
