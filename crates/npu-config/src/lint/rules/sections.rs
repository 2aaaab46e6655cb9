//! Headers, and the sections that only one reader sees.

use itertools::Itertools;

use super::values::restated;
use crate::error::Quoted;
use crate::lint::edit::Edit;
use crate::lint::finding::{Code, Draft, REJECTED};
use crate::lint::key::{Key, Kind};
use crate::lint::outline::{Outline, Section};
use crate::prelude::*;
use crate::regor;

pub(super) fn check(outline: &Outline) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for section in &outline.sections {
        drafts.extend(match section.kind {
            Some(kind) => name(kind, section),
            None if section.is_default() => Some(default(outline, section)),
            None => Some(foreign(section)),
        });
        if !section.is_default() {
            drafts.extend(redefined(outline, section));
        }
    }
    drafts
}

fn name(kind: Kind, section: &Section) -> Option<Draft> {
    let (at, short) = (&section.written.at, section.short_name());
    if section.written.text != section.name {
        let names = [&section.name, section.written.text];
        return Some(Code::SectionName.misspelt(at, names, "Vela does not find the section"));
    }
    let consequence = match short {
        "" | "internal-default" => "Vela's options cannot select the section",
        _ if short.contains(['\\', '\0']) || short.starts_with('"') => {
            "Vela's core unquotes the name that selects the section, and then does not find it"
        }
        _ if kind == Kind::System && short.contains('/') => {
            "Vela fails to write the summary, whose file is named after the section"
        }
        _ => return None,
    };
    let message = format_args!("expected a name that Vela can use, found {}", Quoted(short));
    let draft = Code::SectionName.at(at, message).error(consequence);
    Some(draft.advise("make the name of letters, digits and `_`"))
}

/// A section of neither kind.
fn foreign(section: &Section) -> Draft {
    let (at, name) = (&section.header.at, Quoted(&section.name));
    let draft = if section.name == "architecture" {
        Code::Architecture
            .at(at, "`[architecture]` overrides --accelerator-config")
            .error("Vela reports the NPU that was asked for, but compiles for the size stated here")
    } else if regor::is_own_section(&section.name) {
        Code::CoreSection
            .at(at, format!("only Vela's core reads the section {name}"))
            .error("it overrides the selected sections, but Vela still reports their values")
    } else {
        let message = format_args!("{name} is neither a system config nor a memory mode");
        let draft = Code::UnknownSection.at(at, message);
        let repair = "start its name with `System_Config.` or `Memory_Mode.`, or remove it";
        return draft.warning("Vela ignores the section").advise(repair);
    };
    draft.offer("make the section a comment", commented_out(section))
}

fn commented_out<'s>(section: &'s Section) -> impl Iterator<Item = Edit> + 's {
    let entries = section.entries.iter();
    let lines = entries.flat_map(|entry| [Some(&entry.line), entry.wrapped.as_ref()]);
    let lines = lines.flatten().chain([&section.header]);
    lines.map(|line| line.comment_out())
}

fn default(outline: &Outline, default: &Section) -> Draft {
    let copies = outline.selectable().map(|(_, section)| {
        let values = outline.own_values(section);
        let fed = default.known().filter(|(key, entry)| {
            (values.get(key)).is_some_and(|used| used.line.at == entry.line.at)
        });
        let lines = fed.map(|(key, entry)| restated(outline, section, key, entry));
        let lines: Vec<_> = lines.collect::<Option<_>>()?;
        Some((!lines.is_empty()).then(|| section.last_line().follow_with(lines)))
    });
    // The sections must not lose a key that one of their own values still refers to.
    let mut entries = outline.selectable().flat_map(|(_, it)| it.known());
    let is_needed = entries.any(|(_, entry)| entry.value.text.contains("%("));
    let copies: Option<Vec<_>> = copies.collect();
    let edits = copies
        .filter(|_| !is_needed && default.entry(Key::Inherit).is_none())
        .map(|copies| copies.into_iter().flatten().chain(commented_out(default)));
    let at = &default.header.at;
    Code::DefaultSection
        .at(at, "only Vela's front end reads `[DEFAULT]`")
        .error("Vela reports these values for every section, but compiles without them")
        .autofix(
            "state the keys in each section that lacks them",
            edits.into_iter().flatten(),
        )
}

/// Compares `section` with the one of its name before it.
fn redefined(outline: &Outline, section: &Section) -> Option<Draft> {
    let at = &section.header.at;
    let all = outline.named(&section.name);
    let earlier = all.rev().find(|other| other.header.at.start < at.start)?;
    if earlier.file == section.file {
        let line = outline.sources.span(&earlier.header.at)?.line;
        let message = format_args!("{} is on line {line} too", Quoted(&section.name));
        let draft = Code::Repeated.at(at, message).error(REJECTED);
        return Some(draft.advise("merge the two sections, or rename one"));
    }
    let lost = earlier.known().filter(|(key, _)| key.is_read_by_core());
    let lost = Vec::from_iter(lost.filter(|&(key, _)| section.entry(key).is_none()));
    let keys = lost.iter().map(|(key, _)| key.to_string()).join(", ");
    let lines = (lost.iter()).map(|&(key, entry)| restated(outline, section, key, entry));
    let lines: Option<Vec<_>> = lines.collect();
    let file = plain_text::printable(outline.sources.files()[earlier.file].0.name());
    (!lost.is_empty()).then(|| {
        Code::ReplacedSection
            .at(at, format_args!("this section is in {file} too"))
            .error(format!(
                "Vela reports the two merged, but compiles with this one alone, without {keys}"
            ))
            .autofix(
                "state those keys here too",
                lines.map(|lines| section.last_line().follow_with(lines)),
            )
    })
}
