//! An error-tolerant parse of the files. It reads on past every fault, so that one hides no other.

mod line;
mod section;

use alloc::collections::BTreeMap;

use itertools::Itertools;

pub(super) use line::{BYTE_ORDER_MARK, Line, LineKind, is_invisible};
pub(super) use section::{Entry, Section};

use super::key::{Key, Kind, KnownKeys};
use crate::front_end::{DEFAULT, Document};
use crate::prelude::*;
use crate::source::Sources;
use crate::{Error, ErrorKind};

/// Arm's own file has under 300 lines, in 17 sections.
const MAX_LINES: usize = 5000;
const MAX_SECTIONS: usize = 256;

pub(super) struct Outline<'a> {
    pub(super) sources: &'a Sources<'a>,
    /// The lines of each file.
    pub(super) files: Vec<Vec<Line<'a>>>,
    pub(super) sections: Vec<Section<'a>>,
    /// The lines that are neither comments nor part of a section, and whether a header is above.
    pub(super) stray_lines: Vec<(Line<'a>, bool)>,
    /// The front end's reading, if it has one.
    document: Option<Document<'a>>,
    /// The indices of the sections of each name.
    by_name: BTreeMap<String, Vec<usize>>,
}

/// The entry that decides each key of a section.
pub(super) type Values<'o> = BTreeMap<Key, &'o Entry<'o>>;

impl<'a> Outline<'a> {
    pub(super) fn read(sources: &'a Sources<'a>) -> Result<Self, Error> {
        let mut outline = Self {
            sources,
            files: Vec::new(),
            sections: Vec::new(),
            stray_lines: Vec::new(),
            document: None,
            by_name: BTreeMap::new(),
        };
        let mut room = MAX_LINES;
        let all = KnownKeys::of(&Kind::BOTH);
        for (file, extent) in sources.extents().enumerate() {
            let lines = Vec::from_iter(line::lines(&sources.text, extent).take(room + 1));
            if let Some(line) = lines.get(room) {
                return Err(outline.too_many("lines", MAX_LINES, line));
            }
            room -= lines.len();
            (lines.iter()).try_for_each(|line| outline.take(file, line.clone(), &all))?;
            outline.files.push(lines);
        }
        let [system, mode] = Kind::BOTH.map(|kind| KnownKeys::of(&[kind]));
        let none = KnownKeys::of(&[]);
        for (index, section) in outline.sections.iter_mut().enumerate() {
            section.interpret(match section.kind {
                Some(Kind::System) => &system,
                Some(Kind::Mode) => &mode,
                // `[DEFAULT]` feeds both kinds of section.
                None if section.is_default() => &all,
                None => &none,
            });
            let by_name = outline.by_name.entry(section.name.clone());
            by_name.or_default().push(index);
        }
        outline.document = Document::parse(sources).ok();
        Ok(outline)
    }

    fn take(&mut self, file: usize, line: Line<'a>, known: &KnownKeys) -> Result<(), Error> {
        let count = self.sections.len();
        let open = self.sections.last_mut().filter(|open| open.file == file);
        let kind = match line.kind() {
            // Its keys would otherwise be checked and repaired as those of the section above.
            LineKind::Other => {
                section::unbracketed(&line).map_or(LineKind::Other, LineKind::Header)
            }
            kind => kind,
        };
        match (kind, open) {
            (LineKind::Blank | LineKind::Comment, _) => {}
            (LineKind::Header(_), _) if count == MAX_SECTIONS => {
                return Err(self.too_many("sections", MAX_SECTIONS, &line));
            }
            (LineKind::Header(name), _) => self.sections.push(Section::new(file, line, name)),
            (LineKind::Pair(key, value), Some(open)) => {
                open.entries.push(Entry::new(line, key, value))
            }
            (LineKind::Other, Some(open)) => {
                let gap = line.text.find(is_invisible).unwrap_or(line.text.len());
                let (key, value) = line.token().split(gap..gap);
                match open.entries.last_mut() {
                    _ if known.find(key.text).is_some() && !value.text.is_empty() => {
                        open.entries.push(Entry::new(line, key, value));
                    }
                    Some(above)
                        if above.wrapped.is_none()
                            && above.line.text.len()
                                == above.value.at.start - above.line.at.start
                            && line.indent.len() > above.line.indent.len() =>
                    {
                        above.value = line.token();
                        above.wrapped = Some(line);
                    }
                    _ => self.stray_lines.push((line, true)),
                }
            }
            (_, None) => self.stray_lines.push((line, false)),
        }
        Ok(())
    }

    fn too_many(&self, what: &'static str, limit: usize, line: &Line) -> Error {
        let kind = ErrorKind::TooMany { what, limit };
        self.sources.error(kind, &line.whole)
    }

    /// The system configs and memory modes. Of those that share a name, this is the last.
    pub(super) fn selectable(&self) -> impl Iterator<Item = (Kind, &Section<'a>)> {
        let last = self.by_name.values().filter_map(|all| all.last());
        let sections = last.sorted().map(|&index| &self.sections[index]);
        sections.filter_map(|section| Some((section.kind?, section)))
    }

    /// The sections called `name`, in order.
    pub(super) fn named(&self, name: &str) -> impl DoubleEndedIterator<Item = &Section<'a>> {
        let indices = self.by_name.get(name).into_iter().flatten();
        indices.map(|&index| &self.sections[index])
    }

    /// The keys that the front end finds under the name of `section`, before it inherits any.
    pub(super) fn own_values(&self, section: &Section) -> Values<'_> {
        let keys = section.kind.map(Kind::keys).unwrap_or_default();
        let defaults = self.named(DEFAULT);
        let all = defaults.chain(self.named(&section.name));
        let entries = all.flat_map(Section::known);
        entries.filter(|(key, _)| keys.contains(key)).collect()
    }

    /// The section that the `inherit` entry `link` of `child` means.
    pub(super) fn parent(&self, child: &Section, link: &Entry) -> Option<&Section<'a>> {
        let written = link.bare();
        let exact = self.named(written).next_back();
        exact.filter(|parent| !parent.is_default()).or_else(|| {
            let (kind, name) = section::selectable(written).or(child.kind.zip(Some(written)))?;
            let alike = self.selectable().filter(|(other, section)| {
                *other == kind && section.short_name().eq_ignore_ascii_case(name)
            });
            Some(alike.exactly_one().ok()?.1)
        })
    }

    /// The text that the front end gives `key` in `section`, with its substitutions made.
    pub(super) fn substituted(
        &self,
        section: &Section,
        key: &str,
    ) -> Option<Result<String, Error>> {
        let document = self.document.as_ref()?;
        document.value(self.sources, section.written.text, key)
    }
}
