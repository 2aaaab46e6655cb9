//! How the front end finds a key's value: through `inherit`, `[DEFAULT]` and `%(key)s`.

use itertools::Itertools;

use super::syntax::{Document, Entry, Section};
use crate::error::unknown;
use crate::prelude::*;
use crate::source::{Sources, TextRange};
use crate::{Error, ErrorKind};

/// The longest chain of sections that fits on Python's stack under the `vela` command.
const LONGEST_CHAIN: usize = 988;
/// Python's limit on substitutions within substitutions.
const DEEPEST_SUBSTITUTION: usize = 10;
/// The most text that is read for one value, since nested substitutions grow exponentially.
const VALUE_BYTES: usize = 4096;

/// A selected section and those that it inherits from.
pub(crate) struct InheritChain<'a> {
    sources: &'a Sources<'a>,
    document: &'a Document<'a>,
    selected: &'a Section<'a>,
    /// The parent, its parent and so on, each with the `inherit` entry that names it.
    ancestors: Vec<(&'a Entry<'a>, &'a Section<'a>)>,
}

impl<'a> InheritChain<'a> {
    /// Selects the section `[PREFIXNAME]`, which messages call `what`.
    pub(super) fn select(
        sources: &'a Sources<'a>,
        document: &'a Document<'a>,
        (prefix, what): (&str, &str),
        name: &str,
    ) -> Result<Self, Error> {
        let Some(selected) = document.section(&format!("{prefix}{name}")) else {
            let what = format!("{what} in {}", plain_text::printable(sources.names()));
            return Err(unknown(&what, name, document.names_after(prefix).iter().sorted()).into());
        };
        let mut chain = Self {
            sources,
            document,
            selected,
            ancestors: Vec::new(),
        };
        let mut child = selected;
        while let Some(link) = document.entry(child, "inherit") {
            child = chain.parent(child, link)?;
            chain.ancestors.push((link, child));
        }
        Ok(chain)
    }

    fn parent(&self, child: &Section, link: &Entry) -> Result<&'a Section<'a>, Error> {
        let name = self.value(child, link)?;
        let refuse = |expected| ErrorKind::value("inherit", expected, &name);
        let kind = match self.document.section(&name) {
            None => unknown(
                "a section's full name",
                &name,
                self.document.section_names(),
            ),
            Some(parent) if self.sections().any(|seen| seen.header == parent.header) => {
                refuse("a section that does not lead back to this one")
            }
            Some(_) if self.ancestors.len() + 1 == LONGEST_CHAIN => {
                refuse("part of a chain of at most 988 sections")
            }
            Some(parent) => return Ok(parent),
        };
        Err(self.sources.error(kind, &link.value_at))
    }

    /// The header of the selected section.
    pub(crate) fn header(&self) -> &'a TextRange {
        &self.selected.header
    }

    /// The `inherit` entries that were followed, the selected section's first.
    pub(crate) fn links(&self) -> impl Iterator<Item = &'a Entry<'a>> {
        self.ancestors.iter().map(|&(link, _)| link)
    }

    /// The entry that decides `key`.
    pub(crate) fn entry(&self, key: &str) -> Option<&'a Entry<'a>> {
        self.sections()
            .find_map(|section| self.document.entry(section, key))
    }

    /// Whether `at` lies in a value of one of the sections.
    pub(crate) fn has_in_a_value(&self, at: &TextRange) -> bool {
        let mut entries = self.sections().flat_map(|section| section.entries.values());
        entries.any(|entry| entry.value_at.contains(&at.start))
    }

    /// The value of `key` as `parse` reads it, if the key is set.
    pub(super) fn read<T>(
        &self,
        key: &str,
        expected: &'static str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let mut text = None;
        // A bad substitution is an error even in a value that a child overrides.
        for section in self.sections().rev() {
            if let Some(entry) = self.document.entry(section, key) {
                text = Some(self.value(section, entry)?);
            }
        }
        let refuse = |text| self.error(key, ErrorKind::value(key, expected, text));
        text.map(|text| parse(&text).ok_or_else(|| refuse(text)))
            .transpose()
    }

    /// An error about the value of `key`, or about the section if the key is not set.
    pub(crate) fn error(&self, key: &str, kind: ErrorKind) -> Error {
        let at = self
            .entry(key)
            .map_or(self.header(), |entry| &entry.value_at);
        self.sources.error(kind, at)
    }

    fn sections(&self) -> impl DoubleEndedIterator<Item = &'a Section<'a>> {
        let ancestors = self.ancestors.iter().map(|&(_, section)| section);
        [self.selected].into_iter().chain(ancestors)
    }

    fn value(&self, section: &Section, entry: &Entry) -> Result<String, Error> {
        let mut budget = VALUE_BYTES;
        self.substitute(section, entry, 1, &mut budget)
    }

    /// The value of `entry`, with `%%` as `%` and each `%(key)s` as that key of `section`.
    fn substitute(
        &self,
        section: &Section,
        entry: &Entry,
        depth: usize,
        budget: &mut usize,
    ) -> Result<String, Error> {
        let fail = |kind| self.sources.error(kind, &entry.value_at);
        let refuse = |expected| fail(ErrorKind::value(entry.key, expected, &entry.value));
        *budget = budget
            .checked_sub(entry.value.len())
            .ok_or_else(|| fail(ErrorKind::TooLarge(VALUE_BYTES)))?;
        let mut value = String::new();
        let mut rest = entry.value.as_str();
        while let Some((before, after)) = rest.split_once('%') {
            if depth > DEEPEST_SUBSTITUTION {
                return Err(refuse("at most ten substitutions deep"));
            }
            value.push_str(before);
            if let Some(after) = after.strip_prefix('%') {
                value.push('%');
                rest = after;
                continue;
            }
            let (key, after) = reference(after)
                .ok_or_else(|| refuse("text in which `%` starts `%%` or `%(key)s`"))?;
            let other = self.document.entry(section, key);
            let other = other.ok_or_else(|| refuse("made of keys that its section sets"))?;
            value.push_str(&self.substitute(section, other, depth + 1, budget)?);
            rest = after;
        }
        Ok(value + rest)
    }
}

impl Document<'_> {
    /// The text that `[section]` itself, or `[DEFAULT]`, gives `key`, with its substitutions made.
    pub(crate) fn value(
        &self,
        sources: &Sources,
        section: &str,
        key: &str,
    ) -> Option<Result<String, Error>> {
        let selected = self.section(section)?;
        let alone = InheritChain {
            sources,
            document: self,
            selected,
            ancestors: Vec::new(),
        };
        Some(alone.value(selected, self.entry(selected, key)?))
    }
}

/// Splits `(key)s` off the front of `text`.
fn reference(text: &str) -> Option<(&str, &str)> {
    let (key, rest) = text.strip_prefix('(')?.split_once(')')?;
    Some((key, rest.strip_prefix('s')?))
}
