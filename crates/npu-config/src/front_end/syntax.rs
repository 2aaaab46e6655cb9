//! The .ini dialect of Python's `configparser`, with its default settings.

use alloc::collections::BTreeMap;

use itertools::Itertools;

use python_numbers::is_space;

use crate::error::Quoted;
use crate::prelude::*;
use crate::source::{self, Sources, TextRange};
use crate::{Error, ErrorKind};

/// The section whose keys every other section has too.
pub(crate) const DEFAULT: &str = "DEFAULT";

/// All files, merged key by key.
pub(crate) struct Document<'a> {
    sections: BTreeMap<&'a str, Section<'a>>,
}

#[derive(Default)]
pub(crate) struct Section<'a> {
    /// Its header in the last file that has one.
    pub(crate) header: TextRange,
    /// The entries, under their keys in lower case.
    pub(super) entries: BTreeMap<String, Entry<'a>>,
}

pub(crate) struct Entry<'a> {
    /// The key in the letter case that the file has.
    pub(crate) key: &'a str,
    pub(crate) key_at: TextRange,
    /// The value before any `%(key)s` is substituted.
    pub(crate) value: String,
    pub(crate) value_at: TextRange,
    /// Whether it stands under `[DEFAULT]`.
    pub(crate) is_default: bool,
}

impl<'a> Document<'a> {
    pub(crate) fn parse(sources: &'a Sources<'a>) -> Result<Self, Error> {
        let mut sections = BTreeMap::new();
        for extent in sources.extents() {
            let mut file = FileParser {
                sources,
                start: extent.start,
                sections: &mut sections,
                section: None,
                open_key: None,
            };
            lines(&sources.text, extent).try_for_each(|line| file.take(&line))?;
        }
        Ok(Self { sections })
    }

    pub(super) fn section(&self, name: &str) -> Option<&Section<'a>> {
        self.sections.get(name).filter(|_| name != DEFAULT)
    }

    pub(super) fn section_names(&self) -> impl Iterator<Item = &'a str> {
        self.sections
            .keys()
            .copied()
            .filter(|&name| name != DEFAULT)
    }

    /// What follows `prefix` in the names of the sections, in the order of the files.
    pub(crate) fn names_after(&self, prefix: &str) -> Vec<String> {
        let sections = self.sections.iter();
        let in_order = sections.sorted_by_key(|(_, section)| section.header.start);
        let names = in_order.filter_map(|(name, _)| name.strip_prefix(prefix));
        names.map(String::from).collect()
    }

    /// The entry that `section` has for `key`: its own, or else that of `[DEFAULT]`.
    pub(super) fn entry<'s>(&'s self, section: &'s Section, key: &str) -> Option<&'s Entry<'s>> {
        let key = key.to_lowercase();
        let default = || self.sections.get(DEFAULT)?.entries.get(&key);
        section.entries.get(&key).or_else(default)
    }
}

/// A line that is neither blank nor a comment, without the blanks round it.
struct Line<'a> {
    text: &'a str,
    at: TextRange,
    indent: usize,
}

fn lines(text: &str, extent: TextRange) -> impl Iterator<Item = Line<'_>> {
    let all = source::lines(text, extent).map(|(raw, whole)| {
        let unindented = raw.trim_start_matches(is_space);
        let text = unindented.trim_end_matches(is_space);
        let start = whole.end - unindented.len();
        Line {
            text,
            at: start..start + text.len(),
            indent: raw.chars().take_while(|&c| is_space(c)).count(),
        }
    });
    all.filter(|line| !line.text.is_empty() && !line.text.starts_with([';', '#']))
}

/// Adds one file to what the files before it said.
struct FileParser<'a, 'd> {
    sources: &'a Sources<'a>,
    /// What lies before this came from another file, and may be said again.
    start: usize,
    sections: &'d mut BTreeMap<&'a str, Section<'a>>,
    section: Option<&'a str>,
    /// The last key and its indent. A line that is indented deeper continues its value.
    open_key: Option<(String, usize)>,
}

impl<'a> FileParser<'a, '_> {
    fn take(&mut self, line: &Line<'a>) -> Result<(), Error> {
        if let Some(entry) = self.continued_by(line) {
            entry.value.extend(["\n", line.text]);
            entry.value_at.end = line.at.end;
            return Ok(());
        }
        let header = line.text.strip_prefix('[').and_then(|s| s.rsplit_once(']'));
        match (header, self.section) {
            (Some((name, _)), _) if !name.is_empty() => self.open_section(name, line),
            (_, Some(section)) => self.add_entry(section, line),
            (_, None) => Err(self.unexpected("a `[section]` header or a `;` comment", line)),
        }
    }

    fn continued_by(&mut self, line: &Line) -> Option<&mut Entry<'a>> {
        let (key, indent) = self.open_key.as_ref()?;
        let entry = self.sections.get_mut(self.section?)?.entries.get_mut(key);
        entry.filter(|_| line.indent > *indent)
    }

    fn open_section(&mut self, name: &'a str, line: &Line) -> Result<(), Error> {
        let header = line.at.start..line.at.start + name.len() + "[]".len();
        if let Some(earlier) = self.sections.get(name).filter(|_| name != DEFAULT) {
            self.refuse_repeat(&earlier.header, &header)?;
        }
        self.sections.entry(name).or_default().header = header;
        self.section = Some(name);
        self.open_key = None;
        Ok(())
    }

    fn add_entry(&mut self, section: &'a str, line: &Line<'a>) -> Result<(), Error> {
        let pair = line.text.split_once(['=', ':']);
        let Some((key, value)) = pair.filter(|(key, _)| !key.is_empty()) else {
            return Err(self.unexpected("`key=value`", line));
        };
        let key = key.trim_end_matches(is_space);
        let value = value.trim_start_matches(is_space);
        let entry = Entry {
            key,
            key_at: line.at.start..line.at.start + key.len(),
            value: value.into(),
            value_at: line.at.end - value.len()..line.at.end,
            is_default: section == DEFAULT,
        };
        let key_at = entry.key_at.clone();
        self.open_key = Some((key.to_lowercase(), line.indent));
        let entries = &mut self.sections.entry(section).or_default().entries;
        match entries.insert(key.to_lowercase(), entry) {
            Some(earlier) => self.refuse_repeat(&earlier.key_at, &key_at),
            None => Ok(()),
        }
    }

    fn refuse_repeat(&self, earlier: &TextRange, again: &TextRange) -> Result<(), Error> {
        let in_this_file = earlier.start >= self.start;
        let Some(first) = self.sources.span(earlier).filter(|_| in_this_file) else {
            return Ok(());
        };
        let kind = ErrorKind::Repeated {
            name: self.sources.text[again.clone()].into(),
            first_line: first.line,
        };
        Err(self.sources.error(kind, again))
    }

    fn unexpected(&self, expected: &'static str, line: &Line) -> Error {
        let found = match line.text.starts_with('\u{feff}') {
            true => "a byte-order mark; save the file as UTF-8 without one".into(),
            false => Quoted(line.text).to_string(),
        };
        let kind = ErrorKind::Syntax { expected, found };
        self.sources.error(kind, &line.at)
    }
}
