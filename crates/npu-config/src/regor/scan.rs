//! The core's one pass over the text: what it keeps of each section, and what it loses.

use alloc::collections::BTreeMap;

use super::lexer::{Lexer, passed_on};
use crate::prelude::*;
use crate::sections::{MEMORY_MODE, SYSTEM_CONFIG};
use crate::source::{TextRange, Token};
use crate::{Area, Cause, Port};

/// What follows `MEMORY_` in the keys that describe a memory.
pub(crate) const QUANTITIES: [&str; 7] = [
    "clock_scale",
    "ports_used",
    "burst_length",
    "read_latency",
    "write_latency",
    "max_reads",
    "max_writes",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    SystemConfig,
    MemoryMode,
    /// `[vela]`, in which the front end passes on the two selected names. A file can restate it.
    Selection,
    /// `[architecture]`. This and the next two are the core's own format, open to any file.
    Architecture,
    /// `[memory.NAME]`
    Memory,
    /// `[system]`
    System,
    Unknown,
}

impl Kind {
    fn of(name: &str) -> Self {
        match name {
            "vela" => Self::Selection,
            "architecture" => Self::Architecture,
            "system" => Self::System,
            _ if name == "memory" || name.starts_with("memory.") => Self::Memory,
            _ if name.starts_with(SYSTEM_CONFIG) => Self::SystemConfig,
            _ if name.starts_with(MEMORY_MODE) => Self::MemoryMode,
            _ => Self::Unknown,
        }
    }

    /// Whether reading can resume at the next header after a malformed line.
    fn recovers(self) -> bool {
        matches!(
            self,
            Self::SystemConfig | Self::MemoryMode | Self::Selection
        )
    }

    /// Reads the value of `key`, if this kind of section has such a key.
    fn read(self, key: &str, lexer: &mut Lexer) -> Option<Value> {
        let is_port = || Port::BOTH.iter().any(|port| port.key() == key);
        let is_area = || Area::ALL.iter().any(|area| area.key() == key);
        Some(match (self, key) {
            (Self::SystemConfig | Self::MemoryMode, "inherit")
            | (Self::Selection, "system_config_name" | "memory_mode_name")
            | (Self::System, "const" | "feature_maps" | "staging")
            | (Self::Memory, "name") => Value::Text(lexer.text()),
            (Self::MemoryMode, _) if is_area() => Value::Text(lexer.text()),
            (Self::SystemConfig, _) if is_port() => Value::Text(lexer.text()),
            (Self::SystemConfig, _) => match memory_key(key)? {
                (_, "clock_scale") => Value::Real(lexer.real()),
                _ => Value::Integer(lexer.integer()),
            },
            (Self::Memory, "bandwidth") => Value::Real(lexer.real()),
            (Self::Memory | Self::Architecture, _) => Value::Integer(lexer.integer()),
            _ => return None,
        })
    }
}

/// Whether `[name]` is in the core's own format, which the front end ignores.
pub(crate) fn is_own_section(name: &str) -> bool {
    !matches!(
        Kind::of(name),
        Kind::SystemConfig | Kind::MemoryMode | Kind::Unknown
    )
}

/// Splits a key that describes a memory into the memory's name and the quantity.
pub(super) fn memory_key(key: &str) -> Option<(&str, &str)> {
    key.split_once('_')
        .filter(|(_, rest)| QUANTITIES.contains(rest))
}

#[derive(Clone)]
enum Value {
    Text(String),
    Integer(i32),
    Real(f32),
}

/// Keys with their values, each with the position of the key.
#[derive(Clone, Default)]
pub(crate) struct Settings<'a>(BTreeMap<&'a str, (TextRange, Value)>);

impl<'a> Settings<'a> {
    pub(crate) fn at(&self, key: &str) -> Option<&TextRange> {
        self.0.get(key).map(|(at, _)| at)
    }

    /// The value of `key` as the core took it, whatever its type.
    pub(crate) fn shown(&self, key: &str) -> Option<String> {
        Some(match &self.0.get(key)?.1 {
            Value::Text(text) => text.clone(),
            Value::Integer(number) => number.to_string(),
            Value::Real(number) => number.to_string(),
        })
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = (&'a str, &TextRange)> {
        self.0.iter().map(|(&key, (at, _))| (key, at))
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        match self.0.get(key)? {
            (_, Value::Text(text)) => Some(text),
            _ => None,
        }
    }

    pub(super) fn integer(&self, key: &str) -> Option<i32> {
        match self.0.get(key)? {
            &(_, Value::Integer(number)) => Some(number),
            _ => None,
        }
    }

    pub(super) fn real(&self, key: &str) -> Option<f32> {
        match self.0.get(key)? {
            &(_, Value::Real(number)) => Some(number),
            _ => None,
        }
    }
}

pub(super) struct Section<'a> {
    pub(super) kind: Kind,
    pub(super) header: Token<'a>,
    pub(super) settings: Settings<'a>,
    /// The index of the earlier section that it inherits from.
    parent: Option<usize>,
    end: usize,
}

/// Text that has no effect on the core.
pub(crate) struct Loss {
    pub(crate) lost: TextRange,
    pub(crate) cause: Cause,
    /// The text to blame.
    pub(crate) at: TextRange,
}

