//! How keys are spelled.

use alloc::collections::{BTreeMap, BTreeSet};

use crate::error::Quoted;
use crate::lint::edit::Edit;
use crate::lint::finding::{CORE_DROPS_SECTION, Code, Draft, Fix, REJECTED};
use crate::lint::key::{Key, Kind, KnownKeys, Meaning};
use crate::lint::outline::{Entry, Outline, Section};
use crate::prelude::*;
use crate::regor;

const IGNORED: &str = "Vela ignores the line without a word";

pub(super) fn check(outline: &Outline) -> Vec<Draft> {
    let all = KnownKeys::of(&Kind::BOTH);
    let variables = variables(outline);
    let mut drafts = Vec::new();
    for section in &outline.sections {
        let mut seen = BTreeMap::new();
        for entry in &section.entries {
            let written = entry.written.text.to_lowercase();
            let is_variable = variables.contains(&written);
            drafts.extend(match seen.insert(written, entry) {
                Some(earlier) => repeated(outline, earlier, entry),
                None => match entry.meaning {
                    Meaning::Known(key) => letter_case(key, entry),
                    _ if is_variable && regor::is_key(entry.written.text) => None,
                    _ => unknown(section, entry, &all),
                },
            });
        }
    }
    drafts
}

/// The keys that a `%(key)s` refers to, in lower case.
fn variables(outline: &Outline) -> BTreeSet<String> {
    let entries = outline.sections.iter().flat_map(|it| &it.entries);
    let references = entries.flat_map(|entry| entry.value.text.split("%(").skip(1));
    let keys = references.filter_map(|rest| rest.split_once(')'));
    keys.map(|(key, _)| key.to_lowercase()).collect()
}

fn repeated(outline: &Outline, earlier: &Entry, entry: &Entry) -> Option<Draft> {
    let line = outline.sources.span(&earlier.line.at)?.line;
    let message = format_args!("{} is on line {line} too", Quoted(entry.written.text));
    let draft = Code::Repeated
        .at(&entry.written.at, message)
        .error(REJECTED);
    Some(match earlier.bare() == entry.bare() {
        true => draft.autofix("make this line a comment", [entry.line.comment_out()]),
        false => draft.advise("keep one of the two values"),
    })
}

fn letter_case(key: Key, entry: &Entry) -> Option<Draft> {
    let written = &entry.written;
    (written.text != key.to_string()).then(|| {
        let message = format_args!("expected `{key}`, found {}", Quoted(written.text));
        let draft = Code::KeyCase.at(&written.at, message);
        let draft = match key {
            _ if !key.is_read_by_core() => draft.warning("none, since only the front end reads it"),
            _ if !key.is_read_by_front_end() => draft.error(with_default(IGNORED, key)),
            _ => draft.error(with_default(
                "Vela reports the value, but its core drops the key",
                key,
            )),
        };
        rename(draft, Fix::Automatic, key, entry)
    })
}

fn unknown(section: &Section, entry: &Entry, all: &KnownKeys) -> Option<Draft> {
    let (at, written) = (&entry.written.at, entry.written.text);
    let is_harmless = regor::is_key(written) && !written.starts_with('_');
    if is_harmless && section.kind.is_none() {
        return None;
    }
    let draft = |hint: &str, consequence: &str| {
        let draft = Code::UnknownKey.at(at, format_args!("unknown key {}{hint}", Quoted(written)));
        match entry.meaning {
            _ if !is_harmless => draft.error(CORE_DROPS_SECTION),
            Meaning::Misspelt(_) => draft.error(consequence),
            _ => draft.warning(consequence),
        }
    };
    let likely = |key| {
        let hint = format!("; did you mean `{key}`?");
        draft(&hint, &with_default(IGNORED, key))
    };
    let comment = [entry.line.comment_out()];
    Some(match (entry.meaning, all.find(written), section.kind) {
        (_, Some(_), Some(kind)) => {
            let home = match kind {
                Kind::System => "a memory mode",
                Kind::Mode => "a system config",
            };
            draft(&format!("; it belongs to {home}"), IGNORED).advise(format!("move it to {home}"))
        }
        (Meaning::Misspelt(key), ..) => rename(likely(key), Fix::Automatic, key, entry),
        (Meaning::Like(key), ..) if is_harmless && section.entry(key).is_none() => {
            rename(likely(key), Fix::Offered, key, entry)
        }
        (meaning, ..) => {
            let draft = match meaning {
                Meaning::Like(key) => draft(&format!("; it is most like `{key}`"), IGNORED),
                _ => draft("", IGNORED),
            };
            let fix = if is_harmless {
                Fix::Offered
            } else {
                Fix::Automatic
            };
            draft.repair(fix, "make the line a comment", comment)
        }
    })
}

fn rename(draft: Draft, fix: Fix, key: Key, entry: &Entry) -> Draft {
    let edit = Edit::replace(&entry.written.at, key);
    draft.repair(fix, format_args!("write `{key}`"), [edit])
}

/// `consequence`, and what Vela then takes for `key`.
fn with_default(consequence: &str, key: Key) -> String {
    let default = match key {
        Key::Inherit => return format!("{consequence}, and inherits nothing"),
        Key::Port(_) | Key::Area(_) => "fails if it needs the value".into(),
        Key::CoreClock => "takes 1 Hz".into(),
        Key::ArenaSize => "sets no limit".into(),
        Key::Speed(_, quantity) => format!("compiles with {}", regor::default_of(quantity)),
    };
    format!("{consequence}; unless one is inherited, it {default}")
}
