//! Sections and their keys, as their writer meant them.

use super::line::{Line, is_invisible};
use crate::front_end::DEFAULT;
use crate::lint::key::{Key, Kind, KnownKeys, Meaning};
use crate::names::{comparable, edit_distance};
use crate::prelude::*;
use crate::source::{TextRange, Token};

pub(crate) struct Section<'a> {
    /// The index of its file.
    pub(crate) file: usize,
    pub(crate) header: Line<'a>,
    /// All that lies between the brackets.
    pub(crate) written: Token<'a>,
    /// The name with any typing error in its prefix corrected.
    pub(crate) name: String,
    /// The kind of section, unless Vela's options cannot select it.
    pub(crate) kind: Option<Kind>,
    pub(crate) entries: Vec<Entry<'a>>,
}

pub(crate) struct Entry<'a> {
    pub(crate) line: Line<'a>,
    pub(crate) written: Token<'a>,
    pub(crate) meaning: Meaning,
    /// The value without any comment after it.
    pub(crate) value: Token<'a>,
    /// The line below, if the value stands there.
    pub(crate) wrapped: Option<Line<'a>>,
}

impl<'a> Section<'a> {
    pub(super) fn new(file: usize, header: Line<'a>, written: Token<'a>) -> Self {
        let meant = selectable(written.text);
        Self {
            kind: meant.map(|(kind, _)| kind),
            name: match meant {
                Some((kind, name)) => format!("{}{name}", kind.prefix()),
                None => written.text.into(),
            },
            file,
            header,
            written,
            entries: Vec::new(),
        }
    }

    /// The name that Vela's options select it by.
    pub(crate) fn short_name(&self) -> &str {
        &self.name[self.kind.map_or(0, |kind| kind.prefix().len())..]
    }

    pub(crate) fn is_default(&self) -> bool {
        self.name == DEFAULT
    }

    pub(crate) fn entry(&self, key: Key) -> Option<&Entry<'a>> {
        self.entries.iter().find(|entry| entry.key() == Some(key))
    }

    /// The entries that stand for a key of Vela's.
    pub(crate) fn known(&self) -> impl Iterator<Item = (Key, &Entry<'a>)> {
        let entries = self.entries.iter();
        entries.filter_map(|entry| Some((entry.key()?, entry)))
    }

    /// The line below which new keys go.
    pub(crate) fn last_line(&self) -> &Line<'a> {
        let last = self.entries.last();
        last.map_or(&self.header, |entry| {
            entry.wrapped.as_ref().unwrap_or(&entry.line)
        })
    }

    /// Works out what each key stands for.
    pub(super) fn interpret(&mut self, known_keys: &KnownKeys) {
        for entry in &mut self.entries {
            let known = known_keys.find(entry.written.text);
            entry.meaning = known.map_or(Meaning::Unknown, Meaning::Known);
        }
        let mut taken = Vec::from_iter(self.known().map(|(key, _)| key));
        let on_ports = self.known().filter(|(key, _)| matches!(key, Key::Port(_)));
        let attached = Vec::from_iter(on_ports.flat_map(|(_, entry)| entry.bare().parse()));
        taken.sort();
        taken.dedup();
        for entry in self.entries.iter_mut().filter(|it| it.key().is_none()) {
            entry.meaning = known_keys.guess((entry.written.text, entry.bare()), &taken, &attached);
            taken.extend(entry.key());
        }
    }
}

impl<'a> Entry<'a> {
    pub(super) fn new(line: Line<'a>, written: Token<'a>, value: Token<'a>) -> Self {
        let text = value.text;
        let comment = [text.find([';', '#']), text.find("//")];
        // A section's name may hold any of these marks.
        let is_name = written.text.eq_ignore_ascii_case("inherit");
        let comment = (comment.into_iter().flatten())
            .filter(|&at| !is_name || text[..at].ends_with(is_invisible))
            .min();
        Self {
            value: comment.map_or(value.clone(), |at| value.split(at..at).0),
            line,
            written,
            meaning: Meaning::Unknown,
            wrapped: None,
        }
    }

    pub(crate) fn key(&self) -> Option<Key> {
        match self.meaning {
            Meaning::Known(key) | Meaning::Misspelt(key) => Some(key),
            Meaning::Like(_) | Meaning::Unknown => None,
        }
    }

    /// The value without quotes.
    pub(crate) fn bare(&self) -> &'a str {
        let text = self.value.text;
        let unquoted = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
        unquoted('"').or(unquoted('\'')).unwrap_or(text)
    }

    /// The text to mark for a fault in the value, which may be empty.
    pub(crate) fn value_at(&self) -> &TextRange {
        match self.value.text {
            "" => &self.line.at,
            _ => &self.value.at,
        }
    }
}

/// The name in `line`, if that is a header which lacks a bracket or both.
pub(super) fn unbracketed<'a>(line: &Line<'a>) -> Option<Token<'a>> {
    let start = usize::from(line.text.starts_with('['));
    let close = line.text.find(']');
    let name = line.token().part(start..close.unwrap_or(line.text.len()));
    // An indented name with no bracket may be the value of an `inherit` above it.
    let may_be_value = close.is_none() && !line.indent.is_empty();
    let is_header = match start {
        0 => !may_be_value && selectable(name.text).is_some(),
        _ => !name.text.is_empty(),
    };
    is_header.then_some(name)
}

/// The kind and name of section that a header means, allowing for a typing error before its dot.
pub(super) fn selectable(header: &str) -> Option<(Kind, &str)> {
    let (prefix, name) = header.split_once('.')?;
    let typed = comparable(prefix.trim_matches(is_invisible)) + ".";
    let is_near =
        |kind: &Kind| edit_distance(typed.as_bytes(), comparable(kind.prefix()).as_bytes()) <= 2;
    let kind = Kind::BOTH.into_iter().find(is_near)?;
    Some((kind, name.trim_matches(is_invisible)))
}