/// All that the core takes from the text.
#[derive(Default)]
pub(crate) struct Scan<'a> {
    pub(super) sections: Vec<Section<'a>>,
    /// Where losses overlap, the first is the one that took effect.
    pub(crate) losses: Vec<Loss>,
    /// The selected system config, with what it inherits.
    pub(crate) system: Settings<'a>,
    /// The selected memory mode, with what it inherits.
    pub(crate) mode: Settings<'a>,
    /// The name that the system config was last selected by.
    system_name: String,
    /// The index of the last section of each name.
    latest: BTreeMap<&'a str, usize>,
}

impl<'a> Scan<'a> {
    pub(crate) fn new(text: &'a str, system_config: &str, memory_mode: &str) -> Self {
        let mut scan = Self::unselected(text);
        scan.select(system_config, memory_mode);
        scan
    }

    /// The sections alone, before two are selected.
    pub(crate) fn unselected(text: &'a str) -> Self {
        let mut scan = Self::default();
        let mut lexer = Lexer::new(text);
        while let Some(header) = lexer.header() {
            scan.read_section(header, &mut lexer);
        }
        let stop = lexer.position();
        scan.lose(stop..text.len(), Cause::Stop, lexer.rest_of_line(stop));
        scan
    }

    /// The keys of the last `[name]`, with those that it inherits.
    pub(crate) fn section(&self, name: &str) -> Option<Settings<'a>> {
        let &index = self.latest.get(name)?;
        Some(self.with_inherited(Some(index)))
    }

    /// The width of a port in this reading.
    pub(crate) fn port_bytes(&self) -> u32 {
        super::port_bytes(&self.system_name)
    }

    /// The header of the `[architecture]` section that has the last word.
    pub(crate) fn architecture(&self) -> Option<&TextRange> {
        let mut sections = self.sections.iter();
        let last = sections.rfind(|it| it.kind == Kind::Architecture)?;
        Some(&last.header.at)
    }

    /// Whether a section starts in `range`.
    pub(crate) fn has_header_in(&self, range: &TextRange) -> bool {
        self.sections
            .iter()
            .any(|section| range.contains(&section.header.at.start))
    }

    fn read_section(&mut self, header: Token<'a>, lexer: &mut Lexer<'a>) {
        let kind = Kind::of(header.text);
        let mut settings = Settings::default();
        let mut parent = None;
        while let Some(key) = lexer.key() {
            match kind.read(key.text, lexer) {
                Some(Value::Text(name)) if key.text == "inherit" => match self.earlier(kind, &name)
                {
                    Some(index) => {
                        parent = Some(index);
                        settings = Settings::default();
                        self.lose(header.at.end..key.at.start, Cause::LateInherit, key.at);
                    }
                    None => self.lose(key.at.clone(), Cause::UnseenParent, key.at),
                },
                Some(value) => drop(settings.0.insert(key.text, (key.at, value))),
                None => {}
            }
        }
        if let Some(line) = lexer.take_malformed() {
            if kind.recovers() {
                lexer.skip_keys();
                lexer.take_malformed();
            }
            self.lose(line.start..lexer.position(), Cause::MalformedLine, line);
        }
        if let Some(earlier) = self.latest.insert(header.text, self.sections.len()) {
            let earlier = &self.sections[earlier];
            let lost = earlier.header.at.start..earlier.end;
            self.lose(lost, Cause::Replacement, header.at.clone());
        }
        self.sections.push(Section {
            kind,
            header,
            settings,
            parent,
            end: lexer.position(),
        });
    }

    fn earlier(&self, kind: Kind, name: &str) -> Option<usize> {
        let &index = self.latest.get(name)?;
        (Kind::of(name) == kind).then_some(index)
    }

    fn lose(&mut self, lost: TextRange, cause: Cause, at: TextRange) {
        self.losses.push(Loss { lost, cause, at });
    }

    /// Takes the last section that has the name selected at its point. An empty name fits any.
    fn select(&mut self, system_config: &str, memory_mode: &str) {
        let mut names = [system_config, memory_mode].map(passed_on);
        let mut selected = [None; 2];
        for (index, section) in self.sections.iter().enumerate() {
            if section.kind == Kind::Selection {
                let name = |key| section.settings.text(key).unwrap_or_default().into();
                names = ["system_config_name", "memory_mode_name"].map(name);
            }
            for (which, prefix) in [SYSTEM_CONFIG, MEMORY_MODE].into_iter().enumerate() {
                let name = section.header.text.strip_prefix(prefix);
                if name.is_some_and(|name| names[which].is_empty() || names[which] == name) {
                    selected[which] = Some(index);
                }
            }
        }
        [self.system, self.mode] = selected.map(|index| self.with_inherited(index));
        [self.system_name, _] = names;
    }

    fn with_inherited(&self, index: Option<usize>) -> Settings<'a> {
        let mut all = Settings::default();
        for index in core::iter::successors(index, |&index| self.sections[index].parent) {
            for (key, setting) in &self.sections[index].settings.0 {
                all.0.entry(key).or_insert_with(|| setting.clone());
            }
        }
        all
    }
}
